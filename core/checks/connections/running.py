"""A contract, or else the model's own mates, can be checked on a model of any format."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....base import files
from ....base.issues import UserError, faults_among
from ....base.progress import Progress
from ....base.wording import count, listing
from ....sidecar.mech.reading import mech_path
from ...clips.protocol import Clip
from ...document import Document, PoseRequest
from ...formats.usd import USD_SUFFIXES
from ...opening import MESH_SUFFIXES, DocumentState, Model, model_path, opened
from . import angles, gaps
from .contract import RequestedCheck, Spot
from .mates import Mates
from .reading import ContractSource, read_contract
from .results import CheckFinding, CheckResult, Report, Status
from .sources.document import DocumentMotion, DocumentSource
from .tracks import TrackedMotion, TrackedPoint, TrackSource, Unmeasured

_MEASURES: dict[str, Callable[[Any, TrackedMotion, Sequence[TrackedPoint], Progress], CheckFinding]] = {
    "distance": gaps.distance,
    "positions": gaps.positions,
    "clock": gaps.clock,
    "phase": angles.phase,
    "direction": angles.direction,
    "loop_closure": gaps.loop_closure,
    "uniform_speed": angles.uniform_speed,
}


def check(model: Model, contract: ContractSource | None = None, *, progress: Progress | None = None) -> dict[str, Any]:
    """Say whether the connections of a model or a USD stage hold, as `stepmotion check --json` does.

    `contract` is a file or its JSON value. With none, every clip is held to the model's own mates.
    """
    return run_checks(model, contract, progress=progress).to_json()


def run_checks(
    model: Model,
    contract: ContractSource | None = None,
    *,
    clip: Clip | None = None,
    pose: PoseRequest = None,
    progress: Progress | None = None,
) -> Report:
    """Do as `check` does, with a typed result. It changes nothing in a document, so any thread may call it.

    `clip` and `pose` serve the checks that name none. With no contract, `clip` is the only one that is checked.
    """
    progress = progress or Progress()
    checks = None if contract is None else read_contract(contract)
    with _source(model, clip, pose, checks, progress) as (name, source), np.errstate(all="ignore"):
        if checks is None:
            assert isinstance(source, DocumentSource)
            results, not_covered = _check_mates(source, progress)
        else:
            # All are bound before any is measured, so that a mistake in the last is not found after a long wait.
            jobs = [_bind_check(one, source) for one in checks]
            results, not_covered = [_run(job, progress) for job in jobs], ()
        return Report(name, source.digests, tuple(results), tuple(source.warnings), not_covered)


@contextmanager
def _source(
    model: Model, clip: Clip | None, pose: PoseRequest, checks: Sequence[RequestedCheck] | None, progress: Progress
) -> Iterator[tuple[str, TrackSource]]:
    """A USD stage is checked on its prims, and a GLB on its nodes unless the checks are about its joints."""
    document = model if isinstance(model, Document) else None
    path = model.path if isinstance(model, Document | DocumentState) else files.absolute(model)
    is_usd = path.suffix.lower() in USD_SUFFIXES
    if not is_usd:
        path = model_path(path, also=USD_SUFFIXES)
    has_mech = bool(document and document.mech) or (not is_usd and files.is_file(mech_path(path)))
    if checks is None and not has_mech and (is_usd or path.suffix.lower() in MESH_SUFFIXES):
        message = f"{path.name} has no mates, so nothing says which of its points belong together."
        raise UserError("contract.missing", message, "Give a contract file after the model.")
    moves_joints = checks is None or any(one.parameters and one.parameters.moves_joints for one in checks)
    if is_usd:
        from .sources.usd import UsdSource

        yield path.name, UsdSource(path, progress)
    elif path.suffix.lower() == ".glb" and not (has_mech and moves_joints):
        from .sources.glb import GlbSource

        yield path.name, GlbSource(path, document, clip.id if clip else None)
    else:
        with opened(document or path, progress) as document:
            yield path.name, DocumentSource(document, clip, pose, progress)


@dataclass(frozen=True, slots=True)
class _Job:
    """A job is a check with the points that were found for it, or else with the obstacle to finding them."""

    check: RequestedCheck
    motion: TrackedMotion | None = None
    tracks: Sequence[TrackedPoint] = ()
    obstacle: Unmeasured | None = None


def _bind_check(check: RequestedCheck, source: TrackSource) -> _Job:
    if check.parameters is None:
        return _Job(check, obstacle=Unmeasured("unsupported_check", f"stepmotion has no check {check.kind}."))
    if absence := _absence(source):
        return _Job(check, obstacle=absence)
    return _bind(check, source.motion(check.parameters, check.place), check.parameters.spots)


def _bind(check: RequestedCheck, motion: TrackedMotion, spots: Sequence[Spot]) -> _Job:
    tracks, obstacles = [], []
    for spot in spots:
        try:
            tracks.append(motion.track(spot, check.place))
        except Unmeasured as obstacle:
            obstacles.append(obstacle)
    return _Job(check, motion, tracks, min(obstacles, key=lambda one: one.reason != "missing_target", default=None))


def _absence(source: TrackSource) -> Unmeasured | None:
    if not source.missing_files:
        return None
    message = f"The model refers to {listing(source.missing_files, 5)}, which cannot be found."
    return Unmeasured("missing_dependency", f"{message} A delivery is judged whole.")


def _run(job: _Job, progress: Progress) -> CheckResult:
    check, parameters = job.check, job.check.parameters
    progress.raise_if_cancelled()
    try:
        if job.obstacle:
            raise job.obstacle
        assert job.motion
        finding = _MEASURES[check.kind](parameters, job.motion, job.tracks, progress)
    except Unmeasured as obstacle:
        finding = _unmeasured(obstacle)
    anchors = [track.anchor for track in job.tracks if track.anchor]
    is_drawable = check.kind == "distance" and not job.obstacle and len(anchors) == len(job.tracks)
    return CheckResult(
        check.id,
        check.kind,
        check.required,
        finding,
        clip=job.motion.clip if job.motion else None,
        schedule=getattr(parameters, "schedule", None),
        interval_s=getattr(parameters, "interval_s", None),
        parts=tuple(dict.fromkeys(part for track in job.tracks for part in track.parts)),
        pairs=tuple(zip(anchors[::2], anchors[1::2], strict=True)) if is_drawable else (),
    )


def _unmeasured(obstacle: Unmeasured) -> CheckFinding:
    status = Status.FAIL if obstacle.reason == "missing_target" else Status.UNKNOWN
    ranges_s = [] if obstacle.time_s is None else [(obstacle.time_s, obstacle.time_s)]
    return CheckFinding(status, obstacle.message, obstacle.reason, ranges_s=ranges_s)


def _check_mates(source: DocumentSource, progress: Progress) -> tuple[list[CheckResult], tuple[str, ...]]:
    absence, values = _absence(source), source.values(source.default_pose)
    results = [CheckResult("model", "model", True, _unmeasured(absence) if absence else _loaded(source.document))]
    mates = Mates(source)
    for clip in [source.default_clip] if source.default_clip else source.document.clips.values():
        motion = DocumentMotion(source, clip, values)
        jobs = [
            _bind(RequestedCheck(f"{clip.id}/{name}", "distance", True, mates.distance(name, clip)), motion, spots)
            for name, spots in mates.spots.items()
        ]
        results += [_run(replace(job, obstacle=absence or job.obstacle), progress) for job in jobs]
    return results, mates.not_covered


def _loaded(document: Document) -> CheckFinding:
    faults = faults_among(document.issues)
    if not faults:
        return CheckFinding(Status.PASS, "The model loads without a warning.")
    return CheckFinding(Status.FAIL, f"The model loads with {count(len(faults), 'fault')}. The gravest: {faults[0]}")
