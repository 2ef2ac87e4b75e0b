"""The timelines of a mechanism file become clips of the document. One that is at fault spoils no other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec import structs

from ...base.issues import Issue, Place, Severity, UserError, gravest_first
from ...base.lengths import joined
from ...base.progress import Progress
from ...base.wording import quote
from ...sidecar.mech.model import MechFile
from ...sidecar.mech.reading import mech_path
from ...sidecar.mech.timelines import TimelineEntry
from ..clips.curves import Curve
from ..clips.easing import eased_track
from ..document import Document
from ..solver.linkage import Linkage
from .faults import fault_at
from .staging import Staging
from .timeline import Loops, Timeline
from .tracks import joint_tracks

if TYPE_CHECKING:
    from .route import Route

SHORTEST_S = 1e-6  # between two keys

_KEPT_ROUTES = 4


def differs_only_in_timelines(document: Document, mech: MechFile) -> bool:
    own = document.mech
    return own is not None and own.clips != mech.clips and structs.replace(own, clips=mech.clips) == mech


def with_other_timelines(document: Document, mech: MechFile) -> Document:
    """Do quickly what `with_mech` would, for a file that differs only in those. The rig and other clips are kept."""
    made = {name: clip for name, clip in document.clips.items() if isinstance(clip, Timeline)}
    return with_timelines(replace(without_timelines(document), mech=mech), mech, made=made)


def with_timelines(
    document: Document, mech: MechFile, progress: Progress | None = None, made: Mapping[str, Timeline] = {}
) -> Document:
    """Add the file's timelines to a document that has none. Each fault is a warning, even in an edit.

    Those that were `made` on the same rig are solved again only if their joints now move in another way.
    """
    if not mech.clips:
        return document
    clips, lost, issues, taken = dict(document.clips), dict(document.lost), [], set(document.clips)
    for index, entry in enumerate(mech.clips):
        place = Place(mech_path(document.path).name, f"clips[{index}]", clip=entry.id, subject=entry.id)
        try:
            _check_order(entry, is_taken=entry.id in taken)
            if entry.keys and entry.keys[-1].time:
                clip = _timeline(document, entry, progress, made.get(entry.id))
                clips[entry.id] = clip
                issues += [_placed(warning, place) for warning in clip.warnings]
                lost.pop(("clip", entry.id), None)
            else:  # as every timeline is when it is begun, so it is no issue until it is asked for
                message = f"The timeline {quote(entry.id)} has no length yet."
                lost["clip", entry.id] = Issue.error("timeline.empty", message, "Add a key after 0 s.", place)
        except UserError as error:
            message = joined([f"The timeline {quote(entry.label or entry.id)} is skipped.", error.issue.message])
            issues.append(_placed(replace(error.issue, severity=Severity.WARNING, message=message), place))
            if entry.id not in taken:
                lost["clip", entry.id] = issues[-1]
        taken.add(entry.id)
    return replace(document, clips=clips, lost=lost, issues=gravest_first([*document.issues, *issues]))


def without_timelines(document: Document) -> Document:
    if not (document.mech and document.mech.clips):
        return document
    return replace(
        document,
        clips={name: clip for name, clip in document.clips.items() if not isinstance(clip, Timeline)},
        lost={entry: issue for entry, issue in document.lost.items() if not is_of_timeline(issue)},
        issues=tuple(issue for issue in document.issues if not is_of_timeline(issue)),
    )


def is_of_timeline(issue: Issue) -> bool:
    return issue.place.clip is not None and issue.place.key.startswith("clips[")


def _timeline(document: Document, entry: TimelineEntry, progress: Progress | None, former: Timeline | None) -> Timeline:
    if former and former.entry == entry:
        return former
    warnings: list[Issue] = []
    tracks = joint_tracks(document, entry.keys, warnings)
    curves = {name: eased_track(knots, entry.loop) for name, knots in tracks.items()}
    is_solved = former and (list(former.tracks.items()), former.loop) == (list(tracks.items()), entry.loop)
    return Timeline(
        id=entry.id,
        label=entry.label or entry.id,
        loop=entry.loop,
        dofs=tuple(curves),
        curve=Curve.stacked(list(curves.values()), [entry.keys[-1].time]),
        entry=entry,
        staging=Staging(entry, document.references, len(document.leaves)),
        loops=former.loops if former and is_solved else _loops(document, entry.id, curves, progress),
        tracks=tracks,
        warnings=tuple(warnings),
    )


def _check_order(entry: TimelineEntry, is_taken: bool) -> None:
    if is_taken or not entry.id.strip():
        raise UserError("timeline.id", f"Its id is {'taken' if is_taken else 'blank'}.", "Give it an id of its own.")
    for before, key in pairwise(entry.keys):
        if key.time - before.time < SHORTEST_S / 2:
            message = f"The key at {key.time:g} s comes after the one at {before.time:g} s."
            remedy = "Put the keys in order of time, and make one of any that have the same time."
            raise fault_at(key.time, "timeline.order", message, remedy)


def _loops(document: Document, clip_id: str, curves: Mapping[str, Curve], progress: Progress | None) -> Loops | None:
    linkage, start = document.linkage, document.start
    if not (drivers := [name for name in curves if linkage.fault or _needs_solver(linkage, name)]):
        return None
    from .route import Route  # a plain tree starts without the solver

    curve = Curve.stacked([curves[name] for name in drivers])
    sliders = {name: start.get(name, 0.0) for name in _felt_sliders(linkage, drivers)}

    @lru_cache(_KEPT_ROUTES)
    def solve(values: tuple[float, ...]) -> "Route":
        try:
            return Route(linkage, start, drivers, curve, dict(zip(sliders, values, strict=True)))
        except UserError as error:
            raise UserError.of(replace(error.issue, place=replace(error.issue.place, clip=clip_id))) from None

    route = Route(linkage, start, drivers, curve, sliders, progress)
    return Loops(route, tuple(linkage.kinematics.names[value] for value in route.followers), sliders, solve)


def _needs_solver(linkage: Linkage, name: str) -> bool:
    """Return whether anything follows the DOF, or a limit applies to its sum with another."""
    moved = (linkage.kinematics.names[value] for value in linkage.driven_by([name]))
    return any(linkage.is_grouped(one) or (linkage.dofs[one].gears and linkage.stops_at_limits(one)) for one in moved)


def _felt_sliders(linkage: Linkage, drivers: Sequence[str]) -> list[str]:
    """Return the other DOFs that decide where the followers go, or how near a limit is."""
    names, driven = linkage.kinematics.names, linkage.driven_by(drivers)
    roles = linkage.roles_in_groups(driven, ())
    given = {*driven, *(value for one in roles.values() for value in one.held)}
    grouped = {value for group in roles for value in group.values.tolist()}
    given -= {value for group, one in roles.items() for value in group.own(driven) if value not in one.leading}
    couplings = [
        one
        for value in sorted(given | grouped)
        if value < len(linkage.dofs)
        for one in linkage.dofs[names[value]].gears
    ]
    return [
        name for name in dict.fromkeys([*(names[value] for value in sorted(given)), *couplings]) if name not in drivers
    ]


def _placed(issue: Issue, place: Place) -> Issue:
    return replace(issue, place=replace(place, time_s=issue.place.time_s))
