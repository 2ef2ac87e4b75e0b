from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from stepmotion.core import open_document
from stepmotion.core.model.mesh import Mesh
from stepmotion.viewer import detail
from stepmotion.viewer.camera import Camera
from stepmotion.viewer.coarsening import CoarseMesh
from stepmotion.viewer.detail import Levels
from stepmotion.viewer.qt import driver, viewport
from support.crowds import SIZE, crowd, view_of
from support.made_assemblies import rod
from support.models import model
from support.pictures import differs, painted
from support.window import PATIENCE_MS, settle

FLAT = {"surfaces": {"style": "flat"}, "edges": {"enabled": False}}


@pytest.fixture(autouse=True)
def small_models_count(monkeypatch):
    monkeypatch.setattr(detail, "FEWEST_TRIANGLES_SAVED", 0)


def farthest(points, others):
    return max(np.linalg.norm(others - point, axis=1).min() for point in points)


def grown(flags, by_px):
    return sliding_window_view(np.pad(flags, by_px), (2 * by_px + 1,) * 2).any(axis=(2, 3))


def moving_picture(canvas, error_px=2.0):
    scene = canvas.scene
    scene.is_moving, scene.error_px = True, error_px
    scene.prepare(SIZE)
    scene.build()
    return canvas.draw().astype(int)


@pytest.mark.parametrize("error_mm", [1, 3, 50])
def test_a_coarse_mesh_and_its_edges_stay_within_the_error_both_ways(error_mm):
    with open_document(model("gearbox")) as document:
        meshes = document.assembly.meshes[:6]
    for mesh in meshes:
        coarse = CoarseMesh(mesh, error_mm)
        true, near = mesh.positions[np.unique(mesh.triangles)], coarse.surfaces().columns["positions"]
        assert max(farthest(true[::7], near), farthest(near[::7], true)) <= error_mm
        assert farthest(coarse.edges().columns["positions"][::7], mesh.positions[mesh.edges.ravel()]) <= error_mm
    assert sum(CoarseMesh(mesh, error_mm).triangle_count for mesh in meshes) < sum(len(m.triangles) for m in meshes)


def test_a_thin_plate_keeps_its_thickness_and_its_flat_shading():
    surfaces = CoarseMesh(rod(length=0.2, radius=20, sides=400), 2).surfaces()
    positions, normals = surfaces.columns["positions"], surfaces.columns["partNormal"]
    assert len(surfaces.cells) < 400
    assert np.ptp(positions[:, 0]) == pytest.approx(0.2)
    assert set(np.round(normals[:, 0], 6)) == {-1, 0, 1}


def test_a_thin_pin_on_a_large_part_does_not_vanish():
    body, pin = rod(length=10, radius=20), rod(length=60, radius=0.2)
    both = Mesh(
        np.vstack([body.positions, pin.positions + np.float32([10, 5.5, 5.5])]),
        np.vstack([body.normals, pin.normals]),
        np.vstack([body.triangles, pin.triangles + len(body.positions)]),
        np.array([0, 2 * len(body.triangles)]),
        np.zeros(1, int),
    )
    surfaces = CoarseMesh(both, 2).surfaces()
    assert surfaces.columns["positions"][surfaces.cells, 0].max() == pytest.approx(70)


@pytest.mark.parametrize("error_mm", [1e-9, 1, 1e9])
def test_a_part_without_triangles_or_without_anything_is_coarsened_to_nothing(error_mm):
    bare = {"triangles": np.zeros((0, 3), np.int32), "face_starts": np.zeros(1, int), "face_slots": np.zeros(0, int)}
    curve = replace(rod(), edges=np.zeros((0, 2), np.int32), curves=rod().edges, **bare)
    for mesh in (curve, Mesh(np.zeros((0, 3), np.float32), np.zeros((0, 3), np.float32), **bare)):
        coarse = CoarseMesh(mesh, error_mm)
        assert [len(piece.cells) for piece in (coarse.surfaces(), coarse.edges(), coarse.outlines())] == [0, 0, 0]


@pytest.mark.parametrize(
    ("scale", "growth", "focal_length_mm"),
    [(1, 1, None), (1, 1, 18), (100, 1, None), (1, 20, None)],
    ids=["orthographic", "perspective", "scaled by its placements", "enlarged by a clip"],
)
def test_no_pixel_of_a_moving_picture_strays_by_more_than_the_error(scale, growth, focal_length_mm):
    with view_of(crowd(sides=200, scale=scale), FLAT, Camera(focal_length_mm=focal_length_mm)) as canvas:
        scene = canvas.scene
        scene.frame = replace(scene.frame, delta=np.diag([growth] * 3 + [1]) @ scene.frame.delta)
        scene.camera = scene.camera.fitted(scene.points, SIZE[0] / SIZE[1], 0.05)
        true, coarse = canvas.draw().astype(int), moving_picture(canvas)
        assert scene.is_coarse

    assert 0 < differs(true, coarse).sum() < 0.2 * painted(true).sum()
    assert not (painted(true) & ~grown(painted(coarse), 2)).any()
    assert not (painted(coarse) & ~grown(painted(true), 2)).any()


def test_a_coarse_cylinder_has_its_two_outlines_from_every_side():
    mesh = rod(length=40, radius=10, sides=400)
    outlines = CoarseMesh(mesh, 2).outlines()
    assert len(outlines.cells) < 50
    for angle in np.random.default_rng(1).uniform(0, 2 * np.pi, 50):
        to_eye, across = np.array([[0, np.cos(angle), np.sin(angle)], [0, -np.sin(angle), np.cos(angle)]])
        is_drawn = (outlines.columns["partNormal"] @ to_eye)[outlines.cells].prod(axis=1) <= 0
        sides = outlines.columns["positions"][outlines.cells[is_drawn, 0]] @ across
        assert sorted(sides) == pytest.approx([-10, 10], abs=2)


def test_the_picture_at_rest_and_its_shadows_are_of_the_true_meshes():
    with view_of(crowd(sides=200), "render") as canvas:
        before, moving = canvas.draw().astype(int), moving_picture(canvas, 4)
        canvas.scene.is_moving = False
        after = canvas.draw().astype(int)
    assert differs(before, moving).any()
    assert not differs(before, after, by=0).any()


def test_zooming_in_never_draws_a_level_that_is_too_coarse_and_keeps_few():
    levels, made = Levels(), []

    def make(error_mm):
        made.append(error_mm)
        return [error_mm] if error_mm > 0.05 else None  # finer ones would save too little

    for allowed_mm in 8 * 0.85 ** np.arange(60):
        error_mm, _ = levels.best(allowed_mm)
        assert error_mm <= allowed_mm
        assert error_mm > 0 or not 0.2 < allowed_mm < 8
        for _ in range(2):
            levels.ask(allowed_mm, make)
            levels.wait()
    assert sum(error_mm <= 0.05 for error_mm in made) <= 3
    assert levels.best(8)[0] < 1


@pytest.mark.parametrize("is_software", [True, False])
def test_the_window_is_coarse_only_while_slow_frames_move(qtbot, monkeypatch, open_in_window, is_software):
    monkeypatch.setattr(viewport, "find_driver", lambda: driver.Driver((4, 5), is_software))
    monkeypatch.setattr(viewport, "_SLOW_S", 1e9)
    monkeypatch.setattr(viewport, "_MOVING_ERROR_PX", 8)
    window = open_in_window("gearbox")
    view, playback = window.pane.view, window.session.playback
    widget, pictured = view.findChild(viewport.Viewport), set()

    playback.toggle()
    qtbot.waitUntil(lambda: pictured.add(widget.pictured_frame) or len(pictured) > 4, timeout=PATIENCE_MS)
    assert (view.scene.error_px, view.scene.is_coarse) == (0, False)

    monkeypatch.setattr(viewport, "_SLOW_S", 0)
    qtbot.waitUntil(lambda: view.scene.is_coarse, timeout=PATIENCE_MS)
    view.picture()
    assert not view.scene.is_coarse
    qtbot.waitUntil(lambda: view.scene.is_coarse, timeout=PATIENCE_MS)

    playback.pause()
    qtbot.waitUntil(lambda: not view.scene.is_coarse, timeout=PATIENCE_MS)
    settle(window)
    assert widget.pictured_frame is window.session.frame
