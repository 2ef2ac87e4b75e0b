// The caps of a cut are hatched as on a drawing, and take no light, so they cannot pass for faces.
in float hatchPhase;  // in lines
flat in float isCap;

// How much of the pixel the lines cover. Where they crowd, they fade to their mean.
float hatchCover() {
  float perPixel = max(length(vec2(dFdx(hatchPhase), dFdy(hatchPhase))), 1e-9);
  float width = max(0.12, perPixel * lineWidth * 0.8);
  float cover = clamp((0.5 * width - abs(fract(hatchPhase) - 0.5)) / perPixel + 0.5, 0.0, 1.0);
  return mix(cover, 0.25, smoothstep(0.25, 0.5, perPixel));
}

// `face` is what the pixel would show if it were no cap, and `paint` is the part's colour in sRGB.
vec4 hatched(vec4 face, vec4 paint) {
  float cover = hatchCover();
  if (isCap == 0.0) return face;
#ifdef HIDDEN
  return vec4(1.0 - backdrop, 0.6 * cover);
#else
  bool isDark = max(paint.r, max(paint.g, paint.b)) < 0.4;
  return vec4(mix(paint.rgb, isDark ? paint.rgb + 0.4 : 0.4 * paint.rgb, cover), paint.a);
#endif
}
