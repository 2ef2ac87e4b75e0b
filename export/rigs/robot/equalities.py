"""This module writes the equalities of an MJCF file, with the sites and tendons that they need."""

from collections.abc import Mapping
from itertools import product
from xml.etree.ElementTree import Element

import numpy as np

from ....core.kinematics.constraints import Constraint
from ....core.kinematics.joints import axes_across
from ....core.mass.inertia import M_PER_MM
from ....core.model.geometry import box_around
from .keyframes import quaternion_of
from .links import Link, RobotDof, Site
from .naming import Names, add, identifier
from .plan import MJCF_CONSTRAINTS, RobotPlan


class Equalities:
    """The equalities close the loops and hold the gearing."""

    def __init__(self, root: Element, bodies: Mapping[Link | None, Element], plan: RobotPlan) -> None:
        self._bodies, self._robot, self._followers = bodies, plan.robot, plan.gearing.followers
        self._tendons, self._equalities, self._names = add(root, "tendon"), add(root, "equality"), Names()

    def add_all(self) -> None:
        robot, graph = self._robot, self._robot.document.graph
        for weld in robot.welds:
            self._add_between("weld", weld.name, weld.sites)
        for constraint in (one for one in graph.constraints if one.kind in MJCF_CONSTRAINTS):
            self._add_constraint(constraint)
        for follower, leads in self._followers.items():
            self._add_gearing(follower, leads)

    def _add_between(self, kind: str, name: str, sites: tuple[Site, Site]) -> None:
        name, (one, other) = self._placed(name, sites)
        add(self._equalities, kind, name=name, site1=one, site2=other)

    def _add_constraint(self, constraint: Constraint) -> None:
        """A point is on a plane if it is equally far from two points either side of that, which tendons can say."""
        robot, name, (origin, direction) = self._robot, constraint.name, constraint.axis
        parent, child = robot.document.kinematics.element_of_body[
            list(robot.document.graph.ends_of(constraint))
        ].tolist()
        sites = robot.site(parent, origin), robot.site(child, constraint.child_axis.origin)
        if constraint.kind == "distance" and constraint.value:
            tendon, length = self._tendon(name, sites)
            self._tie(tendon, None, M_PER_MM * constraint.value - length)
        elif constraint.kind in ("coincident", "distance"):
            self._add_between("connect", name, sites)
        else:
            reach_mm = np.ptp(box_around(robot.document.assembly.boxes), axis=0).max()
            normals, spokes = axes_across(direction), [constraint.child_axis.direction]
            if constraint.kind == "planar":
                origin, normals, spokes = origin + constraint.value * direction, [direction], axes_across(spokes[0])
            for spoke, normal in product([np.zeros(3), *spokes], normals):
                point = robot.site(child, constraint.child_axis.origin + reach_mm * spoke)
                anchors = (robot.site(parent, origin + side * reach_mm * normal) for side in (1, -1))
                (one, one_length), (other, other_length) = (self._tendon(name, (end, point)) for end in anchors)
                self._tie(one, other, other_length - one_length)

    def _tendon(self, name: str, sites: tuple[Site, Site]) -> tuple[str, float]:
        """Return its name, and its length at zero, from which its equality counts."""
        name, ends = self._placed(name, sites)
        tendon = add(self._tendons, "spatial", name=name, group=4)
        for end in ends:
            add(tendon, "site", site=end)
        return name, float(np.linalg.norm(np.subtract(*(site.link.origin + site.position for site in sites))))

    def _tie(self, tendon: str, other: str | None, offset: float) -> None:
        add(self._equalities, "tendon", name=tendon, tendon1=tendon, tendon2=other, polycoef=(offset, 1, 0, 0, 0))

    def _add_gearing(self, follower: RobotDof, leads: Mapping[RobotDof, float]) -> None:
        name = self._names.unique(f"{follower.name}_gearing")
        if len(leads) > 1:
            tendon = add(self._tendons, "fixed", name=name)
            for freedom, factor in {follower: -1.0, **leads}.items():
                add(tendon, "joint", joint=freedom.name, coef=factor)
            add(self._equalities, "tendon", name=name, tendon1=name)
        else:
            lead, factor = next(iter(leads.items()), (None, 0))
            ratio = {"joint2": lead and lead.name, "polycoef": (0, factor, 0, 0, 0)}
            add(self._equalities, "joint", name=name, joint1=follower.name, **ratio)

    def _placed(self, name: str, sites: tuple[Site, Site]) -> tuple[str, list[str]]:
        name = self._names.unique(identifier(name, "loop"))
        ends = [self._names.unique(f"{name}_{letter}") for letter in "ab"]
        for end, site in zip(ends, sites, strict=True):
            add(self._bodies[site.link], "site", name=end, pos=site.position, quat=quaternion_of(site.rotation))
        return name, ends
