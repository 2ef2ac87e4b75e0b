"""Morph targets and skins are applied to vertices, in millimetres with Z up."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...model.creases import area_vectors
from ...model.geometry import Floats, Ints, apply
from ...model.mesh import Mesh
from ...model.shape import Shape
from . import space
from .accessors import Accessors
from .meshes import DeformablePart


@dataclass(frozen=True, eq=False)
class Skin:
    joints: Ints  # (j,) nodes
    unbinding: Floats  # (j, 4, 4) from the mesh to each joint


def read_skin(accessors: Accessors, index: int) -> Skin:
    glb = accessors.glb
    skin = glb.item(glb.json.skins, index, "skins")
    glb.item(glb.json.nodes, max(skin.joints), "nodes")
    if skin.inverse_bind_matrices is None:
        return Skin(np.array(skin.joints), np.broadcast_to(np.eye(4), (len(skin.joints), 4, 4)))
    matrices = accessors.floats(skin.inverse_bind_matrices, "MAT4")[: len(skin.joints)]
    if len(matrices) < len(skin.joints):
        raise glb.damaged("a skin has fewer bind matrices than joints", f"skins[{index}]")
    return Skin(np.array(skin.joints), space.matrices(matrices.reshape(-1, 4, 4).transpose(0, 2, 1).astype(float)))


@dataclass(frozen=True, eq=False)
class Deformer:
    """A deformer bends one placed mesh by morph targets, a skin or both. With a skin, its placement is the identity."""

    body: DeformablePart
    node: int
    skin: Skin | None
    rest_weights: Floats  # (targets,)
    rest_world: Floats  # (nodes, 4, 4)
    placement: Floats  # (4, 4)

    @cached_property
    def as_written(self) -> Mesh:
        """The result is in the mesh's own coordinates."""
        if self.skin is None and not self.rest_weights.any():
            return self.body.part.mesh
        positions, normals = self._vertices(self.rest_weights, self.rest_world)
        return replace(self.body.part.mesh, positions=positions, normals=_unit(normals))

    def shape(self, weights: Floats | None, world: Floats) -> Shape:
        positions, normals = self._placed(*self._vertices(self.rest_weights if weights is None else weights, world))
        return Shape(self._rest, positions, normals, carry=partial(_carry, self._rest.positions, positions))

    @cached_property
    def _rest(self) -> Mesh:
        mesh = self.as_written
        positions, normals = self._placed(mesh.positions, mesh.normals)
        triangles = mesh.triangles[:, ::-1].copy() if np.linalg.det(self.placement) < 0 else mesh.triangles
        return replace(mesh, positions=positions, normals=normals, triangles=triangles)

    @cached_property
    def _for_normals(self) -> Floats:
        inverse = np.linalg.inv(self.placement[:3, :3])
        return (inverse / np.abs(inverse).max()).astype(np.float32)

    def _placed(self, positions: Floats, normals: Floats) -> tuple[Floats, Floats]:
        return apply(self.placement.astype(np.float32), positions), _unit(normals @ self._for_normals)

    def _vertices(self, weights: Floats, world: Floats) -> tuple[Floats, Floats]:
        body, mesh = self.body, self.body.part.mesh
        positions, normals = mesh.positions, mesh.normals
        if len(active := np.flatnonzero(weights)):  # a baked clip has hundreds of targets, and two at work
            shares = weights[active].astype(np.float32)
            positions = positions + np.tensordot(shares, body.shifts[active], 1)
            normals = normals + np.tensordot(shares, body.turns[active], 1)
            if not body.has_normals:
                normals = _from_triangles(positions, mesh.triangles)
        if self.skin:
            by_joint = (world[self.skin.joints] @ self.skin.unbinding)[:, :3].astype(np.float32).reshape(-1, 12)
            blends = (body.joint_weights[:, None] @ by_joint[body.joints]).reshape(-1, 3, 4)
            positions = np.einsum("vij,vj->vi", blends[:, :, :3], positions) + blends[:, :, 3]
            normals = np.einsum("vij,vj->vi", blends[:, :, :3], normals)
        return positions, normals


def _from_triangles(positions: Floats, triangles: Ints) -> Floats:
    areas = np.repeat(area_vectors(positions, triangles), 3, axis=0)
    sums = [np.bincount(triangles.ravel(), column, len(positions)) for column in areas.T]
    return np.column_stack(sums).astype(np.float32)


def _unit(normals: Floats) -> Floats:
    """Unlike `geometry.unit`, it stays in float32."""
    return normals / np.maximum(np.sqrt(np.einsum("vi,vi->v", normals, normals)), np.float32(1e-30))[:, None]


def _carry(before: Floats, after: Floats, points: Floats) -> Floats:
    """A point goes with the vertex nearest to it."""
    nearest = [np.square(before - point).sum(axis=1).argmin() for point in points]
    return points + (after[nearest].astype(float) - before[nearest])
