//VTK::System::Dec
//VTK::CustomUniforms::Dec
//VTK::Output::Dec
in vec2 spot;
in float shadow;

// Lays a colour over one whose alpha is already multiplied in.
vec4 over(vec4 below, vec3 color, float alpha) { return mix(below, vec4(color, 1.0), alpha); }

float gridLines(vec2 cells) {
  vec2 perPixel = max(fwidth(cells), 1e-9);
  vec2 cover = clamp(0.4 * lineWidth + 0.5 - abs(fract(cells + 0.5) - 0.5) / perPixel, 0.0, 1.0);
  cover *= 1.0 - smoothstep(0.1, 0.3, perPixel * lineWidth);  // lines too close to tell apart would shimmer
  return max(cover.x, cover.y);
}

// The shadow ends before the picture does, so the picture has no edge on a page of the backdrop's colour.
// Its faintest parts go first, which keeps its shape.
float framedShadow() {
  vec2 inset = min(gl_FragCoord.xy, viewport - gl_FragCoord.xy) / min(viewport.x, viewport.y);
  vec2 near = max(1.0 - inset / 0.25, 0.0), within = smoothstep(0.004, 0.07, inset);
  float lost = 0.3 * dot(near * near, near);
  return mix(shadow, within.x * within.y * shadow * shadow / (shadow + lost + 1e-6), wholeness);
}

void main() {
  float away = length(spot);
  vec4 color = vec4(0.0);
#ifdef FLOOR
  color = over(color, floorColor.rgb, floorColor.a * (1.0 - smoothstep(0.0, REACH, away)));
  color = over(color, vec3(0.0, 0.005, 0.02), framedShadow() * (1.0 - smoothstep(0.3 * REACH, 0.7 * REACH, away)));
#endif
#ifdef GRID
  vec2 cells = (footing.xy + footing.w * spot + gridStep.xy) / gridStep.z;
  float lines = max(0.6 * gridLines(cells), 1.3 * gridLines(cells / 5.0));
  color = over(color, gridColor.rgb, min(gridColor.a * lines, 1.0) * (1.0 - smoothstep(0.25 * REACH, 0.6 * REACH, away)));
#endif
  if (color.a < 0.002) discard;
  gl_FragData[0] = vec4(color.rgb / color.a, color.a);
}
