//VTK::System::Dec
//VTK::CustomUniforms::Dec
in vec4 vertexMC;
noperspective out vec3 color;

void main() {
  color = vertexMC.y > 0.0 ? top : bottom;
  gl_Position = vec4(vertexMC.xy, 0.999999, 1.0);
}
