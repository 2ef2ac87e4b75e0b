"""A part that has several solids can be split into bodies, each a leaf of its own under that part.

A part is split only once something needs one of its bodies apart from the others, so other models pay nothing.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from .assembly import Assembly, Occurrence, PartBody
from .geometry import Floats, Ints
from .mesh import Mesh

_NO_INDICES = np.zeros(0, np.int32)
_NO_POINTS = np.zeros((0, 3), np.float32)
NO_MESH = Mesh(_NO_POINTS, _NO_POINTS, _NO_INDICES.reshape(0, 3), np.zeros(1, np.int32), _NO_INDICES)


def split(assembly: Assembly, part_ids: Collection[str]) -> Assembly:
    """Return the assembly with these leaves split as well as any that already are.

    Every body has a fixed place after the parts' own meshes, whether it is used or not. The kernel numbers them so too.
    """
    whole, part_ids = assembly.whole, {*part_ids, *(part.id for part in assembly.split_parts)}
    counts = [len(whole.bodies.get(index, ())) for index in range(len(whole.meshes))]
    first_mesh = list(accumulate(counts, initial=len(whole.meshes)))
    meshes, own_colors = [*whole.meshes, *[NO_MESH] * sum(counts)], np.full((first_mesh[-1], 4), np.nan)
    for index in {whole.whole_mesh_of(whole.by_id[one]) for one in part_ids}:
        for place, (mesh, color) in enumerate(
            _body_meshes(whole.meshes[index], whole.bodies[index]), first_mesh[index]
        ):
            meshes[place], own_colors[place] = mesh, color
    occurrences = tuple(_split_tree(whole, part_ids))
    leaves = [one for one in occurrences if one.is_leaf]
    source = source_leaves(leaves, whole)
    mesh_of, hidden = whole.mesh_of[source], whole.hidden[source]
    for index, leaf in enumerate(leaves):
        if leaf.body_number:
            hidden[index] |= whole.bodies[mesh_of[index]][leaf.body_number - 1].is_hidden
            mesh_of[index] = first_mesh[mesh_of[index]] + leaf.body_number - 1
    return replace(
        whole,
        occurrences=occurrences,
        meshes=tuple(meshes),
        mesh_of=mesh_of,
        placements=whole.placements[source],
        colors=np.where(np.isnan(own_colors[mesh_of]), whole.colors[source], own_colors[mesh_of]),
        hidden_leaves=np.flatnonzero(hidden).tolist(),
        key=object(),
        unsplit=whole,
    )


def parts_with_bodies(assembly: Assembly, hidden_only: bool = False) -> set[str]:
    """Return the ids of the file's leaves that have bodies, or else of those of which the file hides a body."""
    whole = assembly.whole
    meshes = [index for index, own in whole.bodies.items() if not hidden_only or any(one.is_hidden for one in own)]
    return {whole.leaves[leaf].id for leaf in np.flatnonzero(np.isin(whole.mesh_of, meshes))}


def source_leaves(leaves: Sequence[Occurrence], former: Assembly) -> Ints:
    """Return, for each leaf, the index of the one that it is or lies in, in an assembly that is split less."""
    return np.array([(former.by_id.get(leaf.id) or former.by_id[leaf.whole.id]).leaf_range.start for leaf in leaves])


def _split_tree(whole: Assembly, part_ids: Collection[str]) -> Iterator[Occurrence]:
    added = [len(whole.bodies_of(leaf)) - 1 if leaf.id in part_ids else 0 for leaf in whole.leaves]
    moved = [index + more for index, more in enumerate(accumulate(added, initial=0))]
    copies = {one: replace(one) for one in whole.occurrences}
    for one, copy in copies.items():
        copy.parent, copy.children = one.parent and copies[one.parent], tuple(map(copies.__getitem__, one.children))
        copy.leaf_range = range(moved[one.leaf_range.start], moved[one.leaf_range.stop])
        yield copy
        if one.id in part_ids:
            copy.children = tuple(_body_occurrences(copy, whole.bodies_of(one)))
            for body, leaf in zip(copy.children, copy.leaf_range, strict=True):
                body.leaf_range = range(leaf, leaf + 1)
            yield from copy.children


def all_bodies(assembly: Assembly) -> Iterator[Occurrence]:
    """Yield every body of the model. Until its part is split, a body has that part's leaf."""
    part_ids = parts_with_bodies(assembly)
    for part in assembly.occurrences if part_ids else ():
        if part.id in part_ids:
            yield from part.children or _body_occurrences(part, assembly.bodies_of(part))


def _body_occurrences(part: Occurrence, bodies: Sequence[PartBody]) -> Iterator[Occurrence]:
    for number, body in enumerate(bodies, 1):
        identifier, name = f"{part.id}.b{number}", body.name or f"Body {number}"
        yield Occurrence(identifier, identifier, name, True, part, (), part.leaf_range, body_number=number)


def _body_meshes(mesh: Mesh, bodies: Sequence[PartBody]) -> Iterator[tuple[Mesh, Floats]]:
    """Yield each body's mesh, and its colour or NaN. The faces of the others stay, empty, so that no number changes."""
    first_vertex = 0
    face_stops = [*(body.face_stop for body in bodies[:-1]), len(mesh.face_slots)]
    for number, (first_face, face_stop) in enumerate(pairwise([0, *face_stops]), 1):
        first, stop = mesh.face_starts[[first_face, face_stop]]
        triangles = mesh.triangles[first:stop]
        vertex_stop = len(mesh.positions) if number == len(bodies) else triangles.max(initial=first_vertex - 1) + 1
        edges, curves = ((first_vertex <= one[:, 0]) & (one[:, 0] < vertex_stop) for one in (mesh.edges, mesh.curves))
        used, own_slots = np.unique(mesh.face_slots[first_face:face_stop], return_inverse=True)
        has_one_color = len(used) == 1 and used[0] > 0
        slots = np.zeros_like(mesh.face_slots)
        slots[first_face:face_stop] = 0 if has_one_color else own_slots + (0 not in used)
        body = Mesh(
            mesh.positions[first_vertex:vertex_stop],
            mesh.normals[first_vertex:vertex_stop],
            triangles - first_vertex,
            np.clip(mesh.face_starts, first, stop) - first,
            slots,
            mesh.palette[:0] if has_one_color else mesh.palette[used[used > 0] - 1],
            mesh.edges[edges] - first_vertex,
            mesh.curves[curves] - first_vertex,
            mesh.edge_numbers[edges],
            mesh.curve_numbers[curves],
            mesh.origin,
        )
        yield body, mesh.palette[used[0] - 1] if has_one_color else np.full(4, np.nan)
        first_vertex = int(vertex_stop)
