"""Weighing finds the mass of every leaf of a document, and their sums."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.issues import Issue, Place
from ...base.progress import Progress
from ...base.wording import count, figure, listing, quote
from ...sidecar.mech.loads import Payload
from ..document import Document
from ..frames.frame import Frame
from ..kinematics.load_case import StatedMass
from ..model.assembly import Assembly, Occurrence
from ..model.geometry import Bools, Floats, Ints, groups
from ..model.references import without_copy_number
from ..model.upright import upright_turn
from ..motion.readings import riding_point
from .inertia import M_PER_MM, Inertia, MassMoments, spread_of
from .sources import ASSUMED_DENSITY, MassSource, sources_of
from .volumes import Volumes, leaf_volumes, skin_of

GRAVITY = 9.81  # m/s²

_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class Masses:
    """Arrays are over the document's leaves, in the world as written. They leave out the payloads."""

    document: Document
    volumes: Volumes
    mass_moments: MassMoments  # in kg
    sources: list[MassSource]
    source_of: Ints

    def of_leaves(self, leaves: Bools | None = None, frame: Frame | None = None) -> Inertia:
        """Return some leaves, or all, as one thing: as written, or else as they stand in a frame."""
        mass_moments = self.mass_moments if frame is None else self.mass_moments.moved(frame.delta)
        return (mass_moments if leaves is None else mass_moments.among(leaves)).total()

    def of_bodies(self) -> MassMoments:
        """Return each moving body as written with its payloads, and last the ground."""
        graph, mass_moments, bodies = self.document.graph, self.mass_moments, self.document.graph.body_of_leaf
        for entry, part, point_mm in graph.load_case.at_points:
            if isinstance(entry, Payload):
                mass_moments = mass_moments.joined(MassMoments.at_points(np.array([entry.kg]), point_mm))
                bodies = np.append(bodies, graph.bodies.of(part))
        return mass_moments.gathered(bodies, len(graph.bodies.moving) + 1)

    def balance_point(self, frame: Frame) -> tuple[float, Floats] | None:
        """Return the mass of the whole with its payloads, and its centre in a frame; None if it weighs nothing."""
        graph, kg = self.document.graph, self.mass_moments.amounts
        centers = np.einsum("nij,nj->ni", frame.delta[:, :3, :3], self.mass_moments.centers_mm) + frame.delta[:, :3, 3]
        total, moment = float(kg.sum()), kg @ centers
        for entry, part, point_mm in graph.load_case.at_points:
            if isinstance(entry, Payload):
                total, moment = total + entry.kg, moment + entry.kg * riding_point(graph, frame, part, point_mm)
        return (total, moment / total) if total else None

    def sources_among(self, leaves: Bools) -> list[MassSource]:
        """Return what the mass of these leaves rests on, the heaviest share first."""
        weighed = leaves & ~self.is_unweighed
        kg = np.bincount(self.source_of[weighed], self.mass_moments.amounts[weighed], len(self.sources))
        return [self.sources[index] for index in sorted(np.unique(self.source_of[weighed]), key=lambda one: -kg[one])]

    def descriptions(self, leaves: Bools) -> list[str]:
        """Say the same in words. Typed masses count as one source, unless the leaves are only a share of one."""
        sources = self.sources_among(leaves)
        if len(sources) == 1 and (stated := sources[0].stated) and sources[0].kind == "kg":
            return ["mass typed" if leaves[stated.part.leaf_range].all() else sources[0].description]
        return list(dict.fromkeys("typed masses" if one.kind == "kg" else one.description for one in sources))

    @cached_property
    def is_unweighed(self) -> Bools:
        """A leaf is unweighed if it has no volume, and no stated mass to make up for that."""
        return (self.volumes.mass_moments.amounts == 0) & ~self._has_source("kg")

    @cached_property
    def is_left_out(self) -> Bools:
        """These unweighed leaves may be material. The construction lines of a part that has a mass are not."""
        assembly, flags = self.document.assembly, self.is_unweighed.copy()
        for leaf in np.flatnonzero(flags).tolist():
            has_faces = len(assembly.meshes[assembly.mesh_of[leaf]].triangles) > 0
            flags[leaf] = has_faces or self.is_unweighed[assembly.leaves[leaf].part.leaf_range].all()
        return flags

    @cached_property
    def is_from_mesh(self) -> Bools:
        return (self.volumes.mass_moments.amounts > 0) & ~self.volumes.is_exact

    @cached_property
    def is_assumed(self) -> Bools:
        return self._has_source("assumed") & ~self.is_unweighed

    def doubts(self, leaves: Bools | None = None) -> list[Issue]:
        """Return the warnings that any result which rests on these leaves, or on all, has to carry."""
        among, found = np.ones(len(self.source_of), bool) if leaves is None else leaves, []
        if parts := self._parts(among & self.is_assumed):
            message = f"No density is known for {_named(parts)}, so {figure(ASSUMED_DENSITY)} kg/m³ is assumed."
            remedy = 'Give a material, a density or a mass, in Properties or under "masses" in the mechanism file.'
            found.append(Issue.warning("mass.assumed", message, remedy, _place(parts)))
        if parts := self._parts(among & self.is_left_out):
            message = f"The mass leaves out what encloses no volume, in {_named(parts)}."
            remedy = "Type the mass of each, or of the group that it is in. Type 0 if it weighs nothing."
            found.append(Issue.warning("mass.no_volume", message, remedy, _place(parts)))
        if parts := self._parts(among & self.is_from_mesh & ~self._has_source("kg")):
            message = f"There is no exact solid for {_named(parts)}. The mesh is weighed, which may be 1 % off."
            found.append(Issue.warning("mass.from_mesh", message, "", _place(parts)))
        used = set(self.source_of.tolist())
        for index, source in enumerate(self.sources):
            if source.stated and source.stated.entry.kg and index not in used:
                message = f"The mass of {quote(source.stated.entry.part)} is not used: all its parts have their own."
                remedy = "Remove it, or the entries of its parts."
                found.append(Issue.warning("mass.unused", message, remedy, _place([source.stated.part])))
        return found

    def _has_source(self, kind: str) -> Bools:
        return np.array([source.kind == kind for source in self.sources])[self.source_of]

    def _parts(self, leaves: Bools) -> list[Occurrence]:
        return list(dict.fromkeys(self.document.leaves[leaf].part for leaf in np.flatnonzero(leaves)))


def weigh(document: Document, progress: Progress | None = None) -> Masses:
    """The first call for a model asks the geometry worker, which may take seconds. Later ones are quick."""
    volumes = leaf_volumes(document, progress or Progress())
    sources, source_of = sources_of(document)
    densities = np.array([source.density or 0.0 for source in sources])[source_of]
    kg = volumes.mass_moments.amounts * densities * M_PER_MM**3
    centers, spreads = volumes.mass_moments.centers_mm.copy(), volumes.mass_moments.spreads_mm2.copy()
    for index, leaves in groups(source_of):
        if (stated := sources[index].stated) and stated.entry.kg is not None:
            kg[leaves], centers[leaves], spreads[leaves] = _shared(stated, _filled(document.assembly, volumes, leaves))
    return Masses(document, volumes, MassMoments(kg, centers, spreads), sources, source_of)


def gravity_of(document: Document) -> Floats:
    """Return it in m/s²: as the mechanism file has it, or else straight down."""
    stated = document.mech and document.mech.gravity
    return np.array(stated, float) if stated else -GRAVITY * upright_turn(document.up)[2] + 0.0


def _filled(assembly: Assembly, volumes: Volumes, leaves: Ints) -> MassMoments:
    """Return what a stated mass is spread through: the solids, or else the surfaces, or else the leaves' middles."""
    solids = volumes.mass_moments.among(leaves)
    if solids.amounts.any():
        return solids
    skins = MassMoments(*map(np.concatenate, zip(*(skin_of(assembly, leaf) for leaf in leaves.tolist()), strict=True)))
    return skins if skins.amounts.any() else solids._replace(amounts=np.ones(len(leaves)))


def _shared(stated: StatedMass, filled: MassMoments) -> MassMoments:
    """Return each leaf's share of a stated mass, such that together they have its centre and its inertia."""
    kg, whole = stated.entry.kg or 0.0, filled.merged()
    center = whole.centers_mm[0] if stated.center_mm is None else stated.center_mm
    shares = kg * filled.amounts / whole.amounts[0]
    if stated.entry.inertia is None:
        return MassMoments(shares, filled.centers_mm + center - whole.centers_mm, filled.spreads_mm2)
    spread = spread_of(np.array(stated.entry.inertia) / M_PER_MM**2, kg)
    return MassMoments(shares, np.tile(center, (len(shares), 1)), np.tile(spread, (len(shares), 1, 1)))


def _named(parts: list[Occurrence]) -> str:
    names = listing(dict.fromkeys(without_copy_number(part.name) for part in parts), _MOST_NAMED)
    return parts[0].name if len(parts) == 1 else f"{count(len(parts), 'part')} ({names})"


def _place(parts: Iterable[Occurrence]) -> Place:
    return Place(parts=tuple(part.id for part in parts))
