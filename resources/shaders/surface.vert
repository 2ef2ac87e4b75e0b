//VTK::System::Dec
//VTK::CustomUniforms::Dec
#include parts.glsl
in vec3 partNormal;
out vec3 position;
out vec3 normal;
flat out vec4 color;
flat out vec4 finish;

void main() {
  color = part(COLOR);
#ifdef TRANSLUCENT
  bool drawn = color.a > 0.0 && color.a < 1.0;
#else
  bool drawn = color.a >= 1.0;
#endif
  mat3x4 matrix = partMatrix();
  position = vertexMC * matrix;
  normal = vec4(partNormal, 0.0) * matrix;
  finish = part(FINISH);
  gl_Position = drawn ? MCDCMatrix * vec4(position, 1.0) : NOT_DRAWN;
}
