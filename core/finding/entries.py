"""The joints, meshes and drivers that were found are written as entries of a mechanism file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from ...base.issues import UserError
from ...sidecar.mech.kinds import KindName
from ...sidecar.mech.model import MateEntry, MeshEntry
from ..document import Document
from ..kinematics.chain import GROUND
from ..kinematics.relations import Linear
from ..model.geometry import Ints
from ..resolving.carriers import Carriers
from ..rigging.draft import Draft
from ..rigging.entries import free_name, names_in
from ..rigging.relinking import ends_for
from .gears import GearPair
from .naming import link_names
from .verdicts import Guess


def entry_for(document: Document, links: Ints, guess: Guess, taken: set[str], names: Mapping[int, str]) -> MateEntry:
    """A joint is named for the link that it moves, or for both its links if it closes a loop."""
    parent, child = (names.get(int(links[leaf]), "ground") if leaf >= 0 else "ground" for leaf in guess.leaves)
    name = free_name(f"{parent}_{child}" if child in taken else child, taken, numbered=False)
    return MateEntry(name, cast(KindName, guess.kind), *ends_for(document, links, guess.leaves), guess.line)


def with_meshes(document: Document, pairs: Sequence[GearPair]) -> tuple[Document, list[str]]:
    """Gears that the model couples already are left as they are."""
    if not pairs:
        return document, []
    graph, draft, notes = document.graph, Draft(document), []
    coupled = {dof for one in graph.couplings for dof in one.gears}
    coupled |= {dof for one in graph.relations if isinstance(one, Linear) for dof in one.weights}
    carriers, taken, meshes = Carriers(graph), names_in(draft.entries), []
    names = link_names(document.assembly, document.graph.link_of_leaf)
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
            a, b = (document.references.stored_spelling(part) for part in parts)
            meshes.append(MeshEntry(name, a, b, (pair.a.teeth, pair.b.teeth), pair.b.is_ring or None))
    draft.add(couplings=meshes)
    return draft.finish() if meshes else document, notes


def with_drivers(document: Document, pairs: Sequence[GearPair]) -> Document:
    """A ram drives its loop. A motor is near the ground, on the smallest gear, shortest crank or stoutest link."""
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
    teeth, depths, links, volumes = {}, defaultdict(int), document.graph.link_of_leaf, document.assembly.volumes_mm3
    for edge in (one for one in graph.tree.edges if one.joint.dofs):
        depths[int(graph.link_of_body[edge.far])] = depths[int(graph.link_of_body[edge.near])] + 1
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
            crank = teeth.get(child, np.inf), round(throw, 3) if parent == GROUND else 0, -volumes[links == child].sum()
            yield (not is_ram, depths[parent], joint.kind != "revolute", *crank), dof.name
