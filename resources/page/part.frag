// The light is the window's own.
uniform mat3 lightAxes;
uniform vec3 glintEye;
in vec3 where;
in vec3 facing;
flat in vec4 color;
flat in vec4 finish;
out vec4 seen;
#define CLEARCOAT
#define $key
$light
#ifdef BRAID
$braid
#endif

void main() {
#ifdef LINES
  seen = color;
#else
  vec3 base = color.rgb, outward = normalize(gl_FrontFacing ? facing : -facing);
#ifdef BRAID
  braid(where, outward, base);
#endif
  seen = vec4(encode(tone(shade(base, finish, outward, glintEye - where))), color.a);
#endif
}
