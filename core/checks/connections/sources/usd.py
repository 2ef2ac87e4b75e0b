"""A USD stage is checked on its one timeline."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from .....base.issues import Place
from .....base.progress import Progress
from .....base.wording import nearest, quote
from ....clips.curves import Curve, Pieces
from ....formats.usd.stage import StageClock, UsdStage, is_deformed
from ....formats.usd.transforms import TransformOp, transform_ops
from ....model.geometry import Floats, unit
from ...bounds.transforms import (
    ROUNDING,
    Blend,
    BoundedTransform,
    Fixed,
    PointBounds,
    Scale,
    Shift,
    Slerp,
    TransformChain,
    Turn,
    Unprovable,
    scale_by,
)
from ..contract import Parameters, Spot
from ..tracks import Timing, TrackedPoint, Unmeasured
from .shared import digests_of, local_point_of, refuse_keys

_EPSILON = {"double": 1e-15, "single": 1.2e-7, "half": 1e-3}
_STRAIGHT_BELOW_RAD = 0.0045  # of the angle between two quaternions, where USD's slerp takes the chord
_WORST_LENGTH_ERROR = 0.01
_MOST_SUGGESTED = 5000


class UsdSource:
    clip = None

    def __init__(self, path: Path, progress: Progress) -> None:
        self._stage, self._progress = UsdStage(path), progress
        self.digests = digests_of(path, self._stage.files)
        self.missing_files = [name.removeprefix(f"{path.parent.as_posix()}/") for name in self._stage.missing_files]
        self.warnings = self._stage.issues

    def motion(self, parameters: Parameters, place: Place) -> "UsdSource":
        refuse_keys(parameters, ("clip", "animation", "kinematics", "drive"), "a USD stage", place)
        return self

    def timing(self) -> Timing:
        clock = self._clock()
        return Timing((clock.end_code - clock.start_code) / clock.codes_per_second, clock.codes_per_second)

    def unit_mm(self) -> float:
        if (unit_mm := self._stage.unit_mm) is None:
            raise Unmeasured("no_units", "The stage does not state a positive metersPerUnit, and none is assumed.")
        return unit_mm

    def track(self, spot: Spot, place: Place) -> TrackedPoint:
        stage, point = self._stage, local_point_of(spot, "stage units", place)
        if (prim := stage.prim(spot.path)) is None:
            guess = nearest(spot.path, islice(stage.prim_paths(), _MOST_SUGGESTED))
            hint = f" Did you mean {guess!r}?" if guess else ""
            raise Unmeasured("missing_target", f"The stage has no prim {quote(spot.path)}.{hint}")
        clock, unit_mm = self._clock(), self.unit_mm()
        if is_deformed(prim):
            message = f"{spot.path} is skinned, morphed or point-instanced, so its transform does not say where it is."
            raise Unmeasured("unsupported_motion", message)
        with stage.reading():
            ops = transform_ops(prim)
        rounding = max(ROUNDING[precision] for precision in ("double", *(op.precision for op in ops)))
        return TrackedPoint(
            spot.path,
            at=lambda times_s: stage.world_points(prim, point, clock.codes(times_s), self._progress) * unit_mm,
            chain=lambda: TransformChain(point, [*(_bound(op, clock) for op in ops), scale_by(unit_mm)], rounding),
            keys_s=clock.seconds(np.concatenate([[], *(op.key_codes for op in ops)])),
        )

    def _clock(self) -> StageClock:
        if (clock := self._stage.clock) is None:
            message = "The stage does not state a positive timeCodesPerSecond with a startTimeCode before its "
            raise Unmeasured("no_clock", message + "endTimeCode, and none is assumed.")
        return clock


def _bound(op: TransformOp, clock: StageClock) -> BoundedTransform:
    """An inverse shift or turn has the bounds of the plain one."""
    if op.matrix is not None:
        _require_affine(op, op.matrix[3])
        return Fixed(op.matrix)
    if op.values is None or not np.isfinite(op.values).all():
        raise Unprovable(f"{op.name} {op.obstacle or 'has a key that is not finite'}.")
    keys_s = clock.seconds(op.key_codes)
    if op.kind.startswith("translate"):
        return Shift(Curve.linear(keys_s, op.values))
    if op.kind.startswith("rotate"):
        return Turn(Curve.linear(keys_s, np.radians(op.values)))
    if op.kind == "orient":
        if np.abs(np.linalg.norm(op.values, axis=1) - 1).max() > _WORST_LENGTH_ERROR:
            raise Unprovable(f"{op.name} has a quaternion that is not of unit length.")
        return _Orient(keys_s, op.values, _EPSILON[op.precision])
    if op.is_inverse:
        raise Unprovable(f"{op.name} is animated and inverted.")
    if op.kind == "transform":
        _require_affine(op, op.values[:, 12:])
        return Blend(Curve.linear(keys_s, op.values[:, :12]))
    untouched = np.ones((len(keys_s), 3 - op.values.shape[1]))  # scaleX leaves two axes alone
    return Scale(Curve.linear(keys_s, np.hstack([op.values, untouched])))


def _require_affine(op: TransformOp, last_rows: Floats) -> None:
    if not np.allclose(last_rows, [0, 0, 0, 1], rtol=0, atol=1e-15):
        raise Unprovable(f"{op.name} is a projective matrix.")


@dataclass(frozen=True, eq=False)
class _Orient(Slerp):
    """USD takes the angle as 2 acos w without normalising, so near no turn at all a tiny error in w is a large one."""

    epsilon: float

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        spans = pieces.spans(self.keys_s)
        keys = np.array([spans - 1, spans]).clip(0, len(self.keys_s) - 1)
        quaternions, between_rad = self.quaternions[keys], np.pad(self.arcs_rad, 1)[spans] / 2
        off_unit = np.abs(np.linalg.norm(quaternions, axis=2) - 1).max(axis=0)
        is_straight = between_rad**2 < _STRAIGHT_BELOW_RAD**2 + 4 * (off_unit + self.epsilon)
        error = 2 * off_unit + self.epsilon + is_straight * between_rad**2 / 8
        # The half angle changes no faster than the quaternion moves, which says how near to zero it can come.
        away_s = np.abs([pieces.ends_s, pieces.starts_s] - self.keys_s[keys])
        halves_rad = np.arccos(np.abs(unit(quaternions)[..., 3]).clip(0, 1)) - self.rates[spans] / 2 * away_s
        cosine = np.minimum(np.cos(halves_rad.max(axis=0).clip(0)) + error, 1)
        slip_rad = 2 * (np.arccos(cosine - error) - np.arccos(cosine)) + 4 * error
        turned = super().carry(reach, pieces)
        is_turning = quaternions[..., :3].any(axis=(0, 2))
        return replace(turned, slack=turned.slack + is_turning * slip_rad * turned.position)
