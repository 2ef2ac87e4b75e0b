"""A tracker follows many points of a document through the frames of one clip, making each frame only once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .....base.issues import UserError
from .....base.progress import Progress
from ....frames.frame import Frame
from ....model.geometry import Bools, Floats, Ints
from ..tracks import Unmeasured

_AS_ONE_MM = 1e-6
_KEPT_PASSES = 4


@dataclass(frozen=True, eq=False)
class _Pass:
    points_mm: Floats  # (times, points, 3)
    is_bent: Bools  # (points,) at any of the times
    is_torn: Bools  # (points,) its leaves take it to different places


class PointTracker:
    """Add every point before asking for any: the checks of one run then share their frames."""

    def __init__(self, frame_at: Callable[[float], Frame], progress: Progress) -> None:
        self._frame_at, self._progress = frame_at, progress
        self._riders: list[tuple[str, Ints, Floats]] = []
        self._passes: dict[bytes, _Pass | Unmeasured] = {}

    def add(self, name: str, leaves: Ints, point_mm: Floats) -> Callable[[Floats], Floats]:
        """Return the path of a world point, as written, that rides on all of these leaves."""
        index = len(self._riders)
        self._riders.append((name, leaves, point_mm))
        self._passes.clear()
        return lambda times_s: self._path(index, times_s)

    def _path(self, index: int, times_s: Floats) -> Floats:
        key, name = times_s.tobytes(), self._riders[index][0]
        if key not in self._passes:
            self._passes = dict(list(self._passes.items())[1 - _KEPT_PASSES :]) | {key: self._run(times_s)}
        if isinstance(done := self._passes[key], Unmeasured):
            raise done
        if done.is_bent[index]:
            raise Unmeasured("unsupported_motion", f"{name} is deformed by the clip, and only rigid parts are checked.")
        if done.is_torn[index]:
            raise Unmeasured("unsupported_motion", f"The parts of {name} do not move as one. Name one of them.")
        return done.points_mm[:, index]

    def _run(self, times_s: Floats) -> _Pass | Unmeasured:
        _, groups, points = zip(*self._riders, strict=True)
        counts = np.array([len(group) for group in groups])
        leaves, firsts = np.concatenate(groups), counts.cumsum() - counts
        written = np.repeat(np.column_stack([points, np.ones(len(points))]), counts, axis=0)
        paths, spread_mm, bent = np.empty((len(times_s), len(counts), 3)), np.zeros(len(leaves)), set()
        for row, time_s in enumerate(times_s.tolist()):
            self._progress.report("Measuring", row, len(times_s))
            try:
                frame = self._frame_at(time_s)
            except UserError as error:
                return Unmeasured("evaluation_failed", str(error), time_s)
            moved = np.einsum("nij,nj->ni", frame.delta[leaves, :3], written)
            paths[row] = moved[firsts]
            spread_mm = np.maximum(spread_mm, np.abs(moved - np.repeat(paths[row], counts, axis=0)).max(axis=1))
            bent.update(frame.shapes)
        flags = np.isin(leaves, list(bent)), spread_mm > _AS_ONE_MM
        return _Pass(paths, *(np.logical_or.reduceat(one, firsts) for one in flags))
