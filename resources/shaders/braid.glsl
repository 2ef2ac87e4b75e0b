// Two families of helical strands, plaited. It is shading only, fixed to the tube's rest coordinates.
in vec3 place;  // turns along the tube, u, v
flat in vec2 plait;  // strands, depth

// Height from 0 to 1 across one unit of phase: a half ellipse, rippled by five fibres.
float strand(float phase) {
  float across = (2.0 * fract(phase) - 1.0) / 0.88;
  return sqrt(max(1.0 - across * across, 0.0)) * (1.0 + 0.035 * cos(31.41593 * phase));
}

float braidHeight(vec3 at) {
  vec2 phases = plait.x * (atan(at.z, at.y) / 6.283185 + vec2(at.x, -at.x));
  float firstOnTop = mod(floor(phases.x) + floor(phases.y), 2.0);
  return max(strand(phases.x) * mix(0.6, 1.0, firstOnTop), strand(phases.y) * mix(1.0, 0.6, firstOnTop));
}

void braid(vec3 position, inout vec3 normal, inout vec3 color) {
  vec3 stepX = dFdx(place), stepY = dFdy(place), alongX = dFdx(position), alongY = dFdy(position);
  if (plait.x == 0.0) return;
  // Strands narrower than a few pixels would shimmer, so they fade to their mean.
  vec3 scale = plait.x * vec3(1.0, vec2(1.0 / (6.283185 * max(length(place.yz), 1e-9))));
  float shown = 1.0 - smoothstep(0.25, 0.7, max(length(stepX * scale), length(stepY * scale)));
  vec2 ahead = vec2(braidHeight(place + 0.5 * stepX), braidHeight(place + 0.5 * stepY));
  vec2 behind = vec2(braidHeight(place - 0.5 * stepX), braidHeight(place - 0.5 * stepY));
  vec2 rise = shown * plait.y * (ahead - behind);
  vec3 acrossX = cross(alongY, normal), acrossY = cross(normal, alongX);
  float area = dot(alongX, acrossX);
  if (area != 0.0) normal = normalize(normal - (rise.x * acrossX + rise.y * acrossY) / area);
  float height = mix(0.75, dot(ahead + behind, vec2(0.25)), shown);
  color *= pow(1.0 - 0.23 * (1.0 - min(height, 1.0)), 2.2);
}
