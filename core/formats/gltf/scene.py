"""A GLB's scene becomes an assembly, with the nodes that its leaves hang on."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ....base.issues import Issue, Place
from ....base.progress import Progress
from ....base.wording import count, quote
from ...model.appearance import SlotMaterials
from ...model.assembly import Assembly
from ...model.geometry import Floats
from ..meshfiles.imported import assemble, check_reach, nothing_to_show
from ..meshfiles.parts import MOST_COLORS
from . import space
from .accessors import Accessors
from .container import Glb
from .deforming import Deformer, read_skin
from .hierarchy import Hierarchy, read_hierarchy
from .instances import expand_instances
from .materials import MaterialReader
from .meshes import DeformablePart, join_primitives
from .playing import NodeBinding
from .primitives import POINTS, is_drawn, read_primitive, unpacked_numbers
from .tree import occurrence_tree

_COLLAPSED = 1e-12  # a scale this small is taken for zero
_SPECK = 1e-4  # the scale that stands in for it


@dataclass(frozen=True, eq=False)
class ImportedScene:
    assembly: Assembly
    materials: SlotMaterials  # for each leaf
    binding: NodeBinding


def read_scene(accessors: Accessors, name: str, progress: Progress) -> ImportedScene:
    glb, issues = accessors.glb, []
    owners = expand_instances(accessors)
    hierarchy = read_hierarchy(glb)
    roots = _roots(glb, hierarchy, issues)
    in_scene = hierarchy.with_descendants(np.isin(np.arange(len(hierarchy.parents)), roots)).tolist()
    meshes = [node.own_mesh if is_in else None for node, is_in in zip(glb.json.nodes, in_scene, strict=True)]
    bodies = _read_bodies(accessors, Counter(mesh for mesh in meshes if mesh is not None), issues, progress)
    if not bodies:
        raise nothing_to_show()
    tree, nodes = occurrence_tree(glb.json, hierarchy, roots, np.array([mesh in bodies for mesh in meshes]))
    leaf_bodies = [bodies[glb.json.nodes[node].mesh or 0] for node in nodes]

    world = space.matrices(hierarchy.at_rest)
    check_reach(world)
    placements = _invertible(world[nodes])
    deformers = _deformers(accessors, nodes, owners, leaf_bodies, world, placements)
    parts = [body.part for body in leaf_bodies]
    for leaf, deformer in deformers.items():
        placements[leaf] = deformer.placement
        if deformer.as_written is not parts[leaf].mesh:
            parts[leaf] = replace(parts[leaf], mesh=deformer.as_written)
    assembly = assemble(tree, name, parts, placements, "m", tuple(dict.fromkeys(issues)))
    binding = NodeBinding(hierarchy, np.array(nodes), placements, deformers)
    return ImportedScene(assembly, [body.materials for body in leaf_bodies], binding)


def _roots(glb: Glb, hierarchy: Hierarchy, issues: list[Issue]) -> list[int]:
    scenes = glb.json.scenes
    if not scenes:
        return np.flatnonzero(hierarchy.parents < 0).tolist()
    scene = glb.item(scenes, glb.json.scene, "scenes")
    for root in scene.nodes:
        glb.item(glb.json.nodes, root, "nodes")
        if hierarchy.parents[root] >= 0:
            raise glb.damaged("a root of the scene has a parent", f"nodes[{root}]")
    if len(scenes) > 1:
        shown = quote(scene.name) if scene.name else f"number {glb.json.scene}"
        message = f"The file has {count(len(scenes), 'scene')}, and only its default, {shown}, is shown."
        issues.append(Issue.note("glb.scenes", message, "Export another on its own to see it.", Place(glb.file_name)))
    return list(dict.fromkeys(scene.nodes))


def _read_bodies(
    accessors: Accessors, uses: Counter[int], issues: list[Issue], progress: Progress
) -> dict[int, DeformablePart]:
    """Return the meshes that have something to draw. `uses` says how often each is placed."""
    glb, place = accessors.glb, Place(accessors.glb.file_name)
    meshes = {index: glb.item(glb.json.meshes, index, "meshes") for index in uses}
    targets = {index: mesh.target_count for index, mesh in meshes.items()}
    drawn = {index: [one for one in mesh.primitives if is_drawn(accessors, one)] for index, mesh in meshes.items()}
    for index, entries in drawn.items():
        accessors.spend(uses[index] * sum(unpacked_numbers(accessors, entry, targets[index]) for entry in entries))

    materials, bodies = MaterialReader(glb, issues), {}
    for done, (index, entries) in enumerate(drawn.items()):
        progress.report("Reading meshes", done, len(drawn))
        primitives = [read_primitive(accessors, entry, targets[index]) for entry in entries]
        if primitives := [primitive for primitive in primitives if len(primitive.cells)]:
            bodies[index] = join_primitives(primitives, materials)
        if any(primitive.tints is not None for primitive in primitives):
            message = f"Vertex colours are drawn as each triangle's mean colour, in up to {MOST_COLORS} shades."
            issues.append(Issue.note("glb.vertex_colors", message, place=place))
    if any(entry.mode == POINTS for mesh in meshes.values() for entry in mesh.primitives):
        issues.append(Issue.note("glb.points", "Points are not drawn; only triangles and lines are.", place=place))
    return bodies


def _deformers(
    accessors: Accessors,
    nodes: list[int],
    owners: dict[int, int],
    bodies: list[DeformablePart],
    world: Floats,
    placements: Floats,
) -> dict[int, Deformer]:
    """An instance is morphed by the animation of the node that `owners` gives for it."""
    gltf, skin_at = accessors.glb.json, cache(partial(read_skin, accessors))
    deformers = {}
    for leaf, (index, body) in enumerate(zip(nodes, bodies, strict=True)):
        node = gltf.nodes[index]
        skin = skin_at(node.skin) if node.skin is not None and body.joints.size else None
        if skin and body.joints.max() >= len(skin.joints):
            raise accessors.glb.damaged("a vertex follows a joint that its skin lacks", f"nodes[{index}]")
        if skin or len(body.shifts):
            weights = np.zeros(len(body.shifts))
            given = (node.weights or gltf.meshes[node.mesh or 0].weights)[: len(weights)]
            weights[: len(given)] = given
            deformers[leaf] = Deformer(
                body, owners.get(index, index), skin, weights, world, np.eye(4) if skin else placements[leaf]
            )
    return deformers


def _invertible(placements: Floats) -> Floats:
    """Files hide a part by scaling it to nothing, from which no motion could grow it again. It becomes a speck."""
    left, scales, right = np.linalg.svd(placements[:, :3, :3])
    is_lost = scales <= _COLLAPSED * np.maximum(scales[:, :1], 1)
    scales = np.where(is_lost, _SPECK * np.where(is_lost[:, :1], 1, scales[:, :1]), scales)
    mended = is_lost.any(axis=1)
    placements[mended, :3, :3] = (left * scales[:, None] @ right)[mended]
    return placements
