"""Each correction to a rig takes one step. It returns the model with the change, or raises why that cannot be."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ...base.issues import UserError
from ...sidecar.mech.fields import Line
from ...sidecar.mech.kinds import JOINT_KINDS, KindName
from ...sidecar.mech.model import WORLD, MateEntry
from ..document import Document
from ..kinematics.chain import GROUND
from ..kinematics.joints import Joint
from ..model.geometry import Bools, Ints
from ..rigging.axes import plain
from ..rigging.draft import Draft
from ..rigging.entries import names_in, part_of
from ..rigging.relinking import WORLD_LEAF, anchors_of, relink
from .entries import entry_for
from .joints import CloseCall
from .naming import link_names
from .verdicts import Guess

_UP = (0.0, 0.0, 1.0)


def welded(document: Document, joint: Joint) -> Document:
    """Make one link of the joint's two."""
    keeps, goes = sorted((document.graph.link_of(joint.parent), document.graph.link_of(joint.child)))
    links = document.graph.link_of_leaf
    return _relinked(Draft(document), np.where(links == goes, keeps, links))


def as_close_call(document: Document, joint: Joint) -> CloseCall:
    """Return what would bring the joint back once it is welded."""
    anchors = anchors_of(document)
    leaves = anchors[joint.parent] if joint.parent else WORLD_LEAF, anchors[joint.child]
    side = np.flatnonzero(document.graph.link_of_leaf == document.graph.link_of(joint.child))
    return CloseCall(Guess(joint.kind, leaves, joint.axis, 1.0, f"You welded {joint.name}."), frozenset(side.tolist()))


def with_kind(document: Document, joint: Joint, kind: KindName) -> Document:
    """Limits are dropped, since they were for another motion. A ball has no direction to keep, so z is taken."""
    if kind == joint.kind:
        return document
    draft = Draft(document)
    (mate,) = (one for one in draft.entries.mates if one.name == joint.name)
    is_lacking = JOINT_KINDS[kind].needs_direction and not joint.axis.direction.any()
    axis = Line(plain(joint.axis.origin), _UP) if is_lacking else mate.axis
    draft.put_mate(MateEntry(mate.name, kind, mate.parent, mate.child, axis, mate.child_axis), mate.name)
    draft.drop_parted_meshes()
    return draft.finish()


def grounded_at(document: Document, link: int) -> Document:
    """Make a link the one that stands still. What stood still before now moves."""
    links, draft = document.graph.link_of_leaf, Draft(document)
    for leaf in np.flatnonzero(links == GROUND)[:1].tolist():
        for mate in draft.entries.mates:
            if mate.parent == WORLD and mate.kind != "fastened":
                draft.put_mate(
                    replace(mate, parent=document.references.stored_spelling(document.leaves[leaf])), mate.name
                )
    return _relinked(draft, np.select([links == link, links == GROUND], [GROUND, links.max() + 1], links))


def moved_to(document: Document, leaves: Bools, link: int) -> Document:
    """Put some leaves on another link. Joints stay with their links, and go only with a link's last part."""
    before, anchors, draft = document.graph.link_of_leaf, anchors_of(document), Draft(document)
    if link != GROUND and (before == GROUND).any() and leaves[before == GROUND].all():
        raise UserError("rig.adrift", "That would leave no part on the ground.", "Make another link the ground first.")
    sizes = np.linalg.norm(np.ptp(document.assembly.local_boxes, axis=1), axis=1)

    def staying(reference: str) -> str:
        part = part_of(reference, document.references)
        if part not in anchors or not leaves[anchors[part]]:
            return reference
        left = np.flatnonzero((before == before[anchors[part]]) & ~leaves)
        return (
            document.references.stored_spelling(document.leaves[left[sizes[left].argmax()]]) if len(left) else reference
        )

    for mate in draft.entries.mates:
        moved = replace(mate, parent=staying(mate.parent), child=staying(mate.child))
        if mate.kind != "fastened" and moved != mate:
            draft.put_mate(moved, mate.name)
    return _relinked(draft, np.where(leaves, link, before))


def is_open(document: Document, call: CloseCall) -> bool:
    """Say whether its two parts are still welded."""
    links = np.append(document.graph.link_of_leaf, GROUND)
    return bool(links[call.guess.leaves[0]] == links[call.guess.leaves[1]])


def accepted(document: Document, call: CloseCall) -> tuple[Document, str]:
    """Make a close call a joint, and return its name too. The side that holds the other up becomes the parent."""
    if not is_open(document, call):
        raise UserError("rig.ends", "Those parts move apart already.")
    links, guess, graph = document.graph.link_of_leaf, call.guess, document.graph
    link = links[guess.leaves[1]]
    side = np.isin(np.arange(len(links)), list(call.side)) & (links == link)
    rest, anchors = (links == link) & ~side, anchors_of(document)
    if link == GROUND:
        volumes = document.assembly.volumes_mm3
        holds_up = rest.any() and volumes[side].sum() > volumes[rest].sum()
    else:
        hangs_by = next((one.child for one in graph.joints if one.dofs and graph.link_of(one.child) == link), None)
        holds_up = hangs_by is not None and side[anchors[hangs_by]]
    guess, side = (guess.reversed(), rest) if holds_up else (guess, side)
    links, draft = np.where(side, links.max() + 1, links), Draft(document)
    mate = entry_for(document, links, guess, names_in(draft.entries), link_names(document.assembly, links))
    return _relinked(draft, links, [mate]), mate.name


def _relinked(draft: Draft, links: Ints, added: Sequence[MateEntry] = ()) -> Document:
    relink(draft, links, added)
    draft.drop_parted_meshes()
    return draft.finish()
