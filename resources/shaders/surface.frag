//VTK::System::Dec
//VTK::CustomUniforms::Dec
//VTK::Output::Dec
//VTK::DepthPeeling::Dec
in vec3 position;
in vec3 normal;
flat in vec4 color;  // linear
flat in vec4 finish;
#include light.glsl
#ifdef BRAID
#include braid.glsl
#endif
#ifdef STUDIO
#include studio.glsl
#endif
#ifdef HATCH
#include hatch.glsl
#endif

vec3 lit(vec3 facing) {
  vec3 base = color.rgb, eyeAt = glintEye;
#ifdef REFLECTION
  eyeAt.z = 2.0 * footing.z - eyeAt.z;
#endif
#ifdef STUDIO
  vec4 reach = reachOf(position);
#endif
#ifdef BRAID
  braid(position, facing, base);
#endif
#ifdef STUDIO
  return tone(studioShade(base, finish, position, facing, eyeAt - position, reach));
#else
  return tone(shade(base, finish, facing, eyeAt - position));
#endif
}

void main() {
#ifdef TRANSLUCENT
  // VTK makes this a write to the depth, after which hidden fragments can no longer be rejected early.
  //VTK::Depth::Impl
#endif
  //VTK::DepthPeeling::PreColor
  vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
#ifdef REFLECTION
  facing = -facing;
#endif
#if defined(HIDDEN)
  vec4 seen = vec4(0.0);
#elif defined(FLAT)
  vec4 seen = vec4(encode(color.rgb), color.a);
#else
  vec4 seen = vec4(encode(lit(facing)), color.a);
#endif
#if defined(HATCH) && !defined(FLAT)
  seen = hatched(seen, vec4(encode(color.rgb), color.a));
#endif
#ifdef REFLECTION
  float height = (position.z - footing.z) / footing.w;
  if (height < 0.0) discard;
  seen.rgb = mix(backdrop, seen.rgb, 0.75 * exp(-2.0 * height));
#endif
#ifdef CUT
  if (dot(cut, vec4(position, 1.0)) > 0.0) discard;
#endif
  gl_FragData[0] = seen;
  //VTK::DepthPeeling::Impl
}
