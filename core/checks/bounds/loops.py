"""These bounds are on the values that follow a closed loop, a constraint or a cam.

Along the motion J(x) ẋ = 0. At one solved instant J is J₀, with F₀ for the followers' columns, D₀ for the drivers',
and P the left inverse of F₀, whose norm is one over its least singular value. With ΔJ = J − J₀, at any other instant

    ẋ_f = −P (D₀ ẋ_d + ΔJ ẋ)        ẍ_f = −P (D₀ ẍ_d + ΔJ ẍ + J̇ ẋ)

While the rates are within v, |P J̇ u| ≤ K(v) |u| for any u, so within h of that instant |P ΔJ u| ≤ h K(v) |u|. If some v
has |P D₀| v_d + h K(v) v < v, the rates can never reach it, and F cannot become singular. The second equation then
bounds the accelerations. The motion is covered with such cells. They shrink towards a dead centre, which is left open.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ....base.progress import Progress
from ...clips.curves import Curve, Hulls, Pieces
from ...model.geometry import Floats
from ...solver.equations import Equations
from ...solver.tolerances import EXACT
from .bending import Bending

_MOST_CELLS = 30_000
_LEAST_SINGULAR_VALUE = 1e-3  # scaled; a smaller one is near a dead centre
_SHORTEST, _OPEN = 1e-7, 1e-4  # of the motion: the shortest cell, and the first stretch that is given up
_ROUNDING = 1e-10  # the residual of a loop that closes truly
_ROUNDS, _WIDENING = 5, 1.08  # in the search for v
_EASY = 1.3  # rates that stay within this multiple of those at the instant leave room for a longer cell


class _Cell(NamedTuple):
    """A cell has scaled bounds for each of a group's values."""

    size: Floats
    speed: Floats
    acceleration: Floats
    play: Floats  # how far the solver's values may be from the smooth path, where a loop only nearly closes
    is_easy: bool = False


@dataclass(frozen=True, eq=False)
class FollowerPath:
    """A follower's path is known only by size, so each hull is the furthest point. It is infinite on an open span."""

    edges_s: Floats  # (cells + 1,)
    bounds: Floats  # (cells, 4, width), in the order of a `_Cell`, and in degrees and mm
    keys_s: Floats
    jumps_s: Floats
    open_s: tuple[tuple[float, float], ...]

    def of(self, columns: Sequence[int], factor: float) -> Self:
        return replace(self, bounds=self.bounds[..., columns] * factor)

    def hulls(self, pieces: Pieces) -> Hulls:
        return Hulls(*self._over(pieces)[:, :3, None].transpose(1, 0, 2, 3))

    def play(self, pieces: Pieces) -> Floats:
        return self._over(pieces)[:, 3].sum(axis=1)

    def _over(self, pieces: Pieces) -> Floats:
        inner_s = self.edges_s[1:-1]
        firsts = inner_s.searchsorted(pieces.starts_s, side="right")
        stops = np.maximum(inner_s.searchsorted(pieces.ends_s, side="left"), firsts) + 1
        padded = np.concatenate([self.bounds, self.bounds[-1:]])
        return np.maximum.reduceat(padded, np.column_stack([firsts, stops]).ravel())[::2]


class FollowerBounds:
    def __init__(
        self, equations: Equations, bending: Bending, followers: Sequence[int], values_at: Callable[[float], Floats]
    ) -> None:
        """`followers` and `values_at` go by the model's effective values."""
        self._equations, self._bending, self._values_at = equations, bending, values_at
        self._follows = np.isin(equations.values, followers)
        self._table = equations.table(range(len(equations.conditions)), range(len(equations.values)))
        self._first_rows = np.cumsum([0, *(one.row_count for one in equations.conditions[:-1])])

    def along(self, drivers: Curve, end_s: float, progress: Progress) -> FollowerPath:
        """`drivers` has a column for each of the model's values. Those of the followers are not looked at."""
        equations = self._equations
        scaled = drivers.coefficients[..., equations.values] / equations.units * ~self._follows
        curve, keys_s = replace(drivers, coefficients=scaled), drivers.keys_s
        edges_s, cells, open_s = [0.0], [], []
        for at_s, stop_s in pairwise([0.0, *np.unique(keys_s[(keys_s > 0) & (keys_s < end_s)]).tolist(), end_s]):
            length_s, skip_s = (stop_s - at_s) / 16, _OPEN * end_s
            while at_s < stop_s:
                progress.report("Bounding the loops", round(100 * at_s / end_s), 100)
                until_s = min(at_s + length_s, stop_s) if len(cells) < _MOST_CELLS else stop_s
                if cell := self._cell(curve, at_s, until_s):
                    length_s, skip_s = length_s * (1.25 if cell.is_easy else 0.95), _OPEN * end_s
                elif length_s > _SHORTEST * end_s and len(cells) < _MOST_CELLS:
                    length_s /= 2
                    continue
                else:
                    until_s = min(at_s + skip_s, stop_s) if len(cells) < _MOST_CELLS else stop_s
                    cell, length_s, skip_s = self._open_cell(until_s), skip_s, 2 * skip_s
                    open_s.append((open_s.pop()[0] if open_s and open_s[-1][1] == at_s else at_s, until_s))
                cells.append(cell[:4])
                edges_s.append(at_s := until_s)
        keys_s = np.union1d(keys_s, np.ravel(open_s))
        return FollowerPath(np.array(edges_s), np.array(cells) * equations.units, keys_s, drivers.jumps_s, (*open_s,))

    def _open_cell(self, time_s: float) -> _Cell:
        x = self._equations.unknowns(self._values_at(time_s))
        return _Cell(np.abs(x) + np.pi, x * 0 + np.inf, x * 0 + np.inf, x * 0)

    def _cell(self, curve: Curve, start_s: float, end_s: float) -> _Cell | None:
        equations, follows, half_s = self._equations, self._follows, (end_s - start_s) / 2
        _, speed, acceleration = (np.abs(hull[0]).max(axis=0) for hull in curve.hulls(Pieces(*np.c_[[start_s, end_s]])))
        x = equations.unknowns(self._values_at(start_s + half_s))
        if not speed.any():
            return _Cell(np.abs(x), speed, speed, speed, is_easy=True)
        residuals, entries = equations.evaluate(x)
        jacobian = entries[self._table]
        squares, directions = np.linalg.eigh(jacobian[:, follows].T @ jacobian[:, follows])
        if squares[0] < _LEAST_SINGULAR_VALUE**2:
            return None
        inverse = (directions / squares) @ (jacobian[:, follows] @ directions).T
        gearing = np.abs(inverse @ jacobian)  # |P D₀| in the drivers' columns
        leverage = np.sqrt(np.add.reduceat(inverse**2, self._first_rows, axis=1))  # P's norm, by follower and condition
        bends, at_instant = self._bending.at(x), gearing @ speed
        speed[follows] = at_instant
        for _ in range(_ROUNDS):
            speed[follows] = _WIDENING * speed[follows] + 1e-3 * speed.max()
            if (by_condition := bends(speed, half_s)) is None:
                return None
            change = leverage @ by_condition  # K(v)
            if ((reached := at_instant + half_s * change @ speed) < speed[follows]).all():
                break
            speed[follows] = reached
        else:
            return None
        pulls = change @ speed + (gearing + half_s * change) @ acceleration
        feedback = np.eye(len(pulls)) - half_s * change[:, follows]
        play = np.zeros(len(x))
        asked = np.column_stack([pulls, 2 * leverage @ self._misses(residuals)])
        acceleration[follows], play[follows] = np.linalg.solve(feedback, asked).T
        is_easy = reached.max() <= _EASY * max(at_instant.max(), speed[~follows].max())
        return _Cell(np.abs(x) + half_s * speed, speed, acceleration, play, is_easy)

    def _misses(self, residuals: Floats) -> Floats:
        """Return what each condition may miss by: rounding, the last typed decimal, or all that the solver allows."""
        conditions = self._equations.conditions
        for allowed in (_ROUNDING, EXACT):
            if np.abs(residuals).max() <= allowed:
                return allowed * np.sqrt([one.row_count for one in conditions])
        return np.array([one.tolerance.closure for one in conditions])
