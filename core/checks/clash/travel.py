"""A slider's travel is how far it can go by itself: to a contact, a limit or a dead centre."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from ....base.issues import Issue, Place, UserError
from ....base.lengths import joined, phrase
from ....base.progress import Progress
from ....base.wording import count, figure, listing, quote
from ....sidecar.mech.model import EMPTY, MechFile
from ...clips.protocol import KeyedClip
from ...document import Document
from ...kinematics.dofs import UNIT_SUFFIXES, Pose
from ...motion.playing import Motion, SweepClip
from ...motion.sweeps import Sweep, run_sweep
from ..bounds.deviation import DeviationBounds
from ..bounds.transforms import Unprovable
from .advancing import Advancement, Fault
from .contact import backed_off
from .frames import check_length
from .gauging import Gauge
from .grouping import subject_of
from .joints import JointedPairs
from .links import Links, PartNames
from .placing import Pair, PartPlacer, PlacedParts
from .scope import Scope

_MOST_TURNS = 16  # of a joint whose turns each leave the model in another pose, as a screw's do
_DECIMALS = 3


@dataclass(frozen=True, slots=True)
class TravelEnd:
    value: float
    kind: Literal["contact", "limit", "dead_centre"]
    cause: str  # in words
    pair: Pair | None = None


@dataclass(frozen=True, slots=True)
class Travel:
    """An end is None where nothing stops the slider."""

    low: TravelEnd | None
    high: TravelEnd | None
    suffix: str

    @property
    def limits(self) -> tuple[float, float] | None:
        """Only a range with two ends and some room can be stored."""
        return (
            (self.low.value, self.high.value) if self.low and self.high and self.low.value < self.high.value else None
        )

    def __str__(self) -> str:
        if not (self.low or self.high):
            return "turns right round" if self.suffix == "°" else "nothing stops it"
        low, high = (f"{figure(end.value)}{self.suffix} ({end.cause})" if end else "no stop" for end in self.ends)
        return f"{low} to {high}"

    @property
    def ends(self) -> tuple[TravelEnd | None, TravelEnd | None]:
        return self.low, self.high


@dataclass(frozen=True, eq=False)
class Travels:
    document: Document
    names: PartNames
    pose: Pose
    ranges: Mapping[str, Travel]
    evidence: str
    issues: tuple[Issue, ...]

    def as_limits(self) -> MechFile:
        """Return the document's mechanism file with the ranges as its limits."""
        mech, dofs = self.document.mech or EMPTY, self.document.dofs
        found = {name: one.limits for name, one in self.ranges.items() if one.limits not in (None, dofs[name].limits)}
        return replace(mech, limits=mech.limits | found)

    def not_stored(self) -> list[Issue]:
        """Warn of each slider that something stops, but that `as_limits` leaves as it was."""
        why = "limits need two ends with room between them"
        return [
            Issue.warning(
                "range.not_stored", f"The range of {name} is not stored, since {why}.", "", Place(subject=name)
            )
            for name, travel in self.ranges.items()
            if any(travel.ends) and not travel.limits
        ]

    def cut_off(self) -> Issue | None:
        """Warn of the poses and clips that the limits would shut out, since another pose has other ranges."""
        uses: dict[str, list[Mapping[str, float]]] = {name: [values] for name, values in self.document.poses.items()}
        for name, clip in self.document.clips.items():
            if isinstance(clip, KeyedClip):
                keys = [dict(zip(clip.dofs, clip.curve.at(at), strict=True)) for at in clip.curve.keys_s]
                uses.setdefault(name, []).extend(keys)
        limits = {name: one.limits for name, one in self.ranges.items() if one.limits}

        def goes_past(values: Mapping[str, float]) -> bool:
            return any(not low <= values.get(dof, low) <= high for dof, (low, high) in limits.items())

        if not (names := [quote(name) for name, keys in uses.items() if any(map(goes_past, keys))]):
            return None
        message = f"These poses or clips go past the new limits: {listing(names)}."
        return Issue.warning("range.cuts_off", message, "Change them, or widen the limits again.")

    def to_json(self) -> dict[str, Any]:
        def stop(end: TravelEnd | None) -> dict[str, Any] | None:
            return end and {"kind": end.kind} | (self.names.ends(end.pair) if end.pair else {"a": None, "b": None})

        return {
            name: {"low": one.low and one.low.value, "high": one.high and one.high.value}
            | {"lowStop": stop(one.low), "highStop": stop(one.high)}
            for name, one in self.ranges.items()
        }


def sliders_of(document: Document, preferred: Sequence[str] = ()) -> list[str]:
    """A joint that one coupling drives has no travel of its own: its slider turns that coupling."""
    linkage = document.linkage
    held = linkage.undriven((), preferred).held
    return [
        name
        for name, dof in document.dofs.items()
        if not dof.driven_by and (name in held or not linkage.is_grouped(name))
    ]


def find_travels(
    document: Document,
    pose: Pose,
    dofs: Iterable[str] = (),
    clearance_mm: float | None = None,
    preferred: Sequence[str] = (),
    progress: Progress | None = None,
) -> Travels:
    """With no `dofs`, every slider is tried. Any thread may call this."""
    check_length(clearance_mm, "--clearance")
    document.require_sound_mech()
    if fault := document.linkage.fault:
        raise UserError.of(fault)
    for name in (dofs := list(dict.fromkeys(dofs)) or sliders_of(document, preferred)):
        document.require_dof(name, as_mechanism=True)
    if not dofs:
        raise UserError("bad_argument", f"{document.path.name} has no joints.", "Add some, as `stepmotion rig` does.")
    finder = _Finder(document, pose, clearance_mm, preferred, progress or Progress())
    ranges = {name: finder.travel(name) for name in dofs}
    stop = phrase(lambda unit: f"come within {unit.text(clearance_mm, 'g')}." if clearance_mm else "meet.")
    pieces = ["Moved each slider alone from this pose, until two meshes", stop, "Another pose has other ranges."]
    if finder.sampled:
        pieces.append(f"Parts that slide or mesh were sampled closely: {count(len(finder.sampled), 'pair')}.")
    evidence = joined(pieces)
    return Travels(document, finder.names, pose, ranges, evidence, tuple(finder.issues.values()))


class _Finder:
    def __init__(
        self, document: Document, pose: Pose, clearance_mm: float | None, preferred: Sequence[str], progress: Progress
    ) -> None:
        self._document, self._pose, self._preferred, self._progress = document, pose, preferred, progress
        self.names, self._placer = PartNames(document), PartPlacer(document)
        self._links = Links(document, self.names)
        start, jointed = document.frame(pose), JointedPairs(document, self._placer)
        self._gauge = Gauge(
            document, self._placer, start, scope=Scope(document), jointed=jointed, clearance_mm=clearance_mm
        )
        self.issues: dict[str, Issue] = {}
        self.sampled: set[Pair] = set()
        self._forgive(self._placer.place(start))

    def travel(self, name: str) -> Travel:
        dof = self._document.dofs[name]
        high, is_cycle = self._end(name, 1)
        low = None if is_cycle else self._end(name, -1)[0]
        return Travel(low, high, UNIT_SUFFIXES[dof.unit])

    def _forgive(self, start: PlacedParts) -> None:
        """A pair that is at fault before anything moves would leave no travel at all."""
        gauge, advancement = self._gauge, Advancement(lambda _: start, self._gauge, self._progress)
        links = self._links.of_leaf
        for pair in advancement.faults_at(advancement.instant(0.0), links, np.ones(len(links), bool)):
            (gauge.excused if gauge.overlaps(start.pair_of(pair)) else gauge.may_touch).add(pair)
        for pairs, what, outcome in (
            (gauge.excused, "overlap", "stop nothing"),
            (gauge.may_touch, "are within the clearance", "stop a slider only where they meet"),
        ):
            if pairs:
                shown = listing(dict.fromkeys(subject_of(pair, self._links) for pair in sorted(pairs)), 3)
                message = f"These {what} before anything moves, and so {outcome}: {shown}."
                self.issues[what] = Issue.warning("range.at_start", message, "Start from a pose that is clear.")

    def _end(self, name: str, sense: int) -> tuple[TravelEnd | None, bool]:
        """Return where the slider stops, and whether it comes round to the same pose instead."""
        document, dof, pose = self._document, self._document.dofs[name], self._pose
        limit, stretches = dof.limits[sense > 0], _MOST_TURNS if dof.unit != "mm" else 1
        size_mm = document.assembly.size_mm
        guide = (joint := document.graph.joint_of.get(name)) and joint.guide
        stretch = 360.0 if dof.unit != "mm" else guide.path.length if guide else 2 * size_mm
        for _ in range(stretches):
            here = pose.get(name, 0.0)
            if sense * (limit - here) <= 0:
                return TravelEnd(here, "limit", "its limit"), False
            goal = limit if math.isfinite(limit) else here + sense * stretch
            drive = {name: (here, goal)}
            sweep = run_sweep(document, drive, frames=2, start=pose, preferred=self._preferred, progress=self._progress)
            if end := self._contact(name, sweep, sense) or self._stop(name, sweep, sense):
                return end, False
            if goal == limit:
                return TravelEnd(limit, "limit", "its limit"), False
            pose = sweep.end
            if np.allclose(document.frame(pose).delta, document.frame(self._pose).delta, rtol=0, atol=1e-4):
                return None, not math.isfinite(dof.limits[sense < 0])
        if dof.unit != "mm":
            message = f"{name} was followed for {_MOST_TURNS} turns each way, and nothing is claimed beyond them."
            self.issues[name] = Issue.warning("range.endless", message, "Give it limits.", Place(subject=name))
        return None, False

    def _contact(self, name: str, sweep: Sweep, sense: int) -> TravelEnd | None:
        if not (len(sweep) and sweep.reach):
            return None
        motion = Motion(self._document, sweep.pose_at(0), SweepClip(sweep, duration=1.0, keeps_pace=True))
        advancement = Advancement(
            lambda share: self._placer.place(motion.frame_at(share)), self._gauge, self._progress, finds_first=True
        )
        try:
            deviation = DeviationBounds.of(motion, sweep.reach, self._progress)
        except Unprovable as obstacle:
            deviation = DeviationBounds.unbounded(self._links.of_leaf, sweep.reach)
            message = f"The travel of {name} was sampled, and not proved. {obstacle.message}"
            self.issues[name] = Issue.warning("range.sampled", message, "", Place(subject=name))
        fault = advancement.search(deviation, f"Moving {name}")
        self.sampled.update(
            advancement.sampled, (pair for _, _, pair, doubt in advancement.doubts if doubt == "budget")
        )
        stopping = fault.pairs if fault else ()
        if close := [(pair, span) for pair, span in advancement.doubtful_stretches() if pair not in stopping]:
            pair, span = close[0]
            value = phrase(partial(self._document.dofs[name].figure, sweep.pose_at(sum(span) / 2).get(name, 0.0)))
            cause = f"{subject_of(pair, self._links)} may touch around {name} = "
            message = joined([cause, value, ": their meshes are too close to tell."], "")
            self.issues[f"{name} {sense}"] = Issue.warning("range.close", message, "", Place(subject=name))
        return fault and self._at_contact(name, sweep, sense, fault, advancement)

    def _at_contact(self, name: str, sweep: Sweep, sense: int, fault: Fault, advancement: Advancement) -> TravelEnd:
        pair, before = fault.pairs[0], fault.before
        is_gap = self._gauge.keep_mm(pair) > 0
        share = before.at if is_gap else backed_off(advancement.instant, before, fault.after, np.array(fault.pairs))
        cause = f"{subject_of(pair, self._links)} {'come close' if is_gap else 'meet'}"
        return TravelEnd(self._inside(name, sweep.pose_at(share), sense), "contact", cause, pair)

    def _stop(self, name: str, sweep: Sweep, sense: int) -> TravelEnd | None:
        if (stop := sweep.stop) is None:
            return None
        value = self._inside(name, sweep.end, sense)
        if stop.status == "limit":
            return TravelEnd(value, "limit", "its limit" if stop.dof == name else f"the limit of {stop.dof}")
        return TravelEnd(value, "dead_centre", "a dead centre" if stop.status == "dead_centre" else "it jams")

    def _inside(self, name: str, pose: Pose, sense: int) -> float:
        """Round towards the start, so that the value that is shown and stored is free too."""
        scale, start = 10**_DECIMALS, self._pose.get(name, 0.0)
        rounded = math.floor(sense * pose.get(name, 0.0) * scale + 1e-6) / scale
        return sense * max(rounded, sense * start) + 0.0
