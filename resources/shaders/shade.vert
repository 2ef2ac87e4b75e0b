//VTK::System::Dec
//VTK::CustomUniforms::Dec
#include parts.glsl
out vec3 position;
out vec3 normal;
flat out vec4 finish;

void main() {
  mat3x4 matrix = partMatrix();
  position = vertexMC * matrix;
  normal = turnedNormal(partNormal, matrix);
  finish = part(FINISH);
  gl_Position = part(COLOR).a >= 1.0 ? MCDCMatrix * vec4(position, 1.0) : NOT_DRAWN;
}
