"""The interference check tests every frame of a motion and, if asked, proves the time between them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ....base.issues import UserError
from ....base.progress import Progress
from ....sidecar.mech.model import AcceptedEntry
from ...document import Document
from ...model.geometry import Bools, Ints
from .booleans import Booleans, BooleanVerdict
from .clearance import Clearance
from .frames import CheckedFrames
from .joints import JointedPairs
from .judging import Judge
from .links import Links, PartNames
from .options import ClashOptions
from .placing import Pair, PartPlacer, PlacedPair, PlacedParts
from .records import FrameRange, Reason
from .results import Interference
from .scope import Scope
from .skin import CONTACT_MM
from .stepping import travels_mm


def find_interference(
    document: Document, motion: CheckedFrames, options: ClashOptions | None = None, progress: Progress | None = None
) -> Interference:
    """Any thread may call this. Cancelling stops it within one pair of meshes, and kills a boolean at once."""
    options, progress = options or ClashOptions(), progress or Progress()
    if options.prove and motion.played is None:
        message = "--prove is about the time between frames, and this is a single pose."
        raise UserError("bad_argument", message, "Name a clip with --animation and leave out --time, or use `sweep`.")
    progress.report("Testing frames", 0, len(motion))
    placer, names = PartPlacer(document), PartNames(document)
    scope = Scope(document, options.only, options.ignore)
    jointed = None if options.include_jointed else JointedPairs(document, placer)
    coverage, links = _Coverage(len(document.leaves)), Links(document, names)
    with Booleans(document.shapes, progress) as booleans:
        run = _Run(options, scope, jointed, booleans, progress)
        for number in range(len(motion)):
            progress.report("Testing frames", number, len(motion))
            placed = placer.place(motion.frame_at(number))
            coverage.add(placed)
            links.add(placed.frame)
            run.test(placed, number)
        run.finish(len(motion), links)
        clashes = dict(sorted(run.clashes.items()))
        for done, (pair, ranges) in enumerate(clashes.items() if options.volumes else ()):
            for index, one in enumerate(ranges):
                progress.report("Measuring overlaps", done, len(clashes))
                both = placer.place(motion.frame_at(one.middle)).pair_of(pair)
                ranges[index] = FrameRange(one.first, one.last, *booleans.volume(both))
        gaps = run.clearance.gaps(clashes) if run.clearance else {}
        found = Interference(
            document=document,
            names=names,
            links=links,
            motion=motion,
            options=options,
            clashes=clashes,
            gaps=gaps,
            still=run.still,
            accepted=dict(sorted(run.accepted.items())),
            undecided=tuple(sorted(run.undecided - clashes.keys())),
            unsettled=tuple(sorted((run.lost | (run.clearance.lost if run.clearance else set())) - clashes.keys())),
            not_tested=coverage.not_tested(document, placer.has_faces),
            tested_count=len(np.unique(placer.part_of[coverage.tested])),
            skipped=tuple(sorted(run.skipped)),
        )
        if not options.prove:
            return found
        from .proving import prove

        return replace(found, continuous=prove(found, placer, scope, jointed, booleans, progress))


class _Coverage:
    """Each flag marks the leaves of which it was true in any frame."""

    def __init__(self, leaf_count: int) -> None:
        self.tested, self.hidden, self.deformed = np.zeros((3, leaf_count), bool)

    def add(self, placed: PlacedParts) -> None:
        self.tested |= placed.is_tested
        self.hidden |= placed.is_hidden
        self.deformed[list(placed.frame.shapes)] = True

    def not_tested(self, document: Document, has_faces: Bools) -> dict[Reason, list[int]]:
        flags: dict[Reason, Bools] = {
            "deformed": self.deformed & has_faces,
            "hidden": self.hidden & has_faces,
            "hidden_in_file": document.assembly.hidden & has_faces,
            "no_faces": _faceless(document, has_faces),
        }
        return {reason: np.flatnonzero(flagged).tolist() for reason, flagged in flags.items() if flagged.any()}


class _Run:
    """A pair is put off for as long as it stands as in the first frame, and then one test serves for all of those."""

    def __init__(
        self,
        options: ClashOptions,
        scope: Scope,
        jointed: JointedPairs | None,
        booleans: Booleans,
        progress: Progress,
    ) -> None:
        self._options, self._scope, self._jointed, self._progress = options, scope, jointed, progress
        self._judge = Judge(booleans, jointed)
        self.clearance = None if options.clearance_mm is None else Clearance(options.clearance_mm, booleans, progress)
        self.clashes: dict[Pair, list[FrameRange]] = defaultdict(list)
        self.accepted: dict[Pair, AcceptedEntry] = {}
        self.undecided: set[Pair] = set()
        self.lost: set[Pair] = set()
        self.skipped: set[Pair] = set()
        self.still: set[Pair] = set()
        self._first: PlacedParts
        self._waiting: Ints

    def test(self, placed: PlacedParts, number: int) -> None:
        near = self._scope.chosen(placed.near(self.clearance.limit_mm + placed.most_error_mm if self.clearance else 0))
        if number == 0:
            self._first, self._waiting = placed, near
            return
        has_changed = _differ(self._first, placed, self._waiting)
        self._test(self._first, self._waiting[has_changed], FrameRange(0, number - 1))
        self._waiting, key = self._waiting[~has_changed], [len(placed.colliders), 1]
        self._test(placed, near[~np.isin(near @ key, self._waiting @ key)], FrameRange(number, number))

    def finish(self, frame_count: int, links: Links) -> None:
        """Nothing changes within one pose, so there a pair counts as moving if it lies on two links."""
        ends = links.of_leaf[self._waiting]
        is_still = (ends[:, 0] == ends[:, 1]) | (frame_count > 1)
        self.still = {(one, other) for one, other in self._waiting[is_still].tolist()}
        pairs = self._waiting[~is_still] if self._options.moving_only else self._waiting
        self._test(self._first, pairs, FrameRange(0, frame_count - 1))

    def _test(self, placed: PlacedParts, pairs: Ints, frames: FrameRange) -> None:
        to_measure = []
        for both, may_touch in zip(placed.pairs_of(pairs), (placed.least_gaps(pairs) <= 0).tolist(), strict=True):
            self._progress.raise_if_cancelled()
            if self._jointed and self._jointed.overlap_as_written(both.pair):
                self.skipped.add(both.pair)
            elif entry := self._scope.accepting(both.pair):
                if may_touch and both.pair not in self.accepted and self._judge(both) == BooleanVerdict.CLASH:
                    self.accepted[both.pair] = entry
            else:
                self._note(both.pair, self._judge(both) if may_touch else BooleanVerdict.CLEAR, frames)
                to_measure += [both] * self._needs_clearance(both)
        if self.clearance:
            self.clearance.measure(to_measure, placed, frames.first)

    def _needs_clearance(self, both: PlacedPair) -> bool:
        if self.clearance is None or both.pair in self.clashes:
            return False
        return not (self._jointed and self._jointed.need_no_clearance(both.pair, self.clearance.limit_mm))

    def _note(self, pair: Pair, verdict: BooleanVerdict, frames: FrameRange) -> None:
        if verdict == BooleanVerdict.CLASH:
            ranges = self.clashes[pair]
            if ranges and ranges[-1].last == frames.first - 1:
                frames = replace(ranges.pop(), last=frames.last)
            ranges.append(frames)
        elif verdict != BooleanVerdict.CLEAR:
            (self.lost if verdict == BooleanVerdict.LOST else self.undecided).add(pair)


def _differ(before: PlacedParts, after: PlacedParts, pairs: Ints) -> Bools:
    """Flag the pairs that have moved against each other, or of which one part has been scaled or hidden."""
    has_changed = ~after.is_tested
    if before.colliders is not after.colliders:
        has_changed |= [one is not other for one, other in zip(before.colliders, after.colliders, strict=True)]
    travels = travels_mm(before.relative(pairs), after.relative(pairs), before.boxes[pairs[:, 1]])
    return has_changed[pairs].any(axis=1) | (travels > CONTACT_MM)


def _faceless(document: Document, has_faces: Bools) -> Bools:
    """Flag the parts with no faces at all. The construction lines of a solid part are not worth a mention."""
    parts = {document.leaves[leaf].part for leaf in np.flatnonzero(~has_faces)}
    return document.assembly.mask(part for part in parts if not has_faces[part.leaf_range].any())
