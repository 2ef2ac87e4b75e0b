import numpy as np
import pytest

from stepmotion.core.checks.clash.broad import overlapping
from stepmotion.core.checks.clash.surface import Interior
from stepmotion.core.checks.clash.thickness import thinnest_mm
from support.clashes import together
from support.solids import box, lathe


@pytest.mark.parametrize("count", [0, 1, 2, 3, 17, 64, 300])
def test_the_tree_finds_the_pairs_that_all_pairs_would(count):
    random = np.random.default_rng(count)
    lows = random.integers(0, 30, (count, 3)).astype(float)  # whole numbers, so that many only touch
    boxes = np.stack([lows, lows + random.choice([0, 1, 3, 40], (count, 3))], axis=1)
    meets = (boxes[:, None, 0] <= boxes[None, :, 1]).all(axis=2)
    assert overlapping(boxes).tolist() == np.argwhere(np.triu(meets & meets.T, 1)).tolist()


def test_the_inside_of_a_ring_is_not_its_hole():
    interior = Interior(*lathe([(5, 0), (10, 0), (10, 4), (5, 4), (5, 0)], 64))
    points = np.random.default_rng(1).uniform((-11, -11, -1), (11, 11, 5), (400, 3))
    radii = np.hypot(*points.T[:2])
    is_sure = np.abs(np.abs(radii - 7.5) - 2.5) > 0.02
    expected = (np.abs(radii - 7.5) < 2.5) & (np.abs(points[:, 2] - 2) < 2)
    assert [interior.holds_any(point[None]) for point in points[is_sure]] == expected[is_sure].tolist()


def test_a_fin_is_the_thinnest_of_a_block():
    positions, triangles = together(box((0, 0, 0), (50, 50, 50)), box((60, 0, 0), (60.2, 10, 10)))
    assert thinnest_mm(positions[triangles]) == pytest.approx(0.2)
