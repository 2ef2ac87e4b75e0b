"""Bending tubes in a GLB. The written targets are blended as a player would, and compared with the clip."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepmotion.base.progress import Progress
from stepmotion.core import UserError
from stepmotion.core.frames.posed import drawn_mesh, world_matrices
from stepmotion.core.model.geometry import apply
from stepmotion.core.model.mesh import Mesh
from stepmotion.core.model.shape import Shape
from stepmotion.export.meshes.glb.fitting import KeyReducer
from support.commands import run
from support.glb import Glb
from support.glb_validator import complaints
from support.models import clip_script, model

CORD, ROD = "o1.2.3", "o1.1"
HELPERS = """
const line = (x, y = 0) => ({ normal: [0, 0, 1], segments: [{ kind: 'line', start: [0, 5, 5], end: [x, 5 + y, 5] }] });
const bend = (part, path, more) => m.get(part).deformTube({ rest: line(10), path, maxSegmentLength: 5, ...more });
"""


def morph(clip="run", **keys):
    return {"clip": clip, "deform": "morph", **keys}


@pytest.fixture
def rods(handmade, cube):
    """Make a model of the blocks `a` and `b`, which a clip can `bend` from a line along X to another `line`."""

    def make(body, mesh=None, **more):
        script = {"language": "javascript", "source": clip_script(HELPERS + body, "duration: 1, loop: false")}
        return handmade(dict.fromkeys("ab", mesh or cube()), animation=script, **more)

    return make


def drawn(document, part, clip, time, pose=None):
    """The corners of a part's triangles, and their normals, as the window shows them."""
    frame, leaf = document.frame(pose, clip, time), document.find(part).leaf_range.start
    mesh, matrix = drawn_mesh(document.assembly, frame, leaf), world_matrices(document.assembly, frame)[leaf]
    return apply(matrix, mesh.positions[mesh.triangles]), mesh.normals[mesh.triangles] @ matrix[:3, :3].T


def error_mm(glb, document, part, clip, times, start=0, pose=None):
    offsets = (glb.corners(part, time) - drawn(document, part, clip, start + time, pose)[0] for time in times)
    return max(np.linalg.norm(one, axis=-1).max() for one in offsets)


def targets(glb, part):
    return glb.primitives(part)[0].get("targets", [])


def test_bending_is_refused_by_name_with_the_ways_out(glb_of):
    with pytest.raises(UserError, match=r"bends cord \(#o1\.2\.3\)") as refusal:
        glb_of(model("tendon"), animation={"clip": "flex", "fps": 1})

    assert all(way in refusal.value.issue.remedy for way in ('"deform": "morph"', '"deform": "rest"', "video"))


def test_rest_exports_the_tube_as_written_and_keeps_its_rigid_motion(glb_of, as_exported):
    document = as_exported(model("tendon"))

    glb = glb_of(model("tendon"), animation={"clip": "straighten", "deform": "rest", "fps": 2})

    delta = document.frame(None, "straighten", 3).delta[-1]
    assert np.abs(glb.corners(CORD, 3) - apply(delta, drawn(document, CORD, None, None)[0])).max() < 1e-3
    assert glb.warnings == ["`deformTube` is dropped: the file holds the rest shape of cord (#o1.2.3)."]
    assert not targets(glb, CORD) and "deform" not in glb.summary


def test_the_blend_is_within_the_tolerance_on_the_whole_grid_and_the_summary_is_true(glb_of, as_exported):
    document, grid = as_exported(model("tendon")), np.arange(151) / 100

    glb = glb_of(model("tendon"), animation=morph("flex", fps=10, start=0.5, seconds=1.5), kinematics="raised")

    measured_mm = error_mm(glb, document, CORD, "flex", grid, start=0.5, pose="raised")
    count, vertices = len(targets(glb, CORD)), len(glb.array(glb.primitives(CORD)[0]["attributes"]["POSITION"]))
    assert 0.5 < measured_mm <= 1  # so it wastes no targets either
    assert glb.summary["channels"] == 2
    assert glb.summary["deform"] == {
        "mode": "morph",
        "nodes": 1,
        "targets": count,
        "bytes": 24 * vertices * count,
        "runtimeBytes": 32 * vertices * count,
        "refinedTriangles": len(glb.corners(CORD)),
        "deviationMm": pytest.approx(measured_mm, abs=1e-3),
        "toleranceMm": 1,
        "fitGridHz": 100,
    }
    for time in grid[::25]:
        cosines = np.sum(glb.normals(CORD, time) * drawn(document, CORD, "flex", 0.5 + time, "raised")[1], axis=-1)
        assert np.degrees(np.arccos(min(1, cosines.min()))) < 5
    assert np.array_equal(glb.corners(CORD), glb.corners(CORD, 0))
    assert glb.warnings == ["The braid of cord (#o1.2.3) is shading only, which a GLB does not hold. A video shows it."]
    assert complaints(glb.path) == []


def test_a_tube_rests_until_it_is_bent_and_may_then_move_as_well(glb_of, as_exported):
    document = as_exported(model("tendon"))

    glb = glb_of(model("tendon"), animation=morph("straighten", fps=4, start=0.5, deformTolerance=0.1))

    rest = document.frame(None, "straighten", 1).shapes[3].rest
    for time in (0, 0.25, 0.5 - 1 / 96):
        assert np.abs(glb.corners(CORD, time) - rest.positions[rest.triangles]).max() < 1e-3
    assert error_mm(glb, document, CORD, "straighten", np.arange(0.5, 2.51, 0.125), start=0.5) < 0.1
    assert glb.animated(CORD) == ["rotation", "weights"]
    assert (len(targets(glb, CORD)), glb.summary["channels"], glb.warnings) == (2, 1, [])
    assert complaints(glb.path) == []


def test_the_result_line_sums_up_the_bake(rods, tmp_path):
    ran = run("glb", "build", rods("bend('a', line(10 + t));"), tmp_path / "a.glb", "--animation", morph())

    summary = "1 moving, morph on 1 of them: 1 targets, 0mm of 1mm, 0.0 MiB at playback)"
    assert ran.out.endswith(f"a.glb (run, 30 samples @ 30 fps, 1s, {summary}\n")
    assert Glb(tmp_path / "a.glb").corners(ROD, 1)[..., 0].max() == pytest.approx(11)


@pytest.mark.parametrize(("fps", "rate_hz"), [(1, 96), (7, 98), (24, 96), (30, 120), (60, 240)])
def test_the_grid_is_finer_than_the_keys(fps, rate_hz, rods, glb_of, as_exported):
    path = rods("bend('a', line(10 + 3 * Math.sin(150 * t)));")

    glb = glb_of(path, animation=morph(fps=fps, seconds=0.2))

    assert glb.summary["deform"]["fitGridHz"] == rate_hz
    assert error_mm(glb, as_exported(path), ROD, "run", np.arange(0, 0.2, 1 / rate_hz)) <= 1


def test_each_tube_has_the_targets_that_it_needs_for_the_tolerance(rods, glb_of, as_exported):
    path = rods("bend('a', line(10 + 20 * t * t)); bend('b', line(10 + 20 * t));")

    loose, tight = (glb_of(path, f"{mm}.glb", animation=morph(deformTolerance=mm)) for mm in (1, 0.01))

    # A parabola of 20 t² strays 5 h² from a chord h long, so h is 0.45 s for 1 mm and 0.045 s for 0.01 mm.
    assert [len(targets(glb, part)) for glb in (loose, tight) for part in glb.parts] == [3, 1, 24, 1]
    assert error_mm(tight, as_exported(path), ROD, "run", np.arange(121) / 120) <= 0.01


def test_a_shape_that_comes_again_uses_its_target_again(rods, glb_of, as_exported):
    path = rods("bend('a', line(Math.floor(8 * t) % 2 ? 20 : 10));")

    glb = glb_of(path, animation=morph())

    assert len(targets(glb, ROD)) == 1
    assert error_mm(glb, as_exported(path), ROD, "run", np.arange(0.05, 1, 0.125)) < 1e-3


def test_a_tube_held_in_one_shape_has_no_targets_and_its_twin_is_untouched(rods, glb_of, as_exported):
    path = rods("bend('a', line(20, 20)); m.get('b').translate([t, 0, 0]);")

    glb = glb_of(path, animation=morph())

    assert not targets(glb, ROD) and glb.animated(ROD) == []
    assert [error_mm(glb, as_exported(path), part, "run", [0.5]) < 1e-3 for part in glb.parts] == [True, True]
    assert (glb.summary["channels"], glb.summary["deform"]["nodes"], glb.summary["deform"]["targets"]) == (1, 0, 0)


@pytest.mark.parametrize(("twist", "kinds", "size"), [(4.9, ["POSITION"], 16), (5.1, ["POSITION", "NORMAL"], 32)])
def test_normals_have_deltas_only_if_they_turn_five_degrees(twist, kinds, size, rods, glb_of):
    glb = glb_of(rods(f"bend('a', line(10), {{ twistDeg: {twist} * t }});"), animation=morph())

    (target,) = targets(glb, ROD)
    assert list(target) == kinds
    assert glb.summary["deform"]["runtimeBytes"] == size * len(glb.array(target["POSITION"]))


def test_a_mirrored_tube_with_colours_and_curves_morphs_whole(rods, cube, glb_of, as_exported):
    mirror = [[-1, 0, 0, 10], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    path = rods("bend('a', line(10, 10 * t));", cube(painted=1, curve=True), placements={"a": mirror})

    glb = glb_of(path, animation=morph())

    corners, wanted = glb.corners(ROD, 1), drawn(as_exported(path), ROD, "run", 1)[0]
    assert np.sort(corners.sum(axis=1), axis=0) == pytest.approx(np.sort(wanted.sum(axis=1), axis=0), abs=1e-3)
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(1000 * np.sqrt(2), rel=1e-4)
    assert len(glb.primitives(ROD)) == 3 and complaints(glb.path) == []


@pytest.mark.parametrize("change", ["rest: line(t < 0.5 ? 10 : 11)", "maxSegmentLength: t < 0.5 ? 5 : 4"])
def test_a_changing_rest_is_refused_unless_the_span_avoids_it(change, rods, glb_of):
    path = rods(f"bend('a', line(10 + t), {{ {change} }});")

    with pytest.raises(UserError, match=re.escape("maxSegmentLength of a (#o1.1) changes")) as refusal:
        glb_of(path, animation=morph())

    assert refusal.value.issue.place.time_s == 0.5
    assert glb_of(path, animation=morph(start=0.5)).summary["deform"]["targets"] == 1


def test_too_much_playback_memory_is_refused_before_any_target_is_kept(rods, glb_of, monkeypatch):
    path, stages = rods("bend('o1', line(10, 20 * t * t));"), []
    needed = glb_of(path, animation=morph()).summary["deform"]["runtimeBytes"]
    limit = "stepmotion.export.meshes.glb.morphing.PLAYBACK_BYTES"

    monkeypatch.setattr(limit, needed)
    assert glb_of(path, animation=morph(), force=True).summary["deform"]["nodes"] == 2
    monkeypatch.setattr(limit, needed - 1)
    with pytest.raises(UserError, match=re.escape("a (#o1.1), b (#o1.2)")) as refusal:
        glb_of(path, animation=morph(), force=True, progress=Progress(stages.append))

    assert stages[-1].title == "Fitting morph targets"
    ways = ("deformTolerance", "seconds", "--mesh-tolerance", "maxSegmentLength")
    assert all(way in refusal.value.issue.remedy for way in ways)


def test_morph_without_tubes_and_tubes_that_are_hidden_cost_nothing(rods, glb_of):
    path = rods("bend('a', line(10 + t)); m.get('b').translate([t, 0, 0]);")

    for animation in ("run", morph()):
        glb = glb_of(path, animation=animation, hide="#a")
        assert "deform" not in glb.summary and glb.warnings == []


@given(st.integers(0, 2**32 - 1), st.floats(0.01, 10))
def test_a_fit_keeps_any_wandering_within_its_tolerance(seed, tolerance_mm):
    times = np.arange(60) / 96
    positions = np.random.default_rng(seed).normal(0, 0.05, (60, 8, 3)).cumsum(axis=0).cumsum(axis=0).astype(np.float32)
    normals, nothing = np.zeros((8, 3), np.float32), np.zeros(0, int)
    rest = Mesh(positions[0], normals, nothing, nothing, nothing)
    fit = KeyReducer(Shape(rest, positions[0], normals), tolerance_mm)

    for sample in range(1, 60):
        fit.add(sample, times[sample], Shape(rest, positions[sample], normals))
    fit.close()

    keys = [sample for sample, _ in fit.keys]
    blended = np.apply_along_axis(lambda values: np.interp(times, times[keys], values[keys]), 0, positions)
    assert np.linalg.norm(blended - positions, axis=2).max() <= tolerance_mm
