"""Assemblies and meshes built in memory, for tests that need no STEP file."""

import numpy as np

from stepmotion.core.model.assembly import Assembly, Node, build_tree
from stepmotion.core.model.geometry import identities
from stepmotion.core.model.mesh import Mesh


def rod(length=40.0, radius=1.0, sides=12):
    """A closed cylinder from the origin along +X, with vertices at its ends only and a seam for a CAD edge."""
    angles = np.arange(sides) * 2 * np.pi / sides
    outward = np.column_stack([np.zeros(sides), np.cos(angles), np.sin(angles)])
    near, far = outward * radius, outward * radius + [length, 0, 0]
    along = np.tile([1.0, 0, 0], (sides, 1))
    this, following = np.arange(sides), np.roll(np.arange(sides), -1)
    wall = np.hstack([[this, following, following + sides], [this, following + sides, this + sides]]).T
    fan = np.column_stack([np.zeros(sides - 2, int), this[1:-1], this[2:]])
    return Mesh(
        positions=np.vstack([near, far, near, far]).astype(np.float32),
        normals=np.vstack([outward, outward, -along, along]).astype(np.float32),
        triangles=np.vstack([wall, fan[:, ::-1] + 2 * sides, fan + 3 * sides]).astype(np.int32),
        face_starts=np.cumsum([0, len(wall), len(fan), len(fan)]),
        face_slots=np.zeros(3, int),
        edges=np.array([[0, sides]], np.int32),
    )


def assembly_of(children, mesh=None, placements=None):
    """A child is a leaf's label, or a group as (label, children). Every leaf shares the one mesh."""
    nodes = [Node(-1, "root", "root")]

    def add(parent, items):
        for item in items:
            label, own = (item, []) if isinstance(item, str) else item
            nodes.append(Node(parent, label, f"the {label}"))
            add(len(nodes) - 1, own)

    add(0, children)
    tree = build_tree(nodes, "root")
    count = len(tree[0].leaf_range)
    placements = identities(count) if placements is None else np.array(placements)
    return Assembly(tree, (mesh or rod(),), np.zeros(count, int), placements, np.full((count, 4), np.nan))


def volume(mesh):
    return np.linalg.det(mesh.positions.astype(float)[mesh.triangles]).sum() / 6
