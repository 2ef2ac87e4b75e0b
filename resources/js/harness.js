// Gives a clip its `m`, and packs what the clip did into one string for core/clips/effects.py.
// A target is a set of leaves. Python makes matrices of the moves, and spreads targets over leaves.
(readTube, modelJson) => {
  "use strict";
  const { Number, String, escape } = globalThis;
  const { min, max } = Math;
  const { stringify, parse } = JSON;
  const ID = /^o[0-9.]+(\.b[0-9]+)?$/;
  const ZERO = [0, 0, 0];
  const CHUNK = 8192; // arguments in one call

  // { labels: [[label, leaves]], names: [[name, first, count]], ids: [[id, first, count]], mostMoves }
  const model = parse(modelJson);
  const { mostMoves } = model;
  const leavesByLabel = new Map(model.labels);
  const rangeByName = new Map(model.names.map(([name, first, length]) => [name, [first, length]]));
  const rangeById = new Map(model.ids.map(([id, first, length]) => [id, [first, length]]));
  const labels = [...leavesByLabel.keys()].sort();
  let exports, loadFailure, clips;

  const handles = new Map();
  const unknown = new Set();
  let targetCount = 0;
  let unsentTargets = []; // each a flat list of first leaf, count, first leaf, count, …

  // A move is a target, an axis, degrees and an origin; or a target, four zeros and a translation.
  let columns = Array.from({ length: 8 }, () => new Float64Array(0));
  let movedTargets, axisXs, axisYs, axisZs, angles, xs, ys, zs;
  let rowCount = 0;
  let room = 0;
  let sentColumns = [];
  let lastMoved = -1;
  let moveCount = 0;
  let opacities = []; // target, value, target, value, …
  let visibilities = [];
  let bentTargets = [];
  let tubes = []; // the numbers of each deformTube()

  function rangesOf(text) {
    const bare = text[0] === "#" ? text.slice(1) : text;
    const labelled = leavesByLabel.get(bare) || leavesByLabel.get(text);
    if (labelled) return labelled.flatMap((leaf) => [leaf, 1]);
    const ids = bare.split(",").map((piece) => piece.trim()).filter(Boolean);
    if (ids.every((id) => ID.test(id))) {
      const ranges = [];
      let end = 0;
      const found = ids.map((id) => rangeById.get(id)).filter(Boolean);
      for (const [first, count] of found.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
        if (first >= end) ranges.push(first, count); // otherwise it lies inside the one before
        end = max(end, first + count);
      }
      if (ranges.length) return ranges;
    }
    return rangeByName.get(bare) || null;
  }

  function refuseMore() {
    throw new RangeError(`more than ${mostMoves} changes to parts in one frame, which is the limit`);
  }

  function count(handle) {
    if ((moveCount += handle.size) > mostMoves) refuseMore();
  }

  function grow() {
    const length = 2 * room + 64;
    columns = columns.map((column) => {
      const larger = new Float64Array(length);
      larger.set(column);
      return larger;
    });
    [movedTargets, axisXs, axisYs, axisZs, angles, xs, ys, zs] = columns;
    room = length;
  }

  // Notes a move of the handle's target, and returns its row.
  function begin(handle) {
    const { target } = handle;
    if ((moveCount += target === lastMoved ? 1 : handle.size) > mostMoves) refuseMore();
    if (rowCount === room) grow();
    movedTargets[rowCount] = lastMoved = target;
    return rowCount++;
  }

  class Handle {
    constructor(ranges) {
      unsentTargets.push(ranges); // first, so that a stack overflow here cannot skip a number
      this.target = targetCount++;
      this.size = 0;
      for (let i = 1; i < ranges.length; i += 2) this.size += ranges[i];
      Object.freeze(this);
    }

    rotate(axis, degrees, origin = ZERO) {
      if (axis === undefined || axis === null || origin === null) {
        throw new TypeError("rotate() takes an axis, degrees and perhaps an origin: rotate([0, 0, 1], 90, [x, y, z])");
      }
      const x = +axis[0] || 0, y = +axis[1] || 0, z = +axis[2] || 0, angle = Number(degrees) || 0;
      const px = +origin[0] || 0, py = +origin[1] || 0, pz = +origin[2] || 0;
      if (!(z || y || x)) throw new RangeError("rotate() needs an axis such as [0, 0, 1], but got a zero one");
      if ((angle + x + y + z + px + py + pz) * 0 !== 0) throw new RangeError("rotate() got an infinite argument");
      const at = begin(this);
      axisXs[at] = x; axisYs[at] = y; axisZs[at] = z; angles[at] = angle; xs[at] = px; ys[at] = py; zs[at] = pz;
      return this;
    }

    translate(vector) {
      if (vector === undefined || vector === null || typeof vector === "number") {
        throw new TypeError("translate() takes one vector: translate([x, y, z])");
      }
      const x = Number(vector[0]) || 0, y = Number(vector[1]) || 0, z = Number(vector[2]) || 0;
      if ((x + y + z) * 0 !== 0) throw new RangeError("translate() got an infinite argument");
      const at = begin(this);
      axisXs[at] = axisYs[at] = axisZs[at] = angles[at] = 0; xs[at] = x; ys[at] = y; zs[at] = z;
      return this;
    }

    opacity(value) {
      const number = Number(value);
      count(this);
      opacities.push(this.target, number === number ? min(1, max(0, number)) : 1);
      return this;
    }

    visible(value) {
      count(this);
      visibilities.push(this.target, value ? 1 : 0);
      return this;
    }

    deformTube(spec) {
      const tube = readTube(spec);
      count(this);
      bentTargets.push(this.target);
      tubes.push(tube);
      return this;
    }
  }

  const someLabels = labels.slice(0, 24).join(", ") + (labels.length > 24 ? ", …" : "");

  class UnknownTarget extends Error {
    constructor(text) {
      super(`no part matches "${text}". The labels are: ${someLabels}`);
      Object.defineProperty(this, "target", { value: text });
    }
  }

  const m = Object.freeze({
    labels: () => labels.slice(),
    get(target) {
      const text = typeof target === "string" ? target : String(target);
      let handle = handles.get(text);
      if (handle === undefined) {
        const ranges = unknown.has(text) ? null : rangesOf(text);
        if (ranges === null) {
          unknown.add(text);
          throw new UnknownTarget(text);
        }
        handles.set(text, (handle = new Handle(ranges)));
      }
      return handle;
    },
  });

  function failureOf(thrown) {
    const stack = thrown instanceof Error ? String(thrown.stack) : "";
    const target = thrown instanceof UnknownTarget ? thrown.target.slice(0, 2000) : undefined;
    return { failure: `${String(thrown).slice(0, 2000)}\n${stack.slice(0, 8000)}`, target };
  }

  function readClips(table) {
    const prototype = typeof table === "object" && table !== null ? Object.getPrototypeOf(table) : undefined;
    if (prototype !== Object.prototype && prototype !== null) return [];
    return Object.entries(table)
      .filter(([, entry]) => typeof entry === "object" && entry !== null && typeof entry.update === "function")
      .map(([id, { label, duration, loop, update }]) => {
        const seconds = Number(duration);
        const lasts = Number.isFinite(seconds) && seconds > 0 ? seconds : 1;
        return { id, label: label ? String(label) : id, duration: lasts, loop: loop !== false, update };
      });
  }

  // Typed arrays cannot cross to Python, and printing numbers is slow: send their bytes, by a native encoder.
  const hasBase64 = "toBase64" in Uint8Array.prototype;

  function textOf({ buffer }, length) {
    if (hasBase64) return new Uint8Array(buffer, 0, 8 * length).toBase64();
    const units = new Uint16Array(buffer, 0, 4 * length), pieces = [];
    for (let at = 0; at < units.length; at += CHUNK) {
      pieces.push(String.fromCharCode.apply(null, units.subarray(at, at + CHUNK)));
    }
    return pieces.join("");
  }

  function tubeColumn() {
    const column = new Float64Array(tubes.reduce((length, tube) => length + tube.length, 0));
    tubes.reduce((at, tube) => (column.set(tube, at), at + tube.length), 0);
    return textOf(column, column.length);
  }

  const harness = Object.freeze({
    watch(evaluation) {
      Promise.resolve(evaluation).catch((thrown) => (loadFailure = failureOf(thrown)));
    },
    setExports(namespace) {
      exports = namespace;
    },
    describe() {
      if (loadFailure) return stringify(loadFailure);
      if (!exports) return stringify({ failure: "the module never finishes loading" });
      clips = readClips(exports.clips);
      const described = clips.map(({ id, label, duration, loop }) => ({ id, label, duration, loop }));
      return stringify({ exports: Object.keys(exports), clips: described });
    },
    sample(index, time) {
      opacities = []; visibilities = []; bentTargets = []; tubes = [];
      lastMoved = -1; moveCount = rowCount = 0;
      try {
        clips[index].update(time, m);
      } catch (thrown) {
        return stringify(failureOf(thrown));
      }
      // Most columns are the same in every frame, and a ditto mark is much less work for both sides.
      const texts = [...columns.map((column) => textOf(column, rowCount)), tubeColumn()];
      const lines = texts.map((text, at) => (text === sentColumns[at] ? '"' : hasBase64 ? text : escape(text)));
      const head = stringify({ targets: unsentTargets, opacities, visibilities, bent: bentTargets, hasBase64 });
      unsentTargets = [];
      sentColumns = texts;
      return [head, ...lines].join("\n"); // quickjs-ng cannot hand over a long text made with +
    },
  });
  Object.defineProperty(globalThis, "__harness", { value: harness });
};
