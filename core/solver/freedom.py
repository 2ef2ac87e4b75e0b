"""The null space of a group's Jacobian says how it can move, and which values are held when some are driven."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.geometry import Floats
from .assembling import least_squares
from .equations import CLOSED, Equations, null_space

_PROBE = 0.05  # scaled: how far away the nearby pose is
_PROBE_ATTEMPTS = 3
_INDEPENDENT = 1e-5


@dataclass(frozen=True, slots=True)
class Roles:
    """All are indices among the model's values."""

    leading: tuple[int, ...]  # the driven that each use up a freedom; any others can only agree or disagree
    held: tuple[int, ...]
    idle: int  # how many freedoms are still left


class Freedom:
    """Roles are chosen at a nearby pose, so that a model drawn on a dead centre has the same ones as any other."""

    def __init__(self, equations: Equations, x: Floats) -> None:
        self._column_of = {value: column for column, value in enumerate(equations.values.tolist())}
        self._here = null_space(equations.evaluate(x)[1])
        self._usual = _usual_motions(equations, x, self._here)
        self.measured: int = self._here.shape[1]
        self.usual: int = self._usual.shape[1]

    def roles(self, driven: Sequence[int], preferred: Sequence[int], others: Sequence[int]) -> Roles:
        """Hold, from `preferred` and then `others`, each value that removes a further freedom."""
        usual, here = _Remaining(self._usual), _Remaining(self._here)

        def take(values: Sequence[int], only_if_free_here: bool = False) -> list[int]:
            taken = []
            for value in values:
                column = self._column_of[value]
                if usual.moves(column) and (not only_if_free_here or here.moves(column)):
                    usual.fix(column)
                    here.fix(column)
                    taken.append(value)
            return taken

        leading = take(driven)
        held = take(preferred) + take(others, only_if_free_here=True) + take(others)
        return Roles(tuple(leading), tuple(held), self.usual - len(leading) - len(held))


class _Remaining:
    """The motions that are left as one unknown after another is fixed."""

    def __init__(self, motions: Floats) -> None:
        self._motions = motions

    def moves(self, column: int) -> bool:
        return bool(np.linalg.norm(self._motions[column]) > _INDEPENDENT)

    def fix(self, column: int) -> None:
        if self.moves(column):
            used = self._motions[column] / np.linalg.norm(self._motions[column])
            self._motions = self._motions - np.outer(self._motions @ used, used)


def _usual_motions(equations: Equations, x: Floats, here: Floats) -> Floats:
    """Return the null space after a small move. If no small move closes, the group is only shaky, and has none."""
    if not (here.size and equations.is_curved.any()):
        return here
    random = np.random.default_rng(0)
    for _ in range(_PROBE_ATTEMPTS):
        heading = here @ random.normal(size=here.shape[1])
        heading /= np.linalg.norm(heading)

        def evaluate(y: Floats, heading: Floats = heading) -> tuple[Floats, Floats]:
            residuals, jacobian = equations.evaluate(y)
            return np.append(residuals, heading @ (y - x) - _PROBE), np.vstack([jacobian, heading])

        nearby = least_squares(equations, evaluate, x + _PROBE * heading, np.ones(len(x), bool))
        if np.abs(evaluate(nearby)[0]).max() <= CLOSED:
            motions = null_space(equations.evaluate(nearby)[1])
            on_flanks = null_space(equations.evaluate(nearby, without_dwells=True)[1])
            return on_flanks if on_flanks.shape == motions.shape else motions
    return here[:, :0]
