"""What a check found, as JSON, as issues and in words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ....base.issues import Issue, Place
from ....base.wording import count, figure, listing, quote, volume
from ...document import Document
from ...model.assembly import Occurrence
from ...model.references import distinct_names
from .frames import CheckedFrames
from .placing import Pair

Grade = Literal["exact", "mesh"]
Reason = Literal["deformed", "hidden", "hidden_in_file", "no_faces"]

_WHY_NOT_TESTED: dict[Reason, str] = {
    "deformed": "while the clip deforms",
    "hidden": "while the clip hides",
    "hidden_in_file": "since the file hides",
    "no_faces": "since no faces belong to",
}


class PartNames:
    """These are what a result calls each leaf."""

    def __init__(self, document: Document) -> None:
        self._document, self._references = document, document.references
        self._shown = distinct_names(map(self.occurrence, range(len(document.leaves))))

    def occurrence(self, leaf: int) -> Occurrence:
        """Return the leaf's part, unless that has other pieces or bodies that are tested apart."""
        own = self._document.unit_of(leaf)
        return own.part if own.part.leaf_range == own.leaf_range else own

    def reference(self, leaf: int) -> str:
        own = self.occurrence(leaf)
        return self._references.spelling(own, [own.name if own.body_number else own.label])

    def shown(self, leaf: int) -> str:
        return self._shown[self.occurrence(leaf)]


@dataclass(frozen=True, slots=True)
class FrameRange:
    """Consecutive frames in which a pair clashes."""

    first: int
    last: int
    volume_mm3: float | None = None  # at the middle frame
    grade: Grade | None = None

    @property
    def middle(self) -> int:
        return (self.first + self.last) // 2


@dataclass(frozen=True, slots=True)
class PairGap:
    """The closest that a pair comes."""

    distance_mm: float
    frame: int
    grade: Grade


@dataclass(frozen=True, slots=True)
class ClashFinding:
    """An issue, with what it takes to show it. Its place has the parts, and the clip and time of a frame to go to."""

    issue: Issue
    leaves: tuple[int, ...]
    span_s: tuple[float, float] | None = None  # the first and the last frame that it is true of, in the clip


@dataclass(frozen=True, eq=False)
class Interference:
    names: PartNames
    motion: CheckedFrames
    clashes: Mapping[Pair, list[FrameRange]]  # in model order
    clearance_mm: float | None
    gaps: Mapping[Pair, PairGap]  # of the pairs that come closer than the clearance, but never clash
    undecided: tuple[Pair, ...]  # their meshes overlap by less than meshing explains, and nothing exact could say more
    not_tested: Mapping[Reason, list[int]]
    tested_count: int  # of parts
    jointed_count: int  # of pairs that came near and were skipped

    @property
    def has_fault(self) -> bool:
        return bool(self.clashes or self.gaps)

    @property
    def constant(self) -> set[Pair]:
        """The pairs that clash in each of several frames. A bought model often has many, whatever moves."""
        last = len(self.motion) - 1
        return {pair for pair, (one, *_) in self.clashes.items() if last and (one.first, one.last) == (0, last)}

    @property
    def evidence(self) -> str:
        """What was tested, and what was not."""
        motion, frames = self.motion, len(self.motion)
        of_clip = f" of the clip {quote(motion.clip)}" if motion.clip is not None and not motion.driver else ""
        where = f"{motion.describe(0, frames - 1)}{of_clip}"
        parts = count(self.tested_count, "part")
        sentences = [
            f"Tested {parts} in {frames:,} frames {where}; nothing is claimed between those frames."
            if frames > 1
            else f"Tested {parts} {where}; nothing is claimed of any other pose."
        ]
        if self.jointed_count:
            sentences.append(f"Skipped {count(self.jointed_count, 'jointed pair')}.")
        return " ".join(sentences + [finding.issue.message for finding in self._caveats()])

    def findings(self) -> list[ClashFinding]:
        """An error for each range of each clash, a warning for each tight gap, then what could not be tested."""
        constant = self.constant
        pairs = sorted(self.clashes, key=constant.__contains__)  # first, those that the motion causes
        clashes = [self._clash(pair, one, pair in constant) for pair in pairs for one in self.clashes[pair]]
        if len(constant) < len(pairs):  # a band along the whole clip would cover those that say when
            clashes = [replace(one, span_s=None) if one.leaves in constant else one for one in clashes]
        gaps = sorted(self.gaps.items(), key=lambda item: item[1].distance_mm)
        return clashes + [self._gap(*item) for item in gaps] + self._caveats()

    def issues(self) -> list[Issue]:
        return [finding.issue for finding in self.findings()]

    def to_json(self) -> dict[str, Any]:
        marks = self.motion.marks
        pairs = [
            self._ends(pair)
            | {
                "ranges": [
                    {"from": marks[one.first], "to": marks[one.last], "frames": [one.first, one.last]}
                    | {"volume": one.volume_mm3, "volumeGrade": one.grade}
                    for one in ranges
                ]
            }
            for pair, ranges in self.clashes.items()
        ]
        gaps = [
            self._ends(pair)
            | {"distance": gap.distance_mm, "distanceGrade": gap.grade, "at": marks[gap.frame], "frame": gap.frame}
            for pair, gap in self.gaps.items()
        ]
        clearance = {"limit": self.clearance_mm, "clear": not self.has_fault, "pairCount": len(gaps), "pairs": gaps}
        return {
            "clear": not pairs,
            "pairCount": len(pairs),
            "pairs": pairs,
            "clearance": None if self.clearance_mm is None else clearance,
            "evidence": {
                "text": self.evidence,
                "frameCount": len(marks),
                "at": list(marks),
                "unit": self.motion.unit,
                "partCount": self.tested_count,
                "jointedSkipped": self.jointed_count,
                "notTested": [
                    {"part": self.names.reference(leaf), "reason": reason}
                    for reason, leaves in self.not_tested.items()
                    for leaf in leaves
                ],
                "undecided": [self._ends(pair) for pair in self.undecided],
            },
        }

    def _ends(self, pair: Pair) -> dict[str, Any]:
        return {"a": self.names.reference(pair[0]), "b": self.names.reference(pair[1])}

    def _both(self, pair: Pair) -> str:
        return " and ".join(map(self.names.shown, pair))

    def _clash(self, pair: Pair, found: FrameRange, is_constant: bool) -> ClashFinding:
        when = "in every frame" if is_constant else self.motion.describe(found.first, found.last)
        message = f"{self._both(pair)} overlap {when}"
        if found.volume_mm3 == 0:
            message += ", with no volume (mesh), since an open surface has none"
        elif found.volume_mm3 is not None:
            at = f" {self.motion.describe(found.middle, found.middle)}" if found.first < found.last else ""
            message += f", by {volume(found.volume_mm3)} ({found.grade}){at}"
        remedy = "Move or reshape one of them" + (
            ", or limit the motion." if len(self.motion) > 1 and not is_constant else "."
        )
        issue = Issue.error("clash.overlap", f"{message}.", remedy, self._place(pair, found.middle))
        return ClashFinding(issue, pair, self._span(found.first, found.last))

    def _gap(self, pair: Pair, gap: PairGap) -> ClashFinding:
        how = f"are {figure(gap.distance_mm, self.clearance_mm)} mm apart" if gap.distance_mm else "touch"
        where = self.motion.describe(gap.frame, gap.frame)
        message = f"{self._both(pair)} {how} ({gap.grade}) {where}; the clearance is {self.clearance_mm:g} mm."
        issue = Issue.warning("clash.clearance", message, "", self._place(pair, gap.frame))
        return ClashFinding(issue, pair, self._span(gap.frame, gap.frame))

    def _caveats(self) -> list[ClashFinding]:
        caveats = []
        for reason, leaves in self.not_tested.items():
            shown = listing(map(self.names.shown, leaves), 6)
            message = f"Not tested, {_WHY_NOT_TESTED[reason]} {'it' if len(leaves) == 1 else 'them'}: {shown}."
            note = Issue.note("clash.not_tested", message, "", self._place(leaves))
            caveats.append(ClashFinding(note, tuple(leaves)))
        if self.undecided:
            leaves = sorted({leaf for pair in self.undecided for leaf in pair})
            shown = listing(map(self._both, self.undecided), 4)
            message = f"Counted as contact, since only the meshes could be compared and they barely overlap: {shown}."
            caveats.append(ClashFinding(Issue.note("clash.undecided", message, "", self._place(leaves)), tuple(leaves)))
        return caveats

    def _place(self, leaves: Iterable[int], frame: int | None = None) -> Place:
        parts = tuple(self.names.occurrence(leaf).id for leaf in leaves)
        if frame is None or self.motion.clip is None:
            return Place(parts=parts)
        return Place(clip=self.motion.clip, time_s=self.motion.times_s[frame], parts=parts)

    def _span(self, first: int, last: int) -> tuple[float, float] | None:
        return None if self.motion.clip is None else (self.motion.times_s[first], self.motion.times_s[last])
