"""A course has every joint's value over time, with exact rates, for a keyed clip on a pose."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..clips.curves import Curve, Pieces
from ..clips.protocol import KeyedClip
from ..model.geometry import Floats
from ..solver.linkage import Linkage
from .timeline import Timeline


class JointRates(NamedTuple):
    """The arrays follow the effective values in the order of `Kinematics.names`, in degrees, mm and seconds."""

    values: Floats
    velocities: Floats
    accelerations: Floats


class Course:
    """`curve` has a column for each effective value. It is exact in all but `followers`, which only the solver knows.

    Those are the values that follow a loop or a cam. What a gear train ties to a driver is on the curve.
    """

    def __init__(self, linkage: Linkage, clip: KeyedClip, pose: Mapping[str, float]) -> None:
        clip, kinematics = clip.on(pose), linkage.kinematics
        self._linkage, self.duration_s = linkage, clip.duration
        self._route = clip.loops.route if isinstance(clip, Timeline) and clip.loops else None
        self.driven = linkage.driven_by(clip.dofs)  # the values that the keys move, and so those with motors

        # Gearing is linear, so it acts on each coefficient alone.
        own = np.zeros((*clip.curve.coefficients.shape[:2], len(kinematics.names)))
        own[:, 0] = kinematics.vector(pose)
        own[..., [kinematics.index[name] for name in clip.dofs]] = clip.curve.coefficients
        terms = own + np.apply_along_axis(kinematics.geared, -1, own) if own.size else own
        self.followers: list[int] = []
        if self._route:
            self.driven = [value for value in self.driven if value not in self._route.followers]
            first = kinematics.effective({**pose, **clip.sample(0.0).values})
            self.followers = self._tie(self._route.followers, first, terms)
        self.curve: Curve = replace(clip.curve, coefficients=terms)

    def rates_at(self, time_s: float) -> JointRates:
        """At a key the rates are those just after it, but at the clip's end they are those with which it arrives."""
        arrives = time_s == self.duration_s and time_s not in self.curve.jumps_s
        rates = self.curve.derivatives(time_s, before=arrives)
        if self._route and self.followers:
            rates[:, self.followers] = np.array(self._route.rates_at(time_s, before=arrives))[:, self.followers]
        return JointRates(*(rates + 0.0))

    def pieces(self, start_s: float, end_s: float) -> Pieces:
        """Cut a stretch at the keys inside it."""
        keys_s = self.curve.keys_s
        times_s = np.concatenate([[start_s], keys_s[(start_s < keys_s) & (keys_s < end_s)], [end_s]])
        return Pieces(times_s[:-1], times_s[1:])

    def _tie(self, followers: list[int], first: Floats, terms: Floats) -> list[int]:
        """Write into `terms` the followers that gear trains tie to the drivers, and return the others."""
        linkage, names = self._linkage, self._linkage.kinematics.names
        groups = linkage.roles_in_groups(self.driven, ())
        given = [value for group in groups for value in group.values.tolist() if value not in followers]
        terms[..., followers], terms[:, 0, followers] = 0.0, first[followers]
        tied = set()
        for lead in given:
            gains = linkage.graph.trains.spread({names[value]: float(value == lead) for value in given})
            for value in followers:
                if (gain := gains.get(names[value])) is not None:
                    terms[..., value] += gain * terms[..., lead]
                    terms[:, 0, value] -= gain * first[lead]
                    tied.add(value)
        return [value for value in followers if value not in tied]
