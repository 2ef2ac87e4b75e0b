"""Exact faces and edges, through the geometry worker and its cache."""

import shutil
from math import pi

import numpy as np
import pytest
from pytest import approx

from stepmotion.base.progress import Progress
from stepmotion.core import Mechanism, UserError, open_document
from stepmotion.core.formats.step import cache
from support.made_steps import Step
from support.models import model


@pytest.fixture(scope="module")
def cam():
    with open_document(model("cam")) as document:
        yield document


def features(document, part, kind):
    leaf = document.find(part).leaf_range.start
    tables = document.shapes.tables(int(document.assembly.mesh_of[leaf]), Progress())
    count = len(tables["faces" if kind == "f" else "edges"])
    return [document.selectors.feature(f"#{part}.{kind}{number}") for number in range(1, count + 1)]


def test_faces_and_edges_are_measured_exactly(cam):
    faces = features(cam, "roller", "f")
    rim = max(faces, key=lambda face: face.size)
    assert sorted(face.kind for face in faces) == ["cylinder", "cylinder", "plane", "plane"]
    assert (rim.radius, rim.size, rim.centroid) == (8, approx(160 * pi), approx([0, 0, 34], abs=1e-9))
    assert sorted(face.direction[1] * face.centroid[1] for face in faces if face.kind == "plane") == approx([5, 5])
    circles = [edge for edge in features(cam, "roller", "e") if edge.kind == "circle"]
    assert sorted(edge.size for edge in circles) == approx([2 * pi * radius for radius in (2.55, 2.55, 8, 8)])


def test_triangles_and_segments_lead_to_their_faces_and_edges(cam):
    mesh = cam.assembly.meshes[cam.assembly.mesh_of[cam.find("roller").leaf_range.start]]
    edges, faces = features(cam, "roller", "e"), features(cam, "roller", "f")
    for segment, number in zip(mesh.positions[mesh.edges], mesh.edge_numbers, strict=True):
        assert np.linalg.norm(segment - edges[number - 1].origin, axis=1) == approx(edges[number - 1].radius, abs=1e-4)
    a, b, c = mesh.positions[mesh.triangles].transpose(1, 0, 2)
    areas = np.add.reduceat(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2, mesh.face_starts[:-1])
    assert areas == approx([face.size for face in faces], rel=0.02)


def test_the_outline_of_a_spline_gives_back_the_law_that_it_was_cut_to(cam):
    side = next(number for number, face in enumerate(features(cam, "disc", "f"), 1) if face.kind == "plane")
    mechanism = Mechanism(cam).add_mate("probe", "slider", "#stand", "#pin", ((0, 0, 0), (0, 0, 1)))
    law = {"kind": "profile", "face": f"#disc.f{side}"}
    mechanism.add_coupling("read", "cam", "cam", "probe", law=law, follower={"point": (0, 0, 34), "radius": 8.01})
    for frame in mechanism.sweep("cam=0:360", frames=20)["frames"]:
        assert frame["values"]["probe"] == approx(frame["values"]["lift"], abs=1e-3)


@pytest.mark.parametrize(
    ("selector", "said"),
    [("#roller.f5", "has 4 faces"), ("#roller.e0", "no e0"), ("#roller.v1", "not a face"), ("#follower.f1", "group")],
)
def test_selectors_that_are_refused(cam, selector, said):
    with pytest.raises(UserError, match=said) as caught:
        cam.selectors.axis(selector)
    assert caught.value.issue.code == "bad_selector"


def test_a_free_form_face_has_no_axis_and_a_round_one_no_outline(cam):
    kinds = [face.kind for face in features(cam, "disc", "f")]
    with pytest.raises(UserError, match="free-form"):
        cam.selectors.axis(f"#disc.f{kinds.index('other') + 1}")
    with pytest.raises(UserError, match="not a planar face"):
        cam.selectors.outline(f"#disc.f{kinds.index('cylinder') + 1}")


def test_a_placed_plane_is_found_even_when_the_cache_lost_the_shapes_and_then_needs_no_worker(
    tmp_path, empty_cache, kernel_reads, monkeypatch
):
    step = Step()
    step.place(step.product("box", step.box((2, 4, 6))), step.product("root"), "lid", (100, 0, 0), (1, 0, 0), (0, 1, 0))
    path = step.write(tmp_path / "lid.step")
    with open_document(path) as document:
        shutil.rmtree(cache.folder().with_name("shapes"))
        assert np.array(document.selectors.axis("#lid.f6")) == approx(np.array([[106, 1, 2], [1, 0, 0]]))
    monkeypatch.delattr("stepmotion.base.standby.Worker")
    with open_document(path) as document:
        assert document.selectors.axis("#lid.f6", centroid_of_planes=False)[0] == approx([106, 0, 0])
    assert len(kernel_reads) == 2
