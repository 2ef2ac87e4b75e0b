"""A GLB's animation carries each node by a chain of transforms."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ...formats.gltf import space
from ...formats.gltf.hierarchy import Hierarchy, rotation_matrices
from ...formats.gltf.keyframes import Channel
from ...formats.gltf.playing import KeyframeClip
from ...model.geometry import Floats
from .transforms import BoundedTransform, Fixed, Scale, Shift, Slerp, Spin, Unprovable, scale_by, shift_by

Channels = Mapping[tuple[int, str], Channel]  # by node and property


def lineage(hierarchy: Hierarchy, node: int) -> Iterator[int]:
    while node >= 0:
        yield node
        node = int(hierarchy.parents[node])


def steps_of(rest: Hierarchy, channels: Channels, node: int) -> list[Channel | Fixed]:
    """Return a node's own transforms, innermost first."""
    rotation = np.eye(4)
    rotation[:3, :3] = rotation_matrices(rest.rotations[node, None])[0]
    return [
        channels.get((node, "scale"), scale_by(rest.scales[node])),
        channels.get((node, "rotation"), Fixed(rotation)),
        channels.get((node, "translation"), shift_by(rest.translations[node])),
        Fixed(rest.fixed[node]),
    ]


def bounded(step: Channel | Fixed, name_of: Callable[[int], str]) -> BoundedTransform:
    if isinstance(step, Fixed):
        return step
    keys_s, values = step.keys.times_s.astype(float), step.keys.values.astype(float)
    if step.property == "rotation" and not values.any(axis=1).all():
        raise Unprovable(f"The rotation of {name_of(step.node)} has a key that is all zeros.")
    if step.property == "scale" and step.keys.tangents is None and (values == values[0]).all():
        return scale_by(values[0])  # exporters key it even so, and the part is rigid
    if step.is_slerp():
        return Slerp(keys_s, values)
    return {"translation": Shift, "scale": Scale, "rotation": Spin}[step.property](step.keys.curve())


class NodePaths:
    def __init__(self, clip: KeyframeClip, posed: Floats) -> None:
        """`posed` is (leaves, 4, 4): the motion that the leaves have before the clip acts."""
        self._binding, self._posed = clip.binding, posed
        self._channels = {(channel.node, channel.property): channel for channel in clip.animation.channels}
        self._to_world = Fixed(np.eye(4))
        self._to_world.matrix[:3, :3] = space.points(np.eye(3)).T
        self._known: dict[int, list[BoundedTransform]] = {}

    def ops(self, leaf: int) -> list[BoundedTransform]:
        """Return what carries a point of the leaf as written. Leaves that hang on one node share its transforms."""
        binding, hierarchy = self._binding, self._binding.hierarchy
        if (deformer := binding.deformers.get(leaf)) and deformer.skin:
            return []
        to_node = np.linalg.solve(binding.placements[leaf] @ self._to_world.matrix, self._posed[leaf])
        ops: list[BoundedTransform] = [Fixed(to_node)]
        for node in lineage(hierarchy, int(binding.node_of[leaf])):
            if node not in self._known:
                self._known[node] = [bounded(step, self._name) for step in steps_of(hierarchy, self._channels, node)]
            ops += self._known[node]
        return [*ops, self._to_world]

    def _name(self, node: int) -> str:
        return self._binding.hierarchy.names[node] or f"#{node}"
