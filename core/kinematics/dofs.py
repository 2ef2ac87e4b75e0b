"""Degrees of freedom, the additive couplings between them, and poses."""

import math
from collections import defaultdict
from collections.abc import Collection, ItemsView, Iterator, KeysView, Mapping, Sequence, ValuesView
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ...sidecar import Axis, Coupling, Mate
from ..model.assembly import Occurrence
from ..model.geometry import Bools, Floats, Ints

Unit = Literal["deg", "mm", ""]
UNIT_SUFFIXES = {"deg": "°", "mm": " mm", "": ""}
UNLIMITED = (-math.inf, math.inf)


def unit_of(kind: str, sub_dof: str) -> Unit:
    """`sub_dof` is what follows the dot in the name of a DOF of a joint of that kind."""
    return "mm" if kind == "slider" or sub_dof in ("travel", "x", "y") else "deg"


@dataclass(frozen=True, slots=True)
class Dof:
    name: str
    unit: Unit  # blank on a coupling
    limits: tuple[float, float]  # infinite where a mechanism file gives none
    gears: Mapping[str, float]  # the couplings that gear it, with their ratios
    moves: Occurrence | None = None

    @property
    def is_coupling(self) -> bool:
        return self.moves is None

    @property
    def is_limited(self) -> bool:
        return self.limits != UNLIMITED

    @property
    def driven_by(self) -> str | None:
        """The coupling that a move of this DOF turns. With two, neither has the better claim."""
        return next(iter(self.gears)) if len(self.gears) == 1 else None

    def clamp(self, value: float) -> float:
        return min(max(value, self.limits[0]), self.limits[1])


class Pose(Mapping[str, float]):
    """Own values by name, which never change; any that is missing is zero.

    The pose of a mechanism has its followers' values too, so it holds the branch and is drawn without solving.
    """

    __slots__ = ("_values",)

    def __init__(self, values: Mapping[str, float] | None = None) -> None:
        self._values = dict(values or {})

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    # The dict's own views are several times quicker than those that `Mapping` would make.
    def keys(self) -> KeysView[str]:
        return self._values.keys()

    def values(self) -> ValuesView[float]:
        return self._values.values()

    def items(self) -> ItemsView[str, float]:
        return self._values.items()

    def __repr__(self) -> str:
        return f"Pose({self._values!r})"


class MateFacts(NamedTuple):
    name: str
    kind: str
    axis: Axis | None  # as written, on the parent


class Mated(NamedTuple):
    """A mate of the sidecar or of the mechanism file, with the parts that it names."""

    mate: Mate | MateFacts
    parent: Occurrence | None  # None for the world
    child: Occurrence


class Rig(Protocol):
    """What turns effective values into motion."""

    @property
    def body_of_leaf(self) -> Ints: ...

    @property
    def joints(self) -> Sequence[Mated]: ...

    def deltas(self, values: Floats) -> Floats: ...

    def leaves_moved(self, dofs: Collection[str]) -> Bools: ...


class Kinematics:
    """A DOF has an own value, which a user sets, and an effective one, which adds what couplings give it."""

    def __init__(
        self, rig: Rig, dofs: Mapping[str, Dof], poses: Mapping[str, Mapping[str, float]], unnamed: Sequence[str] = ()
    ) -> None:
        """The `unnamed` values follow the DOFs'. A pose has them, but no user sees them."""
        self._rig, self.dofs, self.poses, self.joints = rig, dofs, poses, rig.joints
        self.joint_of_leaf = rig.body_of_leaf  # leaves with one number move as one; those that stay still have −1
        self._index = {name: index for index, name in enumerate((*dofs, *unnamed))}
        gears = [(dof.name, coupling, ratio) for dof in dofs.values() for coupling, ratio in dof.gears.items()]
        self._geared = np.array([self._index[dof] for dof, _, _ in gears], int)
        self._gearing = np.array([self._index[coupling] for _, coupling, _ in gears], int)
        self._ratios = np.array([ratio for _, _, ratio in gears])
        self._last_pose: tuple[bytes, Floats] | None = None

    def vector(self, values: Mapping[str, float]) -> Floats:
        """Return the values in the order of `dofs`."""
        vector = np.zeros(len(self._index))
        vector[[self._index[name] for name in values]] = list(values.values())
        return vector

    def geared(self, values: Floats) -> Floats:
        """Return what the couplings, at these values, add to each DOF."""
        return np.bincount(self._geared, self._ratios * values[self._gearing], len(values)).astype(float, copy=False)

    def effective(self, own: Mapping[str, float]) -> Floats:
        """Return the effective values in the order of `dofs`. They are not clamped, and angles do not wrap."""
        values = self.vector(own)
        return values + self.geared(values)

    def named(self, values: Floats) -> dict[str, float]:
        return dict(zip(self.dofs, values.tolist(), strict=False))

    def deltas(self, effective: Floats) -> Floats:
        """Return (n, 4, 4): each leaf's world motion from where it was written."""
        return self._rig.deltas(effective)

    def deltas_then(self, effective: Floats, motion: Floats) -> Floats:
        """Return `motion @ deltas(effective)`. A clip plays on one pose, which is worked out once."""
        key, last = effective.tobytes(), self._last_pose
        if last is None or last[0] != key:
            last = self._last_pose = key, self.deltas(effective)
        return motion @ last[1]

    def shown_value(self, name: str, own: Mapping[str, float]) -> float:
        """Return what the DOF's control shows: its effective value if one coupling drives it, else its own."""
        dof = self.dofs[name]
        geared = dof.gears[dof.driven_by] * own.get(dof.driven_by, 0.0) if dof.driven_by else 0.0
        return own.get(name, 0.0) + geared

    def drive(self, name: str, value: float, own: Mapping[str, float]) -> dict[str, float]:
        """Return the own values after the DOF's control is moved to `value`."""
        dof = self.dofs[name]
        if dof.driven_by is None:
            return {**own, name: dof.clamp(value)}
        wanted = (dof.clamp(value) - own.get(name, 0.0)) / dof.gears[dof.driven_by]
        return {**own, dof.driven_by: self.dofs[dof.driven_by].clamp(wanted)}

    def leaves_of(self, name: str) -> Bools:
        """Flag the leaves that ride on the DOF's joint, or on those that a coupling gears."""
        moved = [dof.name for dof in self.dofs.values() if dof.moves and (dof.name == name or name in dof.gears)]
        return self._rig.leaves_moved(moved)


def with_couplings(dofs: Mapping[str, Dof], couplings: Sequence[Coupling]) -> dict[str, Dof]:
    """Return the joints' DOFs with their gears, and then a DOF for each coupling."""
    gears: dict[str, dict[str, float]] = defaultdict(dict)
    for coupling in couplings:
        for name, ratio in coupling.gears.items():
            if ratio:
                gears[name][coupling.name] = ratio
    geared = {name: replace(dof, gears=gears[name]) if name in gears else dof for name, dof in dofs.items()}
    return geared | {coupling.name: Dof(coupling.name, "", coupling.limits, {}) for coupling in couplings}
