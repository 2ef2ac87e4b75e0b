//VTK::System::Dec
//VTK::CustomUniforms::Dec
uniform mat4 MCDCMatrix;
in vec4 vertexMC;  // in radii of the stage
out vec2 spot;
out float shadow;
#ifdef STUDIO
#include shadow.glsl
#endif

void main() {
  vec3 position = footing.xyz + footing.w * vertexMC.xyz;
  spot = vertexMC.xy;
  shadow = 0.0;
#ifdef STUDIO
  const vec3 UP = vec3(0.0, 0.0, 1.0);
  float room = roomReach(position, UP, 36, 0.0);
#ifndef ROOM_MAPS
  room = 1.0;
#endif
  float key = 0.45 / (0.45 + 0.55 * fill);
  shadow = 0.985 - pow(mix(room, keyReach(position, UP, 96, 0.0), 0.75 * key) * 0.94 + 0.06, 0.55);
  shadow = max(shadow, 0.0);
#endif
  gl_Position = MCDCMatrix * vec4(position, 1.0);
}
