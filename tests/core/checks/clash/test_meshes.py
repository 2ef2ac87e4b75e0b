"""Interference where there are only meshes."""

from dataclasses import replace

import numpy as np
import pytest

from stepmotion.base.progress import Cancelled, Progress
from stepmotion.core import clash
from stepmotion.core.checks.clash.running import ClashOptions, find_interference
from stepmotion.core.model.geometry import apply
from support.clashes import check, motion_of, move, moved, ranges, scene, sheet, together
from support.glb_builder import GlbBuilder, as_gltf
from support.solids import box, lathe

BIG, SMALL = box((0, 0, 0), (10, 10, 10)), box((4, 4, 4), (6, 6, 6))
BOTH = ("#a", "#b")


def test_a_box_that_slides_on_another_is_clear_at_any_tilt(tmp_path):
    document = scene(tmp_path, a=BIG, b=box((0, 2, 10), (3, 5, 12)))
    tilts = [move((x, 1, 2), 7 * x, (1, 2, 3)) for x in range(-4, 12)]
    frames = [moved(document, a=tilt, b=tilt @ move((x, 0, 0), 5 * x)) for x, tilt in enumerate(tilts, -4)]
    found = check(document, *frames)
    assert (ranges(found), found.undecided) == ({}, ())


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param(BIG, SMALL, id="inside"),
        pytest.param(SMALL, BIG, id="around"),
        pytest.param(BIG, BIG, id="a copy in the same place"),
        pytest.param(BIG, box((0, 0, 0), (2, 2, 2)), id="inside, flush with a corner"),
        pytest.param(BIG, box((9, 0, 0), (19, 10, 10)), id="end to end, with flush sides"),
        pytest.param(BIG, box((2, 2, 9.995), (4, 4, 12)), id="sunk by five microns"),
        pytest.param(BIG, together(box((-9, 0, 0), (-8, 1, 1)), SMALL), id="only its second piece inside"),
        pytest.param((BIG[0], BIG[1][:, ::-1]), SMALL, id="in a box that is inside out"),
        pytest.param(BIG, sheet((-1, -1, 5), (11, -1, 5), (11, 11, 5), (-1, 11, 5)), id="a sheet through"),
        pytest.param(BIG, sheet((1, 1, 5), (2, 1, 5), (2, 2, 5), (1, 2, 5)), id="a sheet inside"),
        pytest.param(
            sheet((0, 0, 0), (9, 0, 0), (9, 9, 0), (0, 9, 0)),
            sheet((4, 1, -1), (4, 8, -1), (4, 8, 5), (4, 1, 5)),
            id="sheets that cross",
        ),
    ],
)
def test_what_clashes(tmp_path, a, b):
    assert ranges(check(scene(tmp_path, a=a, b=b))) == {BOTH: [[0, 0]]}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param(BIG, box((2, 2, 10 - 5e-5), (4, 4, 12)), id="sunk by less than resting contact"),
        pytest.param(BIG, box((10, 10, 0), (12, 12, 10)), id="edge to edge"),
        pytest.param(together(BIG, (SMALL[0], SMALL[1][:, ::-1])), SMALL, id="filling a closed cavity"),
        pytest.param((BIG[0], BIG[1][:, ::-1]), box((2, 2, 10), (4, 4, 12)), id="on a box that is inside out"),
        pytest.param(BIG, sheet((1, 1, 10), (8, 1, 10), (8, 8, 10), (1, 8, 10)), id="a label, face up"),
        pytest.param(BIG, sheet((1, 8, 10), (8, 8, 10), (8, 1, 10), (1, 1, 10)), id="a label, face down"),
        pytest.param(
            sheet((0, 0, 0), (9, 0, 0), (9, 9, 0), (0, 9, 0)),
            sheet((4, 1, 0), (4, 8, 0), (4, 8, 5), (4, 1, 5)),
            id="a sheet that stands on another",
        ),
    ],
)
def test_what_only_touches(tmp_path, a, b):
    found = check(scene(tmp_path, a=a, b=b))
    assert (ranges(found), found.undecided) == ({}, ())


def pin_in_bush(folder, pin_radius):
    bush = lathe([(5, 0), (8, 0), (8, 4), (5, 4), (5, 0)], 24)
    return scene(folder, a=bush, b=lathe([(0, -2), (pin_radius, -2), (pin_radius, 6), (0, 6)], 31))


def test_facets_of_a_pin_and_its_bore_count_as_contact_and_are_named(tmp_path):
    found = check(pin_in_bush(tmp_path, 5))
    assert ranges(found) == {}
    assert found.to_json()["evidence"]["undecided"] == [{"a": "#a", "b": "#b"}]
    assert "a and b" in found.findings.evidence


def test_a_pin_too_thick_for_its_bore_clashes(tmp_path):
    assert ranges(check(pin_in_bush(tmp_path, 5.1))) == {BOTH: [[0, 0]]}


def test_turned_boxes_agree_with_their_separating_axes(tmp_path):
    halves = np.array([[3, 2, 1], [4, 1, 0.5]])
    document = scene(tmp_path, a=box(-halves[0], halves[0]), b=box(-halves[1], halves[1]))
    random, frames, expected = np.random.default_rng(7), [], []
    while len(frames) < 200:
        matrix = move(random.uniform(-4, 4, 3), random.uniform(0, 360), random.normal(size=3))
        own = matrix[:3, :3].T
        axes = np.vstack([np.eye(3), own, np.cross(np.eye(3)[:, None], own).reshape(9, 3)])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        depth = (np.abs(axes) @ halves[0] + np.abs(axes @ own.T) @ halves[1] - np.abs(axes @ matrix[:3, 3])).min()
        if abs(depth) > 0.002:
            expected += [len(frames)] if depth > 0 else []
            frames.append(moved(document, b=matrix))
    found = ranges(check(document, *frames))[BOTH]
    assert [number for first, last in found for number in range(first, last + 1)] == expected
    assert 40 < len(expected) < 160


def test_each_range_is_measured_at_its_middle_frame(tmp_path):
    document = scene(tmp_path, a=BIG, b=box((10, 0, 0), (20, 2, 3)))
    found = check(document, *(moved(document, b=move((-x, 0, 0))) for x in (0, 1, 2, 3, 4, -1, 5)), volumes=True)
    assert found.to_json()["pairs"][0]["ranges"] == [
        {"from": 1, "to": 4, "frames": [1, 4], "volume": pytest.approx(12, 1e-5), "volumeGrade": "mesh"},
        {"from": 6, "to": 6, "frames": [6, 6], "volume": pytest.approx(30, 1e-5), "volumeGrade": "mesh"},
    ]
    assert found.findings.overlaps[0].issue.message == (
        "a and b overlap from x = 1 to 4 mm, by 12 mm³ (mesh) at x = 2 mm, and at x = 6 mm, by 30 mm³ (mesh)."
    )


def test_a_mirrored_and_stretched_part_is_tested_as_it_is_drawn(tmp_path):
    document = scene(tmp_path, a=BIG, b=box((-6, 0, 0), (-5, 1, 1)))
    touching, sunk = np.diag([-2.0, 3, 1, 1]), np.diag([-1.9, 3, 1, 1])
    tilt = move((1, 2, 3), 40, (1, 1, 0))
    frames = [moved(document, a=tilt, b=tilt @ matrix) for matrix in (touching, sunk, np.diag([0.0, 0, 0, 1]))]
    (found,) = check(document, *frames, volumes=True).clashes[0, 1]
    assert (found.first, found.last, found.volume_mm3) == (1, 1, pytest.approx(1.5, 1e-4))


def test_a_boolean_that_never_answers_costs_only_its_volume(tmp_path, monkeypatch):
    monkeypatch.setattr("stepmotion.core.measuring.workers.TIMEOUT_S", 0)
    (found,) = check(scene(tmp_path, a=BIG, b=SMALL), volumes=True).to_json()["pairs"][0]["ranges"]
    assert (found["volume"], found["volumeGrade"]) == (None, None)


def test_clearance_gives_the_least_distance_and_where(tmp_path):
    far, sunk = box((0, -9, 0), (1, -3, 1)), box((1, 1, -1), (2, 2, 1))
    document = scene(tmp_path, a=BIG, b=box((10, 8, 8), (12, 9, 9)), far=far, sunk=sunk)
    found = check(document, *(moved(document, b=move((x, 0, 0))) for x in (5, 2.5, 1.25, 2)), clearance_mm=3)
    pair = {"a": "#a", "b": "#b", "distance": pytest.approx(1.25, 1e-5), "distanceGrade": "mesh", "at": 2, "frame": 2}
    assert found.to_json()["clearance"] == {"limit": 3, "clear": False, "pairCount": 1, "pairs": [pair]}
    issues = [(one.issue.severity, one.issue.code) for one in found.findings]
    assert issues == [("warning", "clash.clearance"), ("note", "clash.overlap")]  # the overlap never changes


def test_a_hidden_part_is_named_as_not_tested(tmp_path):
    document = scene(tmp_path, a=BIG, b=SMALL)
    found = check(document, replace(document.frame(), visible=np.array([True, False])), document.frame())
    assert ranges(found) == {BOTH: [[1, 1]]}
    assert found.to_json()["evidence"]["notTested"] == [{"part": "#b", "reason": "hidden"}]


def test_a_glb_is_tested_through_its_animation(tmp_path):
    glb = GlbBuilder(tmp_path / "moving.glb")
    for name, (positions, triangles) in {"a": BIG, "b": box((-20, 0, 0), (-18, 2, 2))}.items():
        node = glb.part(glb.primitive(as_gltf(positions), triangles.ravel()), name=name)
    glb.animate(node, "translation", [0, 2], as_gltf([(0, 0, 0), (40, 0, 0)]))
    (found,) = clash(glb.save(), animation="run", frames=9)["interference"]["pairs"][0]["ranges"]
    assert (found["from"], found["to"], found["frames"]) == (1, 1.25, [4, 5])


def test_the_solids_of_a_text_stl_are_parts(tmp_path):
    def solid(name, positions, triangles):
        loops = ["".join(f"vertex {x:e} {y:e} {z:e}\n" for x, y, z in one) for one in apply(tilt, positions)[triangles]]
        facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
        return f"solid {name}\n{facets}endsolid {name}\n"

    tilt, path = move((5, 6, 7), 33, (1, 2, 3)), tmp_path / "three.stl"
    path.write_text(solid("a", *BIG) + solid("b", *SMALL) + solid("lid", *box((0, 0, 10), (10, 10, 11))))
    assert [(pair["a"], pair["b"]) for pair in clash(path)["interference"]["pairs"]] == [BOTH]


def test_cancelling_stops_the_run(tmp_path):
    document, seen = scene(tmp_path, a=BIG, b=SMALL), []
    progress = Progress(lambda stage: seen.append(stage.done) or (stage.done == 3 and progress.cancel()))
    with pytest.raises(Cancelled):
        find_interference(document, motion_of([document.frame()] * 50), ClashOptions(), progress)
    assert max(seen) == 3
