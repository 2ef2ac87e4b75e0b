//VTK::System::Dec
in vec4 vertexMC;
out vec2 even;

void main() {
  even = vertexMC.xy;
  gl_Position = vec4(even, 0.0, 1.0);
}
