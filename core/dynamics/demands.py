"""The demands are what each body needs from its joints to move as it does, and what acts on each DOF from outside."""

import math

import numpy as np

from ...sidecar.mech.loads import Damper, Effort, Force, Friction, Spring
from ..kinematics.rotations import cross
from ..mass.inertia import M_PER_MM
from ..mass.weighing import Masses, gravity_of
from ..model.geometry import Floats
from ..motion.readings import BodyPoints
from .load_paths import LoadPaths, StaticPose, forces_at

AT_REST = 1e-9  # degrees or mm a second


class Demands:
    def __init__(self, masses: Masses, load_paths: LoadPaths) -> None:
        graph, self._kinematics = load_paths.graph, load_paths.kinematics
        bodies, kinematics = masses.of_bodies(), self._kinematics
        self._kg, self._tensors = bodies.amounts[:, None], bodies.tensors / M_PER_MM
        self._centers = BodyPoints(kinematics, np.arange(len(self._kg)), bodies.centers_mm)
        self._gravity = gravity_of(masses.document)
        forces = [load for load in graph.load_case.at_points if isinstance(load.entry, Force)]
        self._pushed = np.array([graph.bodies.of(load.part) for load in forces], int)
        self._points = BodyPoints(kinematics, self._pushed, np.reshape([load.point_mm for load in forces], (-1, 3)))
        self._forces = np.array([load.entry.force for load in forces if isinstance(load.entry, Force)])

        # For each column, in N mm or N: a constant, and factors of the value, of the rate and of the rate's sign.
        self._terms = np.zeros((4, len(load_paths.column_of)))
        for load in graph.load_case.on_dofs:
            match load:
                case Effort():
                    terms = load.effort, 0, 0, 0
                case Spring():
                    terms = load.rate * load.rest, -load.rate, 0, 0
                case Damper():
                    terms = 0, 0, -load.rate, 0
                case Friction():
                    terms = 0, 0, 0, -load.effort
            self._terms[:, load_paths.column_of[load.dof]] += terms
        self._terms[:, kinematics.chain.is_angle] /= M_PER_MM
        self._has_terms = bool(self._terms.any())

    def of_bodies(self, motions: Floats, static_pose: StaticPose, flow: tuple[Floats, Floats] | None) -> Floats:
        """Return (bodies + 1, 6): inertia, less weight, less outside forces. `flow` is the chain's, unless at rest."""
        centers = self._centers.positions(motions)
        if flow is None:
            wrenches = forces_at(centers, -self._kg * self._gravity)
        else:
            rates, turns = self._centers.flow(motions, *flow), static_pose.motions[:, :3, :3]
            wrenches = forces_at(centers, self._kg * (rates.acceleration * M_PER_MM - self._gravity))
            spins = np.stack([rates.angular_velocity, rates.angular_acceleration], axis=2) * (math.pi / 180)
            momenta = turns @ (self._tensors @ (turns.transpose(0, 2, 1) @ spins))
            wrenches[:, :3] += momenta[..., 1] + cross(spins[..., 0], momenta[..., 0])
        if len(self._pushed):
            np.subtract.at(wrenches, self._pushed, forces_at(self._points.positions(motions), self._forces))
        return wrenches

    def on_columns(self, values: Floats, velocities: Floats) -> Floats | float:
        """Return what efforts, springs, dampers and friction apply. Friction at rest could be anything, so it is 0."""
        if not self._has_terms:
            return 0.0
        values, rates = values[self._kinematics.chain.values], velocities[self._kinematics.chain.values]
        constant, by_value, by_rate, by_sign = self._terms
        return constant + by_value * values + by_rate * rates + by_sign * np.sign(rates) * (np.abs(rates) > AT_REST)
