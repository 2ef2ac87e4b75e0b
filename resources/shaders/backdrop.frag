//VTK::System::Dec
//VTK::Output::Dec
// A gradient, dithered so that it shows no bands. VTK's own takes a third of a small model's frame in software.
noperspective in vec3 color;

void main() {
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  gl_FragData[0] = vec4(color + dither / 255.0, 1.0);
}
