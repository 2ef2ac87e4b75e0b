// The parts as three.js objects. Each distinct mesh is drawn once for all of its leaves.

const TABLE_WIDTH = 1024;
const MOST_FITTED_VERTICES = 200_000;

function floatTable(texels) {
  const height = Math.ceil(texels / TABLE_WIDTH);
  const numbers = new Float32Array(4 * TABLE_WIDTH * height);
  const table = new THREE.DataTexture(numbers, TABLE_WIDTH, height, THREE.RGBAFormat, THREE.FloatType);
  table.needsUpdate = true;
  return table;
}

const attribute = (numbers, width) => new THREE.BufferAttribute(Float32Array.from(numbers), width);

/** One mesh: its opaque faces, its translucent ones and its lines. */
class Piece {
  constructor(mesh, leaves, materials) {
    this.leaves = leaves;
    this.attributes = {
      position: attribute(mesh.positions, 3),
      normal: attribute(mesh.normals, 3),
      slot: attribute(mesh.slots, 1),
      edgeGap: new THREE.InstancedBufferAttribute(new Float32Array(leaves.length).fill(mesh.edgeGap), 1),
      leaf: new THREE.InstancedBufferAttribute(Float32Array.from(leaves), 1),
      ...(mesh.braid && { braidPlace: attribute(mesh.braid.places, 3) }),
    };
    const [faces, lines] = [mesh.triangles, mesh.lines].map((indices) => {
      const geometry = new THREE.InstancedBufferGeometry();
      for (const [name, numbers] of Object.entries(this.attributes)) geometry.setAttribute(name, numbers);
      geometry.setIndex(new THREE.BufferAttribute(Uint32Array.from(indices), 1));
      geometry.instanceCount = leaves.length;
      return geometry;
    });
    this.faces = faces;
    this.objects = [
      new THREE.Mesh(faces, materials.opaque),
      new THREE.LineSegments(lines, materials.lines),
      new THREE.Mesh(faces, materials.translucent),
    ];
    this.objects.forEach((object, order) => Object.assign(object, { frustumCulled: false, renderOrder: order }));
  }

  show(isShown, isTranslucent, hasLines) {
    [true, hasLines, isTranslucent].forEach((isWanted, at) => (this.objects[at].visible = isShown && isWanted));
  }

  /** A tube's shape is its mean shape, plus a few others by their weights. */
  bend({ positions, modes }, weights) {
    const bent = this.attributes.position.array;
    bent.set(positions);
    modes.forEach((mode, which) => {
      for (let at = 0; at < bent.length; at++) bent[at] += weights[which] * mode[at];
    });
    this.attributes.position.needsUpdate = true;
    this.faces.computeVertexNormals();
    this.faces.computeBoundingBox();
  }

  /** Return the nearest point of its faces on a ray, which is in the mesh's own coordinates. */
  hit(ray) {
    if (!this.faces.boundingBox) this.faces.computeBoundingBox();
    if (!ray.intersectsBox(this.faces.boundingBox)) return null;
    const [corners, point, indices] = [[0, 1, 2].map(() => new Vector3()), new Vector3(), this.faces.index.array];
    let nearest = null;
    for (let first = 0; first < indices.length; first += 3) {
      corners.forEach((corner, at) => corner.fromBufferAttribute(this.attributes.position, indices[first + at]));
      if (!ray.intersectTriangle(...corners, false, point)) continue;
      if (!nearest || point.distanceTo(ray.origin) < nearest.distanceTo(ray.origin)) nearest = point.clone();
    }
    return nearest;
  }
}

/** The scene is upright and about the model's middle, which single precision needs. */
class Drawing {
  constructor({ parts, clips }) {
    this.parts = parts;
    this.toScene = new Matrix4().fromArray(parts.toScene);
    this.placements = parts.placements.map((numbers) => new Matrix4().fromArray(numbers));
    this.uniforms = {
      leaves: { value: floatTable(4 * parts.ids.length) },
      paints: { value: floatTable(parts.paints.length / 4) },
      pixel: { value: 1 },
      lift: { value: new Vector3() },
      glintEye: { value: new Vector3() },
      lightAxes: { value: new THREE.Matrix3() },
    };
    this.uniforms.paints.value.image.data.set(parts.paints);
    this.isClear = parts.ids.map((_, leaf) => {
      const paints = parts.paints.subarray(12 * parts.firstPaint[leaf], 12 * parts.firstPaint[leaf + 1]);
      return paints.some((number, at) => at % 12 === 3 && number < 0.999);
    });
    const materials = this.materials({});
    this.rigid = parts.meshes.map((mesh) => new Piece(mesh, mesh.leaves, materials));
    this.tubes = new Map();
    for (const tube of clips.flatMap((clip) => clip.tubes)) {
      const defines = { BENT: true, BRAID: Boolean(tube.braid) };
      this.tubes.set(tube, new Piece(tube, [tube.leaf], this.materials(defines, tube.braid?.kind)));
    }
    this.scene = new THREE.Scene();
    for (const piece of [...this.rigid, ...this.tubes.values()]) this.scene.add(...piece.objects);
    this.drawn = []; // each leaf on screen, with its piece and its matrix
  }

  materials(defines, braidKind = [0, 0]) {
    const [vertexShader, fragmentShader] = ["vertex-shader", "fragment-shader"].map((id) => byId(id).textContent);
    const make = (kind, options) =>
      new THREE.ShaderMaterial({
        ...{ vertexShader, fragmentShader, glslVersion: THREE.GLSL3, side: THREE.DoubleSide, ...options },
        uniforms: { ...this.uniforms, braidKind: { value: braidKind } },
        defines: { ...defines, [kind]: true },
      });
    const blended = { transparent: true, depthWrite: false };
    return { opaque: make("SOLID"), lines: make("LINES", blended), translucent: make("TRANSLUCENT", blended) };
  }

  show(frame, { hidden, selected, lit }, hasLines) {
    const table = this.uniforms.leaves.value;
    const bent = new Set([...frame.bends.keys()].map((tube) => tube.leaf));
    const isIn = (branch, leaf) => branch && branch.leaves[0] <= leaf && leaf < branch.leaves[1];
    const opacities = frame.opacities.map((opacity, leaf) => (hidden[leaf] ? 0 : opacity));
    const matrices = frame.deltas.map((delta, leaf) => {
      const matrix = this.toScene.clone().multiply(delta);
      if (!bent.has(leaf)) matrix.multiply(this.placements[leaf]);
      const mark = isIn(selected, leaf) ? 2 : isIn(lit, leaf) ? 1 : 0;
      matrix.clone().transpose().toArray(table.image.data, 16 * leaf);
      table.image.data.set([opacities[leaf], this.parts.firstPaint[leaf], mark, bent.has(leaf)], 16 * leaf + 12);
      return matrix;
    });
    table.needsUpdate = true;
    this.drawn = [];
    const place = (piece, isWanted) => {
      const leaves = piece.leaves.filter((leaf) => opacities[leaf] > 0 && isWanted(leaf));
      const isTranslucent = leaves.some((leaf) => this.isClear[leaf] || opacities[leaf] < 0.999);
      piece.show(leaves.length > 0, isTranslucent, hasLines || !piece.faces.index.count);
      for (const leaf of leaves) this.drawn.push({ leaf, piece, matrix: matrices[leaf] });
    };
    for (const piece of this.rigid) place(piece, (leaf) => !bent.has(leaf));
    for (const [tube, piece] of this.tubes) {
      if (frame.bends.has(tube)) piece.bend(tube, frame.bends.get(tube));
      place(piece, () => frame.bends.has(tube));
    }
  }

  /** Return the box around what is on screen, in the frame that this matrix leads to. */
  boxIn(frame) {
    const [box, point] = [new THREE.Box3(), new Vector3()];
    const vertices = this.drawn.reduce((sum, { piece }) => sum + piece.attributes.position.count, 0);
    const stride = Math.ceil(vertices / MOST_FITTED_VERTICES);
    for (const { piece, matrix } of this.drawn) {
      const [whole, { position }] = [frame.clone().multiply(matrix), piece.attributes];
      for (let at = 0; at < position.count; at += stride) {
        box.expandByPoint(point.fromBufferAttribute(position, at).applyMatrix4(whole));
      }
    }
    return box;
  }

  /** Return the first leaf on a ray, if there is one. */
  leafOn(ray) {
    let [found, least] = [null, Infinity];
    for (const { leaf, piece, matrix } of this.drawn) {
      const point = piece.hit(ray.clone().applyMatrix4(matrix.clone().invert()));
      const distance = point?.applyMatrix4(matrix).distanceTo(ray.origin);
      if (distance < least) [found, least] = [leaf, distance];
    }
    return found;
  }
}
