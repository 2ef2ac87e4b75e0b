import numpy as np
import pytest

from stepmotion.core.finding.surfaces import FittedSurfaces
from stepmotion.core.model.geometry import rotation, unit
from stepmotion.core.model.mesh import Mesh

TURN, SHIFT = rotation((1, 2, 3), 50), np.array([30.0, -20, 7])


def swept(radii, heights, turns=1.0, pitch=0.0):
    """One face, made by screwing a profile about a tilted axis. It looks outward if the profile rises."""
    angles, radii, heights = (
        np.linspace(0, 2 * np.pi * turns, int(24 * turns) + 1)[:, None],
        np.array(radii),
        np.array(heights),
    )
    cos, sin, lead = np.cos(angles), np.sin(angles), pitch / (2 * np.pi)
    points = np.stack(np.broadcast_arrays(radii * cos, radii * sin, heights + lead * angles), axis=-1)
    around = np.stack(np.broadcast_arrays(-radii * sin, radii * cos, lead), axis=-1)
    along = np.stack(
        np.broadcast_arrays(np.gradient(radii) * cos, np.gradient(radii) * sin, np.gradient(heights)), axis=-1
    )
    grid = np.arange(points.size // 3).reshape(points.shape[:2])
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    positions, normals = points.reshape(-1, 3) @ TURN.T + SHIFT, unit(np.cross(around, along)).reshape(-1, 3) @ TURN.T
    return FittedSurfaces(
        Mesh(np.float32(positions), np.float32(normals), triangles, np.array([0, len(triangles)]), np.zeros(1, int))
    )


@pytest.mark.parametrize(
    ("face", "radius", "is_hole", "is_thread"),
    [
        (([4, 4], [0, 10]), 4, False, False),
        (([4, 4], [10, 0], 0.5), 4, True, False),
        (([4, 3.5], [0, 10]), 3.75, False, False),  # a moulded pin, with draft
        (([3, 2.46], [0, 0.31], 8, 1.0), 2.73, False, True),  # a flank of M6
        (([3, 2.46], [0.31, 0], 8, 1.0), 2.73, True, True),
    ],
)
def test_a_pin_or_a_hole_is_known_from_its_mesh(face, radius, is_hole, is_thread):
    (found,) = swept(*face).rounds
    assert (found["radius"], found["is_hole"], found["is_thread"]) == (
        pytest.approx(radius, abs=0.02),
        is_hole,
        is_thread,
    )
    misses = np.cross([found["direction"], found["middle"] - SHIFT], TURN[:, 2])
    np.testing.assert_allclose(misses, 0, atol=1e-3)


@pytest.mark.parametrize("face", [([4, 4], [0, 10], 0.25), ([6, 3], [0, 3]), ([6, 3], [0, 0])])
def test_a_fillet_a_chamfer_and_a_shoulder_are_no_pins(face):
    assert not len(swept(*face).rounds)
