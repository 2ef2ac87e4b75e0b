"""The checks' results are typed for the window, and are JSON for the command line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

import numpy as np

from ....base.issues import Issue, Place, Severity
from ....base.lengths import joined
from ...frames.frame import Frame
from ...model.geometry import Bools, Floats
from .tracks import Anchor

Range = tuple[float, float]  # seconds

_TIE_MM = 1e-11


def runs(flags: Bools, starts_s: Floats, ends_s: Floats) -> list[Range]:
    """Return the start of the first and the end of the last in each run of flagged items."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(zip(starts_s[edges[::2]].tolist(), ends_s[edges[1::2] - 1].tolist(), strict=True))


class Status(StrEnum):
    """A check ends in one of these, of which the gravest comes first."""

    FAIL = "FAIL"
    UNKNOWN = "UNKNOWN"
    NEEDS_REVIEW = "NEEDS_REVIEW"
    PASS = "PASS"


_REMEDIES = {
    Status.FAIL: "Correct the motion there, or allow more if it is meant.",
    Status.UNKNOWN: "Supply what is missing, and check again.",
    Status.NEEDS_REVIEW: "Look at the motion between the samples, or sample it more finely.",
}


class Verdict(StrEnum):
    """Each verdict follows from the status in the same place."""

    REJECT = "REJECT"
    INSUFFICIENT_EVIDENCE = "INSUFFICIENT_EVIDENCE"
    NEEDS_REVIEW = "NEEDS_REVIEW"
    ACCEPT_FOR_USE = "ACCEPT_FOR_USE"


@dataclass(frozen=True, eq=False)
class GapReading:
    """A reading has two points at one time, in the world of the model's file. A GLB's world has Y up."""

    time_s: float
    gap_mm: float
    a_mm: Floats
    b_mm: Floats

    def to_json(self) -> dict[str, float]:
        return {"time_s": self.time_s, "gap_mm": self.gap_mm}


@dataclass(frozen=True, eq=False)
class Samples:
    times_s: Floats  # (n,)
    a_mm: Floats  # (n, 3)
    b_mm: Floats  # (n, 3)
    length_mm: float = 0.0  # how far apart they should be

    @property
    def gaps_mm(self) -> Floats:
        return np.abs(np.linalg.norm(self.a_mm - self.b_mm, axis=1) - self.length_mm)

    @property
    def worst(self) -> GapReading:
        gaps_mm = self.gaps_mm
        index = int(np.argmax(gaps_mm >= gaps_mm.max() - _TIE_MM))
        return GapReading(float(self.times_s[index]), float(gaps_mm[index]), self.a_mm[index], self.b_mm[index])

    def ranges_over(self, allowed_mm: float) -> list[Range]:
        return runs(self.gaps_mm > allowed_mm, self.times_s, self.times_s)

    def to_json(self) -> list[dict[str, Any]]:
        rows = zip(self.times_s.tolist(), self.a_mm.tolist(), self.b_mm.tolist(), self.gaps_mm.tolist(), strict=True)
        return [{"time_s": time_s, "a_mm": a, "b_mm": b, "gap_mm": gap} for time_s, a, b, gap in rows]


@dataclass(frozen=True, eq=False)
class Proof:
    """A proof says what is known about every instant."""

    result: Literal["proved", "violated", "undecided"]
    bound_mm: float | None = None
    witness: GapReading | None = None
    reason: str | None = None
    why: str = ""  # the reason, as a sentence
    open_s: list[Range] | None = None
    margin_mm: float | None = None
    evaluations: int = 0

    def to_json(self) -> dict[str, Any]:
        return {
            "result": self.result,
            "bound_mm": self.bound_mm,
            "witness": self.witness and self.witness.to_json(),
            "reason": self.reason,
            "open_s": self.open_s and [list(piece) for piece in self.open_s],
            "margin_mm": self.margin_mm,
            "evaluations": self.evaluations,
        }


@dataclass(frozen=True, eq=False)
class CheckFinding:
    """A finding holds what one check measured."""

    status: Status
    message: str  # the evidence, as a sentence
    reason: str | None = None
    allowed_mm: float | None = None
    samples: Samples | None = None
    continuous: Proof | None = None
    ranges_s: list[Range] = field(default_factory=list)  # where it was seen to fail; a range may be one instant
    figures: Mapping[str, Any] = field(default_factory=dict)  # JSON keys that only its kind of check has

    @property
    def evidence(self) -> GapReading | None:
        """The moment to show is the witness if there is one, or else the worst sample."""
        return (self.continuous and self.continuous.witness) or (self.samples and self.samples.worst)


@dataclass(frozen=True, eq=False)
class CheckResult:
    id: str
    check: str
    required: bool
    finding: CheckFinding
    clip: str | None = None
    schedule: str | None = None
    interval_s: Range | None = None
    parts: tuple[str, ...] = ()  # occurrence ids
    pairs: tuple[tuple[Anchor, Anchor], ...] = ()  # of a distance on an open document

    def points_in(self, frame: Frame) -> Floats | None:
        """Return (2, 3): both ends of the connection as the frame draws them. Of a mate's pairs, the widest."""
        if not self.pairs:
            return None
        points = np.array([[a.at(frame), b.at(frame)] for a, b in self.pairs])
        return points[np.linalg.norm(points[:, 0] - points[:, 1], axis=1).argmax()]

    @property
    def issue(self) -> Issue | None:
        """Anything but a pass is an issue for the Issues panel."""
        finding = self.finding
        if finding.status == Status.PASS:
            return None
        if finding.status == Status.NEEDS_REVIEW:
            severity, code = Severity.NOTE, "undecided"
        else:
            severity = Severity.ERROR if self.required and finding.status == Status.FAIL else Severity.WARNING
            code = finding.reason or self.check
        fallback_s = finding.ranges_s[0][0] if finding.ranges_s else None
        time_s = finding.evidence.time_s if finding.evidence else fallback_s
        place = Place(clip=self.clip, time_s=time_s, parts=self.parts)
        message = joined([f"{self.id}:", finding.message])
        return Issue(severity, f"check.{code}", message, _REMEDIES[finding.status], place)

    def to_json(self) -> dict[str, Any]:
        finding, samples = self.finding, self.finding.samples
        return {
            "id": self.id,
            "check": self.check,
            "required": self.required,
            "status": finding.status.value,
            "reason": finding.reason,
            "message": finding.message,
            "clip": self.clip,
            "schedule": self.schedule,
            "interval_s": self.interval_s and list(self.interval_s),
            "allowed_mm": finding.allowed_mm,
            "sample_count": len(samples.times_s) if samples else 0,
            "samples": samples.to_json() if samples else [],
            "worst": samples and samples.worst.to_json(),
            "continuous": finding.continuous and finding.continuous.to_json(),
            **finding.figures,
        }


@dataclass(frozen=True, eq=False)
class Report:
    model: str
    sha256: Mapping[str, str]  # by file name
    checks: tuple[CheckResult, ...]
    warnings: tuple[Issue, ...] = ()
    not_covered: tuple[str, ...] = ()  # the names of mates that were not checked

    @property
    def verdict(self) -> Verdict:
        reached = {check.finding.status for check in self.checks if check.required}
        return next(verdict for status, verdict in zip(Status, Verdict, strict=True) if status in reached)

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict.value,
            "model": self.model,
            "sha256": dict(self.sha256),
            "warnings": [issue.to_warning_json() for issue in self.warnings],
            "not_covered": list(self.not_covered),
            "checks": [check.to_json() for check in self.checks],
        }
