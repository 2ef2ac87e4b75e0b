// Checks the keys and types of a deformTube() spec and copies it into plain numbers for core/clips/effects.py.
// Its geometry is checked when it is applied, in core/clips/tubes.
(() => {
  "use strict";
  const { isArray } = Array;
  const { isFinite } = Number;
  const { keys } = Object;
  const SPEC = ["rest", "path", "twistDeg", "maxSegmentLength", "braid"];
  const BRAID = ["pitch", "depth", "strands"];
  const PATH = ["normal", "segments"];
  const LINE = ["kind", "start", "end"];
  const ARC = ["kind", "center", "axis", "start", "sweepDeg"];
  const BEZIER = ["kind", "points"];

  function shown(value) {
    if (value === undefined) return "missing";
    if (typeof value === "string") return `"${value.slice(0, 40)}"`;
    if (typeof value === "function") return "a function";
    if (typeof value !== "object" || value === null) return String(value);
    if (!isArray(value)) return ArrayBuffer.isView(value) ? "a typed array" : "an object";
    const isFlat = value.length <= 4 && value.every((item) => typeof item !== "object" || item === null);
    return isFlat ? `[${value.map(shown).join(", ")}]` : `a list of ${value.length}`;
  }

  function refuse(where, wanted, value) {
    throw new TypeError(`deformTube() needs ${where} to be ${wanted}, but it is ${shown(value)}`);
  }

  function checkKeys(object, known, where) {
    if (typeof object !== "object" || object === null || isArray(object)) refuse(where, "an object", object);
    const given = keys(object);
    for (let i = 0; i < given.length; i++) {
      if (!known.includes(given[i])) {
        throw new TypeError(`deformTube() knows no key ${shown(given[i])} in ${where}, only ${known.join(", ")}`);
      }
    }
  }

  function addVector(numbers, vector, where, key) {
    if (isArray(vector) && vector.length === 3) {
      const x = vector[0], y = vector[1], z = vector[2];
      if (isFinite(x) && isFinite(y) && isFinite(z)) return numbers.push(x, y, z);
    }
    refuse(`${where}.${key}`, "an array of three finite numbers", vector);
  }

  // Thirteen numbers, laid out as `SegmentKind` in core/clips/tubes/spec.py says.
  function addSegment(numbers, segment, where) {
    if (typeof segment !== "object" || segment === null) refuse(where, "an object", segment);
    const { kind } = segment;
    if (kind === "line") {
      checkKeys(segment, LINE, where);
      numbers.push(0);
      addVector(numbers, segment.start, where, "start");
      addVector(numbers, segment.end, where, "end");
      numbers.push(0, 0, 0, 0, 0, 0);
    } else if (kind === "arc") {
      checkKeys(segment, ARC, where);
      numbers.push(1);
      addVector(numbers, segment.start, where, "start");
      addVector(numbers, segment.center, where, "center");
      addVector(numbers, segment.axis, where, "axis");
      const { sweepDeg } = segment;
      if (!isFinite(sweepDeg)) refuse(`${where}.sweepDeg`, "a finite number", sweepDeg);
      numbers.push(sweepDeg, 0, 0);
    } else if (kind === "bezier") {
      checkKeys(segment, BEZIER, where);
      const { points } = segment;
      if (!isArray(points) || points.length !== 4) refuse(`${where}.points`, "an array of four points", points);
      numbers.push(2);
      addVector(numbers, points[0], where, "points[0]");
      addVector(numbers, points[1], where, "points[1]");
      addVector(numbers, points[2], where, "points[2]");
      addVector(numbers, points[3], where, "points[3]");
    } else {
      refuse(`${where}.kind`, '"line", "arc" or "bezier"', kind);
    }
  }

  // The count of segments, the normal, then the segments.
  function addPath(numbers, path, where) {
    checkKeys(path, PATH, where);
    const { normal, segments } = path;
    if (!isArray(segments) || !segments.length) refuse(`${where}.segments`, "an array of one or more", segments);
    const { length } = segments;
    numbers.push(length);
    addVector(numbers, normal, where, "normal");
    for (let i = 0; i < length; i++) addSegment(numbers, segments[i], `${where}.segments[${i}]`);
  }

  function addBraid(numbers, braid) {
    if (braid === undefined || braid === null) return numbers.push(0, 0, 0);
    checkKeys(braid, BRAID, "braid");
    const { pitch, depth, strands } = braid;
    if (!(isFinite(pitch) && pitch > 0)) refuse("braid.pitch", "a number above 0", pitch);
    if (!(isFinite(depth) && depth >= 0)) refuse("braid.depth", "a number, 0 or more", depth);
    if (!(isFinite(strands) && strands % 2 === 0 && strands >= 2 && strands <= 64)) {
      refuse("braid.strands", "an even number from 2 to 64", strands);
    }
    numbers.push(pitch, depth, strands);
  }

  return function readTube(spec) {
    checkKeys(spec, SPEC, "its argument");
    const twistDeg = spec.twistDeg ?? 0, step = spec.maxSegmentLength ?? 1;
    if (!isFinite(twistDeg)) refuse("twistDeg", "a finite number", twistDeg);
    if (!(isFinite(step) && step >= 0.05)) refuse("maxSegmentLength", "a finite number, 0.05 or more", step);
    const numbers = [twistDeg, step];
    addBraid(numbers, spec.braid);
    addPath(numbers, spec.rest, "rest");
    addPath(numbers, spec.path, "path");
    return numbers;
  };
})();
