//VTK::System::Dec
//VTK::CustomUniforms::Dec
//VTK::Output::Dec
// Writes the shade map: what light reaches the surface at each pixel, and how near that surface is.
// Each pixel of a 4 x 4 block tries other rays, so the mean of any such block, which studio.glsl takes, has no grain.
in vec3 position;
in vec3 normal;
flat in vec4 finish;
#include shadow.glsl

void main() {
#ifdef CUT
  if (dot(cut, vec4(position, 1.0)) > 0.0) discard;
#endif
  ivec2 cell = ivec2(gl_FragCoord.xy) % 4;
  float twist = (float((4 * cell.x + 9 * cell.y) % 16) + 0.5) / 16.0;
  vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
  gl_FragData[0] = vec4(reachAt(position, facing, finish, twist), (viewAxes * position).z);
}
