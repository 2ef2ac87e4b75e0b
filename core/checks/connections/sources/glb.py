"""A GLB's animations are measured in its own world: Y is up, and its metres become mm. Nodes need have no mesh."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from .....base.files import is_file
from .....base.issues import Issue, Place, UserError
from .....base.typed_json import Vec3
from .....base.wording import listing, quote, suggest
from ....document import Document
from ....formats.gltf import space
from ....formats.gltf.accessors import Accessors
from ....formats.gltf.container import Glb
from ....formats.gltf.hierarchy import Hierarchy, read_hierarchy, rotation_matrices
from ....formats.gltf.instances import expand_instances
from ....formats.gltf.keyframes import Channel, NodeAnimation, clip_names, read_animation
from ....formats.gltf.playing import KeyframeClip, NodeBinding
from ....formats.gltf.posing import values_over
from ....model.geometry import Floats, apply
from ...bounds.nodes import bounded, lineage, steps_of
from ...bounds.transforms import ROUNDING, Fixed, TransformChain, scale_by
from ..contract import INVALID, Parameters, Spot
from ..tracks import Anchor, Timing, TrackedPoint, Unmeasured
from .shared import digests_of, local_point_of, only_clip, refuse_keys

_METRE_MM = 1000.0
_NODE_NUMBER = re.compile(r"#([0-9]{1,9})")


class NodeNames:
    """A node is written as its name, as the names from a root (`/a/b`), or as its number (`#7`)."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._by_name = defaultdict(list)
        for node, name in enumerate(hierarchy.names):
            self._by_name[name].append(node)

    def matches(self, text: str) -> list[int]:
        if text in self._by_name:
            return self._by_name[text]
        if number := _NODE_NUMBER.fullmatch(text):
            return [int(number[1])] if int(number[1]) < len(self._hierarchy.names) else []
        ends = (nodes for name, nodes in self._by_name.items() if text.endswith(f"/{name}"))
        return [node for nodes in ends for node in nodes if self._path(node) == text]

    def spelling(self, node: int) -> str:
        texts = (self._hierarchy.names[node], self._path(node))
        return next((text for text in texts if text.strip("/") and self.matches(text) == [node]), f"#{node}")

    def _path(self, node: int) -> str:
        return "".join(f"/{self._hierarchy.names[one]}" for one in reversed(list(lineage(self._hierarchy, node))))


def binding_of(document: Document) -> NodeBinding | None:
    return next((clip.binding for clip in document.clips.values() if isinstance(clip, KeyframeClip)), None)


class GlbSource:
    """With the file's `document`, points can also be drawn in its frames."""

    def __init__(self, path: Path, document: Document | None = None, default_clip: str | None = None) -> None:
        self.glb, self.document, self._default_clip = Glb(path), document, default_clip
        expand_instances(Accessors(self.glb))
        self.hierarchy = read_hierarchy(self.glb)
        self.names = NodeNames(self.hierarchy)
        self.warnings: list[Issue] = []
        uris = (entry.uri for entry in (*self.glb.json.buffers, *self.glb.json.images))
        outside = [unquote(uri) for uri in uris if uri and not uri.lower().startswith("data:")]
        self.digests = digests_of(path, [path, *(path.parent / name for name in outside)])
        self.missing_files = [name for name in outside if not is_file(path.parent / name)]
        if document and document.content_hash != self.digests.get(path.name):
            raise UserError("file.changed", f"{path.name} has changed since it was opened.", "Reload it.")
        self._motions: dict[str, _GlbMotion] = {}

    def motion(self, parameters: Parameters, place: Place) -> "_GlbMotion":
        refuse_keys(parameters, ("kinematics", "drive"), "a GLB", place)
        names, wanted = clip_names(self.glb), parameters.clip_name
        if wanted is None:
            wanted = self._default_clip or only_clip(names, "animation", "Export it with its animation.", place)
        name = dict(enumerate(names)).get(wanted) if isinstance(wanted, int) else wanted
        if name not in names:
            message = f"The GLB has no animation {quote(wanted)}."
            raise UserError("clip.unknown", message, suggest(str(wanted), names), place)
        if name not in self._motions:
            self._motions[name] = _GlbMotion(self, name, names.index(name))
        return self._motions[name]


class _GlbMotion:
    def __init__(self, source: GlbSource, clip: str, index: int) -> None:
        self._source, self.clip, self._index = source, clip, index

    def timing(self) -> Timing:
        return Timing(self._animation.end_s)

    def unit_mm(self) -> float:
        return _METRE_MM

    def track(self, spot: Spot, place: Place) -> TrackedPoint:
        point, node = local_point_of(spot, "metres", place), self._find(spot.path, place)
        if self._source.glb.json.nodes[node].skin is not None or (node, "weights") in self._channels:
            message = f"{spot.path} is skinned or morphed, so its node does not say where it is."
            raise Unmeasured("unsupported_motion", message)
        hierarchy, names = self._source.hierarchy, self._source.names
        steps = [step for one in lineage(hierarchy, node) for step in steps_of(hierarchy, self._channels, one)]
        steps.append(scale_by(_METRE_MM))
        keys_s = np.concatenate([step.keys.times_s for step in steps if isinstance(step, Channel)] or [[]])
        anchor, parts = self._in_document(node, point)
        return TrackedPoint(
            spot.path,
            at=lambda times_s: _carry(point, steps, times_s),
            chain=lambda: TransformChain(point, [bounded(step, names.spelling) for step in steps], ROUNDING["single"]),
            keys_s=np.unique(keys_s).astype(str).astype(float),  # the shortest decimals, so that 0.1 is 0.1
            parts=parts,
            anchor=anchor,
        )

    @cached_property
    def _animation(self) -> NodeAnimation:
        return read_animation(Accessors(self._source.glb), self._index)

    @cached_property
    def _channels(self) -> dict[tuple[int, str], Channel]:
        return {(channel.node, channel.property): channel for channel in self._animation.channels}

    def _find(self, path: str, place: Place) -> int:
        names = self._source.names
        nodes = names.matches(path)
        if not nodes:
            advice = suggest(path, filter(None, self._source.hierarchy.names))
            raise Unmeasured("missing_target", f"The GLB has no node {quote(path)}. {advice}".strip())
        if len(nodes) > 1:
            remedy = f"Write one of: {listing(map(names.spelling, nodes[:12]))}."
            raise UserError(INVALID, f"{quote(path)} fits {len(nodes):,} nodes.", remedy, place)
        return nodes[0]

    def _in_document(self, node: int, point: Vec3) -> tuple[Anchor | None, tuple[str, ...]]:
        """Hang the point on a leaf that moves as its node does, if there is one."""
        document, hierarchy = self._source.document, self._source.hierarchy
        if not document or not (binding := binding_of(document)):
            return None, ()
        keyed = {one for one, property in self._channels if property != "weights"}

        def mover(one: int) -> int | None:
            return next((ancestor for ancestor in lineage(hierarchy, one) if ancestor in keyed), None)

        point_mm, own = space.points(apply(hierarchy.at_rest[node], point)), mover(node)
        nodes = binding.node_of.tolist()
        leaves = [nodes.index(node)] if node in nodes else (leaf for leaf, one in enumerate(nodes) if mover(one) == own)
        leaf = next((leaf for leaf in leaves if leaf not in binding.deformers or nodes[leaf] == node), None)
        if leaf is None:
            return Anchor(None, point_mm) if own is None else None, ()
        return Anchor(leaf, point_mm), (document.leaves[leaf].part.id,)


def _carry(point: Vec3, steps: list[Channel | Fixed], times_s: Floats) -> Floats:
    points = np.tile(np.array(point, float), (len(times_s), 1))
    for step in steps:
        if isinstance(step, Fixed):
            points = apply(step.matrix, points)
        elif step.property == "rotation":
            points = np.einsum("nij,nj->ni", rotation_matrices(values_over(step, times_s)), points)
        else:
            points = (np.multiply if step.property == "scale" else np.add)(points, values_over(step, times_s))
    return points
