"""Least distances are found in the background. An answer is given out only while the pose that it is for lasts."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....base.background import Background, Post
from ....base.progress import Cancelled, Progress
from ...document import Document
from ...frames.frame import Frame
from ...measuring.figures import Figure, exact_matrix
from ...measuring.picks import Pick
from ...measuring.workers import GeometryWorkers
from ...model.geometry import Floats, apply

Pair = tuple[Pick, Pick]

_GRACE_S = 2.0  # a job that is no longer wanted may run this long, since stopping it costs a new worker
_SAME = 1e-9


@dataclass(frozen=True, eq=False)
class Gap:
    distance_mm: float  # NaN if it could not be found
    ends: Floats  # (2, 3)
    is_exact: bool
    is_final: bool  # or else a better answer is on its way


@dataclass(frozen=True, eq=False)
class _Asked:
    pair: Pair
    frame: Frame

    def holds_in(self, frame: Frame) -> bool:
        """The gap holds while the two parts move as one."""
        leaves = [pick.leaf for pick in self.pair]
        if any(frame.shapes.get(leaf) is not self.frame.shapes.get(leaf) for leaf in leaves):
            return False
        motion = self.motion_to(frame)
        is_rigid = np.allclose(motion[:3, :3].T @ motion[:3, :3], np.eye(3), rtol=0, atol=_SAME)
        return is_rigid and np.allclose(motion @ self.frame.delta[leaves], frame.delta[leaves], rtol=0, atol=_SAME)

    def motion_to(self, frame: Frame) -> Floats:
        now, then = frame.delta[self.pair[0].leaf], self.frame.delta[self.pair[0].leaf]
        return np.eye(4) if np.array_equal(now, then) else now @ np.linalg.pinv(then)


class _Patience(Progress):
    def __init__(self, asked: _Asked) -> None:
        super().__init__()
        self.asked, self.is_wanted, self._started = asked, True, math.inf

    def start(self) -> None:
        self._started = time.monotonic()

    @property
    def cancelled(self) -> bool:
        return super().cancelled or (not self.is_wanted and time.monotonic() - self._started > _GRACE_S)


class Gaps:
    def __init__(self, document: Document, post: Post, arrived: Callable[[], object]) -> None:
        """`arrived` should call `want` again."""
        self._assembly, self._has_shapes, self._arrived = document.assembly, document.shapes is not None, arrived
        self._workers, self._background = GeometryWorkers(document.shapes), Background(post)
        self._known: dict[Pair, tuple[_Asked, Gap]] = {}
        self._running: _Patience | None = None

    def of(self, pair: Pair, frame: Frame) -> Gap | None:
        if pair not in self._known or not self._known[pair][0].holds_in(frame):
            return None
        asked, gap = self._known[pair]
        return Gap(gap.distance_mm, apply(asked.motion_to(frame), gap.ends), gap.is_exact, gap.is_final)

    def want(self, pairs: Sequence[Pair], frame: Frame, figure: Callable[[Pick], Figure]) -> None:
        """Work on the last of these that has no answer for the frame, and forget all others."""
        self._known = {pair: known for pair, known in self._known.items() if pair in pairs}
        if running := self._running:
            running.is_wanted = running.asked.pair in pairs and running.asked.holds_in(frame)
            return
        found = {pair: self.of(pair, frame) for pair in reversed(pairs)}
        lacking = [pair for pair, gap in found.items() if gap is None]
        if lacking := lacking or [pair for pair, gap in found.items() if gap and not gap.is_final]:
            self._start(_Asked(lacking[0], frame), [figure(pick) for pick in lacking[0]], found[lacking[0]] is not None)

    def close(self) -> None:
        if self._running:
            self._running.cancel()
        self._background.forget()
        self._workers.close()
        self._running = None

    def _start(self, asked: _Asked, figures: list[Figure], has_estimate: bool) -> None:
        pieces = [self._exact_piece(figure, asked.frame) for figure in figures]
        can_be_exact = all(piece is not None for piece in pieces)
        # The kernel may take many seconds over whole parts, so their meshes answer first.
        is_estimate = can_be_exact and not has_estimate and any(pick.kind == "part" for pick in asked.pair)
        attempts = [(True, tuple(pieces))] if can_be_exact and not is_estimate else []
        attempts.append((False, tuple(map(_cells, figures))))
        self._running = patience = _Patience(asked)
        failure = Gap(math.nan, np.zeros((2, 3)), False, True)

        def find() -> Gap | None:
            try:
                for is_exact, arguments in attempts:
                    if found := self._workers.ask(is_exact, "least", arguments, patience, patience.start):
                        return Gap(*found, is_exact=is_exact, is_final=not is_estimate)
            except Cancelled:
                return None
            return failure

        self._background.run(find, partial(self._take, asked), lambda _: self._take(asked, failure))

    def _take(self, asked: _Asked, gap: Gap | None) -> None:
        self._running = None
        if gap:
            self._known[asked.pair] = asked, gap
        self._arrived()

    def _exact_piece(self, figure: Figure, frame: Frame) -> object:
        pick = figure.pick
        if pick.is_point:
            return figure.spot if figure.is_exact else None
        matrix = exact_matrix(self._assembly, frame, pick.leaf)
        own, leaf = int(self._assembly.mesh_of[pick.leaf]), self._assembly.leaves[pick.leaf]
        part = own if pick.kind == "part" else self._assembly.whole_mesh_of(leaf)
        is_whole = pick.kind == "part" and self._has_shapes and self._assembly.meshes[part].edge_numbers.all()
        return (
            (part, pick.kind, pick.number, matrix)
            if matrix is not None and (is_whole or figure.has_exact_size)
            else None
        )


def _cells(figure: Figure) -> tuple[Floats, object]:
    return (figure.spot[None], np.zeros((1, 1), int)) if figure.pick.is_point else (figure.points, figure.pick.cells)
