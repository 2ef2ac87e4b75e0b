"""A timeline's keys are sorted into a track for each DOF that drives."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from ...base.issues import Issue, Place
from ...base.lengths import LengthUnit, phrase
from ...base.wording import quote, suggest
from ...sidecar.mech.timelines import Key
from ..clips.easing import Knot
from ..document import Document, allowed_value
from ..kinematics.dofs import Dof
from ..solver.linkage import Linkage
from .faults import fault_at, unreachable


def joint_tracks(document: Document, keys: Sequence[Key], warnings: list[Issue]) -> dict[str, list[Knot]]:
    """Return the tracks, those that lead first. Each value that had to be clamped adds to `warnings`."""
    named = [_named_values(document, key, warnings) for key in keys]
    moved = {name for values in named for name, value in values.items() if value}
    order = _in_order(document, named, moved)
    for key, values in zip(keys, named, strict=True):
        if key.pose is not None:
            values |= dict.fromkeys(_other_sliders(document.linkage, list(values), order), 0.0)
    order = _in_order(document, named, moved)
    _onto_leaders(document, keys, named, order)
    tracks: dict[str, list[Knot]] = defaultdict(list)
    for key, values in zip(keys, named, strict=True):
        for name, value in values.items():
            _check_limits(document, name, value, key.time)
            tracks[name].append(Knot(key.time, value, key.joint_ease(name)))
    return {name: tracks[name] for name in (*order, *tracks) if name in tracks}


def preset_values(document: Document, name: str) -> dict[str, float]:
    """Return all that a key with this preset sets: its own values, and zero for the other sliders."""
    if name not in document.poses:
        return {}
    values = dict(document.poses[name])
    return dict.fromkeys(_other_sliders(document.linkage, list(values), ()), 0.0) | values


def followers_among(linkage: Linkage, names: Sequence[str]) -> set[str]:
    """Return those of the joints that the DOFs before them leave no freedom to."""
    roles = linkage.roles_in_groups(driven := linkage.driven_by(names), ())
    spare = {value for group, one in roles.items() if one.leading for value in set(group.own(driven)) - {*one.leading}}
    return {name for name in names if linkage.kinematics.index[name] in spare}


def _named_values(document: Document, key: Key, warnings: list[Issue]) -> dict[str, float]:
    values = dict(key.values)
    for name in values:
        if name not in document.dofs:
            is_lost = ("dof", name) in document.lost
            remedy = "Mend that joint." if is_lost else suggest(name, document.dofs) or "Add that joint."
            message = (
                f"The key at {key.time:g} s names {quote(name)}, which {'was skipped' if is_lost else 'is no joint'}."
            )
            raise fault_at(key.time, "timeline.unknown_dof", message, remedy)
    if key.pose is not None:
        if key.pose not in document.poses:
            is_lost = ("pose", key.pose) in document.lost
            remedy = "Mend that preset." if is_lost else suggest(key.pose, document.poses) or 'Give "values" instead.'
            cause = "was skipped" if is_lost else "is no preset"
            message = f"The key at {key.time:g} s names {quote(key.pose)}, which {cause}."
            raise fault_at(key.time, "timeline.unknown_pose", message, remedy)
        preset = document.poses[key.pose]
        overruled = followers_among(document.linkage, [*values, *preset]) if values else ()
        values |= {name: value for name, value in preset.items() if name not in values and name not in overruled}
    for name, value in values.items():
        if (allowed := allowed_value(document, name, value)) != value:
            message = phrase(partial(_outside_limits, document.dofs[name], value, allowed))
            warnings.append(Issue.warning("dof.clamped", message, "Change that key.", Place(time_s=key.time)))
            values[name] = allowed
    return values


def _outside_limits(dof: Dof, value: float, allowed: float, unit: LengthUnit) -> str:
    value, low, high, allowed = (one / dof.size_in(unit) for one in (value, *dof.limits, allowed))
    return f"{dof.name} = {value:g} is outside its limits, {low:g} to {high:g}; {allowed:g} is used."


def _in_order(document: Document, named: Iterable[dict[str, float]], moved: set[str]) -> list[str]:
    """Return the DOFs by their claim to lead a loop: the ones that move, and of those the rig's own drivers."""
    names = dict.fromkeys(name for values in named for name in values)
    return sorted(names, key=lambda name: (name not in moved, name not in document.graph.drivers))


def _other_sliders(linkage: Linkage, names: Sequence[str], preferred: Sequence[str]) -> list[str]:
    """Return the DOFs that are still free to be set once these are."""
    geared = (linkage.kinematics.names[value] for value in linkage.driven_by(names))
    couplings = (name for name, dof in linkage.dofs.items() if dof.is_coupling)
    return [name for name in (*linkage.undriven(names, preferred).held, *geared, *couplings) if name not in names]


def _onto_leaders(document: Document, keys: Sequence[Key], named: list[dict[str, float]], order: list[str]) -> None:
    """Keys may drive one loop by different joints. Put each in terms of those that lead, since only they can ease."""
    linkage, pose = document.linkage, document.start
    if not (followers := followers_among(linkage, order)):
        return
    roles = linkage.roles_in_groups(linkage.driven_by(order), ())
    for key, values in zip(keys, named, strict=True):
        move = linkage.move(pose, values)
        if move.stop:
            raise unreachable(key.time, move.stop)
        pose, spare = move.pose, [name for name in values if name in followers]
        for group in linkage.roles_in_groups(linkage.driven_by(spare), ()):
            leaders = (linkage.kinematics.names[value] for value in roles[group].leading)
            values |= {name: pose.get(name, 0.0) for name in leaders}
        for name in spare:
            del values[name]


def _check_limits(document: Document, name: str, value: float, time_s: float) -> None:
    """The route looks after a DOF that is geared or in a loop."""
    linkage, dof = document.linkage, document.dofs[name]
    is_alone = not (dof.gears or linkage.is_grouped(name))
    if is_alone and dof.clamp(value) != value and (stop := linkage.move(document.start, {name: value}).stop):
        raise unreachable(time_s, stop)
