// The light of Render. Its walls are near the model, so what a flat face reflects changes from one end to the other.
const vec3 UNSHADED = vec3(1.0, 0.85, 1.0);
const vec3 SIDE = vec3(-0.8, -0.2, 0.566);  // lifts the walls on the left above those on the right

// `reachOf` says how much gets to a point: of the key light, of the room, and of what it mirrors. Last comes its glint.
#if defined(REFLECTION) || defined(TRANSLUCENT)
vec4 reachOf(vec3 position) { return vec4(UNSHADED, 0.0); }  // the shade map has neither
#else
uniform sampler2D shadeMap;

// The mean of a 4 x 4 block of the shade map, without the texels that show some other surface.
// Those that fall away beyond an edge make it glint, as the broken edge of a real part does.
vec4 reachOf(vec3 position) {
  ivec2 size = textureSize(shadeMap, 0);
  vec2 pixels = viewport / vec2(size), at = gl_FragCoord.xy / pixels;
  float nearness = dot(position, viewBack);
  vec2 slope = pixels * vec2(dFdx(nearness), dFdy(nearness));
  float texelMm = pixels.y * pixelSize / gl_FragCoord.w, tolerance = 0.3 * texelMm + 0.15 * length(slope);
  ivec2 first = clamp(ivec2(at - 1.5), ivec2(0), max(size - 4, 0));
  vec4 sum = 1e-6 * vec4(UNSHADED, 1.0);
  float fall = 0.0;
  for (int tap = 0; tap < 16; tap++) {
    ivec2 texel = first + ivec2(tap % 4, tap / 4);
    vec4 found = texelFetch(shadeMap, texel, 0);
    vec2 away = vec2(texel) + 0.5 - at;
    float below = clamp((nearness + dot(slope, away) - found.a) / tolerance, -1e3, 1e3);
    sum += vec4(found.rgb, 1.0) / (1.0 + below * below * below * below);
    fall += max(2.0 - length(away), 0.0) * clamp(below - 0.6, 0.0, 4.0) * (1.0 - smoothstep(8.0, 24.0, below));
  }
#ifndef ROOM_MAPS
  fall = 0.0;  // the map of a quick picture is too coarse for it
#endif
  return vec4(sum.rgb / sum.a, fall / (fall + 5.0));
}
#endif

// What a ray from `place`, in radii of the model, meets: bright panels with dark gaps, and the lamps.
float studioWalls(vec3 place, vec3 ray, float roughness, float keyReach) {
  float blur = roughness * roughness;
  vec3 met = ray + 0.62 * place;
  float wave = sin(5.6 * met.x + 2.8 * met.y + 0.9) + 0.4 * sin(4.1 * met.y - 4.6 * met.z - 1.7 * met.x);
  float edge = 1.15 + 3.0 * blur + 16.0 * blur * blur;
  float panels = smoothstep(-edge, edge, wave);
  float walls = mix(0.20, 0.95, panels * (0.3 + 0.7 * panels)) * mix(0.72, 1.2, smoothstep(-0.9, 0.4, ray.y));
  blur = 3.0 * blur * blur + 0.25 * blur;
  return walls + keyReach * 3.6 / keySize * softBox(ray, KEY, 0.045 * keySize, blur)
    + 0.6 * softBox(ray, FILL, 0.06, blur)
    + 1.3 * softBox(ray, LEFT, 0.03, blur);
}

vec3 studioShade(vec3 base, vec4 finish, vec3 position, vec3 worldNormal, vec3 toEye, vec4 reach) {
  float roughness = finish.x, metalness = finish.y;
  vec3 place = lightAxes * (position - shadowBall.xyz) / shadowBall.w;
  vec3 n = lightAxes * worldNormal, v = lightAxes * normalize(toEye), mirror = reflect(-v, n);
  float grazing = 1.0 - clamp(dot(n, v), 0.0, 1.0);
  grazing *= grazing * grazing * grazing;

  float open = 0.2 + 0.07 * n.y + 0.06 * max(dot(n, FILL), 0.0) + 0.12 * max(n.z, 0.0);
  float room = mix(0.14, 1.15, reach.y) * fill * (open + 0.19 * max(dot(n, SIDE), 0.0));
  float key = 0.66 * reach.x * max(dot(n, KEY), 0.0);
  float nearLamp = 1.0 + 0.32 * dot(place, vec3(-0.6, 0.6, 0.5));
  float mirrored = fill * mix(0.36, 1.0, reach.z) * mix(0.6, 1.08, reach.y);

  vec3 reflectance = mix(vec3(0.04), base, metalness);
  reflectance += (max(vec3(0.6 * (1.0 - roughness)), reflectance) - reflectance) * grazing;
  vec3 light = base * (1.0 - metalness) * (room + key) * nearLamp
    + reflectance * mirrored * studioWalls(place, mirror, roughness, reach.x);
#ifdef CLEARCOAT
  light = mix(light, vec3(mirrored * studioWalls(place, mirror, finish.w, reach.x)), finish.z * (0.04 + 0.3 * grazing));
#endif
  light += reach.w * reach.y * (0.3 + 0.7 * reach.x) * (1.0 - 0.7 * roughness) * (0.14 + mix(0.5, 1.0, metalness) * base);
  return exposure * light;
}
