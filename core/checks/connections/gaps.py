"""The checks distance, positions, loop_closure and clock measure a length or a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ....base import limits
from ....base.lengths import LengthUnit, joined, phrase
from ....base.progress import Progress
from ....base.wording import count, figure
from ...model.geometry import Floats
from .contract import Clock, Distance, LoopClosure, Positions
from .proving import Claim, prove
from .results import CheckFinding, GapReading, Proof, Samples, Status
from .schedules import SAME_TIME_S, require_covered, require_few, scheduled_times
from .tracks import TrackedMotion, TrackedPoint, Unmeasured

_FARTHEST_MM = limits.COORDINATE_MM**2  # far beyond any model, yet lengths can still be squared


def locate(track: TrackedPoint, times_s: Floats) -> Floats:
    points = track.at(times_s)
    if not (is_finite := (np.abs(points) < _FARTHEST_MM).all(axis=1)).all():
        time_s = float(times_s[is_finite.argmin()])
        raise Unmeasured("evaluation_failed", f"{track.name} has no finite position at {figure(time_s)} s.", time_s)
    return points


def judge(samples: Samples, allowed_mm: float, subject: str) -> CheckFinding:
    """`subject` has a `{}` for the worst gap."""
    worst, ranges_s = samples.worst, samples.ranges_over(allowed_mm)
    times = count(len(samples.times_s), "sampled time")

    def seen(unit: LengthUnit) -> str:
        if ranges_s:
            return f"{_witnessed(subject, worst, allowed_mm, unit)}, the worst of {times}"
        return f"{_at_most(subject, round(worst.gap_mm, 9), unit)} at {times}"

    status = Status.FAIL if ranges_s else Status.PASS
    return CheckFinding(status, _against(seen, allowed_mm), None, allowed_mm, samples, ranges_s=ranges_s)


def distance(
    parameters: Distance, motion: TrackedMotion, tracks: Sequence[TrackedPoint], progress: Progress
) -> CheckFinding:
    """`tracks` is a, b, a, b, …: a mate has several pairs of points, and the widest counts at each time."""
    allowed_mm, length_mm = parameters.mm("max_gap") or 0.0, parameters.mm("length") or 0.0

    def measure(times_s: Floats) -> Samples:
        points = np.array([locate(track, times_s) for track in tracks])
        a, b = points[::2], points[1::2]
        widest = np.linalg.norm(a - b, axis=2).argmax(axis=0), np.arange(len(times_s))
        return Samples(times_s, a[widest], b[widest], length_mm)

    subject = phrase(lambda unit: f"The length differs from {unit.text(length_mm, 'g')} by {{}}")
    subject = subject if length_mm else "The gap is {}"
    samples = measure(scheduled_times(parameters, motion, tracks))
    finding = judge(samples, allowed_mm, subject)
    if parameters.claim == "samples":
        return finding
    if finding.status == Status.FAIL:
        return replace(finding, continuous=Proof("violated", witness=samples.worst))
    if parameters.prove:
        claim = Claim(measure, parameters.interval_s, allowed_mm, length_mm, parameters.mm("numeric_margin") or 0.0)
        proof = prove(claim, lambda: [track.chain() for track in tracks], progress)
    else:
        why = "The contract turns the proof off."
        proof = Proof("undecided", reason="not_attempted", why=why, open_s=[parameters.interval_s])
    return _with_proof(replace(finding, continuous=proof), proof, subject)


def _witnessed(subject: str, seen: GapReading, allowed_mm: float, unit: LengthUnit) -> str:
    gap = f"{unit.figure(seen.gap_mm, allowed_mm)} {unit.name}"
    return f"{unit.say(subject).format(gap)} at {figure(seen.time_s)} s"


def _at_most(subject: str, gap_mm: float, unit: LengthUnit) -> str:
    return unit.say(subject).format(f"at most {unit.text(gap_mm, '.6g')}")


def _against(seen: Callable[[LengthUnit], str], allowed_mm: float) -> str:
    return phrase(lambda unit: f"{seen(unit)}; {unit.text(allowed_mm, 'g')} is allowed.")


def _with_proof(finding: CheckFinding, proof: Proof, subject: str) -> CheckFinding:
    allowed_mm = finding.allowed_mm or 0.0
    if witness := proof.witness:
        message = _against(
            lambda unit: f"{_witnessed(subject, witness, allowed_mm, unit)}, between the sampled times", allowed_mm
        )
        return replace(finding, status=Status.FAIL, message=message, ranges_s=[(witness.time_s, witness.time_s)])
    if proof.result == "proved":

        def proved(unit: LengthUnit) -> str:
            bound = _at_most(subject, proof.bound_mm or 0.0, unit)
            return f"Proved: at every instant, {bound[0].lower()}{bound[1:]}"

        return replace(finding, message=_against(proved, allowed_mm))
    message = joined([finding.message, "It is not proved between them.", proof.why])
    return replace(finding, status=Status.NEEDS_REVIEW, message=message)


def positions(
    parameters: Positions, motion: TrackedMotion, tracks: Sequence[TrackedPoint], _: Progress
) -> CheckFinding:
    require_few(len(parameters.samples))
    stated = sorted(parameters.samples, key=lambda sample: sample.elapsed_s)
    times_s = np.array([sample.elapsed_s for sample in stated])
    require_covered(motion, times_s[-1])
    samples = Samples(times_s, locate(tracks[0], times_s), np.array([sample.mm for sample in stated], float))
    return judge(samples, parameters.mm("tolerance") or 0.0, "The origin is off by {}")


def loop_closure(
    parameters: LoopClosure, motion: TrackedMotion, tracks: Sequence[TrackedPoint], _: Progress
) -> CheckFinding:
    start, end = parameters.interval_s
    require_covered(motion, end)
    times_s, allowed_mm = np.array([start, end]), parameters.mm("max_gap") or 0.0
    points = np.array([locate(track, times_s) for track in tracks])
    misses_mm = np.linalg.norm(points[:, 1] - points[:, 0], axis=1)
    worst = int(misses_mm.argmax())
    samples = Samples(times_s, points[worst], points[worst, [0, 0]])
    who = tracks[worst].name if misses_mm[worst] > allowed_mm else "Every point"
    within = "" if misses_mm[worst] > allowed_mm else "at most "
    miss_mm = round(misses_mm[worst], 9)
    message = _against(
        lambda unit: f"{who} ends {within}{unit.figure(miss_mm, allowed_mm)} {unit.name} from its start", allowed_mm
    )
    return replace(judge(samples, allowed_mm, "{}"), message=message)


def clock(parameters: Clock, motion: TrackedMotion, *_: object) -> CheckFinding:
    timing, wanted_rate = motion.timing(), parameters.time_codes_per_second
    if timing.stop:
        require_covered(motion, timing.duration_s)
    holds = abs(timing.duration_s - parameters.duration_s) <= parameters.tolerance_s + SAME_TIME_S
    message = f"It lasts {timing.duration_s:.9g} s; {parameters.duration_s:g} ± {parameters.tolerance_s:g} s is wanted."
    if wanted_rate is not None:
        if timing.time_codes_per_second is None:
            raise Unmeasured("no_clock", "Only a USD stage has time codes. Leave out 'time_codes_per_second'.")
        holds &= timing.time_codes_per_second == wanted_rate
        message += f" It has {timing.time_codes_per_second:.15g} time codes a second; {wanted_rate:.15g} are wanted."
    figures = {"duration_s": timing.duration_s, "time_codes_per_second": timing.time_codes_per_second}
    return CheckFinding(Status.PASS if holds else Status.FAIL, message, figures=figures)
