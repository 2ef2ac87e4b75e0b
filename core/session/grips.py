"""A grip says where a joint's handle is: its axis, its travel and its value, on the parts as they are drawn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..frames.frame import Frame
from ..kinematics.chain import GROUND
from ..kinematics.joints import axes_across
from ..model.geometry import Bools, Floats, apply, unit
from ..motion.readings import axes_at
from .state import ModelState


@dataclass(frozen=True, eq=False)
class Grip:
    name: str
    turns: bool  # or else it slides
    centre: Floats  # on the axis, beside the part
    axis: Floats  # the way that the value grows
    spoke: Floats  # across the axis, riding on the part
    value: float
    travel: tuple[float, float]  # infinite without limits
    drives: bool  # or else it follows the others
    course: Callable[[Floats], Floats] | None = None  # where it is at each value, if it slides along a curve


class Grips:
    """The grips belong to the document that is open when they are made."""

    def __init__(self, state: ModelState) -> None:
        assert state.document
        self._state, self._document = state, state.document
        bodies, kinematics = self._document.graph.bodies, self._document.kinematics
        self._written = axes_at(kinematics, np.zeros(len(kinematics.names)))
        self._body = {name: bodies.of(self._document.dofs[name].moves) for name in self._written}

    @property
    def names(self) -> list[str]:
        return list(self._written)

    def under(self, dof: str) -> list[str]:
        """Return the DOF itself, or the joints that it gears."""
        return [name for name in self._written if name == dof or dof in self._document.dofs[name].gears]

    def of_leaves(self, leaves: Bools) -> list[str]:
        """Return the joints of these leaves' own bodies or, for what is only fastened, the nearest that carry it."""
        kinematics = self._document.kinematics
        bodies = set(self._document.graph.body_of_leaf[leaves].tolist()) - {GROUND}
        own = [name for name, body in self._body.items() if body in bodies]
        if own or not bodies:
            return own
        loads = {
            name: int(moved.sum()) for name in self._written if (moved := kinematics.leaves_of(name))[leaves].any()
        }
        return [name for name, load in loads.items() if load == min(loads.values())]

    def at(self, names: Iterable[str], drawn: Frame) -> list[Grip]:
        state, graph, kinematics = self._state, self._document.graph, self._document.kinematics
        axes, posed, grips = state.joint_axes(), kinematics.deltas(kinematics.effective(state.shown_pose)), []
        for name in names:
            dof, body, written = self._document.dofs[name], self._body[name], self._written[name]
            leaf = int(np.argmax(graph.body_of_leaf == body))
            box = graph.body_boxes[body] if body != GROUND else np.array([written.origin] * 2)
            (origin, axis), middle = axes[name], apply(posed[leaf], box.mean(axis=0))
            centre = origin + ((middle - origin) @ axis) * axis
            size_mm = float(np.linalg.norm(box[1] - box[0]))
            if dof.unit == "mm" and np.linalg.norm(centre - middle) > size_mm / 2:
                centre = middle  # a slide's line may be anywhere
            outward = np.cross(written.direction, np.cross(box.mean(axis=0) - written.origin, written.direction))
            outward = outward if np.linalg.norm(outward) > 0.02 * size_mm else axes_across(written.direction)[0]
            spoke = np.cross(axis, np.cross(posed[leaf, :3, :3] @ outward, axis))
            onward = drawn.delta[leaf] @ np.linalg.inv(posed[leaf])  # what a clip and exploding add
            axis, spoke = unit(np.array([axis, spoke]) @ onward[:3, :3].T)
            facts = state.value_of(name), dof.limits, state.has_slider(name)
            course = self._course(name, onward)
            centre = course(np.array(facts[0])) if course else apply(onward, centre)
            grips.append(Grip(name, dof.unit == "deg", centre, axis, spoke, *facts, course))
        return grips

    def _course(self, name: str, onward: Floats) -> Callable[[Floats], Floats] | None:
        graph, kinematics = self._document.graph, self._document.kinematics
        joint = graph.joint_of[name]
        if not (guide := joint.guide) or guide.is_on_child or name != joint.dofs[0].name:
            return None
        motions = kinematics.motions(kinematics.effective(self._state.shown_pose))
        placed = onward @ motions[kinematics.element_of_body[graph.bodies.of(joint.parent)]]
        return lambda values: apply(placed, guide.path.at(guide.start + values).point)
