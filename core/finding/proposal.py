"""A proposal is a whole rig for a model: its joints and gears as a mechanism file, with the reasons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...base.lengths import joined
from ...base.progress import Progress
from ..attaching import with_bodies
from ..document import Document
from ..kinematics.chain import GROUND
from ..model.bodies import parts_with_bodies
from ..model.geometry import Ints
from ..rigging.draft import Draft
from ..rigging.entries import names_in
from ..rigging.relinking import relink
from .arrangement import Arrangement
from .entries import entry_for, with_drivers, with_meshes
from .evidence import gather
from .freeing import freed
from .gears import GearPair
from .given import given_by
from .joints import CloseCall, close_calls_in, joints_in
from .linking import link_up
from .loops import flattened
from .naming import link_names
from .survey import Survey
from .verdicts import Guess

_FLOAT = "It must slide a little as well, or its loop could not move."


@dataclass(frozen=True, eq=False)
class Proposal:
    document: Document  # with the joints; its parts are split into their bodies
    guesses: Mapping[str, Guess] = field(default_factory=dict)  # for each joint that is new
    close_calls: Sequence[CloseCall] = ()
    notes: Sequence[str] = ()
    gear_pairs: Sequence[GearPair] = ()


def propose(document: Document, progress: Progress) -> Proposal:
    """Find the joints that the model does not have yet. The result shares the document's clips, so close only one."""
    document.require_sound_mech()
    if document.shapes is None or document.has_own_joints:
        has = (
            "has joints of its own"
            if document.has_own_joints
            else "holds only triangles, with no holes or pins to go by"
        )
        return Proposal(document, notes=[f"{document.path.name} {has}. Find Joints needs a STEP file."])
    document = with_bodies(document, parts_with_bodies(document.assembly))
    survey = Survey(document.assembly, progress)
    if len(survey.leaves) < 2:
        return Proposal(document, notes=["The model is a single part, so nothing in it can move."])
    now = link_up(gather(survey, progress), given_by(document), progress)
    calls = list(close_calls_in(now))
    kept = [Guess(joint.kind, leaves, joint.axis, 1.0, "") for joint, leaves in now.given.joints]
    guesses = flattened(joints_in(now), kept, now.welds.group_of)

    progress.report("Writing the joints")
    rigged, named = _with_joints(document, _links_in(now), guesses) if guesses else (document, {})
    rigged, loosened = freed(rigged, named, progress)
    named |= {name: named[name]._replace(evidence=joined([named[name].evidence, _FLOAT])) for name in loosened}
    rigged, notes = with_meshes(rigged, now.evidence.gear_pairs)
    if rigged is document:
        more = "no more joints" if kept else "no joint"
        held = "bolted, keyed or merely resting on the others" if not kept else "jointed or held fast already"
        return Proposal(document, {}, calls, [f"Found {more}: every part is {held}.", *notes])
    rigged = with_drivers(rigged, now.evidence.gear_pairs)
    return Proposal(rigged, named, calls, notes, now.evidence.gear_pairs)


def _links_in(now: Arrangement) -> Ints:
    """A leaf that was not looked at, because it is hidden or has no faces, goes with its neighbour in the tree."""
    survey, leaves = now.evidence.survey, now.evidence.survey.assembly.leaves
    links = np.array([now.welds.group_of(leaf) for leaf in range(len(leaves))])
    for leaf in np.flatnonzero(~np.isin(links, [*now.leaves_of, *now.neighbours])).tolist():
        group, near = leaves[leaf].parent, survey.leaves[:0]
        while group and not len(near):
            near = survey.leaves[
                slice(*np.searchsorted(survey.leaves, (group.leaf_range.start, group.leaf_range.stop)))
            ]
            group = group.parent
        is_loose = len(near) == len(survey.leaves)
        links[leaf] = now.ground if is_loose else links[near[survey.volumes_mm3[near].argmax()]]
    return np.where(links == now.ground, GROUND, links)


def _with_joints(document: Document, links: Ints, guesses: Sequence[Guess]) -> tuple[Document, dict[str, Guess]]:
    draft, names = Draft(document), link_names(document.assembly, links)
    taken, mates = names_in(draft.entries), []
    for guess in guesses:
        mates.append(entry_for(document, links, guess, taken, names))
        taken.add(mates[-1].name)
    relink(draft, links, mates)
    return draft.finish(), {mate.name: guess for mate, guess in zip(mates, guesses, strict=True)}
