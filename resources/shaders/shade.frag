//VTK::System::Dec
//VTK::CustomUniforms::Dec
//VTK::Output::Dec
// Writes the shade map: what light reaches the surface at each pixel, and how near that surface is.
// Each pixel of a 4 x 4 block tries other rays, so the mean of any such block, which studio.glsl takes, has no grain.
in vec3 position;
in vec3 normal;
flat in vec4 finish;
#include shadow.glsl

// How much gets to a point of a part: of the key light, of the room, and of what the point mirrors.
vec3 reachAt(vec3 facing, float twist) {
  vec3 mirror = reflect(normalize(position - glintEye), facing);
  vec3 aside = normalize(cross(mirror, vec3(0.31, 0.52, 0.8)));
  vec2 scatter = 0.9 * finish.x * finish.x * spread(int(16.0 * twist), 16, 0.0);
  vec3 ray = normalize(mirror + scatter.x * aside + scatter.y * cross(mirror, aside));
  bool isShiny = finish.y > 0.25 || finish.z > 0.25;
  return vec3(
    keyReach(position, facing, 5, twist),
    roomReach(position, facing, 0, twist),
    rayReach(position, facing, ray, isShiny ? 16 : 0, fract(5.0 * twist))
  );
}

void main() {
#ifdef CUT
  if (dot(cut, vec4(position, 1.0)) > 0.0) discard;
#endif
  ivec2 cell = ivec2(gl_FragCoord.xy) % 4;
  float twist = (float((4 * cell.x + 9 * cell.y) % 16) + 0.5) / 16.0;
  vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
  gl_FragData[0] = vec4(reachAt(facing, twist), dot(position, viewBack));
}
