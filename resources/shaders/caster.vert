//VTK::System::Dec
//VTK::CustomUniforms::Dec
// Draws depths as a light sees them, for shadow.glsl.
#include parts.glsl
out float pastCut;

void main() {
  vec3 position = vertexMC * partMatrix();
  vec3 seen = mapAxes * (position - shadowBall.xyz) / shadowBall.w;
  pastCut = dot(cut, vec4(position, 1.0));
  gl_Position = part(COLOR).a > 0.5 ? vec4(seen.xy, -seen.z, 1.0) : NOT_DRAWN;
}
