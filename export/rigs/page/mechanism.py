"""A page's scripts need the joint graph as the chain of elements, the sliders, and each group's equations."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ....base.progress import Progress
from ....base.wording import listing
from ....core.document import Document
from ....core.kinematics.chain import GROUND, Element
from ....core.kinematics.constraints import Constraint
from ....core.kinematics.dofs import UNIT_SUFFIXES, Dof, Pose
from ....core.kinematics.forward import Kinematics
from ....core.kinematics.guides import Guide
from ....core.kinematics.laws import TURN_DEG
from ....core.kinematics.relations import CamRelation
from ....core.session.posing import Controls
from ....core.solver.groups import CoupledGroup
from ....core.solver.linkage import Linkage
from ...common import preset_poses
from .packing import Rounded
from .parts import matrix_rows

MOST_SOLVED = 200  # values in one group's loops. The page's solver is dense, and would lag behind the hand with more
_SHORT_OF_A_STOP = 1e-4  # of the way there, so that the way back is on the same branch
_CAM_STEP_DEG = 0.1
_CAM_TURNS = 2  # that are listed each way, beyond which the lift is taken to repeat


def lost_sliders(document: Document) -> tuple[set[str], list[str]]:
    """Return the sliders that the page cannot offer, and a warning that names them."""
    linkage, followers = document.linkage, Controls(document).followers
    lost = [name for name in document.dofs if name not in followers]
    reason = "the mechanism does not assemble"
    if not linkage.fault:
        large = {value for group in linkage.groups if len(group.values) > MOST_SOLVED for value in group.values}
        lost = [name for name in lost if large.intersection(linkage.driven_by([name]))]
        reason = f"more than {MOST_SOLVED} joint values are tied together there. Presets and clips still move them"
    return set(lost), [f"The page has no slider for {listing(lost)}: {reason}."] if lost else []


def mechanism_data(document: Document, start: Pose, warnings: list[str], progress: Progress) -> dict[str, Any]:
    linkage, kinematics, controls = document.linkage, document.kinematics, Controls(document)
    without_slider, dofs = controls.followers | lost_sliders(document)[0], []
    for done, dof in enumerate(document.dofs.values()):
        progress.report("Trying the sliders", done, len(document.dofs))
        dofs.append(_dof(dof, document, controls, start, has_slider=dof.name not in without_slider))
    presets = preset_poses(document, warnings)
    return {
        "elements": [_element(element, is_snapped=not linkage.fault) for element in kinematics.elements],
        "elementOfLeaf": kinematics.element_of_body[document.graph.body_of_leaf],
        "dofs": dofs,
        "groups": [_group(group, kinematics) for group in linkage.groups],
        "home": kinematics.vector(linkage.home),
        "start": kinematics.vector(start),
        "presets": [{"name": name, "values": kinematics.vector(pose)} for name, pose in presets.items()],
    }


def _dof(dof: Dof, document: Document, controls: Controls, start: Pose, has_slider: bool) -> dict[str, Any]:
    linkage, index = document.linkage, document.kinematics.index
    data = {
        "name": dof.name,
        "unit": UNIT_SUFFIXES[dof.unit],
        "isCoupling": dof.is_coupling,
        "limits": dof.limits if dof.is_limited else None,
        "isStrict": linkage.stops_at_limits(dof.name),
        "range": controls.range_of(start, dof.name),
        "gears": [(index[coupling], ratio) for coupling, ratio in dof.gears.items()],
    }
    if not has_slider:
        return data
    solves = followers_of(linkage, [dof.driven_by or dof.name])
    is_alone = solves and not followers_of(linkage, [dof.driven_by or dof.name], only_held=True)
    stops = [_change_point(dof, end, controls, start) for end in data["range"] if is_alone]
    return data | {"slider": {"solves": solves, "stops": list(filter(None, stops))}}


def followers_of(linkage: Linkage, drivers: Sequence[str], only_held: bool = False) -> list[tuple[int, list[int]]]:
    """Return each group that these DOFs drive, by its number, with the values that follow.

    With `only_held`, those are left out in which no other slider has a say.
    """
    driven, found = linkage.driven_by(drivers), []
    for group, roles in linkage.roles_in_groups(driven, ()).items():
        fixed = {*(roles.leading or driven), *roles.held}
        if roles.held or not only_held:
            found.append((linkage.groups.index(group), [one for one in group.values.tolist() if one not in fixed]))
    return found


def _change_point(dof: Dof, end: float, controls: Controls, start: Pose) -> dict[str, Any] | None:
    """The page finds limits and dead centres by itself, but it would go straight on through a change point."""
    move = controls.drag(start, dof.name, end)
    if not (move.stop and move.stop.is_change_point):
        return None
    first, last = (controls.value_of(pose, dof.name) for pose in (start, move.pose))
    return {"side": np.sign(end - first), "at": last - _SHORT_OF_A_STOP * (last - first), "why": move.stop.cause}


def _element(element: Element, is_snapped: bool) -> dict[str, Any]:
    data = {
        "kind": element.kind,
        "value": element.first_value,
        "carrier": element.carrier,
        "origin": element.origin,
        "direction": element.direction,
        "sign": element.sign,
    }
    if element.kind == "fixed":
        data["offset"] = matrix_rows(element.offset if is_snapped and element.offset is not None else np.eye(4))
    return data | ({"guide": _guide(element.guide)} if element.guide else {})


def _guide(guide: Guide) -> dict[str, Any]:
    path, carriage = guide.path, guide.carriage
    return {
        "arcs": Rounded(np.hstack([*path.arcs, carriage.sides if carriage else 0 * path.arcs.point]), 1e-9),
        "stations": path.stations,
        "banks": carriage and carriage.banks,
        "isClosed": path.is_closed,
        "start": guide.start,
        "isOnChild": guide.is_on_child,
    }


def _group(group: CoupledGroup, kinematics: Kinematics) -> dict[str, Any]:
    graph, index, equations = kinematics.graph, kinematics.index, group.equations
    members = set(group.values.tolist())

    def is_here(*ends: int) -> bool:
        """Say whether the joints between two elements are this group's."""
        one, other = (_carriers([end], kinematics) for end in ends)
        return any(members.intersection(kinematics.elements[element].values) for element in one ^ other)

    loops = [loop for loop in kinematics.loops if is_here(loop.end, loop.child)]
    ends_of = {one: kinematics.element_of_body[list(graph.ends_of(one))].tolist() for one in graph.constraints}
    constraints = {one: ends for one, ends in ends_of.items() if is_here(*ends)}
    ties = [{index[dof]: weight for dof, weight in one.weights.items()} for one in graph.linear_relations]
    units = dict(zip(group.values.tolist(), equations.units.tolist(), strict=True))
    ends = [end for pair in (*((loop.end, loop.child) for loop in loops), *constraints.values()) for end in pair]
    return {
        "elements": sorted(_carriers(ends, kinematics)),
        "units": list(units.items()),
        "curved": group.values[equations.is_curved],
        "length": max(one.length_mm for one in equations.conditions),
        "tolerance": 0 if group.freedom.is_exact else equations.tolerance.closure,
        "loops": [{"ends": (loop.end, loop.child), "origin": loop.joint.axis.origin} for loop in loops],
        "constraints": [_constraint(one, ends) for one, ends in constraints.items()],
        "ties": [_scaled(terms, units) for terms in ties if members.intersection(terms)],
        "cams": [_cam(row.cam, kinematics) for row in equations.cams],
    }


def _scaled(terms: dict[int, float], units: dict[int, float]) -> list[tuple[int, float]]:
    size = max(abs(weight * units[value]) for value, weight in terms.items())
    return [(value, weight / size) for value, weight in terms.items()]


def _carriers(elements: Iterable[int], kinematics: Kinematics) -> set[int]:
    """Return the elements, and all between them and the ground."""
    found = set()
    for element in elements:
        while element != GROUND and element not in found:
            found.add(int(element))
            element = kinematics.elements[element].carrier
    return found


def _constraint(constraint: Constraint, ends: list[int]) -> dict[str, Any]:
    return {
        "ends": ends,
        "onParent": constraint.axis.origin,
        "onChild": constraint.child_axis.origin,
        "childDirection": constraint.child_axis.direction,
        "rows": constraint.rows,
    }


def _cam(cam: CamRelation, kinematics: Kinematics) -> dict[str, Any]:
    reach_deg = _CAM_TURNS * TURN_DEG
    angles_deg = np.linspace(-reach_deg, reach_deg, round(2 * reach_deg / _CAM_STEP_DEG) + 1).tolist()
    return {
        "source": kinematics.index[cam.source],
        "target": kinematics.index[cam.target],
        "reach": reach_deg,
        "lifts": Rounded([cam.curve(angle_deg).lift - cam.datum for angle_deg in angles_deg], 1e-5),
    }
