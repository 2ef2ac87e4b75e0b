//VTK::System::Dec
//VTK::CustomUniforms::Dec
// Widens each segment into a strip that fades at its borders, so lines are smooth without multisampling.
#if defined(OUTLINE) && defined(DYNAMIC)
#define FROM_TRIANGLES
layout(triangles) in;
#else
layout(lines) in;
#endif
layout(triangle_strip, max_vertices = 4) out;
in vec4 endInk[];
in float endWidth[];
in float endFacing[];
in float endPastCut[];
flat out vec4 ink;
noperspective out vec2 across;  // from the centre, and the strip's reach, in pixels

// Cuts off the part of a segment where a measure, given at its ends, is below zero. Returns whether any is left.
bool trim(inout vec4 a, inout vec4 b, float atA, float atB) {
  vec4 crossing = mix(a, b, atA / (atA - atB));
  if (atA < 0.0) a = crossing;
  if (atB < 0.0) b = crossing;
  return max(atA, atB) >= 0.0;
}

#ifdef FROM_TRIANGLES
// The point between two corners where the surface turns away, and how far past the cut it is.
vec4 turning(int one, int other, out float pastCut) {
  float share = endFacing[one] / (endFacing[one] - endFacing[other]);
  pastCut = mix(endPastCut[one], endPastCut[other], share);
  return mix(gl_in[one].gl_Position, gl_in[other].gl_Position, share);
}
#endif

void main() {
  vec4 a = gl_in[0].gl_Position, b = gl_in[1].gl_Position;
  vec2 pastCut = vec2(endPastCut[0], endPastCut[1]);
#ifdef FROM_TRIANGLES
  bvec3 faces = greaterThan(vec3(endFacing[0], endFacing[1], endFacing[2]), vec3(0.0));
  if (all(faces) || !any(faces)) return;
  if (faces.x == faces.y) {
    a = turning(2, 0, pastCut.x);
    b = turning(2, 1, pastCut.y);
  } else {
    a = turning(0, 1, pastCut.x);
    b = faces.x == faces.z ? turning(1, 2, pastCut.y) : turning(0, 2, pastCut.y);
  }
#else
  if (endFacing[0] * endFacing[1] > 0.0) return;
#endif
  if (endInk[0].a <= 0.0 || a == b) return;
#ifdef CUT
  if (!trim(a, b, -pastCut.x, -pastCut.y)) return;
#endif
  if (!trim(a, b, a.z + a.w, b.z + b.w)) return;

  vec2 along = normalize((b.xy / b.w - a.xy / a.w) * viewport + vec2(1e-6, 0.0));
  // A line thinner than a pixel would flicker, so it fades instead.
  float width = max(endWidth[0], endWidth[1]), reach = 0.5 * max(width, 1.0) + 0.5;
  for (int corner = 0; corner < 4; corner++) {
    vec4 end = corner < 2 ? a : b;
    across = vec2(corner % 2 == 0 ? reach : -reach, reach);
    vec2 shift = vec2(-along.y, along.x) * across.x + along * (corner < 2 ? -0.2 : 0.2) * width;
    ink = vec4(endInk[0].rgb, endInk[0].a * min(width, 1.0));
    gl_Position = vec4(end.xy + 2.0 * shift / viewport * end.w, end.zw);
    EmitVertex();
  }
  EndPrimitive();
}
