"""A proof decides whether a gap holds at every instant.

Between keys, d = a − b is smooth. If its acceleration is at most A on a piece of length h, d stays within A h² / 8
of its chord, and the longest point of a chord is an end. Pieces whose bound is too high are halved, highest first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....base.progress import Progress
from ...clips.curves import Pieces
from ...model.geometry import Bools, Floats
from ..bounds.transforms import (
    NEAR_A_DEAD_CENTRE,
    ROUNDING,
    TransformChain,
    Unprovable,
    joined,
    open_stretches,
    smooth_pieces,
)
from .results import GapReading, Proof, Range, Samples
from .schedules import SAME_TIME_S

MOST_EVALUATIONS = 200_000
SCANNED_TIMES = 4096
LEAST_MARGIN_MM = 1e-6

_AT_ONCE = 2048
_GOLDEN = (5**0.5 - 1) / 2

# `first` and `last` are d at the two ends. A piece `is_final` when halving it can neither prove nor refute anything.
_PIECE = np.dtype(
    [("start_s", float), ("end_s", float), ("first", float, 3), ("last", float, 3), ("bound", float), ("is_final", "?")]
)


@dataclass(frozen=True, slots=True)
class Claim:
    measure: Callable[[Floats], Samples]  # the ordinary evaluator
    interval_s: Range
    allowed_mm: float
    length_mm: float = 0.0
    margin_mm: float = 0.0  # to raise ours


class _Refuted(Exception):
    def __init__(self, witness: GapReading) -> None:
        self.witness = witness


def prove(claim: Claim, chains: Callable[[], Sequence[TransformChain]], progress: Progress) -> Proof:
    """`chains` gives those of the two points."""
    try:
        return _GapSearch(claim, chains(), progress).run()
    except Unprovable as obstacle:
        return _scan(claim, obstacle)


def _scan(claim: Claim, obstacle: Unprovable) -> Proof:
    """Look for a witness, off any regular grid so that no periodic motion can hide between the times."""
    cells = np.arange(SCANNED_TIMES)
    times_s = np.interp(cells + (cells + 1) * _GOLDEN % 1, [0, SCANNED_TIMES], claim.interval_s)
    margin_mm = max(LEAST_MARGIN_MM, claim.margin_mm)
    worst = claim.measure(times_s).worst
    outcome = Proof("violated", witness=worst, margin_mm=margin_mm, evaluations=SCANNED_TIMES)
    if worst.gap_mm > claim.allowed_mm + margin_mm:
        return outcome
    why, open_s = obstacle.message, [claim.interval_s]
    return replace(outcome, result="undecided", witness=None, reason="unsupported", why=why, open_s=open_s)


class _GapSearch:
    def __init__(self, claim: Claim, chains: Sequence[TransformChain], progress: Progress) -> None:
        self._claim, self._chains, self._progress = claim, chains, progress
        self._evaluations = 0
        ops = [op for chain in chains for op in chain.ops]
        self._smooth, self._dead_centres_s = smooth_pieces(ops, claim.interval_s), open_stretches(ops)
        self._margin_mm = max(LEAST_MARGIN_MM, claim.margin_mm, self._rounding_mm())

    def run(self) -> Proof:
        try:
            proof = self._decide()
        except _Refuted as refuted:
            proof = Proof("violated", witness=refuted.witness)
        return replace(proof, margin_mm=self._margin_mm, evaluations=self._evaluations)

    def _decide(self) -> Proof:
        ends_s, index = np.unique(self._smooth, return_inverse=True)
        if len(ends_s) > MOST_EVALUATIONS:
            self._measure(ends_s[:MOST_EVALUATIONS])
            return _out_of_budget([self._claim.interval_s])
        waiting = self._bounded(*self._smooth, *self._measure(ends_s)[index.reshape(2, -1)])
        bound_mm, too_close = 0.0, []
        while True:
            holds = waiting["bound"] <= self._claim.allowed_mm
            bound_mm = max(bound_mm, float(waiting["bound"][holds].max(initial=0)))
            too_close.append(waiting[~holds & waiting["is_final"]])
            waiting = waiting[~holds & ~waiting["is_final"]]
            count = min(len(waiting), _AT_ONCE, MOST_EVALUATIONS - self._evaluations)
            if not count:
                break
            order = np.argsort(-waiting["bound"], kind="stable")
            waiting = np.concatenate([waiting[order[count:]], self._halves(waiting[order[:count]])])
        unsettled = np.concatenate([waiting, *too_close])
        if len(waiting):
            return _out_of_budget(_joined(unsettled))
        if self._are_open(unsettled["start_s"], unsettled["end_s"]).any():
            return Proof("undecided", reason="closed_loop", why=NEAR_A_DEAD_CENTRE, open_s=_joined(unsettled))
        if len(unsettled):
            why = "The gap comes so near the allowance that rounding could decide it."
            return Proof("undecided", reason="margin", why=why, open_s=_joined(unsettled))
        return Proof("proved", bound_mm)

    def _halves(self, pieces: np.ndarray) -> np.ndarray:
        middles_s = (pieces["start_s"] + pieces["end_s"]) / 2
        middles = self._measure(middles_s)
        return self._bounded(
            np.append(pieces["start_s"], middles_s),
            np.append(middles_s, pieces["end_s"]),
            np.vstack([pieces["first"], middles]),
            np.vstack([middles, pieces["last"]]),
        )

    def _measure(self, times_s: Floats) -> Floats:
        self._progress.report("Proving")
        samples = self._claim.measure(times_s)
        self._evaluations += len(times_s)
        if (worst := samples.worst).gap_mm > self._claim.allowed_mm + self._margin_mm:
            raise _Refuted(worst)
        return samples.a_mm - samples.b_mm

    def _bounded(self, starts_s: Floats, ends_s: Floats, firsts: Floats, lasts: Floats) -> np.ndarray:
        claim, lengths_s = self._claim, ends_s - starts_s
        reaches = [chain.reach(Pieces(starts_s, ends_s)) for chain in self._chains]
        # Slack counts twice: at the ends that were measured, and at the instant between them.
        doubt_mm = self._margin_mm + 2 * sum(reach.slack for reach in reaches)
        # The gap is ||d| − length|. On the chord, |d| is greatest at an end and least at the point nearest the origin.
        norms = np.linalg.norm([firsts, lasts], axis=2)
        on_chord_mm = np.maximum(norms.max(axis=0) - claim.length_mm, claim.length_mm - _nearest(firsts, lasts))
        on_path_mm = on_chord_mm + sum(reach.acceleration for reach in reaches) * lengths_s**2 / 8
        seen_mm = np.abs(norms - claim.length_mm).max(axis=0)
        is_hopeless = (seen_mm + doubt_mm > claim.allowed_mm) & (on_path_mm - seen_mm <= self._margin_mm)
        is_hopeless |= self._are_open(starts_s, ends_s) & (lengths_s < np.ptp(claim.interval_s) / SCANNED_TIMES)
        pieces = np.empty(len(starts_s), _PIECE)
        pieces["start_s"], pieces["end_s"], pieces["first"], pieces["last"] = starts_s, ends_s, firsts, lasts
        pieces["bound"] = np.nan_to_num(on_path_mm + doubt_mm, nan=np.inf, posinf=np.inf)
        pieces["is_final"] = is_hopeless | (lengths_s < np.maximum(SAME_TIME_S, 4 * np.spacing(ends_s)))
        return pieces

    def _are_open(self, starts_s: Floats, ends_s: Floats) -> Bools:
        """Flag the pieces that are near a dead centre. They are halved only to look for a witness."""
        return np.ravel(self._dead_centres_s).searchsorted((starts_s + ends_s) / 2) % 2 == 1

    def _rounding_mm(self) -> float:
        reaches = [chain.reach(self._smooth) for chain in self._chains]
        radius_mm = np.max([np.max(reach.position) for reach in reaches])
        angle_rad = np.max([np.max(reach.angle_rad) for reach in reaches])
        rounding = max(chain.rounding for chain in self._chains)
        share_mm = float(rounding * radius_mm * (1 + angle_rad))
        if not np.isfinite(share_mm):
            raise Unprovable("Its keys are too large to bound.")
        return share_mm + LEAST_MARGIN_MM * (rounding > ROUNDING["double"])


def _nearest(firsts: Floats, lasts: Floats) -> Floats:
    """Return each chord's distance from the origin."""
    chords = lasts - firsts
    squares = np.sum(chords**2, axis=1)
    shares = np.divide(-np.sum(firsts * chords, axis=1), squares, out=np.zeros(len(chords)), where=squares > 0)
    return np.linalg.norm(firsts + shares.clip(0, 1)[:, None] * chords, axis=1)


def _joined(pieces: np.ndarray) -> list[Range]:
    return joined(zip(pieces["start_s"].tolist(), pieces["end_s"].tolist(), strict=True), SAME_TIME_S)


def _out_of_budget(open_s: list[Range]) -> Proof:
    why = f"{MOST_EVALUATIONS:,} evaluations were not enough. Check a shorter interval, or allow a wider gap."
    return Proof("undecided", reason="budget", why=why, open_s=open_s)
