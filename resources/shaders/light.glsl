// A photographer's studio in closed form, so there is no environment map to prepare or to sample.
// Directions are in the frame `lightAxes`, which follows the camera: x right, y up, z towards the viewer.
// KEY comes from viewer/studio.py. Render has a richer light, with shadows, in studio.glsl.
const vec3 FILL = normalize(vec3(0.80, -0.05, 0.60));
const vec3 BACK = normalize(vec3(0.35, 0.62, -0.70));
// Low strips, which put highlights on upright walls seen from above.
const vec3 LEFT = normalize(vec3(-0.62, -0.70, 0.33));
const vec3 RIGHT = normalize(vec3(0.84, -0.54, 0.0));

// A soft box as a lobe. Roughness widens it and dims it, keeping its energy.
float softBox(vec3 direction, vec3 centre, float width, float blur) {
  float spread = width + blur;
  float falloff = max(0.0, 1.0 - (1.0 - dot(direction, centre)) / (4.0 * spread));
  falloff *= falloff;
  return falloff * falloff * width / spread;
}

float studio(vec3 direction, float roughness) {
  float blur = roughness * roughness;
  blur = 3.0 * blur * blur + 0.25 * blur;
  float horizon = 0.25 + blur;
  float room = mix(0.24, 0.50, smoothstep(-horizon, horizon, direction.y + 0.25));
  return room + 3.6 * softBox(direction, KEY, 0.045, blur)
    + 1.0 * softBox(direction, FILL, 0.06, blur)
    + 0.7 * softBox(direction, BACK, 0.07, blur)
    + 1.9 * softBox(direction, LEFT, 0.04, blur)
    + 0.8 * softBox(direction, RIGHT, 0.035, blur)
    + 0.35 * softBox(direction, vec3(0.0, 0.0, 1.0), 0.12, blur);
}

vec3 shade(vec3 base, vec4 finish, vec3 worldNormal, vec3 toEye) {
  float roughness = finish.x, metalness = finish.y;
  vec3 n = lightAxes * worldNormal;
  vec3 v = lightAxes * normalize(toEye);
  vec3 mirror = reflect(-v, n);
  float grazing = 1.0 - clamp(dot(n, v), 0.0, 1.0);
  grazing *= grazing * grazing * grazing;

  float room = 0.25 + 0.09 * n.y + 0.20 * max(dot(n, FILL), 0.0) + 0.14 * max(n.z, 0.0);
  float diffuse = 0.60 * max(dot(n, KEY), 0.0) + room;
  vec3 reflectance = mix(vec3(0.04), base, metalness);
  reflectance += (max(vec3(0.6 * (1.0 - roughness)), reflectance) - reflectance) * grazing;
  vec3 light = base * (1.0 - metalness) * diffuse + reflectance * studio(mirror, roughness);
#ifdef CLEARCOAT
  light = mix(light, vec3(studio(mirror, finish.w)), finish.z * (0.025 + 0.3 * grazing));
#endif
  return light;
}

// Leaves ordinary colours exactly as they are, and rolls highlights off towards white.
vec3 tone(vec3 light) {
  float peak = max(light.r, max(light.g, light.b));
  float over = max(peak - 0.78, 0.0);
  float kept = peak - over + 0.22 * over / (0.22 + over);
  return mix(light * (kept / max(peak, 1e-6)), vec3(kept), 1.0 - 1.0 / (0.25 * (peak - kept) + 1.0));
}

vec3 encode(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}
