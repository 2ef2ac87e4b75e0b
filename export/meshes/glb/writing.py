"""This module writes a static or an animated GLB."""

from pathlib import Path
from typing import Any

import numpy as np

from ....base.issues import UserError
from ....base.progress import Progress
from ....base.wording import quote
from ....core.model.assembly import Assembly
from ....core.model.geometry import Floats, moved_boxes
from ....core.timelines.timeline import has_camera
from ...span import ClipSpan
from ..request import DEFAULT_DEFORM_TOLERANCE_MM, Bake
from ..resolving import ResolvedRequest
from .losses import refuse_losses, warn_of_losses
from .morphing import bake_morphs
from .naming import joints_of_pivots
from .pivots import find_pivots
from .recording import ClipSampler, Recording, record
from .scene import BakedAnimation, build_scene


def write_glb(resolved: ResolvedRequest, path: Path, progress: Progress) -> dict[str, Any] | None:
    """Return the summary of the animation, if there is one."""
    document, request = resolved.document, resolved.request
    if request.bake and resolved.span:
        return _write_animated(resolved, request.bake, resolved.span, path, progress)
    kept = resolved.shown & document.assembly.has_geometry
    build_scene(document, document.frame(request.kinematics), kept, BakedAnimation(), progress).write(path, progress)
    return None


def _write_animated(
    resolved: ResolvedRequest, bake: Bake, span: ClipSpan, path: Path, progress: Progress
) -> dict[str, Any]:
    document = resolved.document
    sampler = ClipSampler(document, resolved.request.kinematics, bake.clip, span, progress)
    recording = record(sampler)
    refuse_losses(resolved, bake, recording)
    kept = resolved.shown & document.assembly.has_geometry & recording.first.visible
    if not kept.any():
        message = f"The clip {quote(bake.clip)} hides every part at the start, so there is nothing to export."
        raise UserError("mesh.empty", message, "Choose another start, or export a video.")

    tree = find_pivots(recording, _centres(document.assembly, recording), progress)
    pivot_of_leaf = [tree.pivots[track] for track in recording.track_of.tolist()]
    warn_of_losses(resolved, bake, recording, np.array([pivot is not None for pivot in pivot_of_leaf]))
    resolved.warn_of(
        kept & tree.too_fast[recording.track_of],
        "A player takes the shorter way from key to key, which is wrong for {}: a turn there is 180° or more. "
        "Use a higher fps.",
    )
    morphs, deform = {}, None
    if bake.deform == "morph" and (kept & recording.deformed).any():
        morphs, deform = bake_morphs(resolved, sampler, kept, bake.deform_tolerance or DEFAULT_DEFORM_TOLERANCE_MM)

    pivots = {leaf: pivot for leaf, pivot in enumerate(pivot_of_leaf) if pivot and kept[leaf]}
    moving = pivots.keys() | {leaf for leaf, morph in morphs.items() if morph.targets}
    if not moving:
        resolved.warnings.append(f"Nothing moves in this span of the clip {quote(bake.clip)}, so the file is static.")
    if has_camera(sampler.clip):
        resolved.warnings.append(f"The camera keys of {quote(bake.clip)} are left out. A video follows them.")
    joints = joints_of_pivots(document.graph, pivots, recording.moved_dofs)
    motion = BakedAnimation(bake.clip, recording.times_s[recording.keys], pivots, morphs, sampler.clip.loop, joints)
    build_scene(document, recording.first, kept, motion, progress).write(path, progress)
    sampled = {"samples": span.frame_count, "seconds": span.seconds, "channels": len(moving)}
    return bake.summary() | sampled | ({"deform": deform} if deform else {})


def _centres(assembly: Assembly, recording: Recording) -> Floats:
    """Return the middle of each track's leaves at the first key."""
    centres = moved_boxes(recording.first.delta @ assembly.placements, assembly.local_boxes).mean(axis=1)
    sums = np.zeros((recording.tracks.shape[1], 3))
    np.add.at(sums, recording.track_of, centres)
    return sums / np.bincount(recording.track_of)[:, None]
