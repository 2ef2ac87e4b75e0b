"""The model's millimetres, Z up, and matrices become glTF's metres, Y up, and quaternions."""

import numpy as np

from ....core.model.geometry import Floats, unit
from ....core.model.upright import upright_turn
from ....sidecar.mech.fields import UpAxis
from .container import Container

_DECIMALS = 9  # a nanometre; rounding also lets equal motions share their keys


def directions(vectors: Floats) -> Floats:
    return vectors[..., [0, 2, 1]] * np.array([1, 1, -1], vectors.dtype)


def points(points_mm: Floats) -> Floats:
    return directions(points_mm) / 1000


def turns(model_quaternions: Floats) -> Floats:
    return np.concatenate([directions(model_quaternions[..., :3]), model_quaternions[..., 3:]], axis=-1)


def stood_up(roots: list[int], up: UpAxis, container: Container) -> list[int]:
    """Return the scene's roots, under a node that turns the model upright if its Z is not up."""
    if up == "z":
        return roots
    rotation = tidy(turns(quaternions(upright_turn(up)))).tolist()
    return [container.add("nodes", {"name": f"{up.upper()} up", "rotation": rotation, "children": roots})]


def tidy(values: Floats) -> Floats:
    return np.round(values, _DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0


def quaternions(rotations: Floats) -> Floats:
    """Return (…, 4) unit quaternions x, y, z, w for (…, 3, 3) rotations."""
    (xx, yx, zx), (xy, yy, zy), (xz, yz, zz) = rotations.T
    # This is 4 q qᵀ. Every row is a multiple of q, and the one with the largest diagonal is the most exact.
    products = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    return unit(np.choose(np.diagonal(products).argmax(axis=-1), products).T)


def continuous(keys: Floats) -> Floats:
    """Give each of (k, …, 4) quaternions the sign nearest the one before it."""
    flips = np.where(np.einsum("k...i,k...i->k...", keys, np.concatenate([keys[:1], keys[:-1]])) < 0, -1, 1)
    return keys * np.cumprod(flips, axis=0)[..., None]


def decompose(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """Return glTF translations, rotations and scales for (n, 4, 4) placements. A mirror is a negative scale."""
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1)
    scales[np.linalg.det(linear) < 0, 0] *= -1
    return points(matrices[:, :3, 3]), turns(quaternions(linear / scales[:, None])), scales[:, [0, 2, 1]]
