"""A check's result is put into words, as a short list of rows that unfold and a statement of what was tested."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from ....base.issues import Issue, Place, Severity
from ....base.lengths import LengthUnit, joined, phrase
from ....base.wording import count, listing, quote
from ....sidecar.mech.model import AcceptedEntry
from ...model.assembly import Occurrence
from .grouping import ClashGroup, subject_of
from .placing import Pair
from .records import Continuous, FrameRange, Reason, Span, Witness

if TYPE_CHECKING:
    from .results import Interference

_WHY_NOT_TESTED: dict[Reason, str] = {
    "deformed": "while the clip deforms",
    "hidden": "while the clip hides",
    "hidden_in_file": "since the file hides",
    "no_faces": "since no faces belong to",
}
_MOST_RANGES = 3


@dataclass(frozen=True, eq=False)
class ClashFinding:
    """A finding is an issue with what it takes to show it. Its place has the parts, and the clip and time to go to."""

    issue: Issue
    pairs: tuple[Pair, ...] = ()  # those to show
    number: float = 0.0  # of the frame that shows them; a fraction lies between two
    spans_s: tuple[Span, ...] = ()  # where in the clip it is true
    when: str = ""  # the first of those, in words
    details: tuple["ClashFinding", ...] = ()  # what it unfolds into
    covers: tuple[tuple[Occurrence, Occurrence], ...] = ()  # to accept it is to accept these
    accepted_by: tuple[AcceptedEntry, ...] = ()


class ClashFindings:
    """`overlaps` and `gaps` have a row for each group that the motion causes, and then one note for the rest."""

    def __init__(self, found: "Interference") -> None:
        self._found, self._names, self._motion = found, found.names, found.motion
        self.overlaps = self._rows(found.groups, self._overlap, "overlap")
        self._clearance = phrase(lambda unit: unit.text(found.options.clearance_mm or 0.0, "g"))
        self.gaps = self._rows(found.gap_groups, self._gap, joined(["are closer than", self._clearance]))
        self.proof = self._proof(found.continuous) if found.continuous else []
        self.accepted = self._accepted()
        self.caveats = self._caveats()

    def __iter__(self) -> Iterator[ClashFinding]:
        rows = [*self.overlaps, *self.gaps, *self.proof, *self.caveats, *self.accepted]
        return iter(sorted(rows, key=lambda row: list(Severity).index(row.issue.severity)))

    @property
    def warnings(self) -> list[Issue]:
        return [row.issue for row in self.caveats if row.issue.severity == Severity.WARNING]

    @property
    def outcome(self) -> Literal["pass", "open", "fail"]:
        """Overlaps that never change are no failure of the motion, and no pass either."""
        found = self._found
        if any(row.covers and row.issue.severity != Severity.NOTE for row in self):
            return "fail"
        is_partial = found.not_tested.keys() - {"hidden_in_file"} or found.undecided
        return "open" if found.has_fault or found.is_open or is_partial else "pass"

    @property
    def headline(self) -> str:
        return phrase(self._headline)

    def _headline(self, unit: LengthUnit) -> str:
        found, limit_mm = self._found, self._found.options.clearance_mm
        clashes, gaps = (sum(row.issue.severity != Severity.NOTE for row in one) for one in (self.overlaps, self.gaps))
        witness = found.continuous and found.continuous.witness
        if witness and not witness.is_in_a_frame:
            return "A clash between two frames" if witness.is_overlap else "Too close between two frames"
        unchanging = len(self.overlaps) > clashes
        if clashes:
            headline = f"{clashes:,} {'clash' if clashes == 1 else 'clashes'}"
        elif found.continuous and not (witness or found.is_open):
            headline = "The motion is proved clear" if unchanging or self.gaps else "Proved clear"
            headline += ", but some parts always overlap" * unchanging
        else:
            headline = "No clash between moving parts" if unchanging else "No clash"
        if limit_mm is not None:
            headline += f", and {count(gaps, 'gap') if gaps else 'no gap'} under {unit.say(self._clearance)}"
            headline += " that changes" * (not gaps and bool(self.gaps))
        if found.has_fault and (clashes or gaps):
            return headline
        if found.continuous and found.continuous.reason:
            return f"{headline} in the frames, but no proof"
        is_partial = found.not_tested.keys() - {"hidden_in_file"} or found.unsettled
        return headline + ", in what could be tested" * bool(is_partial)

    @property
    def summary(self) -> str:
        """The summary says what was tested, with no names of parts."""
        return phrase(self._summary)

    def _summary(self, unit: LengthUnit) -> str:
        found, motion, options, frames = self._found, self._motion, self._found.options, len(self._motion)
        of_clip = f" of the clip {quote(motion.clip)}" if motion.clip is not None and not motion.driver else ""
        tested = f"Tested {count(found.tested_count, 'part')}"
        where = f"{unit.say(motion.describe(0, frames - 1))}{of_clip}"
        if found.continuous:
            sentences = [f"{tested} in {frames:,} frames {where}.", unit.say(self.claim)]
        elif frames > 1:
            sentences = [f"{tested} in {frames:,} frames {where}; nothing is claimed between those frames."]
        else:
            sentences = [f"{tested} {where}; nothing is claimed of any other pose."]
        for references, words in ((options.only, "Only the pairs with"), (options.ignore, "Left out the pairs with")):
            if references:
                sentences.append(f"{words} {listing((found.document.find(one).name for one in references), 3)}.")
        if options.moving_only:
            sentences.append("Left out the pairs that never move against each other.")
        if found.skipped:
            overlap = "overlaps" if len(found.skipped) == 1 else "overlap"
            sentences.append(f"Skipped {count(len(found.skipped), 'jointed pair')} that {overlap} as written.")
        if found.accepted:
            sentences.append(f"Accepted {count(len(found.accepted), 'overlap')}.")
        return " ".join(sentences)

    @property
    def evidence(self) -> str:
        """The evidence says what was tested, and what was not."""
        return joined([self.summary, *(row.issue.message for row in self.caveats)])

    def _rows(
        self, groups: list[ClashGroup], row_of: Callable[[str, Sequence[Pair]], ClashFinding], verb: str
    ) -> list[ClashFinding]:
        """In a model that cannot move, what never changes is all that there is to report."""
        folds = len(self._motion) > 1 or bool(self._found.document.dofs)
        rows = [self._placed(group, row_of) for group in groups if group.is_moving or not folds]
        still = [_as_note(self._placed(group, row_of)) for group in groups if folds and not group.is_moving]
        if len(still) < 2:
            return rows + still
        pairs = count(sum(len(row.pairs) for row in still), "pair")
        when = "in every frame, and never move" if len(self._motion) > 1 else "where no joint can move them"
        remedy = "Accept those that are meant, or check only the moving pairs."
        issue = Issue.note("clash.unchanging", joined([f"{pairs} of parts", verb, f"{when}."]), remedy)
        covers = tuple(ends for row in still for ends in row.covers)
        return [*rows, ClashFinding(issue, details=tuple(still), covers=covers)]

    def _placed(self, group: ClashGroup, row_of: Callable[[str, Sequence[Pair]], ClashFinding]) -> ClashFinding:
        """The parts inside a bought one are known by it, and not by their own names."""
        row = self._unfolding(group, row_of)
        if around := self._names.holder_of([part for side in group.sides for part in side]):
            return replace(row, issue=replace(row.issue, message=joined([f"In {around},", row.issue.message])))
        return row

    def _unfolding(self, group: ClashGroup, row_of: Callable[[str, Sequence[Pair]], ClashFinding]) -> ClashFinding:
        names = self._names
        details = [
            replace(row_of(names.both(pair), [pair]), covers=((names.occurrence(pair[0]), names.occurrence(pair[1])),))
            for pair in group.pairs
        ]
        if len(details) == 1 and group.subject(names) == names.both(group.pairs[0]):
            return details[0]
        row = row_of(group.subject(names), group.pairs)
        parts = tuple(dict.fromkeys(part.id for side in group.sides for part in side))
        issue = replace(row.issue, place=replace(row.issue.place, parts=parts))
        return replace(row, issue=issue, details=tuple(details), covers=group.covers)

    def _overlap(self, subject: str, pairs: Sequence[Pair]) -> ClashFinding:
        clashes, is_still = self._found.clashes, pairs[0] in self._found.still
        ranges = clashes[pairs[0]] if len(pairs) == 1 else _merged(one for pair in pairs for one in clashes[pair])
        whens = [self._when(one) for one in ranges[:_MOST_RANGES]]
        whens += [f"in {count(len(ranges) - _MOST_RANGES, 'more range')}"] * (len(ranges) > _MOST_RANGES)
        message = joined([f"{subject} overlap ", joined(whens, ", and "), f"{_among(pairs)}."], "")
        can_limit = len(self._motion) > 1 and not is_still
        remedy = f"Move or reshape one of them, {'limit the motion, ' * can_limit}or accept the overlap if it is meant."
        issue = Issue.error("clash.overlap", message, remedy, self._place(pairs, ranges[0].middle))
        spans_s = tuple(span for one in ranges for span in self._spans(one.first, one.last))
        return ClashFinding(
            issue, tuple(pairs), ranges[0].middle, spans_s, self._when(FrameRange(ranges[0].first, ranges[0].last))
        )

    def _when(self, found: FrameRange) -> str:
        is_always = 0 == found.first < found.last == len(self._motion) - 1
        when = "in every frame" if is_always else self._motion.describe(found.first, found.last)
        if (volume_mm3 := found.volume_mm3) is None:
            return when
        if volume_mm3 == 0:
            return joined([when, "with no volume (mesh), since an open surface has none"], ", ")
        at = self._motion.describe(found.middle, found.middle) if found.first < found.last else ""
        return joined([phrase(lambda unit: f"{unit.say(when)}, by {unit.volume(volume_mm3)} ({found.grade})"), at])

    def _gap(self, subject: str, pairs: Sequence[Pair]) -> ClashFinding:
        closest = min(pairs, key=lambda pair: self._found.gaps[pair].distance_mm)
        gap, limit_mm = self._found.gaps[closest], self._found.options.clearance_mm
        where = self._motion.describe(gap.frame, gap.frame)

        def words(unit: LengthUnit) -> str:
            how = f"are {unit.figure(gap.distance_mm, limit_mm)} {unit.name} apart" if gap.distance_mm else "touch"
            clearance = f"the clearance is {unit.say(self._clearance)}"
            return f"{subject} {how} ({gap.grade}) {unit.say(where)}; {clearance}{_among(pairs)}."

        issue = Issue.warning("clash.clearance", phrase(words), "", self._place(pairs, gap.frame))
        return ClashFinding(issue, tuple(pairs), gap.frame, self._spans(gap.frame, gap.frame), where)

    @property
    def claim(self) -> str:
        """The claim puts the proof into words. A proof must have been asked for."""
        proof = self._found.continuous
        assert proof
        if proof.witness:
            return "No proof is possible, since there is a fault."
        if proof.reason:
            return "The time between them is not wholly proved."
        limit_mm, solids = self._found.options.clearance_mm, "solids" if self._found.document.shapes else "meshes"
        claim = "never overlap" if limit_mm is None else joined(["stay", self._clearance, "apart"])
        sampled = (
            f". {count(len(proof.sampled_only), 'sliding pair')} could only be sampled" if proof.sampled_only else ""
        )
        return joined(
            [f"Proved for every instant: the {solids} that move against each other ", claim, f"{sampled}."], ""
        )

    def _proof(self, proof: Continuous) -> list[ClashFinding]:
        motion, rows = self._motion, []
        if proof.witness and not proof.witness.is_in_a_frame:
            rows.append(self._witness(proof.witness))
        elif proof.reason and not proof.witness:
            numbers = [tuple(map(motion.number_at, span)) for span in proof.open_s]
            where = phrase(lambda unit: listing((unit.say(motion.describe(*span)) for span in numbers), _MOST_RANGES))
            middle = sum(numbers[0]) / 2
            place = self._place(proof.open_pairs, middle)
            issue = Issue.warning("clash.not_proved", joined(["Not proved ", where, ". ", proof.why], ""), "", place)
            spans_s = tuple(span for one in numbers for span in self._spans(*one))
            rows.append(ClashFinding(issue, proof.open_pairs, middle, spans_s, where))
        if proof.sampled_only and not proof.witness:
            details = [
                self._note(
                    "clash.sampled", joined([self._names.both(pair), ": ", how_sampled(step_mm), "."], ""), [pair]
                )
                for pair, step_mm in proof.sampled_only.items()
            ]
            message = f"Sliding, with no gap to prove where they touch: {self._some(details)}."
            rows.append(ClashFinding(Issue.note("clash.sampled", message), details=tuple(details)))
        return rows

    def _witness(self, witness: Witness) -> ClashFinding:
        (one, other), number = witness.pair, self._motion.number_at(witness.time_s)
        subject, where = subject_of(witness.pair, self._found.links), self._motion.describe(number, number)
        place, remedy = self._place([witness.pair], number), "Move or reshape one of them, or limit the motion."
        between = joined([where, "between two frames."], ", ")
        if witness.is_overlap:
            issue = Issue.error("clash.overlap", joined([subject, "overlap", between]), remedy, place)
        else:
            message = joined([subject, "are closer than", self._clearance, between])
            issue = Issue.warning("clash.clearance", message, remedy, place)
        covers = ((self._names.occurrence(one), self._names.occurrence(other)),)
        return ClashFinding(issue, (witness.pair,), number, self._spans(number, number), where, covers=covers)

    def _accepted(self) -> list[ClashFinding]:
        by_entry: dict[AcceptedEntry, list[Pair]] = {}
        for pair, entry in self._found.accepted.items():
            by_entry.setdefault(entry, []).append(pair)
        rows = []
        for entry, pairs in by_entry.items():
            one, other = (self._names.name_of(self._found.document.find(end)) for end in (entry.a, entry.b))
            subject = f"parts of {one}" if one == other else f"{one} and {other}"
            message = f"Accepted: {subject}{_among(pairs)}." + f" {entry.why}" * bool(entry.why)
            rows.append(replace(self._note("clash.accepted", message, pairs), accepted_by=(entry,)))
        if len(rows) < 2:
            return rows
        issue = Issue.note("clash.accepted", f"Accepted: {count(len(self._found.accepted), 'overlap')}.")
        return [ClashFinding(issue, details=tuple(rows), accepted_by=tuple(by_entry))]

    def _caveats(self) -> list[ClashFinding]:
        found, caveats = self._found, []
        if found.unsettled:
            shown = listing(map(self._names.both, found.unsettled), 4)
            message = f"Not known to be clear, since the exact test crashed or ran out of time twice: {shown}."
            remedy = "Check again when the computer has memory and time to spare, or look at these parts yourself."
            issue = Issue.warning("clash.unsettled", message, remedy, self._place(found.unsettled))
            caveats.append(ClashFinding(issue))
        for reason, leaves in found.not_tested.items():
            shown = listing(map(self._names.shown, leaves), 6)
            message = f"Not tested, {_WHY_NOT_TESTED[reason]} {'it' if len(leaves) == 1 else 'them'}: {shown}."
            caveats.append(ClashFinding(Issue.note("clash.not_tested", message, "", self._place([leaves]))))
        if details := [self._note("clash.undecided", f"{self._names.both(one)}.", [one]) for one in found.undecided]:
            message = "Counted as contact, since only the meshes could be compared and they barely overlap: "
            issue = Issue.note("clash.undecided", f"{message}{self._some(details)}.")
            caveats.append(ClashFinding(issue, details=tuple(details)))
        return caveats

    def _note(self, code: str, message: str, pairs: Sequence[Pair]) -> ClashFinding:
        return ClashFinding(Issue.note(code, message, "", self._place(pairs)), tuple(pairs))

    def _some(self, rows: Sequence[ClashFinding]) -> str:
        """Name a few pairs, and only count many."""
        if len(rows) > 2:
            return f"{count(len(rows), 'pair')} of parts"
        return "; ".join(self._names.both(row.pairs[0]) for row in rows)

    def _place(self, pairs: Iterable[Iterable[int]], number: float | None = None) -> Place:
        parts = tuple(dict.fromkeys(self._names.occurrence(leaf).id for pair in pairs for leaf in pair))
        if number is None or self._motion.clip is None:
            return Place(parts=parts)
        return Place(clip=self._motion.clip, time_s=self._motion.time_at(number), parts=parts)

    def _spans(self, first: float, last: float) -> tuple[Span, ...]:
        return () if self._motion.clip is None else ((self._motion.time_at(first), self._motion.time_at(last)),)


def how_sampled(step_mm: float) -> str:
    if not step_mm:
        return "proved, but for the faces in contact"
    return phrase(lambda unit: f"sampled at steps of {unit.text(step_mm, '.2g')} at most")


def _as_note(row: ClashFinding) -> ClashFinding:
    """A band along the whole clip would cover those that say when, so it has none."""
    issue = replace(row.issue, severity=Severity.NOTE)
    return replace(row, issue=issue, spans_s=(), details=tuple(map(_as_note, row.details)))


def _among(pairs: Sequence[Pair]) -> str:
    return f" ({len(pairs):,} pairs of parts)" if len(pairs) > 1 else ""


def _merged(ranges: Iterable[FrameRange]) -> list[FrameRange]:
    merged: list[FrameRange] = []
    for one in sorted(ranges, key=lambda one: one.first):
        if merged and one.first <= merged[-1].last + 1:
            merged[-1] = FrameRange(merged[-1].first, max(merged[-1].last, one.last))
        else:
            merged.append(FrameRange(one.first, one.last))
    return merged
