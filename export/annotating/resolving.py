"""The names in a declaration become the ids and numbers of a sidecar."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec

from ...base.issues import Issue, Place, Severity, UserError, placed_at
from ...base.progress import Progress
from ...base.typed_json import inside
from ...base.wording import listing, quote
from ...core.clips.script import Script
from ...core.document import Document
from ...core.kinematics.chain import GROUND
from ...core.kinematics.graph import JointGraph
from ...core.model.assembly import Assembly, Occurrence
from ...core.model.references import References
from ...core.resolving.selectors import Selectors
from ...core.resolving.sidecar import resolve_sidecar
from ...sidecar import Animation, Axis, Mate, Material, Sidecar
from ...sidecar.authored import Assignment, Declaration
from ...sidecar.findings import Findings, refusing
from ...sidecar.writing import Json, kinematics_section, material_entry

_EVERY_PART = ("all", "*", "__all__")  # as a mate's child, cadgen takes these for the whole model


def resolve_kinematics(
    declaration: Declaration, document: Document, progress: Progress
) -> tuple[Json | None, list[Issue]]:
    """Return the section, and a warning wherever cadgen would pose it otherwise."""
    declared = declaration.kinematics
    graph = resolve_sidecar(document.assembly, document.references, declared, refusing())
    mates = []
    for mate, joint in zip(declared.mates, graph.joints, strict=True):
        for end in filter(None, (joint.parent, joint.child)):
            _refuse_body(end, mate.place)
        mate = replace(mate, parent_id=joint.parent and joint.parent.id, child_id=joint.child.id)
        if selector := declaration.selectors.get(mate.name):
            with refusing().entry(subject=f"The mate {quote(mate.name)}"):
                mate = replace(mate, axis=_axis_of(selector, mate, document.selectors, progress))
        mates.append(mate)
    return kinematics_section(mates, declared.couplings, declared.poses), list(_read_otherwise(graph, declared))


def resolve_materials(
    document: Document, definitions: Mapping[str, Json], assignments: Sequence[Assignment]
) -> Json | None:
    """Lay the declared materials over those that the model has."""
    inherited, leaf_ids = document.sidecar, {leaf.whole.id for leaf in document.leaves}
    materials = {key: material_entry(one) for key, one in inherited.materials.items()}
    stored_as = {}
    for key, entry in definitions.items():
        stored, plain = key, material_entry(msgspec.convert(entry, Material))
        while materials.get(stored, plain) != plain or (stored != key and stored in definitions):
            stored = f"local/{stored}"
        materials[stored], stored_as[key] = entry, stored
    of_leaves = {key: material for key, material in inherited.assignments.items() if key in leaf_ids}
    for part, paint in paints_of(document).items():
        stored, entry = paint.name, material_entry(paint)
        while materials.get(stored, entry) != entry:
            stored = f"local/{stored}"
        materials[stored], of_leaves[part.id] = entry, stored
    for assignment in assignments:
        for index, target in enumerate(assignment.targets):
            with placed_at(inside(assignment.place, index)):
                _refuse_body(found := document.find(target), assignment.place)
            of_leaves |= {leaf.whole.id: stored_as[assignment.material] for leaf in found.leaves}
    return {"materials": materials, "assignments": of_leaves} if materials else None


def paints_of(document: Document) -> dict[Occurrence, Material]:
    """Return the looks that the mechanism file gives. A part whose bodies differ takes that of its largest."""
    appearance, volumes = document.appearance, document.assembly.volumes_mm3
    parts = dict.fromkeys(leaf.whole for leaf in document.leaves) if appearance.under else ()
    largest = {part: max(part.leaf_range, key=volumes.__getitem__) for part in parts}
    return {part: appearance.materials[leaf] for part, leaf in largest.items() if appearance.is_painted(leaf)}


def lost_paints(document: Document) -> list[Issue]:
    appearance = document.appearance
    mixed = [
        part.name
        for part in document.assembly.split_parts
        if any(map(appearance.is_painted, part.leaf_range))
        and len({appearance.materials[leaf] for leaf in part.leaf_range}) > 1
    ]
    message = f"A sidecar gives a part one look, so these take that of their largest body: {listing(mixed)}."
    return [Issue.warning("portable.look", message)] if mixed else []


def _refuse_body(occurrence: Occurrence, place: Place) -> None:
    if occurrence.body_number:
        message = f"{occurrence.name} is one body of {occurrence.part.name}, and cadgen knows only whole parts."
        raise UserError("annotate.body", message, "Name the part, or joint the body in a mechanism file.", place)


def check_clips(animation: Animation, assembly: Assembly, progress: Progress) -> list[Issue]:
    """Run every clip against the tree. Return the warnings, and refuse anything worse."""
    progress.report("Checking clips")
    script, findings = Script(animation, assembly), Findings(refuses=[Severity.ERROR])
    try:
        clips = script.load(findings, progress)
    finally:
        script.close()
    if not clips:
        remedy = "Write: export const clips = { run: { duration: 2, update(t, m) { … } } }."
        return [Issue.warning("clip.none", "The script has no clips.", remedy, animation.place)]
    return findings.issues


def spelling(references: References, occurrence: Occurrence) -> str:
    """Spell a part so that cadgen takes it for this one alone too."""
    is_misread = occurrence.label in _EVERY_PART or occurrence.label.startswith("#")
    return references.spelling(occurrence, () if is_misread else None)


def _axis_of(selector: str, mate: Mate, selectors: Selectors, progress: Progress) -> Axis:
    with placed_at(inside(mate.place, "axis")):
        origin, direction = selectors.axis(selector, progress, centroid_of_planes=False)
        if not direction.any():
            message = f"{quote(selector)} is a sphere, which has no axis."
            raise UserError("bad_selector", message, "Pick a plane, a cylinder or a circle.")
    return Axis(tuple(origin.tolist()), tuple(direction.tolist()))


def _read_otherwise(graph: JointGraph, declared: Sidecar) -> Iterator[Issue]:
    pairs = list(zip(declared.mates, graph.joints, strict=True))
    spelt_as = {graph.bodies.of(joint.child): mate.child for mate, joint in pairs}
    for mate, joint in pairs:
        if (body := graph.bodies.of(joint.parent)) != GROUND and (carrier := spelt_as[body]) != mate.parent:
            message = f"In cadgen, {mate.child} would stay behind when {carrier} moves."
            remedy = f'Write "parent": "{carrier}" in the mate {quote(mate.name)}; it poses the same here.'
            yield Issue.warning("mate.cadgen_differs", message, remedy)
        if mate.child[1:] in _EVERY_PART:
            message = f"In cadgen, the mate {quote(mate.name)} would move every part."
            yield Issue.warning("mate.cadgen_differs", message, f'Write "child": "#{joint.child.id}".')
    for dof in graph.dofs.values():
        if dof.clamp(0):
            message = f"The limits of {quote(dof.name)} exclude 0, so cadgen would open the model displaced."
            yield Issue.warning("mate.cadgen_differs", message, "Zero is the model as written: count from there.")
