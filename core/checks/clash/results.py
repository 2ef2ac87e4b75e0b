"""A result holds what a check found, as data and as JSON. `findings.py` puts it into words."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ....sidecar.mech.model import AcceptedEntry
from ...document import Document
from .findings import ClashFindings
from .frames import CheckedFrames
from .grouping import ClashGroup, gather
from .links import Links, PartNames
from .options import ClashOptions
from .placing import Pair
from .records import Continuous, FrameRange, PairGap, Reason, Witness


@dataclass(frozen=True, eq=False)
class Interference:
    document: Document
    names: PartNames
    links: Links
    motion: CheckedFrames
    options: ClashOptions
    clashes: Mapping[Pair, list[FrameRange]]  # in model order
    gaps: Mapping[Pair, PairGap]  # of the pairs that come closer than the clearance, but never clash
    still: Collection[Pair]  # the near pairs whose relative place never changes
    accepted: Mapping[Pair, AcceptedEntry]  # the overlaps that are meant, of those that were found
    undecided: tuple[Pair, ...]  # their meshes overlap by less than meshing explains, and they have no exact solids
    unsettled: tuple[Pair, ...]  # their exact test crashed or ran out of time
    not_tested: Mapping[Reason, list[int]]
    tested_count: int  # of parts
    skipped: tuple[Pair, ...]  # jointed, and overlapping as written
    continuous: Continuous | None = None

    @property
    def has_fault(self) -> bool:
        return bool(self.clashes or self.gaps or self.witness)

    @property
    def is_open(self) -> bool:
        """A result is open if something that was asked could not be decided."""
        return bool(self.unsettled or (self.continuous and self.continuous.reason))

    @cached_property
    def groups(self) -> list[ClashGroup]:
        firsts = {pair: ranges[0] for pair, ranges in self.clashes.items()}
        lasting = {pair for pair, one in firsts.items() if (one.first, one.last) == (0, len(self.motion) - 1)}
        return gather({pair: one.first for pair, one in firsts.items()}, self.still, self.links, lasting)

    @cached_property
    def gap_groups(self) -> list[ClashGroup]:
        return gather({pair: gap.frame for pair, gap in self.gaps.items()}, self.still, self.links)

    @property
    def witness(self) -> Witness | None:
        """A pair that is at fault and never moves refutes a proof too, if nothing else does."""
        if self.continuous is None or self.continuous.witness:
            return self.continuous and self.continuous.witness
        faults = [*self.clashes, *self.gaps]
        return Witness(0.0, faults[0], bool(self.clashes), True) if faults else None

    @property
    def result(self) -> Literal["proved", "violated", "undecided"]:
        """The result is that of the proof, if one was asked for."""
        return "violated" if self.witness else "undecided" if self.is_open else "proved"

    @cached_property
    def findings(self) -> ClashFindings:
        return ClashFindings(self)

    def to_json(self) -> dict[str, Any]:
        marks, ends, limit_mm = self.motion.marks, self.names.ends, self.options.clearance_mm
        pairs = [
            ends(pair)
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
            ends(pair)
            | {"distance": gap.distance_mm, "distanceGrade": gap.grade, "at": marks[gap.frame], "frame": gap.frame}
            for pair, gap in self.gaps.items()
        ]
        is_tight = self.has_fault or bool(self.unsettled)
        clearance = {"limit": limit_mm, "clear": not is_tight, "pairCount": len(gaps), "pairs": gaps}
        return {
            "clear": not (pairs or self.unsettled or (self.witness and self.witness.is_overlap)),
            "pairCount": len(pairs),
            "pairs": pairs,
            "groups": self._groups_json(),
            "clearance": None if limit_mm is None else clearance,
            "continuous": self.continuous and self._continuous_json(self.continuous),
            "evidence": {
                "text": self.findings.evidence,
                "frameCount": len(marks),
                "at": list(marks),
                "unit": self.motion.unit,
                "partCount": self.tested_count,
                "jointedSkipped": len(self.skipped),
                "accepted": len(self.accepted),
                "acceptedPairs": [ends(pair) | {"why": entry.why} for pair, entry in self.accepted.items()],
                "notTested": [
                    {"part": self.names.reference(leaf), "reason": reason}
                    for reason, leaves in self.not_tested.items()
                    for leaf in leaves
                ],
                "undecided": [ends(pair) for pair in self.undecided],
                "unsettled": [ends(pair) for pair in self.unsettled],
            },
        }

    def _groups_json(self) -> list[dict[str, Any]]:
        index = {pair: number for number, pair in enumerate(self.clashes)}
        return [
            {key: self.names.reference_to(side[0]) for key, side in zip("ab", group.sides, strict=True)}
            | {"moving": group.is_moving, "pairs": sorted(index[pair] for pair in group.pairs)}
            for group in self.groups
        ]

    def _continuous_json(self, proof: Continuous) -> dict[str, Any]:
        witness, mark_at = self.witness, self.motion.mark_at
        return {
            "result": self.result,
            "witness": witness and {"at": mark_at(witness.time_s)} | self.names.ends(witness.pair),
            "open": [] if witness else [list(map(mark_at, span)) for span in proof.open_s],
            "reason": None if witness else proof.reason,
            "sampledOnly": [self.names.ends(pair) for pair in proof.sampled_only],
        }
