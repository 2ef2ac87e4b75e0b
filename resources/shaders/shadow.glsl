// How much light reaches a point, from the depth maps that viewer/studio.py draws. Lengths are in radii of `shadowBall`.
uniform sampler2D keyMap;

// From 0 to 1: how far a pixel turns its pattern of rays, so that neighbours try different ones.
float twistAt(vec2 pixel) { return fract(dot(pixel, vec2(0.7548777, 0.5698403))); }

// Ray `index` of `count`, evenly spread over the unit disc.
vec2 spread(int index, int count, float twist) {
  float angle = 2.399963 * float(index) + 6.283185 * twist;
  return sqrt((float(index) + fract(7.0 * twist + 0.5)) / float(count)) * vec2(cos(angle), sin(angle));
}

// How far towards the light the nearest surface in a map is, if that surface is clear of the point's own tangent plane.
float gapAbove(sampler2D maps, vec4 tile, vec3 point, vec3 normal, vec2 aside) {
  vec2 at = clamp(0.5 + 0.5 * (point.xy + aside), 0.002, 0.998);
  float depth = textureLod(maps, (tile.xy + at) * tile.zw, 0.0).r;
  float gap = 1.0 - 2.0 * depth - point.z;
  return depth < 1.0 && dot(vec3(aside, gap), normal) > 0.0 ? gap : 0.0;
}

// Whether a ray that leans off the map's direction gets out. It is tried near, midway and far.
float escapes(sampler2D maps, vec4 tile, vec3 point, vec3 normal, vec2 lean) {
  float near = gapAbove(maps, tile, point, normal, 0.05 * lean);
  float midway = gapAbove(maps, tile, point, normal, 0.22 * lean);
  float far = gapAbove(maps, tile, point, normal, 0.7 * lean);
  return float(!((near > 0.0 && near < 0.16) || (midway > 0.09 && midway < 0.55) || far > 0.35));
}

float keyReach(vec3 position, vec3 normal, int rays, float twist) {
  vec3 n = keyAxes * normal, point = keyAxes * (position - shadowBall.xyz) / shadowBall.w + 0.002 * n;
  float sum = 0.0;
  for (int ray = 0; ray < rays; ray++) {
    sum += escapes(keyMap, vec4(0.0, 0.0, 1.0, 1.0), point, n, 0.17 * keySize * spread(ray, rays, twist));
  }
  return sum / float(rays);
}

#ifdef ROOM_MAPS
uniform sampler2D roomMaps;
const mat3 ROOM[ROOM_MAPS] = mat3[](ROOM_AXES);
const vec2 TILE = 1.0 / vec2(TILES_A_LINE, (ROOM_MAPS + TILES_A_LINE - 1) / TILES_A_LINE);

// With no rays, each map is read once, near by, which is enough on a part.
float roomReach(vec3 position, vec3 normal, int rays, float twist) {
  vec3 lifted = (position - shadowBall.xyz) / shadowBall.w + 0.007 * normal;
  vec2 aside = 0.06 * spread(0, 1, twist);
  float open = 1e-3, all = 1e-3;
  for (int map = 0; map < ROOM_MAPS; map++) {
    vec3 n = ROOM[map] * normal, point = ROOM[map] * lifted;
    vec4 tile = vec4(map % TILES_A_LINE, map / TILES_A_LINE, TILE);
    // On a floor, low light would throw long, faint blotches.
    float weight = max(n.z - (rays > 0 ? 0.45 : 0.1), 0.0), sum = 0.0;
    for (int ray = 0; ray < rays && weight > 0.0; ray++) {
      sum += escapes(roomMaps, tile, point, n, 0.45 * spread(ray, rays, twist + 0.618 * float(map)));
    }
    aside = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * aside;
    open += weight * (rays > 0 ? sum / float(rays) : float(gapAbove(roomMaps, tile, point, n, aside) <= 0.0));
    all += weight;
  }
  return open / all;
}

// How clear the way is along a ray, from 0 to 1. It is traced through the maps that look most nearly along and against it.
float rayReach(vec3 position, vec3 normal, vec3 ray, int steps, float twist) {
  int ahead = 0, behind = 0;
  mat3 aheadAxes = ROOM[0], behindAxes = ROOM[0];
  for (int map = 1; map < (steps > 0 ? ROOM_MAPS : 0); map++) {
    float along = (ROOM[map] * ray).z;
    if (along > (aheadAxes * ray).z) { ahead = map; aheadAxes = ROOM[map]; }
    if (along < (behindAxes * ray).z) { behind = map; behindAxes = ROOM[map]; }
  }
  vec3 lifted = (position - shadowBall.xyz) / shadowBall.w + 0.007 * normal;
  vec2 blur = 0.005 * spread(0, 1, twist);  // hides the maps' texels
  float open = 1.0;
  for (int side = 0; side < 2; side++) {
    mat3 axes = side == 0 ? aheadAxes : behindAxes;
    int map = side == 0 ? ahead : behind;
    vec4 tile = vec4(map % TILES_A_LINE, map / TILES_A_LINE, TILE);
    vec3 n = axes * normal, point = axes * lifted, way = axes * ray;
    for (int step = 0; step < steps; step++) {
      float share = (float(step) + twist) / float(steps), gone = 0.004 + 0.55 * share * share;
      float gap = gapAbove(roomMaps, tile, point, n, gone * way.xy + blur), sunk = gap - gone * way.z;
      float thickness = 0.03 + 3.0 * share / float(steps);
      float hit = gap == 0.0 ? 0.0 : smoothstep(0.0, 0.01, sunk) * (1.0 - smoothstep(0.5 * thickness, thickness, sunk));
      open = min(open, 1.0 - hit * (1.0 - smoothstep(0.15, 1.0, share)));
    }
  }
  return open;
}
#else
float roomReach(vec3 position, vec3 normal, int rays, float twist) { return 0.9; }
float rayReach(vec3 position, vec3 normal, vec3 ray, int steps, float twist) { return 1.0; }
#endif
