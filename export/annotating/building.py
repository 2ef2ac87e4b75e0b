"""`step build` writes a STEP file and its sidecar, or as little of them as has changed."""

import hashlib
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base import files
from ...base.issues import Issue, UserError, faults_among
from ...base.progress import Progress
from ...base.wording import listing, quote
from ...core.document import Document
from ...core.model.assembly import Assembly
from ...core.model.references import References
from ...core.opening import MESH_SUFFIXES, Model, model_path, opened
from ...sidecar.authored import INVALID, Declaration
from ...sidecar.mech.reading import mech_path
from ...sidecar.reading import sidecar_path
from ...sidecar.writing import Json, animation_section, sidecar_bytes
from ..common import refuse_stale
from .arguments import Annotations, Declared, read_annotations, step_path
from .content import Content, step_content
from .portable import SidecarConversion
from .resolving import check_clips, lost_paints, resolve_kinematics, resolve_materials, spelling
from .scripting import script_with_timelines


def annotate(
    model: Model,
    out: files.PathLike,
    *,
    kinematics: Declared = None,
    materials: Declared = None,
    animation: files.PathLike | None = None,
    inherit: bool = False,
    canonical: bool = False,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion step build` does.

    `kinematics` and `materials` are each a dict, JSON text or a file; `animation` is JavaScript or a file. With
    `inherit`, what is not given comes from the model: for a `Document`, with any joints that are not yet saved.
    """
    progress, out = progress or Progress(), step_path(out)
    _check_paths(model_path(model), out)
    annotations = read_annotations(kinematics, materials, animation)
    with opened(model, progress) as document:
        refuse_stale(document)
        warnings = [issue for issue in document.issues if inherit or _is_inherited_anyway(issue, document)]
        if inherit:
            annotations, losses = _with_inherited(annotations, document)
            warnings += losses
        sections, differences = _resolved(annotations, document, progress)
        with step_content(document, out, canonical, force, progress) as content:
            if content.assembly is not document.assembly.whole:
                sections = _carried(sections, content.assembly)
            if annotations.animation:
                differences += check_clips(annotations.animation, content.assembly, progress)
            progress.report("Writing")
            has_new_step, has_new_sidecar = _write(content, sidecar_bytes(content.hash, sections), out, force)
        differences += lost_paints(document)
    warnings += [*differences, *_overruling(out)]
    return {
        "ok": True,
        "document": str(out),
        "tree": content.hash,
        "skipped": not (has_new_step or has_new_sidecar),
        "sidecar_only": has_new_sidecar and not has_new_step,
        "warnings": [str(issue) for issue in faults_among(warnings)],
    }


def sidecar_losses(document: Document) -> list[Issue]:
    """Say at once what `annotate(document, out, inherit=True)` could not carry over. Its refusals are raised."""
    _check_kind(document.path)
    refuse_stale(document)
    return _with_inherited(read_annotations(None, None, None), document)[1] + lost_paints(document)


def _check_kind(model: Path) -> None:
    if model.suffix.lower() in MESH_SUFFIXES:
        raise UserError("file.kind", f"{model.name} is a mesh, and cannot become a STEP file.", "Give a STEP file.")


def _check_paths(model: Path, out: Path) -> None:
    _check_kind(model)
    if files.exists(model) and files.exists(out) and model.samefile(out):
        raise UserError(INVALID, f"OUT is {model.name} itself.", f"Give another name, such as {out.stem}-moving.step.")


def _is_inherited_anyway(issue: Issue, document: Document) -> bool:
    """Say whether the issue is a fault of the shapes or the materials, or of the sidecar as a whole."""
    is_of_motion = issue.place.key.startswith(("kinematics", "animation")) or issue.code.startswith("clip.")
    return not is_of_motion and issue not in document.joint_issues


def _with_inherited(annotations: Annotations, document: Document) -> tuple[Annotations, list[Issue]]:
    losses = []
    if annotations.declaration is None:
        portable = SidecarConversion(document)
        annotations, losses = replace(annotations, declaration=Declaration(portable.kinematics, {})), portable.losses
    if annotations.animation is None:
        animation, lost = script_with_timelines(document)
        annotations, losses = replace(annotations, animation=animation), losses + lost
        if document.clips and animation is None:
            message = f"These clips are left out, since they are not JavaScript: {listing(map(quote, document.clips))}."
            losses.append(Issue.warning("portable.clip", message))
    return annotations, losses


def _resolved(annotations: Annotations, document: Document, progress: Progress) -> tuple[dict[str, Any], list[Issue]]:
    """Names mean what they do in IN, which is the file that the author has looked at."""
    kinematics, differences = None, []
    if annotations.declaration:
        kinematics, differences = resolve_kinematics(annotations.declaration, document, progress)
    appearance = resolve_materials(document, annotations.definitions, annotations.assignments)
    animation = annotations.animation and animation_section(annotations.animation.source)
    return {"kinematics": kinematics, "appearance": appearance, "animation": animation}, differences


def _carried(sections: Mapping[str, Any], assembly: Assembly) -> dict[str, Json | None]:
    """A rewritten model keeps its ids, but a label may change, and a leaf may become a group of bodies."""
    references, sections = References(assembly), dict(sections)
    for mate in sections["kinematics"]["mates"] if sections["kinematics"] else ():
        for end in ("parent", "child"):
            if not references.fits(mate[end], occurrence := assembly.by_id[mate[f"{end}Id"]]):
                mate[end] = spelling(references, occurrence)
    if appearance := sections["appearance"]:
        assigned = appearance["assignments"].items()
        appearance["assignments"] = {leaf.id: name for key, name in assigned for leaf in assembly.by_id[key].leaves}
    return sections


def _write(content: Content, sidecar: bytes | None, out: Path, force: bool) -> tuple[bool, bool]:
    """Return whether the STEP file and the sidecar were changed. Neither is replaced until both are whole."""
    beside = sidecar_path(out)
    has_new_step = force or files.sha256_if_readable(out) != content.hash
    has_new_sidecar = files.sha256_if_readable(beside) != (sidecar and hashlib.sha256(sidecar).hexdigest())
    if force or has_new_sidecar:
        files.check_replaceable(beside)
    with ExitStack() as stack:
        if sidecar and (force or has_new_sidecar):
            (new_sidecar := stack.enter_context(files.replacing(beside))).write_bytes(sidecar)
            files.sync(new_sidecar)
        if has_new_step:
            with files.replacing(out) as partial:
                shutil.copyfile(content.path, partial)
                if files.sha256_of(partial) != content.hash:
                    message = f"{content.path.name} changed after it was read."
                    raise UserError("file.changed", message, "Open it again once it is written.")
    if sidecar is None and has_new_sidecar:
        try:
            beside.unlink(missing_ok=True)
        except OSError as error:
            message = f"{out.name} is written, but its old sidecar cannot be removed: {error.strerror}."
            raise UserError("file.unwritable", message, f"Delete {beside.name} yourself.") from None
    return has_new_step, has_new_sidecar


def _overruling(out: Path) -> list[Issue]:
    if not files.exists(mech := mech_path(out)):
        return []
    return [Issue.warning("annotate.mech", f"{mech.name} is there too, and will act on top of the new sidecar.")]
