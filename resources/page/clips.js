// Plays the tracks that export/rigs/page/clips.py has baked. No clip's own code is in the page.

/** Return a track's row at a time. It is straight between its keys. */
function rowAt({ times, rows, units }, time) {
  const key = spanOf(times, time);
  const share = clamp((time - times[key]) / (times[key + 1] - times[key]) || 0, 0, 1);
  return units.map((unit, column) => {
    const [before, after] = [key, key + 1].map((row) => rows[row * units.length + column]);
    return unit * (before + share * (after - before));
  });
}

/** Return the pose with the clip's values in it. */
function poseInClip(clip, time, own, linkage, start) {
  if (!clip.joints) return own;
  const { values, track, solves } = clip.joints;
  const posed = own.slice();
  rowAt(track, time).forEach((value, column) => (posed[values[column]] = value));
  if (!solves.length) return posed;
  // Its loops were baked at the page's first pose, and they feel some sliders that it has no keys for.
  const baked = start.map((value, at) => (values.includes(at) ? posed[at] : value));
  return linkage.follow(baked, posed, solves).own;
}

/** Let the clip act on a frame that has been posed. */
function playOn(frame, clip, time) {
  for (const { leaves, centre, track } of clip.motions) {
    const row = rowAt(track, time);
    const turn = new Matrix4().makeRotationFromQuaternion(new Quaternion().fromArray(row).normalize());
    const motion = carrying(turn, vector(centre), vector(row, 4).add(vector(centre)));
    for (const leaf of leaves) frame.deltas[leaf].premultiply(motion);
  }
  for (const { leaves, track } of clip.fades) {
    const [opacity] = rowAt(track, time);
    for (const leaf of leaves) frame.opacities[leaf] = opacity;
  }
  for (const tube of clip.tubes) frame.bends.set(tube, rowAt(tube.track, time));
  const staged = clip.staging ? rowAt(clip.staging.track, time) : [];
  staged.forEach((value, at) => (frame.staging[clip.staging.names[at]] = value));
}

/** Draw the parts apart, as core/frames/exploding.py does. */
function explode(deltas, amount, depth, { centres, weights, spans, levels, stretches, pushes }) {
  const sums = [{ moment: new Vector3(), weight: 0 }];
  deltas.forEach((delta, leaf) => {
    const moment = vector(centres[leaf]).applyMatrix4(delta).multiplyScalar(weights[leaf]);
    sums.push({ moment: moment.add(sums[leaf].moment), weight: sums[leaf].weight + weights[leaf] });
  });
  const middle = (first, stop) =>
    sums[stop].moment.clone().sub(sums[first].moment).divideScalar(sums[stop].weight - sums[first].weight || 1);
  spans.forEach(([first, stop, ...family], at) => {
    if (depth && levels[at] >= depth) return;
    const shift = middle(first, stop).sub(middle(...family)).multiply(vector(stretches[at])).add(vector(pushes[at]));
    const motion = new Matrix4().makeTranslation(shift.multiplyScalar(amount));
    for (let leaf = first; leaf < stop; leaf++) deltas[leaf].premultiply(motion);
  });
}
