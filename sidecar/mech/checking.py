"""A mechanism file has these rules that its types cannot state. None of them needs the model."""

from collections.abc import Collection
from dataclasses import replace

from ...base.issues import Issue, Place, UserError
from ...base.lengths import joined
from ...base.typed_json import inside
from ...base.wording import listing, quote
from . import laws
from .fields import SMALLEST, Axis, Line, Pair
from .kinds import JOINT_KINDS, needs_direction
from .loads import check_loads
from .model import WORLD, Cam, ConstraintEntry, Gearing, MateEntry, MechFile, MeshEntry, Rack, RelationEntry, Screw

BAD_FILE = "bad_file"

_SHORTEST_DIRECTION = 1e-12
_AXIS_EXAMPLE = 'Write {"origin": [0, 0, 0], "dir": [0, 0, 1]} with your numbers, or a selector such as "#base.f7".'


def check_mech(mech: MechFile, place: Place, taken: Collection[str] = ()) -> None:
    """Raise the first fault. `taken` are the names that the sidecar uses."""
    names = set()
    for key, entry in mech.named_entries():
        at = replace(place, key=key)
        try:
            _check_name(entry.name, names, taken, inside(at, "name"))
            if isinstance(entry, MateEntry):
                _check_mate(entry, at)
            elif isinstance(entry, ConstraintEntry):
                _check_constraint(entry, at)
            elif isinstance(entry, Gearing):
                _check_limits(entry.limits, inside(at, "limits"))
            elif isinstance(entry, MeshEntry):
                _check_mesh(entry, at)
            else:
                _check_relation(entry, at)
        except UserError as error:
            raise UserError.of(about_entry(entry.name, error.issue)) from None
        names.add(entry.name)
    check_loads(mech.density, mech.masses, mech.loads, place)
    for dof, pair in mech.limits.items():
        _check_limits(pair, inside(inside(place, "limits"), dof))


def about_entry(name: str, issue: Issue) -> Issue:
    """Name the entry in the issue, unless the issue is already about it."""
    if issue.place.subject == name:
        return issue
    return replace(issue, message=joined([f"{quote(name)}:", issue.message]), place=replace(issue.place, subject=name))


def check_law(law: laws.Law, place: Place) -> None:
    if isinstance(law, laws.Profile) and [law.circle, law.points, law.face].count(None) != 2:
        raise _fault("A profile has exactly one outline.", 'Give one of "circle", "points" and "face".', place)
    if isinstance(law, laws.Segments):
        for index, piece in enumerate(law.segments):
            at = inside(inside(place, "segments"), index)
            if isinstance(piece, laws.Profile):
                raise _fault("A profile cannot be a segment.", "Make it the whole law.", at)
            if piece.span is None:
                raise _fault("A segment has no span.", 'Give "span" in degrees.', at)
            check_law(piece, at)


def _check_name(name: str, used: Collection[str], in_sidecar: Collection[str], place: Place) -> None:
    if not name.strip() or "." in name:
        raise _fault("A name cannot be blank or hold a dot.", "Rename it.", place)
    if name in used:
        raise _fault("The name is used twice.", "Give each mate, constraint and coupling its own.", place)
    if name in in_sidecar:
        raise _fault("The sidecar uses the name too.", 'Rename it, or list the name under "suppress".', place)


def _check_mate(mate: MateEntry, place: Place) -> None:
    if mate.axis is None and (mate.kind != "fastened" or mate.child_axis is not None):
        raise _fault('It has no "axis".', _AXIS_EXAMPLE, place)
    _check_ends(mate, place)
    if JOINT_KINDS[mate.kind].is_threaded:
        _check_not_zero(mate.pitch, "pitch", place)
    for key, owner in (("pitch", "screw"), ("gap", "planar")):
        if getattr(mate, key) is not None and mate.kind != owner:
            raise _fault(f"Only a {owner} mate has a {key}.", "Remove it, or change the kind.", inside(place, key))
    _check_curve(mate, place)
    subs, at = list(JOINT_KINDS[mate.kind].motions), inside(place, "limits")
    remedy = f"Give limits by these keys: {listing(subs)}." if subs else "Remove the limits."
    if isinstance(mate.limits, tuple):
        if len(subs) != 1:
            raise _fault(f"One pair of limits does not fit a {mate.kind} mate.", remedy, at)
        _check_limits(mate.limits, at)
    elif mate.limits:
        for sub, pair in mate.limits.items():
            if sub not in subs:
                raise _fault(f"A {mate.kind} mate has no {quote(sub)} to limit.", remedy, inside(at, sub))
            _check_limits(pair, inside(at, sub))


def _check_curve(mate: MateEntry, place: Place) -> None:
    if not JOINT_KINDS[mate.kind].has_curve:
        for key, value in (("curve", mate.curve), ("curveOn", mate.curve_on), ("reversed", mate.reversed)):
            if value is not None:
                remedy = 'Remove it, or change the kind to "slot", "track" or "pointOnCurve".'
                raise _fault(f"A {mate.kind} mate follows no curve.", remedy, inside(place, key))
    elif mate.curve is None:
        raise _fault('It has no "curve".', 'List its edges, such as ["#plate.e7", "#plate.e8"].', place)
    for index, edge in enumerate(mate.edges):
        if not isinstance(edge, str) and [edge.line, edge.arc, edge.spline].count(None) != 2:
            at = inside(inside(place, "curve"), index)
            raise _fault("An edge has exactly one shape.", 'Give one of "line", "arc" and "spline".', at)


def _check_constraint(constraint: ConstraintEntry, place: Place) -> None:
    _check_ends(constraint, place)
    kind, value, at = constraint.kind, constraint.value, inside(place, "value")
    if kind == "distance" and (value is None or value < 0):
        raise _fault("A distance needs a value of 0 or more.", 'Give "value" in mm.', at)
    if kind == "angle" and (value is None or not 0 <= value <= 180):
        raise _fault("An angle needs a value from 0 to 180.", 'Give "value" in degrees.', at)
    if value is not None and kind not in ("distance", "angle", "planar"):
        raise _fault(f"A {kind} constraint has no value.", "Remove it.", at)


def _check_ends(entry: MateEntry | ConstraintEntry, place: Place) -> None:
    if entry.child == WORLD:
        raise _fault("The world cannot be a child.", "Swap the parent and the child.", inside(place, "child"))
    for key, axis in (("axis", entry.axis), ("childAxis", entry.child_axis)):
        _check_axis(axis, needs_direction(entry.kind), inside(place, key))


def _check_axis(axis: Axis | None, is_directed: bool, place: Place) -> None:
    if not isinstance(axis, Line):
        return
    if axis.dir is None and is_directed:
        raise _fault('Its axis has no "dir".', _AXIS_EXAMPLE, place)
    if axis.dir is not None and max(map(abs, axis.dir)) < _SHORTEST_DIRECTION:
        raise _fault("Its direction is zero.", _AXIS_EXAMPLE, inside(place, "dir"))


def _check_mesh(mesh: MeshEntry, place: Place) -> None:
    for key, part in (("a", mesh.a), ("b", mesh.b)):
        if part == WORLD:
            raise _fault("The world is not a wheel.", "Name the fixed wheel's own part.", inside(place, key))


def _check_relation(entry: RelationEntry, place: Place) -> None:
    if entry.source == entry.target:
        raise _fault("It ties a DOF to itself.", 'Change "from" or "to".', inside(place, "to"))
    if isinstance(entry, Screw):
        _check_not_zero(entry.pitch, "pitch", place)
    elif isinstance(entry, Rack):
        _check_not_zero(entry.radius, "radius", place)
    elif isinstance(entry, Cam):
        if isinstance(entry.law, laws.Profile) and entry.follower is None:
            remedy = 'Add "follower": {"point": [x, y, z], "radius": r}.'
            raise _fault("A profile needs a follower.", remedy, place)
        check_law(entry.law, inside(place, "law"))


def _check_not_zero(number: float | None, key: str, place: Place) -> None:
    if abs(number or 0) < SMALLEST:
        raise _fault(f"It needs a {key} other than zero.", f'Give "{key}" in mm.', inside(place, key))


def _check_limits(pair: Pair | None, place: Place) -> None:
    if pair and pair[0] >= pair[1]:
        raise _fault(f"The limits, {pair[0]:g} to {pair[1]:g}, leave no room.", "Put the lower limit first.", place)


def _fault(message: str, remedy: str, place: Place) -> UserError:
    return UserError(BAD_FILE, message, remedy, place)
