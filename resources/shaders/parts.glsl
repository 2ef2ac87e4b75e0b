// The part table, written by viewer/part_table.py. A row is three matrix rows, then colour, finish and ink.
uniform sampler2D parts;
uniform mat4 MCDCMatrix;
in float partRow;

#ifdef DYNAMIC
// Written by viewer/sources.py: positions in the first half, and normals in the second.
uniform sampler2D bent;
vec3 bentVector(int which) {
  int line = gl_VertexID / VERTICES_A_LINE + which * textureSize(bent, 0).y / 2;
  return texelFetch(bent, ivec2(gl_VertexID % VERTICES_A_LINE, line), 0).xyz;
}
#define vertexMC vec4(bentVector(0), 1.0)
#define partNormal bentVector(1)
#else
in vec4 vertexMC;
in vec3 partNormal;
#endif

const int COLOR = 3, FINISH = 4, INK = 5;
const vec4 NOT_DRAWN = vec4(2.0, 2.0, 2.0, 1.0);

vec4 part(int column) {
  int row = int(partRow + firstRow);  // each instance has its own first row
  return texelFetch(parts, ivec2((row % ROWS_A_LINE) * 6 + column, row / ROWS_A_LINE), 0);
}

// Multiply a row vector by it.
mat3x4 partMatrix() { return mat3x4(part(0), part(1), part(2)); }

// By cofactors, since a mesh file may stretch a part more one way than another.
vec3 turnedNormal(vec3 normal, mat3x4 matrix) {
  vec3 x = matrix[0].xyz, y = matrix[1].xyz, z = matrix[2].xyz, yz = cross(y, z);
  return sign(dot(x, yz)) * (normal * mat3(yz, cross(z, x), cross(x, y)));
}

// `eye` is homogeneous: a point in perspective, a direction otherwise.
vec3 towardsEye(vec3 position) { return normalize(eye.xyz - position * eye.w); }
