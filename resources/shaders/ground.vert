//VTK::System::Dec
//VTK::CustomUniforms::Dec
uniform mat4 MCDCMatrix;
uniform sampler2D floorMap;
in vec4 vertexMC;
out vec2 spot;
out float shadow;
#include footing.glsl

void main() {
  spot = spotAt(vertexMC.xy);
  shadow = 0.0;
#ifdef STUDIO
  ivec2 size = textureSize(floorMap, 0);
  vec2 at = (0.5 + 0.5 * vertexMC.xy) * vec2(size), sum = vec2(0.0);
  for (int tap = 0; tap < 100; tap++) {
    ivec2 texel = ivec2(at - 4.5) + ivec2(tap % 10, tap / 10);
    vec2 away = vec2(texel) + 0.5 - at;
    sum += exp(-0.16 * dot(away, away)) * vec2(texelFetch(floorMap, clamp(texel, ivec2(0), size - 1), 0).r, 1.0);
  }
  shadow = max(0.99 - pow(0.05 + 0.95 * sum.x / sum.y, 0.55), 0.0);
#endif
  gl_Position = MCDCMatrix * vec4(footing.xyz + footing.w * vec3(spot, 0.0), 1.0);
}
