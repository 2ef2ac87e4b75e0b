"""EXT_mesh_gpu_instancing becomes plain glTF: a node for each instance, below the node that lists them."""

from collections.abc import Mapping

from msgspec.structs import replace

from ...model.assembly import check_size
from . import schema
from .accessors import Accessors

EXTENSION = "EXT_mesh_gpu_instancing"
_TYPES = {"TRANSLATION": "VEC3", "ROTATION": "VEC4", "SCALE": "VEC3"}


def expand_instances(accessors: Accessors) -> dict[int, int]:
    """Change the GLB's JSON, and return the node that each new one came from. The file's own keep their numbers."""
    glb, owners = accessors.glb, {}
    nodes = list(glb.json.nodes)
    for index, node in enumerate(glb.json.nodes):
        if node.mesh is None or not (attributes := node.extensions.instancing.attributes):
            continue
        counts = {accessors.declared(accessor).count for accessor in attributes.values()}
        if len(counts) > 1:
            raise glb.damaged("the arrays of a node's instances differ in length", f"nodes[{index}]")
        numbers = range(len(nodes), len(nodes) + counts.pop())
        check_size(len(owners) + len(numbers), 1)
        name = node.name or glb.item(glb.json.meshes, node.mesh, "meshes").name
        columns = _columns(accessors, attributes)
        for row in range(len(numbers)):
            own = {key: tuple(column[row]) for key, column in columns.items()}
            instance = schema.NodeEntry(name=name and f"{name}:{row + 1}", mesh=node.mesh, skin=node.skin)
            nodes.append(replace(instance, weights=node.weights, **own))
        nodes[index] = replace(node, children=(*numbers, *node.children))
        owners |= dict.fromkeys(numbers, index)
    glb.json = replace(glb.json, nodes=tuple(nodes))
    return owners


def _columns(accessors: Accessors, attributes: Mapping[str, int]) -> dict[str, list[list[float]]]:
    """Return the instances' transforms, under the keys that a node has for them."""
    given = _TYPES.keys() & attributes.keys()
    return {key.lower(): accessors.floats(attributes[key], _TYPES[key]).tolist() for key in given}
