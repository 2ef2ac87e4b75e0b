"""The values that loops, constraints and couplings tie together form groups, which are solved apart."""

from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from ..kinematics.chain import GROUND, Chain, Element
from ..kinematics.constraints import Constraint, ConstraintRows
from ..kinematics.forward import Kinematics, Loop
from ..kinematics.graph import JointGraph
from ..kinematics.relations import Cam, GearTrains, Ratio
from ..model.geometry import Bools, Floats, box_around
from .equations import CamRow, Equations, LoopRows

_SHARE_OF_A_BODY = 0.25  # a group's length is at least this much of its largest body, for joints that coincide
_SHORTEST_MM = 1e-3
_UNIT_RANGE = (1e-30, 1e30)


@dataclass
class _Members:
    links: set[int] = field(default_factory=set)
    values: set[int] = field(default_factory=set)
    loops: list[Loop] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    ties: list[Ratio | Cam] = field(default_factory=list)

    def take_in(self, other: "_Members") -> None:
        self.links |= other.links
        self.values |= other.values
        self.loops += other.loops
        self.constraints += other.constraints
        self.ties += other.ties


def find_groups(graph: JointGraph, kinematics: Kinematics) -> list[Equations]:
    def between(one: int, other: int) -> _Members:
        links = kinematics.path(one) ^ kinematics.path(other)
        return _Members(links, {value for link in links for value in kinematics.elements[link].values})

    singles = [replace(between(loop.end, loop.child), loops=[loop]) for loop in kinematics.loops]
    singles += [replace(between(*_links_of(one, graph, kinematics)), constraints=[one]) for one in graph.constraints]
    singles += [
        _Members(values={kinematics.index[tie.source], kinematics.index[tie.target]}, ties=[tie])
        for tie in (*graph.threads, *graph.relations)
    ]
    return [_equations(members, graph, kinematics) for members in _merged(singles)]


def _merged(singles: list[_Members]) -> list[_Members]:
    users = defaultdict(list)
    for index, single in enumerate(singles):
        for value in single.values:
            users[value].append(index)
    groups, seen = [], set()
    for first in range(len(singles)):
        group, waiting = _Members(), deque([first])
        while waiting:
            if (index := waiting.popleft()) not in seen:
                seen.add(index)
                group.take_in(singles[index])
                waiting.extend(other for value in singles[index].values for other in users.pop(value, ()))
        if group.loops or group.constraints or group.ties:
            groups.append(group)
    return groups


def _links_of(constraint: Constraint, graph: JointGraph, kinematics: Kinematics) -> tuple[int, int]:
    parent, child = (int(kinematics.element_of_body[body]) for body in graph.ends_of(constraint))
    return parent, child


def _equations(members: _Members, graph: JointGraph, kinematics: Kinematics) -> Equations:
    """Links that are in none of the group's loops carry whole loops, so leaving them out changes no equation."""
    centre, length_mm = _frame_of(members, graph, kinematics)
    position = {link: index for index, link in enumerate(sorted(members.links))} | {GROUND: GROUND}

    def own(link: int) -> int:
        while link not in position:
            link = kinematics.elements[link].carrier
        return position[link]

    links = [kinematics.elements[link] for link in sorted(members.links)]
    chain = Chain([_rescaled(link, centre, length_mm, own(link.carrier)) for link in links])
    values = [*chain.values.tolist(), *sorted(members.values.difference(chain.values.tolist()))]
    column_of = {kinematics.names[value]: column for column, value in enumerate(values)}
    cams = [tie for tie in members.ties if isinstance(tie, Cam)]
    ratios = [tie for tie in members.ties if isinstance(tie, Ratio)]
    is_curved = np.arange(len(values)) < len(chain.values)
    is_curved[[column_of[cam.source] for cam in cams]] = True
    units = np.where(kinematics.is_angle[values], 180 / np.pi, length_mm)
    _spread_units(units, is_curved, list(column_of), graph.trains)

    gearing = np.zeros((len(ratios), len(values)))
    for row, tie in zip(gearing, ratios, strict=True):
        source, target = column_of[tie.source], column_of[tie.target]
        row[[source, target]] = -tie.ratio * units[source], units[target]
        row /= np.abs(row).max()
    loops = constraints = None
    if members.loops:
        origins = np.array([(loop.joint.axis.origin - centre) / length_mm for loop in members.loops])
        loops = LoopRows(*np.array([(own(loop.end), own(loop.child)) for loop in members.loops]).T, origins=origins)
    ends = np.array([list(map(own, _links_of(one, graph, kinematics))) for one in members.constraints], int)
    if members.constraints:
        constraints = ConstraintRows(members.constraints, ends[:, 0], ends[:, 1], centre, length_mm)
    subjects = [f"the loop through {loop.joint.name!r}" for loop in members.loops for _ in range(6)]
    subjects += [f"the constraint {one.name!r}" for one in members.constraints for _ in one.rows]
    subjects += [f"the coupling {tie.name!r}" for tie in (*ratios, *cams)]
    return Equations(
        values=np.array(values, int),
        units=units,
        is_curved=is_curved,
        length_mm=length_mm,
        chain=chain,
        loops=loops,
        constraints=constraints,
        gearing=gearing,
        cams=tuple(CamRow(cam, column_of[cam.source], column_of[cam.target]) for cam in cams),
        subjects=tuple(subjects),
        row_count=len(subjects) - sum(one.sense != 0 for one in members.constraints),
    )


def _frame_of(members: _Members, graph: JointGraph, kinematics: Kinematics) -> tuple[Floats, float]:
    """Return the centre and the size of the group, by which its lengths become comparable with radians."""
    origins = [kinematics.elements[link].origin for link in members.links if kinematics.elements[link].kind != "shift"]
    origins += [axis.origin for one in members.constraints for axis in (one.axis, one.child_axis)]
    origins += [kinematics.elements[link].origin for link in members.links] if not origins else []
    movers = [graph.dofs[name].moves for value in members.values if (name := kinematics.names[value]) in graph.dofs]
    bodies = {graph.bodies.of(one) for one in (*movers, *(one.child for one in members.constraints))} - {GROUND}
    body_mm = np.linalg.norm(np.ptp(graph.body_boxes[list(bodies)], axis=1), axis=1).max(initial=0)
    spread_mm = np.linalg.norm(np.ptp(box_around(np.array(origins)), axis=0))
    centre = np.mean(origins, axis=0) if origins else np.zeros(3)
    return centre, float(max(spread_mm, _SHARE_OF_A_BODY * body_mm, _SHORTEST_MM))


def _rescaled(link: Element, centre: Floats, length_mm: float, carrier: int) -> Element:
    offset = link.offset
    if offset is not None:
        offset = offset.copy()
        offset[:3, 3] = (offset[:3, :3] @ centre + offset[:3, 3] - centre) / length_mm
    return replace(link, origin=(link.origin - centre) / length_mm, offset=offset, carrier=carrier)


def _spread_units(units: Floats, is_settled: Bools, names: list[str], trains: GearTrains) -> None:
    """Measure each gear in a unit that its ratio gives it, so that no train, however steep, looks singular."""
    own = dict(zip(names, units.tolist(), strict=True))
    spread = trains.spread({name: own[name] for name in compress(names, is_settled)})
    for name in names:
        if name not in spread:
            spread |= trains.spread({name: own[name]})
    units[:] = np.clip(np.abs([spread[name] for name in names]), *_UNIT_RANGE)
