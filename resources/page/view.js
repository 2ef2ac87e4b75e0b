// The canvas and its camera. A picture is drawn only when something has changed.

const PADDING = 0.1; // of the picture, on each side of a fitted model
const EYE_DISTANCE = 12; // in sizes of the model, so that it has room to move and to come apart
const LINE_LIFT_PX = 1.7;
const FITTED_MOMENTS = 16; // of a clip
const CLICK_PX = 4;

class View {
  constructor(canvas, session) {
    Object.assign(this, { canvas, session, hasLines: true, isStale: true });
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.drawing = new Drawing(session.data);
    this.size = session.data.parts.size;
    this.camera = new THREE.OrthographicCamera(-1, 1, 1, -1, 0, 2 * EYE_DISTANCE * this.size);
    this.camera.up.set(0, 0, 1);
    this.controls = new THREE.OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { zoomToCursor: true, minZoom: 0.05 / this.size, maxZoom: 2000 / this.size });
    this.controls.mouseButtons.MIDDLE = THREE.MOUSE.PAN;
    this.controls.addEventListener("change", () => this.redraw());
    this.controls.addEventListener("start", () => (this.isFitted = false));
    session.on("frame", () => {
      this.isStale = true;
      this.redraw();
    });
    canvas.addEventListener("pointerdown", (event) => (this.pressed = event));
    canvas.addEventListener("click", (event) => {
      if (Math.hypot(event.x - this.pressed.x, event.y - this.pressed.y) < CLICK_PX) this.pick(event);
    });
    canvas.addEventListener("dblclick", () => this.fit());
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    this.isFitted = true;
    this.aim(new Vector3(), vector(session.data.views.Iso));
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  resize() {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => Math.max(side, 1));
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    Object.assign(this.camera, { left: -width / height, right: width / height });
    this.hasSize = true;
    if (this.isFitted) this.fit();
    this.draw(); // at once, since a new size wipes the canvas
  }

  /** Look from this direction, and fit the model. Straight down or up, the front stays at the bottom or the top. */
  look(direction) {
    this.aim(this.controls.target, vector(direction).add(new Vector3(0, direction[0] || direction[1] ? 0 : -1e-5, 0)));
    this.fit();
  }

  aim(target, direction) {
    this.camera.position.copy(direction).setLength(EYE_DISTANCE * this.size).add(target);
    this.controls.target.copy(target);
    this.controls.update();
    this.camera.updateMatrixWorld();
  }

  get towardsEye() {
    return this.camera.position.clone().sub(this.controls.target).normalize();
  }

  /** Frame what is on screen, and all the way that the clip takes it. */
  fit() {
    const { session, drawing } = this;
    const moments = Array.from({ length: session.isClipShown ? FITTED_MOMENTS : 0 }, (_, at) => at / FITTED_MOMENTS);
    const box = new THREE.Box3();
    for (const time of [...moments.map((share) => share * session.clip.duration), session.time]) {
      drawing.show(session.frame(time), session, this.hasLines);
      box.union(drawing.boxIn(this.camera.matrixWorldInverse));
    }
    if (box.isEmpty()) return;
    const { x, y } = box.getSize(new Vector3());
    this.camera.zoom = (2 * (1 - 2 * PADDING)) / Math.max(y, x / this.camera.right, 1e-3 * this.size);
    this.aim(box.getCenter(new Vector3()).applyMatrix4(this.camera.matrixWorld), this.towardsEye);
    this.isFitted = true;
    this.redraw();
  }

  showLines(hasLines) {
    Object.assign(this, { hasLines, isStale: true });
    this.redraw();
  }

  pick({ offsetX, offsetY }) {
    const { clientWidth, clientHeight } = this.canvas;
    const onScreen = new Vector3((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight, -1);
    const leaf = this.drawing.leafOn(new THREE.Ray(onScreen.unproject(this.camera), this.towardsEye.negate()));
    const selected = leaf === null ? null : branchesTo(leaf, this.session.data.parts.tree).at(-1);
    this.session.set({ selected }, "marks");
  }

  /** The first picture waits for the canvas's size. */
  redraw() {
    if (this.hasSize) this.request ??= requestAnimationFrame(() => this.draw());
  }

  pose() {
    if (!this.isStale) return;
    const frame = this.session.frame();
    this.isStale = false;
    this.drawing.show(frame, this.session, this.hasLines);
    const [clip, time] = [this.session.isClipShown && this.session.clip, this.session.time];
    if (clip && clip !== this.clip && this.isFitted) this.fit();
    if (clip !== this.clip || time !== this.time) this.take(frame.staging); // a pause leaves the camera to the hand
    Object.assign(this, { clip, time });
  }

  /** Put the camera where a timeline says. What that leaves open stays as it is. */
  take({ azimuth, elevation, x, y, z, zoom }) {
    if ([azimuth, elevation, x, zoom].every((value) => value === undefined)) return;
    const now = this.towardsEye;
    const around = azimuth === undefined ? Math.atan2(now.x, -now.y) : azimuth * RADIANS;
    const above = elevation === undefined ? Math.asin(now.z) : clamp(elevation, -89.999, 89.999) * RADIANS;
    const target = x === undefined ? this.controls.target : new Vector3(x, y, z).applyMatrix4(this.drawing.toScene);
    if (zoom !== undefined) this.camera.zoom = Math.exp(-zoom);
    this.aim(target, new Vector3(Math.sin(around), -Math.cos(around), Math.tan(above)));
    this.isFitted = false;
  }

  draw() {
    this.pose();
    const { camera, drawing } = this;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    const pixel = 2 / (camera.zoom * Math.max(this.canvas.clientHeight, 1));
    drawing.uniforms.lift.value.copy(this.towardsEye).multiplyScalar(LINE_LIFT_PX * pixel);
    drawing.uniforms.glintEye.value.copy(this.towardsEye).multiplyScalar(2.5 * this.size).add(this.controls.target);
    drawing.uniforms.lightAxes.value.setFromMatrix4(camera.matrixWorldInverse);
    drawing.uniforms.pixel.value = pixel / this.renderer.getPixelRatio();
    this.renderer.render(drawing.scene, camera);
    cancelAnimationFrame(this.request);
    this.request = null;
  }
}
