// Each instance is a leaf, which one texture places. Another has a row for each of its colours.
uniform highp sampler2D leaves;
uniform highp sampler2D paints;
uniform vec3 lift;
uniform float pixel;
in float edgeGap;
in float slot;
in float leaf;
out vec3 where;
out vec3 facing;
flat out vec4 color;
flat out vec4 finish;
#ifdef BRAID
in vec3 braidPlace;
uniform vec2 braidKind;
out vec3 place;
flat out vec2 plait;
#endif

const vec3 SELECTED = vec3(0.24, 0.55, 1.0), LIT = vec3(1.0, 0.76, 0.28);  // as in viewer/paint.py

vec4 texel(highp sampler2D table, int at) {
  int width = textureSize(table, 0).x;
  return texelFetch(table, ivec2(at % width, at / width), 0);
}

void main() {
  int first = 4 * int(leaf);
  mat3x4 matrix = mat3x4(texel(leaves, first), texel(leaves, first + 1), texel(leaves, first + 2));
  vec4 state = texel(leaves, first + 3);  // opacity, first paint, mark, whether it is bent
  int paint = 3 * int(state.y + slot);
  where = vec4(position, 1.0) * matrix;
  facing = normal * mat3(matrix) * sign(determinant(mat3(matrix)));
  finish = texel(paints, paint + 1);
#ifdef LINES
  color = texel(paints, paint + 2);
  if (state.z > 1.5) color.rgb = 0.5 * SELECTED;
  // Edges that crowd on the screen would hide their part's colour, so they fade.
  if (edgeGap > 0.0) color.a *= clamp(edgeGap * length(matrix[0].xyz) / (6.0 * pixel), 0.25, 1.0);
  where += lift;
#else
  color = texel(paints, paint);
  if (state.z > 0.5) {
    color.rgb = state.z > 1.5 ? mix(color.rgb, SELECTED, 0.7) : mix(color.rgb, LIT, 0.35);
    finish.y *= 0.3;
  }
  color.rgb = mix(color.rgb / 12.92, pow((color.rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, color.rgb));
#endif
  color.a *= state.x;
#if defined(LINES)
  bool isDrawn = color.a > 0.001;
#elif defined(TRANSLUCENT)
  bool isDrawn = color.a > 0.001 && color.a < 0.999;
#else
  bool isDrawn = color.a >= 0.999;
#endif
#ifndef BENT
  isDrawn = isDrawn && state.w == 0.0;
#endif
#ifdef BRAID
  place = braidPlace;
  plait = braidKind;
#endif
  gl_Position = isDrawn ? projectionMatrix * viewMatrix * vec4(where, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
