//VTK::System::Dec
//VTK::CustomUniforms::Dec
//VTK::Output::Dec
//VTK::DepthPeeling::Dec
in vec3 position;
in vec3 normal;
flat in vec4 color;  // linear
flat in vec4 finish;
#include light.glsl

void main() {
  //VTK::Depth::Impl
  //VTK::DepthPeeling::PreColor
  vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
#if defined(HIDDEN)
  gl_FragData[0] = vec4(0.0);
#elif defined(FLAT)
  gl_FragData[0] = vec4(encode(color.rgb), color.a);
#else
  gl_FragData[0] = vec4(encode(tone(shade(color.rgb, finish, facing, position))), color.a);
#endif
  //VTK::DepthPeeling::Impl
}
