"""A whole rig, proposed for a model: its joints and gears as a mechanism file, with the reasons."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...sidecar.mech.fields import Line
from ...sidecar.mech.model import MateEntry, MeshEntry
from ..attaching import with_bodies
from ..document import Document
from ..kinematics.chain import GROUND
from ..kinematics.relations import Linear
from ..model.bodies import parts_with_bodies
from ..model.geometry import Ints
from ..resolving.carriers import Carriers
from ..rigging.axes import plain, upward
from ..rigging.draft import Draft
from ..rigging.entries import free_name, names_in, spelling
from ..rigging.relinking import ends_for, links_of, relink
from .arrangement import Arrangement
from .evidence import gather
from .freeing import freed, locks_in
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
    named |= {name: named[name]._replace(evidence=f"{named[name].evidence} {_FLOAT}") for name in loosened}
    rigged, notes = _with_meshes(rigged, now.evidence.gear_pairs)
    if rigged is document:
        more = "no more joints" if kept else "no joint"
        held = "bolted, keyed or merely resting on the others" if not kept else "jointed or held fast already"
        return Proposal(document, {}, calls, [f"Found {more}: every part is {held}.", *notes])
    rigged = _with_drivers(rigged, now.evidence.gear_pairs)
    return Proposal(rigged, named, calls, [*notes, *locks_in(rigged, named)], now.evidence.gear_pairs)


def entry_for(document: Document, links: Ints, guess: Guess, taken: set[str], names: Mapping[int, str]) -> MateEntry:
    """A joint is named for the link that it moves, or for both its links if it closes a loop."""
    parent, child = (names.get(int(links[leaf]), "ground") if leaf >= 0 else "ground" for leaf in guess.leaves)
    name = free_name(f"{parent}_{child}" if child in taken else child, taken, numbered=False)
    origin, direction = guess.axis
    # Axes are fitted to single-precision points, so their last digits are noise.
    direction = (
        None if guess.kind == "spherical" else plain(upward(direction) if guess.kind == "revolute" else direction, 6)
    )
    return MateEntry(name, guess.kind, *ends_for(document, links, guess.leaves), Line(plain(origin, 4), direction))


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


def _with_meshes(document: Document, pairs: Sequence[GearPair]) -> tuple[Document, list[str]]:
    """Gears that the model couples already are left as they are."""
    if not pairs:
        return document, []
    graph, draft, notes = document.graph, Draft(document), []
    coupled = {dof for one in graph.couplings for dof in one.gears}
    coupled |= {dof for one in graph.relations if isinstance(one, Linear) for dof in one.weights}
    carriers, taken, meshes = Carriers(graph), names_in(draft.entries), []
    names = link_names(document.assembly, links_of(document))
    for pair in pairs:
        parts = [document.leaves[leaf] for leaf in pair.leaves]
        try:
            wheels = carriers.wheels(*parts)
        except UserError as refusal:
            notes.append(
                f"The teeth of {parts[0].name} and {parts[1].name} mesh, but were not coupled. {refusal.issue.message}"
            )
            continue
        if not coupled.issuperset(dof for wheel in wheels for dof in wheel.turn):
            stem = "_".join(names[graph.link_of(part)] for part in parts)
            taken.add(name := free_name(f"{stem}_mesh", taken, numbered=False))
            a, b = (spelling(part, document.references) for part in parts)
            meshes.append(MeshEntry(name, a, b, (pair.a.teeth, pair.b.teeth), pair.b.is_ring or None))
    draft.add(couplings=meshes)
    return draft.finish() if meshes else document, notes


def _with_drivers(document: Document, pairs: Sequence[GearPair]) -> Document:
    """A ram drives its loop. Or else a motor stands on the ground, and turns the smallest gear or shortest crank."""
    graph, linkage = document.graph, document.linkage
    if graph.drivers or not linkage.groups:
        return document
    preferred = [dof for _, dof in sorted(_driver_ranks(document, pairs))]
    draft = Draft(document)
    draft.set_drivers([dof for dof in linkage.undriven((), preferred).held if linkage.is_grouped(dof)])
    return draft.finish()


def _driver_ranks(document: Document, pairs: Sequence[GearPair]) -> Iterator[tuple[tuple[float, ...], str]]:
    graph = document.graph
    joints = [joint for joint in graph.joints if joint.dofs]
    teeth = {}
    for gear in sorted((gear for pair in pairs for gear in (pair.a, pair.b)), key=lambda one: -one.teeth):
        teeth[graph.link_of(document.leaves[gear.leaf])] = gear.teeth
    for joint in joints:
        parent, child = graph.link_of(joint.parent), graph.link_of(joint.child)
        pins = [
            one.axis.origin
            for one in joints
            if one is not joint and child in map(graph.link_of, (one.parent, one.child))
        ]
        throws = np.linalg.norm(np.cross(np.reshape(pins, (-1, 3)) - joint.axis.origin, joint.axis.direction), axis=1)
        throw = float(throws[throws > 0.1].min(initial=np.inf))
        for dof in joint.dofs if joint.kind != "spherical" else ():
            is_ram = joint.kind == "slider" and parent != GROUND and len(pins) == 1
            yield (not is_ram, parent != GROUND, joint.kind != "revolute", teeth.get(child, np.inf), throw), dof.name
