// Moves a pose with its loops closed: small steps, each guessed from the last and mended by Gauss-Newton.
// The export has chosen which values follow each slider. Unknowns and misses are scaled as in core/solver.

const LONGEST_STEP = 0.06;
const SHORTEST_STEP = 1e-10; // of a move, below which it has met a stop
const MOST_STEPS = 4000;
const MOST_MENDS = 24;
const WORTHWHILE_GAIN = 8;
const EXACT = 1e-11;
const CLOSED = 1e-6; // what six typed decimals leave
const NUDGE = 1e-7;
const ON_LIMIT = 1e-9;

/** Values that loops, constraints, gears and cams tie together. */
class Group {
  constructor(data, kinematics) {
    Object.assign(this, data, { kinematics, units: new Map(data.units) });
    this.loops = data.loops.map(({ ends, origin }) => ({ ends, origin: vector(origin) }));
    this.solver = null;
    this.allowed = Math.max(this.tolerance, CLOSED);
  }

  misses(own) {
    const { kinematics, length, units } = this;
    const values = kinematics.effective(own);
    const misses = [];
    kinematics.place(values, this.elements);
    const [relative, gap] = [new Matrix4(), new Vector3()];
    const between = (ends) =>
      relative.copy(kinematics.motionOf(ends[0])).invert().multiply(kinematics.motionOf(ends[1]));
    for (const { ends, origin } of this.loops) {
      const error = between(ends);
      gap.copy(origin).applyMatrix4(error).sub(origin).divideScalar(length);
      const turn = error.elements;
      misses.push(gap.x, gap.y, gap.z, (turn[6] - turn[9]) / 2, (turn[8] - turn[2]) / 2, (turn[1] - turn[4]) / 2);
    }
    for (const { ends, onParent, onChild, childDirection, rows } of this.constraints) {
      const motion = between(ends);
      const offset = vector(onChild).applyMatrix4(motion).sub(vector(onParent));
      const direction = vector(childDirection).transformDirection(motion);
      for (const [normal, isBetweenOrigins, value, weight] of rows) {
        if (!isBetweenOrigins) misses.push(weight * (direction.dot(vector(normal)) - value));
        else misses.push(((normal.some(Boolean) ? offset.dot(vector(normal)) : offset.length()) - value) / length);
      }
    }
    for (const terms of this.ties) misses.push(terms.reduce((sum, term) => sum + term[1] * values[term[0]], 0));
    for (const cam of this.cams) {
      misses.push((values[cam.target] - liftOf(cam, values[cam.source])) / units.get(cam.target));
    }
    return misses;
  }

  /** Return how far apart two poses are in the values that are not linear. */
  distance(one, other) {
    const [from, to] = [one, other].map((own) => this.kinematics.effective(own));
    return Math.max(0, ...this.curved.map((value) => Math.abs(to[value] - from[value]) / this.units.get(value)));
  }

  /** Return the closed pose near a guess, or nothing if there is none within `reach`, which may be another branch's. */
  mended(guess, followers, reach) {
    let [own, misses] = [guess, this.misses(guess)];
    for (let mends = 0; mends < MOST_MENDS && norm(misses) > EXACT; mends++) {
      // A Jacobian costs as much as many mends, so the last one is used for as long as it serves.
      const isFresh = this.solver?.followers !== followers;
      if (isFresh) this.solver = { followers, solve: this.linearized(own, misses, followers) };
      const next = own.slice();
      const changes = this.solver.solve(misses);
      followers.forEach((value, at) => (next[value] -= changes[at] * this.units.get(value)));
      const nextMisses = this.distance(guess, next) <= reach ? this.misses(next) : [Infinity];
      const gain = norm(misses) / norm(nextMisses);
      if (gain > (isFresh ? 1 : WORTHWHILE_GAIN)) [own, misses] = [next, nextMisses];
      if (!(gain > WORTHWHILE_GAIN)) this.solver = null;
      if (isFresh && !(gain > 1.1)) break;
    }
    return misses.every((miss) => Math.abs(miss) <= this.allowed) ? own : null;
  }

  linearized(own, misses, followers) {
    const columns = followers.map((value) => {
      const nudged = own.slice();
      nudged[value] += NUDGE * this.units.get(value);
      return this.misses(nudged).map((miss, row) => (miss - misses[row]) / NUDGE);
    });
    return leastSquaresSolver(columns, Math.max(this.tolerance, 1e-9));
  }
}

/** The lifts are listed from −reach to reach degrees. Beyond that, each turn is like the outermost. */
function liftOf({ lifts, reach }, angle) {
  const listed = (at) => {
    const place = ((at + reach) / (2 * reach)) * (lifts.length - 1);
    const index = clamp(Math.floor(place), 0, lifts.length - 2);
    return lifts[index] + (place - index) * (lifts[index + 1] - lifts[index]);
  };
  const side = Math.sign(angle);
  const turns = Math.max(0, Math.ceil((Math.abs(angle) - reach) / 360));
  return listed(angle - side * turns * 360) + turns * (listed(side * reach) - listed(side * (reach - 360)));
}

function dot(one, other, count = one.length) {
  let sum = 0;
  for (let at = 0; at < count; at++) sum += one[at] * other[at];
  return sum;
}

const norm = (numbers) => Math.sqrt(dot(numbers, numbers));

/** Factor the damped normal equations by Cholesky's method. The damping leaves idle freedoms where they are. */
function leastSquaresSolver(columns, damping) {
  // A value is in few of the loops, so most of its column is zero.
  const used = columns.map((column) => [...column.keys()].filter((row) => column[row]));
  const times = (at, other) => used[at].reduce((sum, row) => sum + columns[at][row] * other[row], 0);
  const lower = columns.map((_, at) => new Float64Array(at + 1));
  lower.forEach((row, at) => {
    for (let to = 0; to < at; to++) row[to] = (times(at, columns[to]) - dot(row, lower[to], to)) / lower[to][to];
    row[at] = Math.sqrt(Math.max(times(at, columns[at]) - dot(row, row, at), 0) + damping);
  });
  return (wanted) => {
    const found = new Float64Array(columns.length);
    lower.forEach((row, at) => (found[at] = (times(at, wanted) - dot(row, found, at)) / row[at]));
    for (let at = found.length - 1; at >= 0; at--) {
      found[at] /= lower[at][at];
      for (let to = 0; to < at; to++) found[to] -= lower[at][to] * found[at];
    }
    return found;
  };
}

class Linkage {
  constructor(data) {
    this.dofs = data.dofs;
    this.kinematics = new Kinematics(data);
    this.groups = data.groups.map((group) => new Group(group, this.kinematics));
    this.balls = data.elements.filter((element) => element.kind === "ball").map((element) => element.value);
    this.last = null; // how the last drag ended, so that the next goes straight on through a change point
  }

  /** Return what the DOF's row shows. One that two couplings gear has a slider for its own value alone. */
  shownValue(own, index) {
    const { gears, slider } = this.dofs[index];
    if (slider && gears.length > 1) return own[index];
    return gears.reduce((sum, [coupling, ratio]) => sum + ratio * own[coupling], own[index]);
  }

  /** Move a slider as far as it goes. Return the pose, and why it stopped if it did. */
  drag(own, index, wanted) {
    const within = (dof, value) => (dof.limits ? clamp(value, ...dof.limits) : value);
    const dof = this.dofs[index];
    const stop = dof.slider.stops.find(({ side, at }) => side * (wanted - at) > 0);
    let [driver, value] = [index, within(dof, stop ? stop.at : wanted)];
    if (dof.gears.length === 1) {
      const [coupling, ratio] = dof.gears[0];
      [driver, value] = [coupling, within(this.dofs[coupling], (value - own[index]) / ratio)];
    }
    const change = value - own[driver];
    if (!change) return { own, why: stop?.why };
    const goal = own.slice();
    goal[driver] = value;
    const goesOn = this.last?.own === own && this.last.driver === driver;
    const slopes = goesOn ? this.last.slopes.map((slope) => slope * change) : null;
    const move = this.follow(own, goal, dof.slider.solves, slopes);
    this.last = { own: move.own, driver, slopes: move.slopes.map((slope) => slope / change) };
    return { own: move.own, why: move.why ?? stop?.why };
  }

  /** Go straight to the goal in all values but the followers. `solves` has each group's number with those. */
  follow(start, goal, solves, firstSlopes = null) {
    const followers = new Set(solves.flatMap(([, values]) => values));
    const groups = solves.map(([group]) => this.groups[group]);
    const distance = (one, other) => Math.max(0, ...groups.map((group) => group.distance(one, other)));
    let slopes = firstSlopes ?? start.map((value, at) => (followers.has(at) ? 0 : goal[at] - value));
    let [own, done, step, limited] = [start, 0, 1, null];
    const passed = [{ own, slopes }];
    for (let tries = 0; done < 1 && step > SHORTEST_STEP && tries < MOST_STEPS; tries++) {
      const speed = distance(own, own.map((value, at) => value + slopes[at]));
      step = Math.min(step, LONGEST_STEP / speed);
      const left = Math.max(0, 1 - done - step);
      step = 1 - done - left;
      let next = own.map((value, at) =>
        followers.has(at) ? value + step * slopes[at] : goal[at] - left * (goal[at] - start[at]),
      );
      for (const [group, values] of solves) {
        const reach = Math.max(0.3 * speed * step, 1e-4, 3 * this.groups[group].tolerance);
        next &&= this.groups[group].mended(next, values, reach);
      }
      const blocker = next && this.pastLimit(own, next);
      if (!next || blocker) {
        [step, limited] = [step / 2, blocker];
        continue;
      }
      slopes = next.map((value, at) => (value - own[at]) / step);
      [own, done, step] = [this.rewrapped(next, followers, slopes), 1 - left, 2 * step];
      passed.push({ own, slopes });
    }
    if (done >= 1) return { own, slopes };
    if (limited) return { own, slopes, why: `${limited.name} stops at its limit.` };
    // On a dead centre itself, the way back could take either branch.
    const margin = 3 * Math.sqrt(Math.max(0, ...groups.map((group) => group.allowed)));
    const safe = passed.findLast((one) => distance(one.own, own) > margin) ?? passed[0];
    return { ...safe, why: "The mechanism goes no further this way." };
  }

  /** Return a DOF that the step takes beyond a limit at which moves stop. */
  pastLimit(before, after) {
    const [from, to] = [before, after].map((own) => this.kinematics.effective(own));
    return this.dofs.find(({ limits, isStrict }, at) => {
      if (!limits || !isStrict) return false;
      return to[at] < Math.min(limits[0] - ON_LIMIT, from[at]) || to[at] > Math.max(limits[1] + ON_LIMIT, from[at]);
    });
  }

  /** A rotation vector is singular at a whole turn, so one that follows is kept to the short way round. */
  rewrapped(own, followers, slopes) {
    for (const first of this.balls) {
      const turn = vector(own, first);
      if (turn.length() > 200 && [0, 1, 2].every((axis) => followers.has(first + axis))) {
        turn.multiplyScalar(1 - 360 / turn.length()).toArray(own, first);
        slopes.fill(0, first, first + 3);
      }
    }
    return own;
  }
}
