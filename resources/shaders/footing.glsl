// Takes the square from -1 to 1 to the ground, in radii of the model. Points crowd in the middle, where the shadow is.
vec2 spotAt(vec2 even) {
  vec2 fourth = even * even * even * even;
  return even * (1.15 + (REACH - 1.15) * fourth * fourth);
}
