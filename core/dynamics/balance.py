"""The balance of one instant is the efforts and multipliers that give every column of the chain what it needs.

Columns that no restraint crosses are read off directly. The others are solved by SVD, in the solver's own scaling and
to the rank that it has measured. The null space is what rigid parts leave open.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..kinematics.dofs import Dof
from ..kinematics.rotations import cross
from ..mass.inertia import M_PER_MM
from ..mass.weighing import Masses
from ..model.geometry import Bools, Floats, cross_matrices
from ..solver.tolerances import EXACT
from ..timelines.course import JointRates
from .demands import Demands
from .load_paths import LoadPaths
from .restraints import Restraints

_SINGULAR = 1e-7  # a smaller singular value is a dead centre
_NOISE_GAIN, _MOST_NOISE = 20, 0.05  # a null vector errs by about so many times the rounding of the model
_UNBALANCED = 0.01  # of the largest need
_NOTHING = 1e-9  # of the largest wrench


class Balance(NamedTuple):
    """Efforts are in N m or N, and are NaN where they are undetermined."""

    efforts: Floats  # by motor
    couplings: Floats  # by `Restraints.couplings`
    reactions: Floats  # (mates, 2, 3): the moment about the mate's origin, and the force
    # (mates, 2, 3, 3): for each of those, the sum of v vᵀ over the changes v that are left open. Up to 1 is noise.
    slack: Floats
    origins_mm: Floats  # (mates, 3)
    directions: Floats
    unbalanced: Floats  # by column, the share of the largest need that nothing meets; 0 where that is slight
    margin: float  # the least singular value, which is small near a dead centre


class Balancer:
    """A balancer serves one model with one set of motors, and one thread at a time."""

    def __init__(self, masses: Masses, motors: Sequence[str]) -> None:
        document = masses.document
        linkage, self._kinematics, chain = document.linkage, document.kinematics, document.kinematics.chain
        self.load_paths = load_paths = LoadPaths(self._kinematics)
        self.restraints = restraints = Restraints(document, load_paths)
        self._demands = Demands(masses, load_paths)
        geared = {one.name: one.gears for one in document.graph.couplings if one.name in motors and len(one.gears) > 1}
        self.incomplete = restraints.incomplete | {
            name: load_paths.joints_between(dofs) for name, dofs in geared.items()
        }
        driven = linkage.driven_by(motors)
        has_motor, tied = np.isin(chain.values, driven), restraints.columns
        self._is_idle = ~has_motor
        self._motors = np.flatnonzero(has_motor[tied])  # among the tied

        lengths_mm, units = np.full((2, len(self._kinematics.names)), np.nan)
        self._rank, rounding = len(tied), EXACT
        for group in linkage.groups:
            lengths_mm[group.values] = max(one.length_mm for one in group.equations.conditions)
            units[group.values] = group.equations.units
            self._rank -= group.freedom.usual - len(group.roles(driven).leading)
            rounding = max(rounding, 0 if group.freedom.is_exact else group.equations.tolerance.closure)
        lengths_mm, units = lengths_mm[chain.values], units[chain.values]
        self._rank -= int((np.isnan(units) & self._is_idle)[tied].sum())
        self._length_mm = float(np.nanmax(lengths_mm) if np.isfinite(lengths_mm).any() else _size_mm(masses))
        self._noise = _NOISE_GAIN * rounding
        of_loose = np.where(chain.is_angle, 1.0, self._length_mm)
        self._scales = np.where(np.isnan(units), of_loose, units * np.where(chain.is_angle, math.pi / 180, 1))
        # A loop's forces are measured over its own group's length.
        crossed = restraints.crossings[load_paths.row_of_column, : restraints.closing_count] != 0
        spans_mm = np.where(crossed, np.nan_to_num(lengths_mm)[:, None], 0).max(axis=0, initial=0)
        self._force_scales = 1 / np.where(spans_mm > 0, spans_mm, self._length_mm)

        self._outputs = np.array([self._output(name) for name in motors]).reshape(len(motors), len(chain.values))
        own = (self._outputs / self._scales)[:, tied[self._motors]]
        self._watched = own / np.maximum(np.linalg.norm(own, axis=1, keepdims=True), 1e-300)
        self._coupled = [one.unknown for one in restraints.couplings]
        self._coupled_units = np.array([M_PER_MM if one.is_torque else 1.0 for one in restraints.couplings])

    def at(self, rates: JointRates) -> Balance:
        kinematics, load_paths, restraints = self._kinematics, self.load_paths, self.restraints
        q = kinematics.coordinates(rates.values)
        motions, flow = kinematics.chain.motions(q), None
        if rates.velocities.any() or rates.accelerations.any():
            flow = kinematics.chain.flow(q, motions, *map(kinematics.coordinate_rates, rates[1:]))
        static_pose = load_paths.static_pose(rates.values, q, motions)
        carried = load_paths.carries @ self._demands.of_bodies(motions, static_pose, flow)
        needs = (static_pose.twists * carried[load_paths.row_of_column]).sum(axis=1)
        needs = (needs - self._demands.on_columns(rates.values, rates.velocities)) * self._scales
        slight = _NOTHING * (np.abs(carried) * np.repeat([1, self._length_mm], 3)).max(initial=0)

        efforts, left = np.where(self._is_idle, 0, needs), np.where(self._is_idle, needs, 0)
        mates, is_open, couplings, margin = len(load_paths.mates), False, np.zeros(0), 1.0
        origins_mm, slack = static_pose.origins_mm[:mates], np.zeros((mates, 2, 3, 3))
        if restraints.count:
            wrenches, gives = restraints.at(static_pose)
            solved = self._solve(wrenches, gives * self._scales[restraints.columns, None], needs[restraints.columns])
            efforts[restraints.columns[self._motors]], left[restraints.columns] = solved.efforts, solved.left
            carried = carried + restraints.crossings @ (wrenches * solved.multipliers[:, None])
            slack, margin = self._slack(wrenches, solved.open_multipliers, origins_mm), solved.margin
            is_open = np.linalg.norm(self._watched @ solved.open_efforts, axis=1) > 1
            if margin < _SINGULAR and np.abs(solved.left).max() > slight:  # no effort would hold it
                is_open = is_open | self._watched.any(axis=1)
                slack[restraints.crossings[:mates].any(axis=1)] += 2 * np.eye(3)
            couplings = solved.multipliers[self._coupled] * self._coupled_units
            couplings[solved.is_open[self._coupled]] = np.nan
        reactions = carried[:mates].reshape(-1, 2, 3)
        reactions[:, 0] = (reactions[:, 0] - cross(origins_mm, reactions[:, 1])) * M_PER_MM
        shares = np.abs(left) / max(np.abs(needs).max(initial=0), slight / _UNBALANCED, 1e-300)
        efforts = np.where(is_open, np.nan, self._outputs @ (efforts / self._scales))
        unbalanced = shares * (shares > _UNBALANCED)
        return Balance(
            efforts, couplings, reactions, slack, origins_mm, static_pose.directions[:mates], unbalanced, margin
        )

    def _solve(self, wrenches: Floats, gives: Floats, needs: Floats) -> "_Solved":
        restraints, count = self.restraints, self.restraints.count
        scales = 1 / np.maximum(np.abs(gives[:, :count]).max(axis=0, initial=0), 1e-300)
        scales[: restraints.closing_count] = np.where(
            wrenches[: restraints.closing_count, 3:].any(axis=1), self._force_scales, 1
        )
        matrix = np.zeros((len(needs), count + len(self._motors)))
        matrix[:, :count], matrix[self._motors, range(count, matrix.shape[1])] = gives[:, :count] * scales, 1
        left, sizes, right = np.linalg.svd(matrix)
        margin = float(sizes[: self._rank].min(initial=1))
        rank = int((sizes[: self._rank] >= _SINGULAR).sum())
        inverse = (right[:rank].T / sizes[:rank]) @ left[:, :rank].T
        unknowns = inverse @ needs
        null = right[rank:].T / min(self._noise / min(sizes[:rank].min(initial=1), 1), _MOST_NOISE)
        is_open = np.linalg.norm(null[:count], axis=1) > 1
        # Teeth push apart whichever way they drive, so that force comes second. It does no work, and changes no effort.
        apart, pushes = np.abs(unknowns[restraints.meshes]) * scales[restraints.meshes], gives[:, count:]
        open_apart = np.zeros((len(apart), null.shape[1]))
        if len(apart):
            needs = needs - pushes @ apart
            unknowns = inverse @ needs
            own = np.diag(np.linalg.norm(null[restraints.meshes], axis=1) * scales[restraints.meshes])[
                :, is_open[restraints.meshes]
            ]
            null, open_apart = np.hstack([null, -inverse @ pushes @ own]), np.hstack([open_apart, own])
        return _Solved(
            efforts=unknowns[count:],
            multipliers=np.append(unknowns[:count] * scales, apart),
            left=needs - matrix @ unknowns,
            open_efforts=null[count:],
            open_multipliers=np.vstack([null[:count] * scales[:, None], open_apart]),
            is_open=is_open,
            margin=margin,
        )

    def _slack(self, wrenches: Floats, changes: Floats, origins_mm: Floats) -> Floats:
        mates, count = len(origins_mm), changes.shape[1]
        spread = (wrenches[:, :, None] * changes[:, None]).reshape(len(wrenches), 6 * count)
        carried = (self.restraints.crossings[:mates] @ spread).reshape(mates, 2, 3, count)
        carried[:, 0] -= cross_matrices(origins_mm) @ carried[:, 1]
        carried[:, 1] *= self._length_mm
        return carried @ carried.transpose(0, 1, 3, 2)

    def _output(self, name: str) -> Floats:
        """Return what each column's effort adds to a motor's. A coupling counts as an angle if it gears any."""
        dofs, column_of = self._kinematics.dofs, self.load_paths.column_of
        members = {dof.name: dof.gears[name] for dof in dofs.values() if name in dof.gears}
        members, row = members if dofs[name].is_coupling else {name: 1.0}, np.zeros(len(column_of))
        turns = is_rotary(dofs, name)
        for member, ratio in members.items():
            per_degree = 1.0 if dofs[member].unit == "deg" else math.degrees(1)
            row[column_of[member]] = ratio * per_degree * M_PER_MM if turns else ratio
        return row


class _Solved(NamedTuple):
    efforts: Floats  # of the tied columns that have motors, scaled
    multipliers: Floats
    left: Floats  # what each tied column still needs
    open_efforts: Floats  # the null space, in units of its own noise
    open_multipliers: Floats
    is_open: Bools  # by multiplier
    margin: float


def is_rotary(dofs: Mapping[str, Dof], name: str) -> bool:
    """Say whether a DOF's effort is a torque."""
    return any(dof.unit == "deg" and (dof.name == name or name in dof.gears) for dof in dofs.values())


def _size_mm(masses: Masses) -> float:
    return masses.document.assembly.size_mm or 1.0
