// Plays `timelines`. Between two of its `times`, a track is a polynomial in the share of that stretch.
for (const { id, times, tracks, steps, ...fields } of timelines) {
  clips[id] = {
    ...fields,
    update(t, m) {
      let piece = times.length - 1;
      while (piece > 0 && times[piece] > t) piece--;
      const share = piece + 1 < times.length ? (t - times[piece]) / (times[piece + 1] - times[piece]) : 0;
      const now = tracks.map((track) => track[piece].reduceRight((sum, term) => sum * share + term, 0));
      for (const step of steps) {
        const parts = m.get(step.parts.join(",")), values = step.tracks.map((track) => now[track]);
        if (step.kind === "turn") parts.rotate(step.axis, values[0], step.origin);
        if (step.kind === "shift") parts.translate(values);
        if (step.kind === "fade") parts.opacity(Math.min(Math.max(values[0], 0), 1)).visible(values[0] > 1e-6);
        if (step.kind === "quaternion") {
          const axis = values.slice(0, 3), sine = Math.hypot(...axis);
          if (sine > 0) parts.rotate(axis, (360 / Math.PI) * Math.atan2(sine, values[3]), step.origin);
        }
      }
    },
  };
}
