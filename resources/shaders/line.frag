//VTK::System::Dec
//VTK::CustomUniforms::Dec
#include width.glsl
//VTK::Output::Dec
flat in vec4 ink;
noperspective in float offCentre;

void main() {
  float coverage = clamp(0.5 * WIDTH + 0.5 - abs(offCentre), 0.0, 1.0);
  gl_FragData[0] = vec4(ink.rgb, ink.a * coverage);
}
