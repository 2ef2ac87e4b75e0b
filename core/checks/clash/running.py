"""Tests every frame of a motion."""

from collections import defaultdict
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from ....base.progress import Progress
from ...document import Document
from ...model.geometry import Bools
from .booleans import Booleans
from .clearance import Clearance
from .joints import Jointed
from .layout import Layout, Meeting, Pair
from .memo import Memo
from .model import arranger_for, jointed_in
from .motion import CheckedFrames, check_length
from .naming import Names
from .results import Interference, Range, Reason
from .skin import Fit


@dataclass(frozen=True, slots=True)
class Options:
    include_jointed: bool = False
    volumes: bool = False
    clearance_mm: float | None = None

    def __post_init__(self) -> None:
        check_length(self.clearance_mm, "--clearance")

    def if_wanted(self, interference: bool) -> "Options | None":
        """Any option implies the check."""
        return self if interference or self != Options() else None


class _Verdict(Enum):
    CLEAR = auto()
    CLASH = auto()
    UNDECIDED = auto()


def find_interference(
    document: Document, motion: CheckedFrames, options: Options | None = None, progress: Progress | None = None
) -> Interference:
    """Any thread may call this. Cancelling stops it within one pair of meshes, and kills a boolean at once."""
    options, progress = options or Options(), progress or Progress()
    progress.report("Testing frames", 0, len(motion))
    arranger = arranger_for(document)
    jointed = None if options.include_jointed else jointed_in(document, arranger)
    clearance = None if options.clearance_mm is None else Clearance(options.clearance_mm)
    coverage = _Coverage(len(document.leaves))
    with Booleans(document.shapes, progress) as booleans:
        run = _Run(booleans, jointed, clearance, progress)
        for number in range(len(motion)):
            progress.report("Testing frames", number, len(motion))
            layout = arranger.arrange(motion.frame_at(number))
            coverage.add(layout)
            run.test(layout, number)
        clashes = dict(sorted(run.clashes.items()))
        for done, (pair, ranges) in enumerate(clashes.items() if options.volumes else ()):
            for index, found in enumerate(ranges):
                progress.report("Measuring overlaps", done, len(clashes))
                meeting = arranger.arrange(motion.frame_at(found.middle)).meeting(pair)
                ranges[index] = Range(found.first, found.last, *booleans.volume(meeting))
        gaps = clearance.gaps(set(clashes), booleans, progress) if clearance else {}
    flags: dict[Reason, Bools] = {
        "deformed": coverage.deformed & arranger.has_faces,
        "hidden": coverage.hidden & arranger.has_faces,
        "no_faces": _faceless(document, arranger.has_faces),
    }
    return Interference(
        names=Names(document),
        motion=motion,
        clashes=clashes,
        clearance_mm=options.clearance_mm,
        gaps=gaps,
        undecided=tuple(sorted(run.undecided - clashes.keys())),
        not_tested={reason: np.flatnonzero(flagged).tolist() for reason, flagged in flags.items() if flagged.any()},
        tested_count=len(np.unique(arranger.part_of[coverage.tested])),
        jointed_count=len(run.skipped),
    )


class _Coverage:
    """Flags on the leaves that were so in any frame."""

    def __init__(self, leaf_count: int) -> None:
        self.tested, self.hidden, self.deformed = np.zeros((3, leaf_count), bool)

    def add(self, layout: Layout) -> None:
        self.tested |= layout.is_tested
        self.hidden |= layout.is_hidden
        self.deformed[list(layout.frame.shapes)] = True


class _Run:
    def __init__(
        self, booleans: Booleans, jointed: Jointed | None, clearance: Clearance | None, progress: Progress
    ) -> None:
        self._booleans, self._jointed, self._clearance, self._progress = booleans, jointed, clearance, progress
        self.clashes: dict[Pair, list[Range]] = defaultdict(list)
        self.undecided: set[Pair] = set()
        self.skipped: set[Pair] = set()
        self._verdict = Memo(self._judge)

    def test(self, layout: Layout, number: int) -> None:
        for meeting in self._meetings(layout, 0):
            verdict = self._verdict(meeting)
            if verdict == _Verdict.CLASH:
                _extend(self.clashes[meeting.pair], number)
            elif verdict == _Verdict.UNDECIDED:
                self.undecided.add(meeting.pair)
        if self._clearance:
            near = self._meetings(layout, self._clearance.limit_mm + layout.most_error_mm)
            self._clearance.measure(
                [one for one in near if one.pair not in self.clashes], layout, number, self._progress
            )

    def _meetings(self, layout: Layout, within_mm: float) -> list[Meeting]:
        meetings = []
        for meeting in layout.meetings(layout.near(within_mm)):
            self._progress.raise_if_cancelled()
            if self._jointed and self._jointed.excuses(meeting.pair):
                self.skipped.add(meeting.pair)
            else:
                meetings.append(meeting)
        return meetings

    def _judge(self, meeting: Meeting) -> _Verdict:
        self._progress.raise_if_cancelled()
        if not meeting.overlaps(Fit.PAST_CONTACT):
            return _Verdict.CLEAR
        if meeting.surely_clashes():
            return _Verdict.CLASH
        return {True: _Verdict.CLASH, False: _Verdict.CLEAR, None: _Verdict.UNDECIDED}[self._booleans.settle(meeting)]


def _faceless(document: Document, has_faces: Bools) -> Bools:
    """Flag the parts with no faces at all. The construction lines of a solid part are not worth a mention."""
    parts = {document.leaves[leaf].part for leaf in np.flatnonzero(~has_faces)}
    return document.assembly.mask(part for part in parts if not has_faces[part.leaf_range].any())


def _extend(ranges: list[Range], number: int) -> None:
    if ranges and ranges[-1].last == number - 1:
        ranges[-1] = replace(ranges[-1], last=number)
    else:
        ranges.append(Range(number, number))
