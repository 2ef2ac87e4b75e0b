"""A GLB's animation plays as a clip."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....base.issues import Place, UserError
from ...clips.protocol import Sample
from ...model.geometry import Floats, Ints, identities
from ..meshfiles.imported import FARTHEST_MM
from . import space
from .deforming import Deformer
from .hierarchy import Hierarchy
from .keyframes import NodeAnimation
from .posing import Poser


@dataclass(frozen=True, eq=False)
class NodeBinding:
    """A binding says how a document's leaves hang on the file's nodes."""

    hierarchy: Hierarchy
    node_of: Ints  # (leaves,)
    placements: Floats  # (leaves, 4, 4), each with an inverse
    deformers: Mapping[int, Deformer]  # by leaf


@dataclass(frozen=True, eq=False)
class KeyframeClip:
    id: str
    duration: float
    loop: bool
    animation: NodeAnimation
    binding: NodeBinding

    @property
    def label(self) -> str:
        return self.id

    def sample(self, time_s: float) -> Sample:
        moved, to_meshes, bent = self._reach
        with np.errstate(all="ignore"):
            pose = self._poser.at(time_s)
            world = space.matrices(pose.world)
            motion = identities(len(self.binding.node_of))
            motion[moved] = world[self.binding.node_of[moved]] @ to_meshes
            shapes = {leaf: one.shape(pose.weights.get(one.node), world) for leaf, one in bent.items()}
        if not all(np.abs(array).max() <= FARTHEST_MM for array in (world, *(s.positions for s in shapes.values()))):
            message = f"The animation takes a part more than {FARTHEST_MM:g} mm from the origin."
            raise UserError("clip.out_of_range", message, "Check its keys.", Place(clip=self.id, time_s=time_s))
        return Sample(motion=motion, shapes=shapes)

    @cached_property
    def _poser(self) -> Poser:
        return Poser(self.binding.hierarchy, self.animation)

    @cached_property
    def _reach(self) -> tuple[Ints, Floats, dict[int, Deformer]]:
        """The reach is the leaves that the clip moves, the inverses of their placements, and those that it bends."""
        binding, channels = self.binding, self.animation.channels
        is_keyed = np.zeros(len(binding.hierarchy.parents), bool)
        is_keyed[[channel.node for channel in channels if channel.property != "weights"]] = True
        is_moving = binding.hierarchy.with_descendants(is_keyed)
        morphed = {channel.node for channel in channels if channel.property == "weights"}
        is_moved = is_moving[binding.node_of]
        is_moved[[leaf for leaf, deformer in binding.deformers.items() if deformer.skin]] = False
        bent = {
            leaf: deformer
            for leaf, deformer in binding.deformers.items()
            if deformer.node in morphed or (deformer.skin and is_moving[deformer.skin.joints].any())
        }
        return np.flatnonzero(is_moved), np.linalg.inv(binding.placements[is_moved]), bent
