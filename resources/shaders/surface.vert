//VTK::System::Dec
//VTK::CustomUniforms::Dec
#include parts.glsl
out vec3 position;
out vec3 normal;
flat out vec4 color;
flat out vec4 finish;
#ifdef BRAID
in vec3 braidPlace;
in vec2 braidKind;
out vec3 place;
flat out vec2 plait;
#endif
#ifdef HATCH
in vec2 acrossHatch;
out float hatchPhase;
flat out float isCap;
#endif

void main() {
  color = part(COLOR);
#ifdef TRANSLUCENT
  bool drawn = color.a > 0.0 && color.a < 1.0;
#else
  bool drawn = color.a >= 1.0;
#endif
  mat3x4 matrix = partMatrix();
  position = vertexMC * matrix;
  normal = turnedNormal(partNormal, matrix);
  finish = part(FINISH);
#ifdef BRAID
  place = braidPlace;
  plait = braidKind;
#endif
#ifdef HATCH
  hatchPhase = dot(vertexMC.xy, acrossHatch) / hatchSpacing;
  isCap = length(acrossHatch);
#endif
  vec3 shown = position;
#ifdef REFLECTION
  shown.z = 2.0 * footing.z - position.z;
#endif
  gl_Position = drawn ? MCDCMatrix * vec4(shown, 1.0) : NOT_DRAWN;
}
