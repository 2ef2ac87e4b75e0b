//VTK::System::Dec
//VTK::CustomUniforms::Dec
// Widens each segment into a strip that fades at its borders, so lines are smooth without multisampling.
layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;
in vec4 endInk[];
in float endFacing[];
flat out vec4 ink;
noperspective out float offCentre;

void main() {
  vec4 a = gl_in[0].gl_Position, b = gl_in[1].gl_Position;
  float nearA = a.z + a.w, nearB = b.z + b.w;
  if (endInk[0].a <= 0.0 || endFacing[0] * endFacing[1] > 0.0 || max(nearA, nearB) < 0.0) return;
  if (nearA < 0.0) a = mix(a, b, nearA / (nearA - nearB));
  if (nearB < 0.0) b = mix(b, a, nearB / (nearB - nearA));

  vec2 along = normalize((b.xy / b.w - a.xy / a.w) * viewport + vec2(1e-6, 0.0));
  float reach = 0.5 * lineWidth + 0.5;
  for (int corner = 0; corner < 4; corner++) {
    vec4 end = corner < 2 ? a : b;
    offCentre = corner % 2 == 0 ? reach : -reach;
    vec2 shift = vec2(-along.y, along.x) * offCentre + along * (corner < 2 ? -0.2 : 0.2) * lineWidth;
    ink = endInk[0];
    gl_Position = vec4(end.xy + 2.0 * shift / viewport * end.w, end.zw);
    EmitVertex();
  }
  EndPrimitive();
}
