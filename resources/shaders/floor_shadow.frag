//VTK::System::Dec
//VTK::CustomUniforms::Dec
// Writes how much light reaches each spot of the floor, as a depth. It is grainy, and ground.vert smooths it.
in vec2 even;
#include footing.glsl
#include shadow.glsl

void main() {
  const vec3 UP = vec3(0.0, 0.0, 1.0);
  vec3 position = footing.xyz + footing.w * vec3(spotAt(even), 0.0);
  float twist = twistAt(gl_FragCoord.xy);
#ifdef ROOM_MAPS
  float room = roomReach(position, UP, 8, twist);
#else
  float room = 1.0;
#endif
  gl_FragDepth = mix(room, keyReach(position, UP, 32, twist), 0.32 / (0.45 + 0.55 * fill));
}
