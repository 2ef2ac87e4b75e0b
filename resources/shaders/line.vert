//VTK::System::Dec
//VTK::CustomUniforms::Dec
#include parts.glsl
#ifdef OUTLINE
const float LIFT = 4.0;  // its face is seen edge on
#else
const float LIFT = 1.7;
#endif
#if defined(RIGID) && !defined(CURVE) && (defined(SHADED) || defined(FLAT))
#define THINNED
in float edgeGap;
#endif
out vec4 endInk;
out float endWidth;
out float endFacing;
out float endPastCut;

void main() {
  mat3x4 matrix = partMatrix();
  vec3 position = vertexMC * matrix;
  vec3 toEye = towardsEye(position);
  endInk = part(INK);
  endPastCut = dot(cut, vec4(position, 1.0));
#ifdef OUTLINE
  endFacing = dot(turnedNormal(partNormal, matrix), toEye);
#else
  endFacing = 0.0;
#endif
#if defined(CURVE) && !defined(HELPER)
  // The part's own colour, drawn towards the ink so that it shows on any backdrop.
  endInk.rgb = mix(sqrt(part(COLOR).rgb), 1.0 - backdrop, 0.55);
#endif
  float pixelMm = pixelSize * (MCDCMatrix * vec4(position, 1.0)).w;
#if defined(HELPER)
  endWidth = 2.0 * lineWidth;
#elif defined(THINNED)
  // Edges that crowd on the screen would hide their part's colour, so they cover a sixth of it at most.
  float gapPx = edgeGap * length(matrix[0].xyz) / abs(pixelMm);
  endWidth = clamp(gapPx / 6.0, 0.25 * lineWidth, lineWidth);
#else
  endWidth = lineWidth;
#endif
  // Lift the line off its faces by a few of its own widths.
  gl_Position = MCDCMatrix * vec4(position + toEye * pixelMm * LIFT * max(endWidth, 1.0), 1.0);
#ifdef ON_TOP
  gl_Position.z = mix(-gl_Position.w, gl_Position.z, 1e-3);
#endif
}
