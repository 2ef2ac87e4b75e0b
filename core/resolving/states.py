"""A pose is converted to and from the `state` of a mechanism file."""

import numpy as np

from ...base.issues import UserError
from ...base.wording import listing, quote
from ...sidecar.mech.model import State
from ..kinematics import rotations
from ..kinematics.dofs import Pose
from ..model.geometry import Floats
from ..model.references import References
from ..solver.linkage import Linkage
from .findings import MechFindings


def pose_from(state: State, linkage: Linkage, references: References, findings: MechFindings) -> Pose:
    values = dict(state.values)
    if unknown := [name for name in values if name not in linkage.dofs]:
        message = f"The saved state has values for {listing(map(quote, unknown))}, which the mechanism now lacks."
        findings.warn("state", "values", "state", "missing_dof", message, "They are ignored, and kept in the file.")
    for part, numbers in state.free.items():
        with findings.skipping("state", "free", "saved place of", part):
            body = linkage.graph.bodies.of(references.find(part, advise=findings.advises))
            if ball := linkage.kinematics.floating.get(body):
                turn = np.array(numbers[3:])
                shift = numbers[:3] - _swing(ball.origin, turn)
                names = linkage.kinematics.names[ball.first_value - 3 : ball.first_value + 3]
                values |= dict(zip(names, [*shift.tolist(), *turn.tolist()], strict=True))
    try:
        pose = linkage.restored(values)
    except UserError:  # it is too far to walk
        pose = None
    if pose is None and not linkage.fault:
        message = "The saved state no longer assembles, so the mechanism starts from zero."
        findings.warn("state", None, "state", "stale_state", message, "Save the state again, or remove it.")
    return linkage.home if pose is None else pose


def state_of(pose: Pose, linkage: Linkage, references: References, old: State | None) -> State:
    """What `old` says of entries that are now skipped is kept."""
    effective, old = linkage.kinematics.effective(pose), old or State()
    values = linkage.kinematics.named(effective + 0.0)
    free = {}
    for body, ball in linkage.kinematics.floating.items():
        shift, turn = np.split(effective[ball.first_value - 3 : ball.first_value + 3], 2)
        name = references.spelling(linkage.graph.bodies.moving[body])
        free[name] = tuple(np.append(shift + _swing(ball.origin, turn), turn).tolist())
    return State(
        values | {name: value for name, value in old.values.items() if name not in values},
        free | {part: numbers for part, numbers in old.free.items() if len(references.matches(part)) != 1},
    )


def _swing(centre: Floats, turn_deg: Floats) -> Floats:
    """A file turns a body about the world's origin, and the solver about its centre. Return the shift between."""
    return centre - rotations.matrices_of(np.radians(turn_deg)[None])[0] @ centre
