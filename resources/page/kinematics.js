// Forward kinematics, as in core/kinematics. Values are in degrees and millimetres, and a motion is from as written.

const { Matrix4, Quaternion, Vector3 } = THREE;
const RADIANS = Math.PI / 180;
const STILL = new Matrix4();

const vector = (numbers, at = 0) => new Vector3().fromArray(numbers, at);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sinc = (angle) => (angle ? Math.sin(angle) / angle : 1);

/** Return the last index whose number is not above the value, short of the very last. */
function spanOf(sorted, value) {
  let [low, high] = [0, sorted.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

/** Give a rotation the shift that takes one point to another. */
function carrying(rotation, from, to) {
  const { elements } = rotation;
  const turned = (row) => elements[row] * from.x + elements[row + 4] * from.y + elements[row + 8] * from.z;
  return rotation.setPosition(to.x - turned(0), to.y - turned(1), to.z - turned(2));
}

/** A path of arcs, and what moves along it. */
class Guide {
  constructor(data) {
    Object.assign(this, data);
    this.first = this.at(this.start);
  }

  at(distance) {
    const length = this.stations.at(-1);
    const along = this.isClosed ? distance - length * Math.floor(distance / length) : distance;
    const arc = spanOf(this.stations, along);
    const rest = along - this.stations[arc];
    const [point, tangent, bend, side] = [0, 3, 6, 9].map((column) => vector(this.arcs, 12 * arc + column));
    const angle = bend.length() * rest;
    point.addScaledVector(tangent, rest * sinc(angle));
    point.addScaledVector(bend.clone().cross(tangent), (rest * sinc(angle / 2)) ** 2 / 2);
    if (!this.banks) return { point, frame: new Matrix4() };
    const share = rest / (this.stations[arc + 1] - this.stations[arc]);
    tangent.applyAxisAngle(bend.normalize(), angle);
    side.applyAxisAngle(bend, angle);
    side.applyAxisAngle(tangent, this.banks[arc] + share * (this.banks[arc + 1] - this.banks[arc]));
    return { point, frame: new Matrix4().makeBasis(tangent, side, tangent.clone().cross(side)) };
  }

  motion(value) {
    const { point, frame } = this.at(this.start + value);
    const motion = carrying(frame.multiply(this.first.frame.clone().transpose()), this.first.point, point);
    return this.isOnChild ? motion.invert() : motion;
  }
}

/** One elementary motion, which its carrier moves in turn. */
class ChainElement {
  constructor({ kind, value, sign, carrier, offset, origin, direction, guide }) {
    Object.assign(this, { kind, value, sign, carrier, offset, origin: vector(origin), direction: vector(direction) });
    this.guide = guide && new Guide(guide);
  }

  write(values, motion) {
    const value = this.sign * values[this.value];
    switch (this.kind) {
      case "turn":
        return carrying(motion.makeRotationAxis(this.direction, value * RADIANS), this.origin, this.origin);
      case "shift":
        return motion.makeTranslation(this.direction.clone().multiplyScalar(value));
      case "ball": {
        const turn = vector(values, this.value);
        const angle = this.sign * turn.length() * RADIANS;
        return carrying(motion.makeRotationAxis(turn.normalize(), angle), this.origin, this.origin);
      }
      case "guided":
        motion.copy(this.guide.motion(values[this.value]));
        return this.sign > 0 ? motion : motion.invert();
      default:
        return motion.fromArray(this.offset);
    }
  }
}

class Kinematics {
  constructor({ elements, dofs, elementOfLeaf }) {
    this.elements = elements.map((data) => new ChainElement(data));
    this.elementOfLeaf = elementOfLeaf;
    this.gears = dofs.flatMap((dof, value) => dof.gears.map(([coupling, ratio]) => [value, coupling, ratio]));
    this.motions = elements.map(() => new Matrix4());
  }

  /** Add to each DOF's own value what the couplings give it. */
  effective(own) {
    const values = own.slice();
    for (const [value, coupling, ratio] of this.gears) values[value] += ratio * own[coupling];
    return values;
  }

  /** Work out the motion of these elements, each of which comes after its carrier. `motionOf` then gives it. */
  place(values, indices = this.elements.keys()) {
    for (const index of indices) {
      const element = this.elements[index];
      element.write(values, this.motions[index]).premultiply(this.motionOf(element.carrier));
    }
  }

  motionOf(element) {
    return element < 0 ? STILL : this.motions[element];
  }

  /** Return a new matrix for each leaf. */
  deltas(own) {
    this.place(this.effective(own));
    return this.elementOfLeaf.map((element) => this.motionOf(element).clone());
  }
}
