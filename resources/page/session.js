// All that changes while the page is open. The panels and the view know this, and not each other.

const SWING_SECONDS = 4; // for a slider that moves by itself to cross half of its range

class Session {
  constructor(data) {
    this.data = data;
    this.linkage = new Linkage(data.mechanism);
    this.pose = data.mechanism.start;
    this.stop = null; // the slider that last fell short, and why
    this.swing = null; // the slider that moves by itself, and which way
    this.hidden = data.parts.ids.map(() => false);
    this.selected = this.lit = null; // branches of the tree
    this.explode = 0;
    this.explodeDepth = null; // all levels of the tree
    this.speed = 1;
    this.listeners = { frame: [], marks: [] };
    this.choose(data.clips.find((clip) => clip.id === data.opening) ?? data.clips[0]);
    this.isPlaying = this.isClipShown = data.opening !== null;
  }

  on(topic, listener) {
    this.listeners[topic].push(listener);
    listener();
  }

  /** Change some fields, and tell those who listen. Any mark changes the picture too. */
  set(changes, topic = "frame") {
    Object.assign(this, changes);
    for (const told of new Set([topic, "frame"])) for (const listener of this.listeners[told]) listener();
  }

  get shownPose() {
    return this.poseAt(this.time);
  }

  poseAt(time) {
    if (!this.isClipShown) return this.pose;
    return poseInClip(this.clip, time, this.pose, this.linkage, this.data.mechanism.start);
  }

  /** A script turns parts about fixed points, so on a pose that has moved those parts they would leave their joints. */
  get wouldTear() {
    if (!this.clip?.motions.length) return false;
    const [posed, home] = [this.pose, this.data.mechanism.home].map((own) => this.linkage.kinematics.deltas(own));
    const differs = (leaf) => posed[leaf].elements.some((one, at) => Math.abs(one - home[leaf].elements[at]) > 1e-9);
    return this.clip.motions.some(({ leaves }) => leaves.some(differs));
  }

  frame(time = this.time) {
    const own = this.isClipShown && this.wouldTear ? this.data.mechanism.home : this.poseAt(time);
    const deltas = this.linkage.kinematics.deltas(own);
    const frame = { deltas, opacities: deltas.map(() => 1), bends: new Map(), staging: {} };
    if (this.isClipShown) playOn(frame, this.clip, time);
    const amount = frame.staging.explode ?? this.explode;
    const depth = "explode" in frame.staging ? this.clip.explodeDepth : this.explodeDepth;
    if (amount) explode(deltas, amount, depth, this.data.parts.explosion);
    return frame;
  }

  drive(index, value, swing = null) {
    if (this.isClipShown && this.clip.joints?.sliders.includes(index)) this.setClipAside(this.shownPose);
    const { own, why } = this.linkage.drag(this.pose, index, value);
    this.pose = own;
    if (this.wouldTear) this.setClipAside(own);
    this.set({ stop: why && !swing ? { index, why } : null, swing });
  }

  setPose(own) {
    this.setClipAside(own);
    this.set({ stop: null, swing: null });
  }

  setClipAside(pose) {
    Object.assign(this, { pose, isClipShown: false, isPlaying: false, time: 0 });
  }

  choose(clip) {
    const isPlaying = Boolean(clip && this.isPlaying);
    this.set({ clip, time: 0, loops: clip?.loop, isClipShown: Boolean(clip), isPlaying, swing: null });
  }

  seek(time, isPlaying = false) {
    this.set({ time: clamp(time, 0, this.clip.duration), isClipShown: true, isPlaying, swing: null, stop: null });
  }

  togglePlaying() {
    if (this.clip) this.seek(this.isPlaying || this.time < this.clip.duration ? this.time : 0, !this.isPlaying);
  }

  toggleSwing(index) {
    this.set({ swing: this.swing?.index === index ? null : { index, side: 1 }, isPlaying: false });
  }

  /** Follow the clock. */
  advance(seconds) {
    if (this.swing) return this.swingOn(seconds);
    if (!this.isPlaying) return;
    const time = this.time + seconds * this.speed;
    this.seek(this.loops ? time % this.clip.duration : time, this.loops || time < this.clip.duration);
  }

  /** A slider goes to and fro between its stops. One that has none just goes on. */
  swingOn(seconds) {
    const { index, side } = this.swing;
    const [low, high] = this.linkage.dofs[index].range;
    const change = (side * seconds * (high - low)) / (2 * SWING_SECONDS);
    const wanted = this.linkage.shownValue(this.shownPose, index) + change;
    const { limits, unit } = this.linkage.dofs[index];
    this.drive(index, limits || unit === "°" ? wanted : clamp(wanted, low, high), this.swing);
    if (Math.abs(this.linkage.shownValue(this.pose, index) - wanted) > Math.abs(change) / 2) this.swing.side = -side;
  }

  hide([first, stop], isHidden) {
    this.set({ hidden: this.hidden.fill(isHidden, first, stop) }, "marks");
  }
}
