"""When a GLB is opened, a damaged animation costs only itself, but damaged geometry refuses the file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ....base.issues import Issue, Place, UserError
from ....base.progress import Progress
from ....base.wording import listing, quote
from ....sidecar.model import Lost
from ..meshfiles.imported import Imported
from . import draco, instances
from .accessors import Accessors
from .container import Glb
from .keyframes import clip_names, read_animation
from .playing import KeyframeClip, NodeBinding
from .scene import read_scene

# A texture's transform makes no difference to its mean.
_EXTENSIONS = {"KHR_materials_clearcoat", "KHR_mesh_quantization", "KHR_texture_transform"}
_EXTENSIONS |= {draco.EXTENSION, instances.EXTENSION}
_POSE_S = 1.0  # the length of an animation whose keys are all at time 0


def load_glb(path: Path, progress: Progress) -> Imported:
    accessors = Accessors(Glb(path))
    lacking, ignored = _extension_issues(accessors.glb)
    try:
        with np.errstate(all="ignore"):  # numbers that overflow are refused by their results
            scene = read_scene(accessors, path.stem, progress)
    except UserError:
        if lacking:  # compressed data looks like damage
            raise UserError.of(lacking[0]) from None
        raise
    clips, lost = _read_clips(accessors, scene.binding, progress)
    issues = (*lacking, *lost.values(), *scene.assembly.issues, *ignored)
    return Imported(replace(scene.assembly, issues=issues), scene.materials, clips, lost)


def _extension_issues(glb: Glb) -> tuple[list[Issue], list[Issue]]:
    """Return at most one for the extensions that the file cannot do without, and one for the others."""
    required = sorted(set(glb.json.extensions_required) - _EXTENSIONS)
    optional = sorted(set(glb.json.extensions_used) - _EXTENSIONS - set(required))
    lacking = Issue.error(
        "glb.extension",
        f"The file requires {listing(required)}, which stepmotion does not read.",
        "Export it again without compression and without that extension.",
        Place(glb.file_name, "extensionsRequired"),
    )
    message = f"What the file adds with {listing(optional)} is not shown."
    ignored = Issue.note("glb.extension_ignored", message, place=Place(glb.file_name, "extensionsUsed"))
    return [lacking] if required else [], [ignored] if optional else []


def _read_clips(
    accessors: Accessors, binding: NodeBinding, progress: Progress
) -> tuple[list[KeyframeClip], dict[Lost, Issue]]:
    entries = accessors.glb.json.animations
    clips, lost = [], {}
    for index, (entry, name) in enumerate(zip(entries, clip_names(accessors.glb), strict=True)):
        progress.report("Reading animations", index, len(entries))
        try:
            animation = read_animation(accessors, index)
        except UserError as error:
            message = f"The animation {quote(name)} is left out. {error.issue.message}"
            lost["clip", name] = replace(error.issue, message=message)
        else:
            duration = animation.end_s if animation.end_s > 0 else _POSE_S
            clips.append(KeyframeClip(name, duration, entry.extra("loop") is not False, animation, binding))
    return clips, lost
