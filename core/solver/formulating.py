"""A joint graph's loops, constraints and couplings are written as equations, one set for each group of values."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..kinematics.chain import GROUND, Chain, Element
from ..kinematics.constraints import Constraint, ConstraintRows
from ..kinematics.forward import Kinematics, Loop
from ..kinematics.graph import JointGraph
from ..kinematics.relations import CamRelation, Relation
from ..model.geometry import Floats
from .equations import CamRow, Condition, Equations, LoopRows
from .tolerances import MissTolerance, tilt_of, tolerance_of

_SHARE_OF_A_BODY = 0.25  # a path's length is at least this much of its largest body, for joints that coincide
_COINCIDENT = 1e-3  # of that
_ROUGHLY_PLANAR = 0.1
_SHORTEST_MM = 1e-3
_UNIT_RANGE = (1e-30, 1e30)

Terms = Mapping[int, float]  # the coefficients of a linear equation whose sum is zero


class _Member(NamedTuple):
    source: Loop | Constraint | Relation
    values: list[int]
    path: Sequence[Element] = ()  # round a loop, or from a constraint's parent to its child
    terms: Terms | None = None  # by value, of a linear tie


class _Frame(NamedTuple):
    """A path is measured about its centre, and in its length, so that its shifts are comparable with radians."""

    centre: Floats
    length_mm: float
    tolerance: MissTolerance


def formulate(graph: JointGraph, kinematics: Kinematics) -> list[Equations]:
    paths, members = _Paths(kinematics.elements), []
    for loop in kinematics.loops:
        members.append(_along(loop, paths.shortest(loop.child, loop.end)))
        paths.join(loop.child, loop.end)
    for one in graph.constraints:
        parent, child = (int(kinematics.element_of_body[body]) for body in graph.ends_of(one))
        members.append(_along(one, paths.shortest(parent, child)))
    for tie in (*graph.threads, *graph.relations):
        if isinstance(tie, CamRelation):
            members.append(_Member(tie, [kinematics.index[tie.source], kinematics.index[tie.target]]))
        else:
            terms = {kinematics.index[dof]: weight for dof, weight in tie.weights.items()}
            members.append(_Member(tie, list(terms), terms=terms))
    body_mm = np.append(np.linalg.norm(np.ptp(graph.body_boxes, axis=1), axis=1), 0)

    def least_length_mm(member: _Member) -> float:
        movers = [graph.dofs[name].moves for value in member.values if (name := kinematics.names[value]) in graph.dofs]
        movers += [member.source.child] if isinstance(member.source, Constraint) else []
        return max(_SHARE_OF_A_BODY * body_mm[list(map(graph.bodies.of, movers))].max(initial=0), _SHORTEST_MM)

    return [_equations(group, list(map(least_length_mm, group)), kinematics) for group in _connected(members)]


class _Paths:
    """This finds short ways between elements: along the tree, and through the loops that are closed so far.

    Each loop is then as short as the earlier ones let it be. Through the tree alone, the last stage of a scissor lift
    would go all the way down to the ground and back, and the Jacobian would be dense.
    """

    def __init__(self, elements: Sequence[Element]) -> None:
        self._elements = elements
        self._neighbours: dict[int, list[tuple[int, int | None]]] = defaultdict(list)  # each with the element between
        for index, element in enumerate(elements):
            self._neighbours[element.carrier].append((index, index))
            self._neighbours[index].append((element.carrier, index))

    def join(self, one: int, other: int) -> None:
        self._neighbours[one].append((other, None))
        self._neighbours[other].append((one, None))

    def shortest(self, start: int, end: int) -> list[Element]:
        """Return the motions whose product leads from one element to the other."""
        came_by: dict[int, tuple[int, int | None]] = {start: (start, None)}
        waiting = deque([start])
        while end not in came_by:
            for other, element in self._neighbours[here := waiting.popleft()]:
                if other not in came_by:
                    came_by[other] = (here, element)
                    waiting.appendleft(other) if element is None else waiting.append(other)
        path = []
        while end != start:
            before, element = came_by[end]
            if element is not None:
                path.append(self._elements[element] if element == end else self._elements[element].inverse())
            end = before
        return path[::-1]


def _along(source: Loop | Constraint, path: Sequence[Element]) -> _Member:
    return _Member(source, [value for element in path for value in element.values], path)


def _connected(members: Sequence[_Member]) -> list[list[_Member]]:
    users = defaultdict(list)
    for index, member in enumerate(members):
        for value in member.values:
            users[value].append(index)
    groups, seen = [], set()
    for first in range(len(members)):
        group, waiting = [], deque([first])
        while waiting:
            if (index := waiting.popleft()) not in seen:
                seen.add(index)
                group.append(members[index])
                waiting.extend(other for value in members[index].values for other in users.pop(value, ()))
        if group:
            groups.append(sorted(group, key=lambda member: _kind_of(member)[0]))
    return groups


def _kind_of(member: _Member) -> tuple[int, str, int]:
    """Return where its kind comes among the conditions, what a message calls it, and how many rows it has."""
    match source := member.source:
        case Loop():
            return 0, f"the loop through {source.joint.name!r}", 6
        case Constraint():
            return 1, f"the constraint {source.name!r}", len(source.rows)
    return 2 if member.terms else 3, f"the coupling {source.name!r}", 1


def _equations(members: Sequence[_Member], least_lengths_mm: Sequence[float], kinematics: Kinematics) -> Equations:
    values = sorted({value for member in members for value in member.values})
    column_of = {value: column for column, value in enumerate(values)}
    with_paths = [member for member in members if isinstance(member.source, Loop | Constraint)]
    frames = list(map(_frame_of, with_paths, least_lengths_mm))
    # A tie can take a share of what a loop misses by, as when gears keep a parallelogram in step.
    widest = MissTolerance(*np.max([MissTolerance(), *(frame.tolerance for frame in frames)], axis=0).tolist())
    of_ties = _Frame(np.zeros(3), max([one.length_mm for one in frames] or least_lengths_mm), widest)
    frames += [of_ties] * (len(members) - len(frames))
    conditions = [
        Condition(
            *_kind_of(member)[1:], [column_of[value] for value in member.values], frame.length_mm, frame.tolerance
        )
        for member, frame in zip(members, frames, strict=True)
    ]

    lengths_mm = np.full(len(values), of_ties.length_mm)
    for condition in conditions[: len(with_paths)]:
        lengths_mm[condition.columns] = np.minimum(lengths_mm[condition.columns], condition.length_mm)
    units = np.where(kinematics.is_angle[values], 180 / np.pi, lengths_mm)
    cams = [
        CamRow(member.source, *condition.columns)
        for member, condition in zip(members, conditions, strict=True)
        if isinstance(member.source, CamRelation)
    ]
    ties = [{column_of[value]: factor for value, factor in one.terms.items()} for one in members if one.terms]
    curved = [column for condition in conditions[: len(with_paths)] for column in condition.columns]
    _spread_units(units, [*curved, *(cam.source for cam in cams)], ties)
    coefficients = [np.multiply(list(terms.values()), units[list(terms)]) for terms in ties]

    elements: list[Element] = []
    loops, constraints = [], []
    for member, frame in zip(with_paths, frames, strict=False):
        end = GROUND
        for element in member.path:
            column = column_of[element.first_value] if element.values else 0
            elements.append(_rescaled(element, frame, column, units[column] if element.values else 1.0, end))
            end = len(elements) - 1
        if isinstance(member.source, Loop):
            loops.append((end, (member.source.joint.axis.origin - frame.centre) / frame.length_mm))
        else:
            constraints.append((member.source, end, frame.centre, frame.length_mm))
    return Equations(
        values=np.array(values, int),
        units=units,
        conditions=tuple(conditions),
        chain=Chain(elements),
        loops=LoopRows(*map(np.array, zip(*loops, strict=True))) if loops else None,
        constraints=ConstraintRows(constraints) if constraints else None,
        coefficients=np.concatenate([[], *(row / np.abs(row).max() for row in coefficients)]),
        cams=tuple(cams),
        row_count=sum(one.row_count for one in conditions) - sum(one[0].sense != 0 for one in constraints),
    )


def _frame_of(member: _Member, least_length_mm: float) -> _Frame:
    origins = [element.origin for element in member.path if element.kind != "shift"]
    if isinstance(member.source, Constraint):
        origins += [member.source.axis.origin, member.source.child_axis.origin]
    points = np.array(origins or [element.origin for element in member.path] or [np.zeros(3)])
    tilt = tilt_of(member.path) if isinstance(member.source, Loop) else 1.0
    length_mm = float(np.linalg.norm(np.ptp(points, axis=0)))
    # The pivots of a planar loop are its true size. Those of a spherical one may be at a single point.
    if tilt > _ROUGHLY_PLANAR or len(origins) < 3 or length_mm < _COINCIDENT * least_length_mm:
        length_mm = max(length_mm, least_length_mm)
    return _Frame(points.mean(axis=0), length_mm, tolerance_of(points, length_mm, tilt))


def _rescaled(element: Element, frame: _Frame, column: int, unit: float, carrier: int) -> Element:
    centre, length_mm, offset = frame.centre, frame.length_mm, element.offset
    if offset is not None:
        offset = offset.copy()
        offset[:3, 3] = (offset[:3, :3] @ centre + offset[:3, 3] - centre) / length_mm
    direction = element.direction * unit / length_mm if element.kind == "shift" else element.direction
    origin = (element.origin - centre) / length_mm
    guide = element.guide and element.guide.scaled(centre, length_mm, unit)
    return replace(
        element, first_value=column, origin=origin, direction=direction, offset=offset, carrier=carrier, guide=guide
    )


def _spread_units(units: Floats, settled: list[int], ties: Iterable[Terms]) -> None:
    """Measure each gear in a unit that its ratio gives it, so that no train, however steep, looks singular."""
    neighbours = defaultdict(list)
    for terms in ties:
        sizes = sorted(((abs(factor), column) for column, factor in terms.items()), reverse=True)
        for size, column in sizes[1:]:
            if size > _UNIT_RANGE[0] * sizes[0][0]:
                neighbours[sizes[0][1]].append((column, sizes[0][0] / size))
                neighbours[column].append((sizes[0][1], size / sizes[0][0]))
    seen = set(settled)
    for first in (*settled, *range(len(units))):
        seen.add(first)
        waiting = [first]
        while waiting:
            for other, factor in neighbours.pop(column := waiting.pop(), ()):
                if other not in seen:
                    seen.add(other)
                    units[other] = min(max(units[column] * factor, _UNIT_RANGE[0]), _UNIT_RANGE[1])
                    waiting.append(other)
