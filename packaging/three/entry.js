// What the page of `stepmotion html build` uses of three.js. `npm run bundle` in this folder bundles it.
export {
  Box3, BufferAttribute, DataTexture, DoubleSide, DynamicDrawUsage, FloatType, GLSL3, InstancedBufferAttribute,
  InstancedBufferGeometry, LineSegments, Matrix3, Matrix4, Mesh, MOUSE, OrthographicCamera, Quaternion, Ray, RGBAFormat,
  Scene, ShaderMaterial, Vector3, WebGLRenderer,
} from "three";
export { OrbitControls } from "three/addons/controls/OrbitControls.js";
