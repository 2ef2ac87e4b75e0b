"""Opens a model with the files beside it. Whatever is sound is kept, and each fault becomes an issue."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..base import files, limits
from ..base.issues import Issue, Severity, UserError
from ..base.progress import Progress
from ..sidecar import read_sidecar
from ..sidecar.findings import Findings
from .appearance import own_appearance, resolve_appearance
from .assembly import Assembly
from .clips.script import Script
from .document import Document
from .kinematics.linking import link_kinematics
from .kinematics.tree import Kinematics
from .mesh import DEFAULT_TOLERANCE, Tolerance
from .references import References
from .step.loading import load_step

if TYPE_CHECKING:
    from .meshfiles.imported import Imported

STEP_SUFFIXES = (".step", ".stp", ".stpz", ".p21")
MESH_SUFFIXES = (".glb", ".stl", ".3mf")
MODEL_SUFFIXES = (*STEP_SUFFIXES, *MESH_SUFFIXES)

Model = Document | files.PathLike


def open_document(
    path: files.PathLike, *, tolerance: Tolerance = DEFAULT_TOLERANCE, progress: Progress | None = None
) -> Document:
    """Open a STEP file with its sidecar, or a GLB, STL or 3MF file, whose triangles `tolerance` does not change.

    Raises `UserError` only if the model itself cannot be read.
    """
    path = model_path(path)
    progress = progress or Progress()
    files.check_readable(path, limits.MODEL_BYTES)
    progress.report("Opening")
    content_hash = files.sha256_of(path)
    if path.suffix.lower() in MESH_SUFFIXES:
        return _as_imported(path, content_hash, progress)
    return _with_sidecar(path, content_hash, load_step(path, content_hash, tolerance, progress), progress)


def model_path(path: files.PathLike) -> Path:
    """Return the absolute path of the model that `path` means: a sidecar stands for its STEP file."""
    path = files.absolute(path)
    if path.suffix.lower() in (".json", ".js") and Path(path.stem).suffix.lower() in STEP_SUFFIXES:
        return path.with_suffix("")
    if path.suffix.lower() not in MODEL_SUFFIXES and path.is_file():
        message = f"{path.name} is not a kind of file that stepmotion opens."
        raise UserError("file.kind", message, f"Give a file that ends in {', '.join(MODEL_SUFFIXES)}.")
    return path


@contextmanager
def opened(
    model: Model, progress: Progress | None = None, tolerance: Tolerance = DEFAULT_TOLERANCE
) -> Iterator[Document]:
    """Lend a document: the caller's own, or one that is opened for the block."""
    if isinstance(model, Document):
        yield model
    else:
        with open_document(model, tolerance=tolerance, progress=progress) as document:
            yield document


def _with_sidecar(path: Path, content_hash: str, assembly: Assembly, progress: Progress) -> Document:
    sidecar = read_sidecar(path, content_hash)
    findings = Findings()
    findings.lost.update(sidecar.lost)
    references = References(assembly)
    kinematics = link_kinematics(assembly, references, sidecar, findings)
    appearance, appearance_issues = resolve_appearance(assembly, sidecar)
    clips, close = [], lambda: None
    if sidecar.animation:
        progress.report("Checking clips")
        script = Script(sidecar.animation, assembly)
        clips, close = script.load(findings, progress), script.close
    issues = _gravest_first([*assembly.issues, *sidecar.issues, *findings.issues, *appearance_issues])
    by_id = {clip.id: clip for clip in clips}
    return Document(
        path, content_hash, assembly, references, appearance, kinematics, by_id, issues, findings.lost, close
    )


def _as_imported(path: Path, content_hash: str, progress: Progress) -> Document:
    try:
        imported = _load_meshes(path, progress)
    except UserError as error:
        raise UserError.of(replace(error.issue, place=replace(error.issue.place, file=path.name))) from None
    assembly = imported.assembly
    return Document(
        path=path,
        content_hash=content_hash,
        assembly=assembly,
        references=References(assembly),
        appearance=own_appearance(assembly, imported.materials),
        kinematics=Kinematics(len(assembly.leaves)),
        clips={clip.id: clip for clip in imported.clips},
        issues=_gravest_first(assembly.issues),
        lost=imported.lost,
    )


def _load_meshes(path: Path, progress: Progress) -> "Imported":
    from .gltf.loading import load_glb
    from .meshfiles.stl import load_stl
    from .meshfiles.threemf import load_3mf

    return {".glb": load_glb, ".stl": load_stl, ".3mf": load_3mf}[path.suffix.lower()](path, progress)


def _gravest_first(issues: Iterable[Issue]) -> tuple[Issue, ...]:
    return tuple(sorted(issues, key=lambda issue: list(Severity).index(issue.severity)))
