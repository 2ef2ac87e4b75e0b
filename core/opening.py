"""A model is opened with the files beside it. Whatever is sound is kept, and each fault becomes an issue."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..base import files, limits
from ..base.issues import Issue, UserError, gravest_first
from ..base.progress import OPENING, Progress
from ..sidecar import Sidecar, read_sidecar
from ..sidecar.findings import Findings
from ..sidecar.mech.checking import BAD_FILE
from ..sidecar.mech.reading import SUFFIX as MECH_SUFFIX
from ..sidecar.mech.reading import read_mech
from .clips.protocol import Clip
from .clips.script import Script
from .document import Document
from .formats.step import STEP_SUFFIXES
from .formats.step.loading import load_step
from .formats.step.shapes import Shapes
from .formats.xbf import XBF_SUFFIX
from .kinematics.dofs import Pose
from .kinematics.graph import JointGraph
from .model.appearance import Appearance, own_appearance, resolve_appearance
from .model.assembly import Assembly
from .model.bodies import parts_with_bodies, split
from .model.mesh import DEFAULT_TOLERANCE, Tolerance
from .model.references import References
from .resolving.named_bodies import parts_named_in, texts_of_sidecar
from .resolving.sidecar import resolve_sidecar
from .solver.linkage import Linkage

if TYPE_CHECKING:
    from ..sidecar.mech.model import MechFile
    from .formats.meshfiles.imported import Imported
    from .kinematics.laws import LawFunctions

MESH_SUFFIXES = (".glb", ".stl", ".3mf")
MODEL_SUFFIXES = (*STEP_SUFFIXES, XBF_SUFFIX, *MESH_SUFFIXES)


@dataclass(frozen=True, slots=True)
class DocumentState:
    """The state is all that a document adds to its model, saved or not. Another process or mesh quality can take it."""

    path: Path
    content_hash: str
    sidecar: Sidecar
    mech: "MechFile | None"
    mech_fault: Issue | None
    laws: "LawFunctions"
    start: Pose

    @classmethod
    def of(cls, document: Document) -> Self:
        return cls(*(getattr(document, field.name) for field in fields(cls)))


Model = Document | DocumentState | files.PathLike


def open_document(
    path: files.PathLike,
    *,
    tolerance: Tolerance = DEFAULT_TOLERANCE,
    laws: "LawFunctions | None" = None,
    progress: Progress | None = None,
) -> Document:
    """Open a STEP file with its sidecar, an .xbf, or a GLB, STL or 3MF file, whose triangles ignore `tolerance`.

    `laws` are the functions, by id, of the opaque cam laws in its mechanism file.
    Raises `UserError` only if the model itself cannot be read.
    """
    return _open(model_path(path), tolerance, laws or {}, progress or Progress())


def open_showing(
    path: files.PathLike, tolerance: Tolerance, progress: Progress, show: Callable[[Document], object] | None
) -> Document:
    """Open a model. While a large one is read, `show` is given partial documents, each with more of its parts."""
    return _open(model_path(path), tolerance, {}, progress, show=show)


def _open(
    path: Path,
    tolerance: Tolerance,
    laws: "LawFunctions",
    progress: Progress,
    state: DocumentState | None = None,
    show: Callable[[Document], object] | None = None,
) -> Document:
    """A `state` stands in for the files beside the model."""
    files.check_readable(path, limits.MODEL_BYTES)
    progress.report(OPENING)
    content_hash = files.sha256_of(path)
    if state and content_hash != state.content_hash:
        raise UserError("file.changed", f"{path.name} changed after it was read.", "Open it again, and export that.")
    if path.suffix.lower() in MESH_SUFFIXES:
        document = _as_imported(path, content_hash, progress)
    elif path.suffix.lower() == XBF_SUFFIX:
        document = xbf_document(path, content_hash, load_step(path, content_hash, tolerance, progress))
    else:
        arrived = None if show is None else lambda assembly: show(_partial(path, content_hash, assembly))
        assembly = load_step(path, content_hash, tolerance, progress, arrived)
        sidecar = state.sidecar if state else read_sidecar(path, model_hash=content_hash)
        document = _with_sidecar(path, content_hash, assembly, sidecar, progress)
    try:
        document = _with_mech_file(replace(document, laws=laws), progress, state)
        return replace(document, start=state.start) if state else document
    except BaseException:
        document.close()
        raise


def model_path(model: Model, also: Sequence[str] = ()) -> Path:
    """Return the absolute path of a model's own file. A file beside a model stands for that model.

    A refusal names the suffixes in `also` too, which the caller reads by itself.
    """
    if isinstance(model, Document | DocumentState):
        return model.path
    path = files.absolute(model)
    if path.name.lower().endswith(MECH_SUFFIX) and Path(path.stem).with_suffix("").suffix.lower() in MODEL_SUFFIXES:
        return path.with_name(path.name[: -len(MECH_SUFFIX)])
    if path.suffix.lower() in (".json", ".js") and Path(path.stem).suffix.lower() in STEP_SUFFIXES:
        return path.with_suffix("")
    if path.suffix.lower() not in MODEL_SUFFIXES and files.is_file(path):
        message = f"{path.name} is not a kind of file that stepmotion opens."
        raise UserError("file.kind", message, f"Give a file that ends in {', '.join((*MODEL_SUFFIXES, *also))}.")
    return path


@contextmanager
def opened(
    model: Model, progress: Progress | None = None, tolerance: Tolerance = DEFAULT_TOLERANCE
) -> Iterator[Document]:
    """Lend a document: the caller's own, or one that is opened for the block."""
    if isinstance(model, Document):
        yield model
    else:
        state = model if isinstance(model, DocumentState) else None
        laws = state.laws if state else {}
        with _open(model_path(model), tolerance, laws, progress or Progress(), state) as document:
            yield document


def _partial(path: Path, content_hash: str, assembly: Assembly) -> Document:
    document = _document(path, content_hash, JointGraph(assembly), own_appearance(assembly, None), [], [])
    return replace(document, is_partial=True)


def _with_sidecar(path: Path, content_hash: str, assembly: Assembly, sidecar: Sidecar, progress: Progress) -> Document:
    findings, references = Findings(), References(assembly)
    findings.lost.update(sidecar.lost)
    named = parts_named_in(references, texts_of_sidecar(sidecar))
    if part_ids := named | parts_with_bodies(assembly, hidden_only=True):
        assembly = split(assembly, part_ids)
        references = References(assembly)
    graph = resolve_sidecar(assembly, references, sidecar, findings)
    joint_issues = tuple(findings.issues)
    appearance, appearance_issues = resolve_appearance(assembly, sidecar)
    clips, script, shapes = [], None, Shapes(path, content_hash, assembly)
    if sidecar.animation:
        progress.report("Checking clips")
        script = Script(sidecar.animation, assembly)
        clips = script.load(findings, progress)

    def close() -> None:
        shapes.close()
        if script:
            script.close()

    issues = [*sidecar.issues, *findings.issues, *appearance_issues]
    document = replace(_document(path, content_hash, graph, appearance, clips, issues), references=references)
    return replace(document, lost=findings.lost, close=close, shapes=shapes, sidecar=sidecar, joint_issues=joint_issues)


def _with_mech_file(document: Document, progress: Progress, state: DocumentState | None) -> Document:
    """A broken file leaves the model as its sidecar has it, with an issue that refuses every request to move it."""
    try:
        if state and state.mech_fault:
            raise UserError.of(state.mech_fault)
        if (mech := state.mech if state else read_mech(document.path)) is None:
            return document
        from .attaching import with_mech

        progress.report("Assembling")
        return with_mech(document, mech, progress=progress)
    except UserError as error:
        fault = replace(error.issue, code=BAD_FILE)
        return replace(document, issues=(fault, *document.issues), joint_issues=(fault, *document.joint_issues))
    finally:
        if document.shapes:
            document.shapes.close()  # the kernel takes a lot of memory, and may never be needed again


def xbf_document(path: Path, content_hash: str, assembly: Assembly) -> Document:
    from .formats.xbf.reading import read_extras

    findings = Findings()
    graph, clips, finishes = read_extras(assembly, findings)
    appearance, shapes = resolve_appearance(assembly, finishes)[0], Shapes(path, content_hash, assembly)
    document = _document(path, content_hash, graph or JointGraph(assembly), appearance, clips, findings.issues)
    return replace(
        document, lost=findings.lost, close=shapes.close, shapes=shapes, sidecar=finishes, has_own_joints=bool(graph)
    )


def _as_imported(path: Path, content_hash: str, progress: Progress) -> Document:
    try:
        imported = _load_meshes(path, progress)
    except UserError as error:
        raise UserError.of(replace(error.issue, place=replace(error.issue.place, file=path.name))) from None
    graph, appearance = JointGraph(imported.assembly), own_appearance(imported.assembly, imported.materials)
    return replace(_document(path, content_hash, graph, appearance, imported.clips, []), lost=imported.lost)


def _document(
    path: Path, content_hash: str, graph: JointGraph, looks: Appearance, clips: Sequence[Clip], issues: list[Issue]
) -> Document:
    assembly, linkage, by_id = graph.assembly, Linkage(graph), {clip.id: clip for clip in clips}
    found = gravest_first([*assembly.issues, *issues])
    return Document(
        path, content_hash, assembly, References(assembly), looks, linkage, by_id, found, start=linkage.home
    )


def _load_meshes(path: Path, progress: Progress) -> "Imported":
    from .formats.gltf.loading import load_glb
    from .formats.meshfiles.stl import load_stl
    from .formats.meshfiles.threemf import load_3mf

    return {".glb": load_glb, ".stl": load_stl, ".3mf": load_3mf}[path.suffix.lower()](path, progress)
