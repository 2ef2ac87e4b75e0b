import numpy as np
import pytest
from numpy.testing import assert_allclose

from stepmotion.core.clips.tubes.paths import Paths
from stepmotion.core.clips.tubes.projection import project
from stepmotion.core.clips.tubes.spec import TubeFault
from stepmotion.core.model.geometry import rotation, unit
from support.tube_paths import along_x, arc, bezier, line, path, turning_left

FRACTIONS = np.linspace(0, 1, 41)
ORIGIN = [0, 0, 0]


def frames_of(spec, fractions=FRACTIONS, twist_deg=0.0):
    return Paths([spec], "path", twist_deg).frames(0, np.asarray(fractions, float))


def finely_stepped(points, normal, steps=20_000):
    """Return arc lengths, centres, tangents and normals of a Bézier, transported one small step at a time."""
    t = np.linspace(0, 1, steps + 1)[:, None]
    p0, p1, p2, p3 = points
    centres = (1 - t) ** 3 * p0 + 3 * (1 - t) ** 2 * t * p1 + 3 * (1 - t) * t**2 * p2 + t**3 * p3
    tangents = unit((1 - t) ** 2 * (p1 - p0) + 2 * (1 - t) * t * (p2 - p1) + t**2 * (p3 - p2))
    normals = []
    for tangent in tangents[::4]:
        normal = normal - (normal @ tangent) * tangent
        normals.append(normal)
    lengths = np.append(0, np.cumsum(np.linalg.norm(np.diff(centres, axis=0), axis=1)))
    return lengths[::4], centres[::4], tangents[::4], unit(normals)


def test_the_first_normal_loses_its_part_along_the_path():
    frames = frames_of(path(line([1, 2, 3], [11, 2, 3]), normal=[5, 0, 2]), [0.3])

    assert_allclose(np.hstack(frames[:4]).T, [[4, 2, 3], [0, 0, 1], [0, -1, 0], [1, 0, 0]], atol=1e-12)
    assert not frames.curvatures.any()


@pytest.mark.parametrize("sweep_deg", [1, 90, -135, 360])
def test_frames_turn_with_an_arc_about_its_axis(sweep_deg):
    axis, center, radial = np.array([1.0, 2, 2]), np.array([5.0, -1, 2]), np.array([8.0, -8, 4])
    normal = unit(radial) + unit(axis)
    spec = path(arc(center + radial, center, sweep_deg, axis), normal=normal)

    frames = frames_of(spec)

    turns = np.array([rotation(axis, sweep_deg * fraction) for fraction in FRACTIONS])
    assert Paths([spec], "path").lengths_mm == pytest.approx([12 * np.radians(abs(sweep_deg))], abs=1e-9)
    assert_allclose(frames.centres.T, center + turns @ radial, atol=1e-6)
    assert_allclose(frames.normals.T, turns @ unit(normal), atol=1e-5)
    curvatures = frames.curvatures[0] * frames.normals + frames.curvatures[1] * frames.binormals
    assert_allclose(curvatures.T, -turns @ radial / 144, atol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_a_bezier_has_true_arc_length_and_transported_frames(seed):
    random = np.random.default_rng(seed)
    points, normal = random.uniform(-30, 30, (4, 3)), random.normal(size=3)
    lengths, centres, tangents, normals = (values[::125] for values in finely_stepped(points, normal))
    spec = path(bezier(*points), normal=normal)

    frames = frames_of(spec, lengths / lengths[-1])

    assert Paths([spec], "path").lengths_mm == pytest.approx([lengths[-1]], abs=1e-4)
    assert_allclose(frames.centres.T, centres, atol=5e-4)
    assert_allclose(frames.tangents.T, tangents, atol=1e-3)
    assert_allclose(frames.normals.T, normals, atol=2e-3)


def test_the_normal_does_not_flip_where_the_curve_bends_the_other_way():
    frames = frames_of(path(bezier(ORIGIN, [10, 0, 0], [10, 10, 0], [20, 10, 0]), normal=[0, 1, 0]))

    assert frames.curvatures[0, 0] > 0 > frames.curvatures[0, -1]
    assert_allclose(frames.binormals.T, [[0, 0, 1]] * len(FRACTIONS), atol=1e-9)


def test_three_quarter_turns_round_an_octant_roll_the_normal_by_its_area():
    spec = path(
        arc(ORIGIN, [0, 5, 0], 90),
        arc([5, 5, 0], [5, 5, 5], 90, axis=[1, 0, 0]),
        arc([5, 10, 5], [10, 10, 5], 90, axis=[0, 1, 0]),
    )

    frames = frames_of(spec, [1])

    assert_allclose(np.hstack([frames.tangents, frames.normals]).T, [[1, 0, 0], [0, -1, 0]], atol=1e-9)


def test_exactly_at_a_join_the_earlier_segment_counts():
    quarter_mm = 5 * np.pi / 2
    paths = Paths([path(line([-quarter_mm, 0, 0], ORIGIN), arc(ORIGIN, [0, 5, 0], 90))], "path")
    join = quarter_mm / paths.lengths_mm[0]

    curvatures = paths.frames(0, np.array([join, join + 1e-9])).curvatures

    assert np.hypot(*curvatures) == pytest.approx([0, 0.2])


def test_paths_worked_out_together_equal_each_alone():
    backwards = path(line(ORIGIN, [-5, 0, 0]))
    specs = [along_x(), backwards, turning_left(7, 200), path(bezier(ORIGIN, [9, 0, 0], [9, 9, 4], [0, 9, 9]))]
    twists_deg = [0, 10, -725, 90]

    together = Paths(specs, "path", twists_deg)

    for index, (spec, twist_deg) in enumerate(zip(specs, twists_deg, strict=True)):
        alone = frames_of(spec, twist_deg=twist_deg)
        assert_allclose(np.vstack(together.frames(index, FRACTIONS)), np.vstack(alone), atol=1e-9)


FIRST = line([-5, 0, 0], ORIGIN)


@pytest.mark.parametrize(
    ("segment", "cause"),
    [
        (line(ORIGIN, [5e-8, 0, 0]), "is a line with no length"),
        (line(ORIGIN, [1e12, 0, 0]), "holds a number beyond"),
        (arc(ORIGIN, [0, 5, 0], 90, axis=ORIGIN), "zero axis"),
        (arc(ORIGIN, ORIGIN, 90), "no radius"),
        (arc(ORIGIN, [0, 5, 0], 1e-6), "no sweep"),
        (arc(ORIGIN, [0, 5, 0], -360.01), "more than 360°"),
        (arc(ORIGIN, [0, 5, 0.001], 90), "starts 0.001 mm off the plane"),
        (bezier(ORIGIN, ORIGIN, [5, 0, 0], [9, 3, 0]), "comes to a stop"),
        (bezier(ORIGIN, [5, 0, 0], [9, 3, 0], [9, 3, 0]), "comes to a stop"),
        (bezier(ORIGIN, [1, 0, 0], [-1, 0, 0], [3, 0, 0]), "comes to a stop"),
        (bezier(ORIGIN, [3e8 + 0.1, 0, 0], [3e8 - 0.3, 0, 0], [1e8, 0, 0]), "has a cusp"),
        (bezier(ORIGIN, [9, 0, 0], [9.5, 0, 0], [2, 0, 0]), "has a cusp"),
        (bezier(ORIGIN, [6, 6, 0], [0, 6, 0], [6, 0, 0]), "has a cusp"),
        (line([0, 2e-5, 0], [5, 2e-5, 0]), "starts 2e-05 mm from the end"),
        (line(ORIGIN, [100, np.tan(np.radians(0.03)) * 100, 0]), "corner of 0.03°"),
        (arc(ORIGIN, [0, 5, 0], -90), "corner of 180°"),
    ],
)
def test_an_unsound_segment_is_refused_with_its_place_and_cause(segment, cause):
    with pytest.raises(TubeFault) as refusal:
        Paths([along_x(), path(FIRST, segment)], "rest")

    assert refusal.value.path == 1
    assert refusal.value.cause.startswith("rest.segments[1] ")
    assert cause in refusal.value.cause
    assert refusal.value.remedy


def test_a_join_within_the_tolerances_is_accepted():
    joined = path(FIRST, line([0, 9e-6, 0], [100, np.tan(np.radians(0.02)) * 100, 0]))

    assert Paths([joined], "path").lengths_mm == pytest.approx([105], abs=1e-4)


@pytest.mark.parametrize("normal", [ORIGIN, [-3, 0, 0], [1, 5e-8, 0], [0, 5e-8, 0]])
def test_a_normal_with_nothing_across_the_path_is_refused(normal):
    with pytest.raises(TubeFault, match=r"path\.normal is zero or points along"):
        Paths([path(FIRST, normal=normal)], "path")


@pytest.mark.parametrize("seed", range(6))
def test_projection_finds_the_nearest_point_of_a_path_that_winds(seed):
    random = np.random.default_rng(seed)
    joins, handles = random.uniform(-20, 20, (2, 7, 3))
    spec = path(
        *(bezier(joins[i], joins[i] + handles[i], joins[i + 1] - handles[i + 1], joins[i + 1]) for i in range(6))
    )
    paths, points = Paths([spec], "rest"), random.uniform(-25, 25, (3, 400))

    found = project(paths, points)

    dense = paths.frames(0, np.linspace(0, 1, 5000)).centres
    least_mm = np.linalg.norm(points[:, :, None] - dense[:, None], axis=0).min(axis=1)
    assert (np.linalg.norm(found.offsets, axis=0) < least_mm + 0.01).all()
    rebuilt = paths.frames(0, found.fractions).centres + np.einsum("kin,kn->in", found.axes, found.offsets)
    assert_allclose(rebuilt, points, atol=1e-9)
    inside = (found.fractions > 0) & (found.fractions < 1)
    assert np.abs(found.offsets[2, inside]).max() < 1e-3
