"""A GLB has a node for each occurrence, with pivot nodes above those that move."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....base.progress import Progress
from ....core.document import Document
from ....core.frames.frame import Frame
from ....core.model.assembly import Assembly, Occurrence
from ....core.model.geometry import Bools, Floats
from ....sidecar.mech.fields import UpAxis
from . import space
from .container import Container
from .materials import MaterialTable
from .morphing import Morph
from .pivots import PivotNode
from .primitives import MeshTable

Chain = tuple[PivotNode, ...]

_SOURCE = {"cadSourceKind": "step", "cadUnits": "m", "cadUpAxis": "y"}
_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


@dataclass(frozen=True, eq=False)
class BakedAnimation:
    name: str = ""
    times_s: Floats = field(default_factory=lambda: np.zeros(0))  # of the pivots' keys
    pivots: Mapping[int, PivotNode] = field(default_factory=dict)  # by leaf
    morphs: Mapping[int, Morph] = field(default_factory=dict)  # by leaf
    loop: bool = True
    joints: Mapping[PivotNode, str] = field(default_factory=dict)  # of the pivots that stand for one


def build_scene(document: Document, frame: Frame, kept: Bools, motion: BakedAnimation, progress: Progress) -> Container:
    """`frame` is the static pose, and the first of the motion."""
    assembly = document.assembly
    container = Container()
    meshes = MeshTable(container, MaterialTable(container, document, frame.opacity))
    tree = _Tree(container, motion, {name for one in assembly.occurrences for name in (one.label, one.name)})
    chains = _chains(assembly, kept, motion.pivots)

    matrices = frame.delta @ assembly.placements
    matrices[list(motion.morphs)] = frame.delta[list(motion.morphs)]
    for leaf, pivot in motion.pivots.items():
        matrices[leaf, :3, 3] -= pivot.point
    translations, rotations, scales = (space.tidy(values).tolist() for values in space.decompose(matrices))

    for done, occurrence in enumerate(one for one in assembly.occurrences if one in chains):
        progress.report("Building the scene", done, len(chains))
        node: dict[str, Any] = {"name": occurrence.name if occurrence.body_number else occurrence.label}
        extras = {"cadName": occurrence.name} if occurrence.name != node["name"] else {}
        index = tree.add(occurrence, node, chains)
        if not occurrence.is_leaf:
            node["extras"] = {"cadGroupId": occurrence.id} | extras
            continue
        leaf = occurrence.leaf_range.start
        morph = motion.morphs.get(leaf)
        mesh, targets = (morph.base, morph.targets) if morph else (assembly.meshes[assembly.mesh_of[leaf]], ())
        node |= _transform(translation=translations[leaf], rotation=rotations[leaf], scale=scales[leaf])
        node["mesh"] = meshes.index(leaf, occurrence.name, mesh, targets)
        node["extras"] = {"cadOccurrenceId": occurrence.id} | extras | _SOURCE
        if morph and targets:
            tree.animate(index, "weights", morph.times_s, morph.weights.ravel())
    tree.finish(document.path.stem, document.up)
    return container


def _chains(assembly: Assembly, kept: Bools, pivots: Mapping[int, PivotNode]) -> dict[Occurrence, Chain]:
    """Return, for each occurrence in the file, the pivots that move the whole of it."""
    chains: dict[Occurrence, Chain] = {}
    for occurrence in reversed(assembly.occurrences):
        leaf = occurrence.leaf_range.start
        if occurrence.is_leaf and kept[leaf]:
            chains[occurrence] = pivots[leaf].chain if leaf in pivots else ()
        elif below := {chains[child] for child in occurrence.children if child in chains}:
            # Chains that have parted never meet again, so the steps on which all agree are the first ones.
            chains[occurrence] = tuple(step[0] for step in zip(*below, strict=False) if len(set(step)) == 1)
    return chains


def _transform(**values: Sequence[float]) -> dict[str, Sequence[float]]:
    return {key: value for key, value in values.items() if value != _AT_REST[key]}


class _Tree:
    def __init__(self, container: Container, motion: BakedAnimation, part_names: Collection[str]) -> None:
        self._container, self._motion, self._part_names = container, motion, part_names
        self._roots: list[int] = []
        self._node_of: dict[Occurrence | None, int | None] = {None: None}
        self._pivot_nodes: dict[tuple[int | None, PivotNode], int] = {}  # siblings that move alike share theirs
        self._pivot_names = Counter[str]()
        self._samplers: dict[tuple[int, int], int] = {}
        self._channels: list[dict[str, Any]] = []

    def add(self, occurrence: Occurrence, node: dict[str, Any], chains: Mapping[Occurrence, Chain]) -> int:
        parent = self._node_of[occurrence.parent]
        inherited = len(chains[occurrence.parent]) if occurrence.parent else 0
        for pivot in chains[occurrence][inherited:]:
            if (parent, pivot) not in self._pivot_nodes:
                self._pivot_nodes[parent, pivot] = self._add_pivot(parent, pivot, occurrence)
            parent = self._pivot_nodes[parent, pivot]
        index = self._node_of[occurrence] = self._attach(parent, node)
        return index

    def animate(self, node: int, path: str, times_s: Floats, values: Floats) -> None:
        accessors = self._container.accessor(times_s, bounded=True), self._container.accessor(values)
        sampler = self._samplers.setdefault(accessors, len(self._samplers))
        self._channels.append({"sampler": sampler, "target": {"node": node, "path": path}})

    def finish(self, name: str, up: UpAxis) -> None:
        self._container.add("scenes", {"name": name, "nodes": space.stood_up(self._roots, up, self._container)})
        if self._channels:  # glTF forbids an animation with none
            samplers = [{"input": at, "output": values, "interpolation": "LINEAR"} for at, values in self._samplers]
            animation = {"name": self._motion.name, "channels": self._channels, "samplers": samplers}
            self._container.add("animations", animation | ({} if self._motion.loop else {"extras": {"loop": False}}))

    def _add_pivot(self, parent: int | None, pivot: PivotNode, first_carried: Occurrence) -> int:
        """A joint's name stands alone unless a part has it too, since nodes are looked up by name."""
        joint = self._motion.joints.get(pivot)
        name = joint if joint and joint not in self._part_names else f"{joint or first_carried.label} pivot"
        self._pivot_names[name] += 1  # a link that lies in several groups has a pivot in each
        name += f" ({self._pivot_names[name]})" * (self._pivot_names[name] > 1)
        origin = pivot.carrier.point if pivot.carrier else np.zeros(3)
        place = _transform(translation=space.tidy(space.points(pivot.point - origin)).tolist())
        index = self._attach(parent, {"name": name, **place, "extras": {"cadPivot": True}})
        if pivot.path is not None:
            self.animate(index, "translation", self._motion.times_s, space.tidy(space.points(pivot.path - origin)))
        if pivot.turns is not None:
            self.animate(index, "rotation", self._motion.times_s, space.tidy(space.turns(pivot.turns)))
        return index

    def _attach(self, parent: int | None, node: dict[str, Any]) -> int:
        index = self._container.add("nodes", node)
        siblings = self._roots if parent is None else self._container.lists["nodes"][parent].setdefault("children", [])
        siblings.append(index)
        return index
