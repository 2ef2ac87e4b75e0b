"""A GLB's nodes are held as arrays, in the file's own metres with Y up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model.geometry import Bools, Floats, Ints, cross_matrices, identities, unit
from .container import Glb


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The hierarchy has every node at rest, in the file's order. A node's own transform is `fixed` @ T @ R @ S."""

    names: tuple[str, ...]
    parents: Ints  # (n,) -1 for a root
    translations: Floats  # (n, 3)
    rotations: Floats  # (n, 4) unit quaternions x, y, z, w
    scales: Floats  # (n, 3)
    fixed: Floats  # (n, 4, 4) the node's `matrix`; a node has that or the three above, and the rest are neutral

    @cached_property
    def at_rest(self) -> Floats:
        return self.world(self.translations, self.rotations, self.scales)

    def world(self, translations: Floats, rotations: Floats, scales: Floats) -> Floats:
        """Return (n, 4, 4), from each node to the scene."""
        matrices = identities(len(self.parents))
        matrices[:, :3, :3] = rotation_matrices(rotations) * scales[:, None]
        matrices[:, :3, 3] = translations
        matrices = self.fixed @ matrices
        for nodes, ancestors in self._leaps:
            matrices[nodes] = matrices[ancestors] @ matrices[nodes]
        return matrices

    def with_descendants(self, flags: Bools) -> Bools:
        flags = flags.copy()
        for nodes, ancestors in self._leaps:
            flags[nodes] |= flags[ancestors]
        return flags

    @cached_property
    def _leaps(self) -> list[tuple[Ints, Ints]]:
        """Nodes leap to their 1st, 2nd, 4th, … ancestors, so a chain takes as many passes as its length has bits."""
        leaps, ancestors = [], np.append(self.parents, -1)
        while len(nodes := np.flatnonzero(ancestors >= 0)):
            leaps.append((nodes, ancestors[nodes]))
            ancestors = ancestors[ancestors]
        return leaps


def read_hierarchy(glb: Glb) -> Hierarchy:
    nodes = glb.json.nodes
    rotations = unit(np.reshape([node.rotation for node in nodes], (-1, 4)))
    rotations[~rotations.any(axis=1), 3] = 1
    fixed = identities(len(nodes))
    for index, node in enumerate(nodes):
        if node.matrix:
            fixed[index, :3] = np.reshape(node.matrix, (4, 4)).T[:3]
    return Hierarchy(
        names=tuple(node.name for node in nodes),
        parents=_parents(glb),
        translations=np.reshape([node.translation for node in nodes], (-1, 3)),
        rotations=rotations,
        scales=np.reshape([node.scale for node in nodes], (-1, 3)),
        fixed=fixed,
    )


def rotation_matrices(quaternions: Floats) -> Floats:
    """Return (n, 3, 3) for (n, 4) unit quaternions."""
    cross, cosines = cross_matrices(quaternions[:, :3]), quaternions[:, 3, None, None]
    return np.eye(3) + 2 * (cosines * cross + cross @ cross)


def _parents(glb: Glb) -> Ints:
    nodes = glb.json.nodes
    parents = [-1] * len(nodes)
    for index, node in enumerate(nodes):
        for child in node.children:
            if glb.item(parents, child, "nodes") >= 0:
                raise glb.damaged("a node has two parents", f"nodes[{child}]")
            parents[child] = index
    ancestors = np.array([*parents, -1])
    for _ in range(len(nodes).bit_length()):
        ancestors = ancestors[ancestors]
    if (ancestors >= 0).any():
        raise glb.damaged("a node is its own ancestor", f"nodes[{ancestors.max()}]")
    return np.array(parents, int)
