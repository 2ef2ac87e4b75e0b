//VTK::System::Dec
//VTK::CustomUniforms::Dec
//VTK::Output::Dec
flat in vec4 ink;
noperspective in vec2 across;

void main() {
  float coverage = clamp(across.y - abs(across.x), 0.0, 1.0);
  gl_FragData[0] = vec4(ink.rgb, ink.a * coverage);
}
