//VTK::System::Dec
//VTK::CustomUniforms::Dec
#include parts.glsl
#ifdef OUTLINE
in vec3 partNormal;
#endif
out vec4 endInk;
out float endFacing;

void main() {
  mat3x4 matrix = partMatrix();
  vec3 position = vertexMC * matrix;
  vec3 toEye = towardsEye(position);
  endInk = part(INK);
#ifdef OUTLINE
  endFacing = dot(vec4(partNormal, 0.0) * matrix, toEye);
#else
  endFacing = 0.0;
#endif
#ifdef CURVE
  // The part's own colour, drawn towards the ink so that it shows on any backdrop.
  endInk.rgb = mix(sqrt(part(COLOR).rgb), curveInk, 0.55);
#endif
  // Lift the line off its faces by about its own width.
  float pixelMm = pixelSize * (MCDCMatrix * vec4(position, 1.0)).w;
  gl_Position = MCDCMatrix * vec4(position + toEye * pixelMm * (0.6 + lineWidth), 1.0);
#ifdef ON_TOP
  gl_Position.z = mix(-gl_Position.w, gl_Position.z, 1e-3);
#endif
}
