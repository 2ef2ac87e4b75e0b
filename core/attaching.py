"""A mechanism file's data is put on a document, and taken off again to be saved. Neither touches the other's disk."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from ..base.issues import Place, UserError, gravest_first
from ..base.progress import Progress
from ..base.wording import listing, quote
from ..sidecar import Sidecar
from ..sidecar.binding import STALE, check_binding
from ..sidecar.findings import Findings
from ..sidecar.mech.checking import check_mech
from ..sidecar.mech.model import EMPTY, Gear, MechFile
from ..sidecar.mech.reading import mech_path
from ..sidecar.mech.writing import mech_content, write_mech
from .clips.spreading import SpreadClip
from .document import Document
from .kinematics.dofs import Pose
from .kinematics.graph import JointGraph
from .kinematics.laws import LawFunctions
from .model.appearance import resolve_appearance
from .model.bodies import source_leaves, split
from .model.references import References
from .resolving.carriers import Carriers
from .resolving.findings import MechFindings
from .resolving.looks import with_looks
from .resolving.mech import MechResolver
from .resolving.named_bodies import parts_named_in, texts_of_mech
from .resolving.sidecar import resolve_sidecar
from .resolving.states import pose_from, state_of
from .solver.linkage import Linkage
from .timelines.resolving import with_timelines, without_timelines

_POSITIONAL = re.compile(r"#?o1(\.[0-9]+)*|.+\.[fe][0-9]+", re.DOTALL)
_REFERENCE_KEYS = (
    "parent",
    "child",
    "axis",
    "childAxis",
    "part",
    "point",
    "points",
    "center",
    "face",
    "a",
    "b",
    "curve",
)


def with_mech(
    document: Document,
    mech: MechFile,
    laws: LawFunctions | None = None,
    progress: Progress | None = None,
    *,
    is_edit: bool = False,
) -> Document:
    """Return the document as it would be with this file in place of its own. Raises `bad_file` if it is broken.

    If it `is_edit`, an entry that worked before and now does not is raised, where it would otherwise be skipped.
    The two share their geometry and clips, so close only one. Only a selector that is new to the cache is slow.
    """
    if document.has_own_joints:
        message = f"{document.path.name} has joints of its own, so it takes no mechanism file."
        raise UserError("bad_file", message, "Export it as an annotated STEP file, and add to that.")
    laws = document.laws if laws is None else laws
    document = _split(without_timelines(document), parts_named_in(document.references, texts_of_mech(mech)))
    graph, of_sidecar, findings = resolve(document, mech, laws, progress or Progress(), is_edit=is_edit)
    linkage = Linkage(graph, mech_path(document.path).name)
    start = linkage.home if mech.state is None else pose_from(mech.state, linkage, document.references, findings)
    appearance = with_looks(document.appearance, graph.load_case.masses, mech.looks, document.references, findings)
    _check_model(document, mech, findings)
    _check_gears(mech, graph, findings)
    if mech.dof is not None and not linkage.fault:
        _check_mobility(mech.dof, linkage, start, findings)
    own_issues = (*of_sidecar.issues, *findings.in_file_order, *filter(None, [linkage.fault]), *linkage.misses)
    former = set(map(id, document.joint_issues))
    reused = {("dof", name) for name in graph.strict} | {("pose", name) for name in mech.poses}
    lost = {entry: issue for entry, issue in of_sidecar.lost.items() if entry not in reused} | findings.lost
    document = replace(
        document,
        issues=gravest_first([*(issue for issue in document.issues if id(issue) not in former), *own_issues]),
        lost=lost | {entry: issue for entry, issue in document.lost.items() if entry[0] == "clip"},
        joint_issues=own_issues,
        appearance=appearance,
        mech=mech,
        laws=laws,
        linkage=linkage,
        start=start,
    )
    return with_timelines(document, mech, progress)


def with_other_looks(document: Document, mech: MechFile) -> Document | None:
    """Do quickly what `with_mech` would, and keep the rig. None unless only the looks differ, with no fault in them."""
    own, findings = document.mech, MechFindings(mech_path(document.path).name)
    if own is None or own.looks == mech.looks or msgspec.structs.replace(own, looks=mech.looks) != mech:
        return None
    named = parts_named_in(document.references, texts_of_mech(mech))
    if named != parts_named_in(document.references, texts_of_mech(own)):  # checks then test other bodies apart
        return None
    appearance = with_looks(
        document.appearance, document.graph.load_case.masses, mech.looks, document.references, findings
    )
    if findings.issues or any(issue.place.key.startswith("looks") for issue in document.joint_issues):
        return None
    return replace(document, mech=mech, appearance=appearance)


def with_bodies(document: Document, part_ids: Collection[str]) -> Document:
    """Return the document with these parts split into their bodies. The two share their clips, so close only one."""
    if (other := _split(document, part_ids)) is document:
        return document
    if document.mech:
        return with_mech(other, document.mech)
    graph = resolve_sidecar(other.assembly, other.references, other.sidecar, Findings())
    return replace(other, linkage=Linkage(graph))


def with_named_bodies(document: Document, references: Iterable[str]) -> Document:
    """Return the document with a leaf for each body that is among the references."""
    return with_bodies(document, parts_named_in(document.references, references))


def _split(document: Document, part_ids: Collection[str]) -> Document:
    """Leave the linkage to the caller."""
    if {part.id for part in document.assembly.split_parts}.issuperset(part_ids):
        return document
    assembly, document = split(document.assembly, part_ids), without_timelines(document)
    source = source_leaves(assembly.leaves, document.assembly)
    return replace(
        document,
        assembly=assembly,
        references=References(assembly),
        appearance=resolve_appearance(assembly, document.sidecar)[0],
        clips={name: SpreadClip.of(clip, source) for name, clip in document.clips.items()},
    )


def resolve(
    document: Document, mech: MechFile, laws: LawFunctions, progress: Progress, *, is_edit: bool
) -> tuple[JointGraph, Findings, MechFindings]:
    """Return what the two files declare, with the sidecar's faults and the entries of `mech` that are skipped."""
    document = _split(document, parts_named_in(document.references, texts_of_mech(mech)))
    file_name = mech_path(document.path).name
    findings, of_sidecar = MechFindings(file_name, document.joint_issues if is_edit else None), Findings()
    sidecar = _without_suppressed(document.sidecar, mech, findings)
    check_mech(mech, Place(file_name), {entry.name for entry in (*sidecar.mates, *sidecar.couplings)})
    of_sidecar.lost.update(sidecar.lost)
    base = resolve_sidecar(document.assembly, document.references, sidecar, of_sidecar)
    return MechResolver(mech, document.selectors, laws, findings, progress).added_to(base), of_sidecar, findings


def to_save(document: Document, pose: Pose | None = None) -> MechFile:
    """Return the document's mechanism file, bound to the model as it is, and with `pose` as its state if given."""
    document.require_sound_mech()  # a broken file is never written over
    linkage, mech = document.linkage, document.mech or EMPTY
    state = mech.state
    if pose is not None and not linkage.fault:
        reached = state_of(pose, linkage, document.references, state)
        is_whole = state and state.values.keys() == reached.values.keys() and len(state.free) == len(reached.free)
        is_mended = any(issue.code == "stale_state" for issue in document.joint_issues)
        state = state if is_whole and pose == document.start and not is_mended else reached
    return msgspec.structs.replace(mech, document_hash=document.content_hash, state=state)


def save_mech(document: Document, pose: Pose | None = None) -> Path:
    return write_mech(document.path, to_save(document, pose))


def _without_suppressed(sidecar: Sidecar, mech: MechFile, findings: MechFindings) -> Sidecar:
    known = {entry.name for entry in (*sidecar.mates, *sidecar.couplings)} | sidecar.poses.keys()
    known |= {name for _, name in sidecar.lost}
    for index, name in enumerate(mech.suppress):
        if name not in known and "" not in known:
            message = f"{quote(name)} is suppressed, but the sidecar has nothing of that name."
            findings.warn("suppress", index, name, "missing_dof", message, "Remove it from the list.")
    gone = set(mech.suppress)
    return replace(
        sidecar,
        mates=tuple(mate for mate in sidecar.mates if mate.name not in gone),
        couplings=tuple(coupling for coupling in sidecar.couplings if coupling.name not in gone),
        poses={name: values for name, values in sidecar.poses.items() if name not in gone},
    )


def _check_mobility(expected: int, linkage: Linkage, pose: Pose, findings: MechFindings) -> None:
    from .solver.counting import count_mobility

    if (found := count_mobility(linkage, pose).measured) != expected:
        message = f"The file expects a mobility of {expected}, and {found} was measured."
        findings.warn("dof", None, "dof", "mobility_differs", message, 'Check the mates, or change "dof".')


def _check_gears(mech: MechFile, graph: JointGraph, findings: MechFindings) -> None:
    """A `gear` ties two values whatever they are, which is seldom what was meant if they cannot be a mesh."""
    working = {relation.name for relation in graph.relations}
    gears = [(index, one) for index, one in enumerate(mech.couplings) if isinstance(one, Gear) and one.name in working]
    if not gears:
        return
    carriers = Carriers(graph)
    for index, gear in gears:
        if reason := carriers.why_no_mesh(graph.joint_of[gear.source], graph.joint_of[gear.target]):
            message = f"The gear {quote(gear.name)} ties {quote(gear.source)} to {quote(gear.target)}, "
            message += f"but real teeth would not: {reason}."
            remedy = 'Use a "mesh" between the two wheels, or a "ratio" if just these values are meant.'
            findings.warn("couplings", index, gear.name, "not_a_mesh", message, remedy)


def _check_model(document: Document, mech: MechFile, findings: MechFindings) -> None:
    if mech.document_hash in (None, document.content_hash):
        return
    binding = check_binding(mech.document_hash, document.path, document.content_hash, Place())
    if binding is None or binding.code != STALE:
        return
    content = mech_content(mech)
    entries = {entry["name"]: entry for key in ("mates", "constraints", "couplings") for entry in content.get(key, ())}
    entries = {"ground": {"part": content.get("ground")}} | entries | content.get("points", {})
    entries |= {
        entry.get("name") or entry["part"]: entry for key in ("masses", "loads") for entry in content.get(key, ())
    }
    entries |= {entry["part"]: entry for entry in content.get("looks", ()) if entry["part"] not in entries}
    doubtful = [name for name, entry in entries.items() if any(map(_POSITIONAL.fullmatch, _references_in(entry)))]
    doubtful += [f"{one.a} and {one.b}" for one in mech.accepted if any(map(_POSITIONAL.fullmatch, (one.a, one.b)))]
    faded = {one.id: [part for key in one.keys for part in key.opacity] for one in mech.clips}
    doubtful += [name for name, parts in faded.items() if any(map(_POSITIONAL.fullmatch, parts))]
    message = f"{document.path.name} has changed since its mechanism was saved."
    if doubtful:
        message += f" These rest on ids or face numbers, which may have shifted: {listing(map(quote, doubtful))}."
    findings.warn(
        "documentHash", None, "documentHash", "model_changed", message, "Check the mechanism and save it again."
    )


def _references_in(value: object, is_reference: bool = False) -> Iterator[str]:
    if isinstance(value, str) and is_reference:
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _references_in(item, key in _REFERENCE_KEYS)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _references_in(item, is_reference)
