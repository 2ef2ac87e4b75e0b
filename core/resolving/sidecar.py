"""A sidecar's mates are tied to the model's parts, and those that cannot work are left out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...base.issues import Issue, UserError
from ...base.typed_json import inside
from ...base.wording import listing, quote
from ...sidecar import Mate, Sidecar
from ...sidecar.findings import Findings
from ...sidecar.model import Lost
from ..kinematics.graph import JointGraph
from ..kinematics.joints import NO_AXIS, Joint, JointAxis, make_joint
from ..model.assembly import Assembly, Occurrence, nearest_of
from ..model.geometry import unit
from ..model.references import References


def resolve_sidecar(assembly: Assembly, references: References, sidecar: Sidecar, findings: Findings) -> JointGraph:
    """Return the graph of the sidecar's sound entries, which is always a tree."""
    by_child: dict[Occurrence, Joint] = {}
    for mate, axis in zip(sidecar.mates, _axes_of(sidecar.mates), strict=True):
        for end in ("parent", "child"):
            _check_label(mate, end, assembly, references, findings)
        shown = tuple(end for end in (mate.child_id, mate.parent_id) if end in assembly.by_id)[:1]
        with findings.entry(*_dofs_of(mate), subject=f"The mate {quote(mate.name)}", parts=shown):
            parent = _find_end(mate, "parent", assembly, references, findings)
            child = _find_end(mate, "child", assembly, references, findings)
            if parent is child:
                raise UserError("mate.self", "Its parent and child are one part.", "Change one of them.", mate.place)
            if child in by_child:
                message = f"{child.name} is already the child of {quote(by_child[child].name)}."
                raise UserError("mate.two_parents", message, "A part can be the child of one mate only.", mate.place)
            by_child[child] = make_joint(mate.name, mate.kind, parent, child, axis, mate.limits)
    _break_cycles(by_child, {mate.name: mate for mate in sidecar.mates}, findings)

    gone = {name for mate in sidecar.mates for name in mate.limits}
    gone -= {dof.name for joint in by_child.values() for dof in joint.dofs}

    def without_gone(numbers: dict[str, float], owner: Lost) -> dict[str, float]:
        for name in filter(gone.__contains__, numbers):
            findings.lost.setdefault(owner, findings.lost["dof", name])
        return {name: number for name, number in numbers.items() if name not in gone}

    couplings = [replace(one, gears=without_gone(dict(one.gears), ("dof", one.name))) for one in sidecar.couplings]
    poses = {name: without_gone(dict(values), ("pose", name)) for name, values in sidecar.poses.items()}
    return JointGraph(assembly, tuple(by_child.values()), couplings=tuple(couplings), poses=poses)


def _axes_of(mates: Sequence[Mate]) -> list[JointAxis]:
    """All the directions are normalised in one call, since there may be thousands."""
    given = np.reshape([(mate.axis.origin, mate.axis.dir) for mate in mates if mate.axis], (-1, 2, 3)).astype(float)
    axes = map(JointAxis, given[:, 0], unit(given[:, 1]))
    return [next(axes) if mate.axis else NO_AXIS for mate in mates]


def _dofs_of(mate: Mate) -> list[Lost]:
    return [("dof", name) for name in mate.limits]


def _written_as(mate: Mate, end: str) -> tuple[str, str | None]:
    return (mate.child, mate.child_id) if end == "child" else (mate.parent, mate.parent_id)


def _find_end(mate: Mate, end: str, assembly: Assembly, references: References, findings: Findings) -> Occurrence:
    """The id decides. The text is used only where there is no id."""
    text, identifier = _written_as(mate, end)
    if not identifier:
        try:
            return references.find(text, advise=findings.advises)
        except UserError as error:
            cause = error.issue
            raise UserError("mate.missing_part", cause.message, cause.remedy, inside(mate.place, end)) from None
    if (occurrence := assembly.by_id.get(identifier.removeprefix("#"))) is None:
        named = references.matches(text) if text else []
        message = f"Its {end}, {quote(text or identifier)}, has the id {quote(identifier)}, which is not in the model."
        remedy = f"Did you mean {named[0].id!r}?" if named else "Use an id that `stepmotion info` lists."
        raise UserError("mate.missing_part", message, remedy, inside(mate.place, f"{end}Id"))
    return occurrence


def _check_label(mate: Mate, end: str, assembly: Assembly, references: References, findings: Findings) -> None:
    """Warn if the text and the id of one end mean different parts."""
    text, identifier = _written_as(mate, end)
    occurrence = assembly.by_id.get((identifier or "").removeprefix("#"))
    if occurrence and text and not references.fits(text, occurrence):
        message = (
            f"The mate {quote(mate.name)} names its {end} {quote(text)}, "
            f"but its {end}Id is {occurrence.id} ({occurrence.label}).{'' if findings.refuses else ' The id is used.'}"
        )
        named = references.matches(text)
        remedy = f'Write "#{occurrence.label}"' + (f', or the id "{named[0].id}".' if named else ".")
        place = replace(inside(mate.place, end), parts=(occurrence.id,))
        findings.add(Issue.warning("mate.label_differs", message, remedy, place))


def _break_cycles(by_child: dict[Occurrence, Joint], mates: Mapping[str, Mate], findings: Findings) -> None:
    """Leave out the last mate of each cycle. That may bare another cycle, through an enclosing group."""
    position = {child: index for index, child in enumerate(by_child)}
    grounded: set[Occurrence] = set()
    for start in position:
        chain: dict[Occurrence, None] = {}
        at: Occurrence | None = start
        while at in by_child and at not in grounded:
            if at not in chain:
                chain[at] = None
                at = nearest_of(by_child[at].parent, by_child)
                continue
            walked = list(chain)
            cycle = walked[walked.index(at) :]
            names = listing(quote(by_child[child].name) for child in cycle)
            mate = mates[by_child.pop(last := max(cycle, key=position.__getitem__)).name]
            cause = f"it closes the cycle {names}" if len(cycle) > 1 else "its parent lies inside its own child"
            remedy = "A sidecar's mates must form a tree that starts from a fixed part."
            message = f"The mate {quote(mate.name)} is {findings.outcome}: {cause}."
            findings.add(
                Issue.error("mate.cycle", message, remedy, replace(mate.place, parts=(last.id,))), *_dofs_of(mate)
            )
            chain, at = {}, start
        grounded.update(chain)
