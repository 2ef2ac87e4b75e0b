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
from .frames import CheckedFrames, check_length
from .joints import JointedPairs
from .placing import Memo, Pair, PartPlacer, PlacedPair, PlacedParts
from .results import FrameRange, Interference, PartNames, Reason
from .skin import SkinFit


@dataclass(frozen=True, slots=True)
class ClashOptions:
    include_jointed: bool = False
    volumes: bool = False
    clearance_mm: float | None = None

    def __post_init__(self) -> None:
        check_length(self.clearance_mm, "--clearance")

    def if_wanted(self, interference: bool) -> "ClashOptions | None":
        """Any option implies the check."""
        return self if interference or self != ClashOptions() else None


class _Verdict(Enum):
    CLEAR = auto()
    CLASH = auto()
    UNDECIDED = auto()


def find_interference(
    document: Document, motion: CheckedFrames, options: ClashOptions | None = None, progress: Progress | None = None
) -> Interference:
    """Any thread may call this. Cancelling stops it within one pair of meshes, and kills a boolean at once."""
    options, progress = options or ClashOptions(), progress or Progress()
    progress.report("Testing frames", 0, len(motion))
    placer = PartPlacer(document)
    jointed = None if options.include_jointed else JointedPairs(document, placer)
    clearance = None if options.clearance_mm is None else Clearance(options.clearance_mm)
    coverage = _Coverage(len(document.leaves))
    with Booleans(document.shapes, progress) as booleans:
        run = _Run(booleans, jointed, clearance, progress)
        for number in range(len(motion)):
            progress.report("Testing frames", number, len(motion))
            placed = placer.place(motion.frame_at(number))
            coverage.add(placed)
            run.test(placed, number)
        clashes = dict(sorted(run.clashes.items()))
        for done, (pair, ranges) in enumerate(clashes.items() if options.volumes else ()):
            for index, found in enumerate(ranges):
                progress.report("Measuring overlaps", done, len(clashes))
                both = placer.place(motion.frame_at(found.middle)).pair_of(pair)
                ranges[index] = FrameRange(found.first, found.last, *booleans.volume(both))
        gaps = clearance.gaps(set(clashes), booleans, progress) if clearance else {}
    flags: dict[Reason, Bools] = {
        "deformed": coverage.deformed & placer.has_faces,
        "hidden": coverage.hidden & placer.has_faces,
        "hidden_in_file": document.assembly.hidden & placer.has_faces,
        "no_faces": _faceless(document, placer.has_faces),
    }
    return Interference(
        names=PartNames(document),
        motion=motion,
        clashes=clashes,
        clearance_mm=options.clearance_mm,
        gaps=gaps,
        undecided=tuple(sorted(run.undecided - clashes.keys())),
        not_tested={reason: np.flatnonzero(flagged).tolist() for reason, flagged in flags.items() if flagged.any()},
        tested_count=len(np.unique(placer.part_of[coverage.tested])),
        jointed_count=len(run.skipped),
    )


class _Coverage:
    """Flags on the leaves that were so in any frame."""

    def __init__(self, leaf_count: int) -> None:
        self.tested, self.hidden, self.deformed = np.zeros((3, leaf_count), bool)

    def add(self, placed: PlacedParts) -> None:
        self.tested |= placed.is_tested
        self.hidden |= placed.is_hidden
        self.deformed[list(placed.frame.shapes)] = True


class _Run:
    def __init__(
        self, booleans: Booleans, jointed: JointedPairs | None, clearance: Clearance | None, progress: Progress
    ) -> None:
        self._booleans, self._jointed, self._clearance, self._progress = booleans, jointed, clearance, progress
        self.clashes: dict[Pair, list[FrameRange]] = defaultdict(list)
        self.undecided: set[Pair] = set()
        self.skipped: set[Pair] = set()
        self._verdict = Memo(self._judge)

    def test(self, placed: PlacedParts, number: int) -> None:
        for both in self._meetings(placed, 0):
            verdict = self._verdict(both)
            if verdict == _Verdict.CLASH:
                _extend(self.clashes[both.pair], number)
            elif verdict == _Verdict.UNDECIDED:
                self.undecided.add(both.pair)
        if self._clearance:
            near = self._meetings(placed, self._clearance.limit_mm + placed.most_error_mm)
            self._clearance.measure(
                [one for one in near if one.pair not in self.clashes], placed, number, self._progress
            )

    def _meetings(self, placed: PlacedParts, within_mm: float) -> list[PlacedPair]:
        placed_pairs = []
        for both in placed.pairs_of(placed.near(within_mm)):
            self._progress.raise_if_cancelled()
            if self._jointed and self._jointed.excuses(both.pair):
                self.skipped.add(both.pair)
            else:
                placed_pairs.append(both)
        return placed_pairs

    def _judge(self, both: PlacedPair) -> _Verdict:
        self._progress.raise_if_cancelled()
        if not both.overlaps(SkinFit.PAST_CONTACT):
            return _Verdict.CLEAR
        if both.surely_clashes():
            return _Verdict.CLASH
        return {True: _Verdict.CLASH, False: _Verdict.CLEAR, None: _Verdict.UNDECIDED}[self._booleans.settle(both)]


def _faceless(document: Document, has_faces: Bools) -> Bools:
    """Flag the parts with no faces at all. The construction lines of a solid part are not worth a mention."""
    parts = {document.leaves[leaf].part for leaf in np.flatnonzero(~has_faces)}
    return document.assembly.mask(part for part in parts if not has_faces[part.leaf_range].any())


def _extend(ranges: list[FrameRange], number: int) -> None:
    if ranges and ranges[-1].last == number - 1:
        ranges[-1] = replace(ranges[-1], last=number)
    else:
        ranges.append(FrameRange(number, number))
