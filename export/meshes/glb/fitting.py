"""A tube's morph keys are chosen from a stream of its shapes, in the memory of a few however long the stream."""

import hashlib

import numpy as np

from ....core.model.geometry import Floats
from ....core.model.shape import Shape

_SAME_MM = 5e-5
_MARGIN = 0.99  # of the tolerance; the rest is for `_SAME_MM` and for float32
_NORMALS_MATTER = np.cos(np.radians(5))


class KeyReducer:
    """Each key is as late as it can be while straight lines from the one before stay within the tolerance.

    A sample allows a vertex any velocity from the last key within a ball. For each vertex the fit keeps one ball
    that lies inside those of all the samples since that key, so it need not keep the samples.
    """

    def __init__(self, base: Shape, tolerance_mm: float) -> None:
        self.base = base
        self.keys: list[tuple[int, int | None]] = [(0, None)]  # a sample, and its target unless it is the base
        self.normals_turn = False
        self._tolerance_mm = tolerance_mm * _MARGIN
        self._has_normal = base.normals.any(axis=1)
        self._targets: dict[bytes, int] = {}
        self._anchor = self._latest = (0, 0.0, base.positions)
        self._balls: tuple[Floats, Floats] | None = None  # (3, v) centres and (v,) radii

    @property
    def target_count(self) -> int:
        return len(self._targets)

    def add(self, sample: int, time_s: float, shape: Shape) -> None:
        if not self.normals_turn:
            cosines = np.einsum("vi,vi->v", shape.normals, self.base.normals)
            self.normals_turn = bool((cosines[self._has_normal] <= _NORMALS_MATTER).any())
        if not self._reaches(time_s, shape.positions):
            self.close()
            self._reaches(time_s, shape.positions)
        self._latest = (sample, time_s, shape.positions)

    def close(self) -> None:
        """Make the latest sample a key. A shape that comes again uses its target again."""
        sample, _, positions = self._anchor = self._latest
        self._balls = None
        target = None
        if np.abs(positions - self.base.positions).max() > _SAME_MM:
            target = self._targets.setdefault(hashlib.sha256(positions.tobytes()).digest(), len(self._targets))
        self.keys.append((sample, target))

    def _reaches(self, time_s: float, positions: Floats) -> bool:
        """Return whether this sample could be the next key. If so, narrow the balls to what it allows of later ones."""
        _, start_s, start = self._anchor
        elapsed_s = time_s - start_s
        velocities = np.ascontiguousarray((positions - start).T) / np.float32(elapsed_s)
        radius = np.float32(self._tolerance_mm / elapsed_s)
        if self._balls is None:
            self._balls = velocities, np.full(len(positions), radius)
            return True
        centres, radii = self._balls
        offsets = velocities - centres
        distances = np.sqrt(np.einsum("iv,iv->v", offsets, offsets))
        if (distances > radii).any():
            return False
        # The largest ball inside two others spans their overlap on the line through their centres.
        near, far = np.maximum(-radii, distances - radius), np.minimum(radii, distances + radius)
        shares = np.divide(near + far, 2 * distances, out=np.zeros_like(distances), where=distances > 0)
        self._balls = centres + offsets * shares, (far - near) / 2
        return True
