import numpy as np
import pytest

from stepmotion.base.progress import Progress
from stepmotion.core import open_document
from stepmotion.core.measuring import mesh_jobs
from stepmotion.core.measuring.bulk import BulkGauge
from stepmotion.core.measuring.figures import figure_of
from stepmotion.core.measuring.fitting import fit
from stepmotion.core.measuring.picks import lines_of, patches_of, pick_of
from stepmotion.core.measuring.readings import Reading, angle_between, readings_of, span_between
from stepmotion.core.measuring.snapping import on_triangles
from stepmotion.core.model.geometry import rotation
from support.crane import POST, ROLLER, crane, swung
from support.solids import binary_stl, box, lathe

SWING = 25


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    with open_document(crane(tmp_path_factory.mktemp("crane"))) as opened:
        yield opened


@pytest.fixture(scope="module")
def figure(document):
    """Finds the edge or face of a part that has its centroid at a point, as written, and gives it swung."""
    assembly, frame = document.assembly, document.frame({"swing": SWING})

    def find(part, kind, centroid, radius=None, *, as_kind=None, exact=True):
        leaf = document.find(part).leaf_range.start
        mesh = assembly.meshes[assembly.mesh_of[leaf]]
        rows = document.shapes.tables(int(assembly.mesh_of[leaf]), Progress())[f"{kind}s"]
        is_there = np.isclose(rows["centroid"] + assembly.placements[leaf, :3, 3], centroid).all(axis=1)
        (index,) = np.flatnonzero(is_there & (radius is None or rows["radius"] == radius))
        faces = mesh.triangles[slice(*mesh.face_starts[index : index + 2])] if kind == "face" else None
        cells = mesh.edges[mesh.edge_numbers == index + 1] if faces is None else faces
        pick = pick_of(leaf, as_kind or kind, index + 1, mesh, cells, cells[0, :1], np.ones(1))
        return figure_of(pick, assembly, frame, rows[index] if exact else None)

    return find


def values(readings):
    return {reading.name: reading.value for reading in readings}


def exactly(expected):
    return pytest.approx(expected, abs=1e-8)


def test_one_pick_gives_its_own_sizes_where_it_is_now(figure):
    x, y, z = swung((35, 5, 35), SWING)
    circle = {"Diameter": 6, "Radius": 3, "Length": 6 * np.pi, "Centre X": x, "Centre Y": y, "Centre Z": z}
    assert values(readings_of(figure("roller", "edge", (35, 5, 35), 3))) == exactly(circle)
    wall = {"Diameter": 12, "Radius": 6, "Area": 120 * np.pi}
    assert values(readings_of(figure("roller", "face", (35, 5, 30), 6))) == exactly(wall)
    assert values(readings_of(figure("roller", "face", (35, 5, 35)))) == exactly({"Area": 27 * np.pi})
    assert figure("arm", "edge", (20, 10, 25), as_kind="midpoint").spot == exactly(swung((20, 10, 25), SWING))


def test_distances_between_centres_axes_and_planes_in_either_order(figure):
    way = swung(ROLLER, SWING) - POST
    top, side = figure("post", "edge", (50, 30, 20), 6), figure("base", "face", (30, 0, 5))
    wall = figure("roller", "face", (35, 5, 30), 6)
    for one, other, name, expected in (
        (top, figure("roller", "edge", (35, 5, 35), 3), "Centre distance", way),
        (figure("post", "face", (50, 30, 15), 3), wall, "Axis distance", way * (1, 1, 0)),
        (top, wall, "Centre to axis", way * (1, 1, 0)),
        (side, wall, "Axis distance", (0, swung(ROLLER, SWING)[1], 0)),
        (figure("base", "face", (30, 20, 10)), figure("arm", "face", (20, 5, 20)), "Distance", (0, 0, 10)),
    ):
        for span, sense in ((span_between(one, other), 1), (span_between(other, one), -1)):
            assert (span.name, span.is_exact) == (name, True)
            assert span.ends[1] - span.ends[0] == exactly(np.multiply(expected, sense))
    assert span_between(side, figure("arm", "face", (20, 0, 22.5))) is None


def test_angles_are_those_of_the_corner(figure):
    side, edge = figure("base", "face", (30, 0, 5)), figure("arm", "edge", (20, 0, 20))
    for one, other, expected in (
        (figure("base", "face", (30, 40, 5)), figure("arm", "face", (20, 0, 22.5)), SWING),
        (side, figure("arm", "face", (20, 0, 22.5)), 180 - SWING),
        (figure("base", "edge", (30, 0, 10)), edge, SWING),
        (figure("base", "edge", (0, 20, 10)), edge, 90 - SWING),
        (side, edge, SWING),
        (figure("post", "face", (50, 30, 15), 3), edge, 90),
    ):
        assert [angle_between(one, other).value, angle_between(other, one).value] == exactly([expected] * 2)


def test_without_the_table_a_fit_finds_the_same_shapes_and_says_so(figure):
    for arguments in (("edge", (35, 5, 35), 3), ("face", (35, 5, 30), 6), ("face", (35, 5, 35))):
        exact, fitted = figure("roller", *arguments), figure("roller", *arguments, exact=False)
        assert fitted.title == exact.title
        assert values(readings_of(fitted)) == pytest.approx(values(readings_of(exact)), rel=0.01)
        assert all(reading.text("mm").endswith(" (mesh)") for reading in readings_of(fitted))


def test_a_cone_is_neither_a_sphere_nor_a_cylinder():
    def kind_of(profile):
        turns = np.exp(2j * np.pi * np.arange(24) / 24)
        points = np.array([(r * turn.real, r * turn.imag, z) for r, z in profile for turn in turns])
        low = np.arange(len(points) - 24)
        following = low - low % 24 + (low + 1) % 24
        triangles = np.vstack([np.c_[low, following, low + 24], np.c_[following, following + 24, low + 24]])
        return fit(points @ rotation((1, 2, 3), 40).T + 100, triangles).kind

    ball = [(5 * np.cos(angle), 5 * np.sin(angle)) for angle in np.linspace(-1, 1, 7)]
    assert [kind_of(one) for one in ([(5, 0), (5, 9)], [(5, 0), (3, 4)], ball)] == ["cylinder", "other", "sphere"]


def test_a_mesh_file_has_edges_faces_and_a_volume_too(tmp_path):
    path = tmp_path / "disc.stl"
    positions, triangles = lathe([(0, 0), (8, 0), (8, 5), (0, 5)], 48)
    path.write_bytes(binary_stl(positions[triangles]))
    with open_document(path) as document:
        (mesh,), frame = document.assembly.meshes, document.frame()
        lines, patches, points = lines_of(mesh), patches_of(mesh), mesh.positions.astype(float)
        rims = [fit(points[np.unique(own)], np.unique(own, return_inverse=True)[1].reshape(-1, 2))
                for own in (lines.segments[lines.edge_of == edge] for edge in np.unique(lines.edge_of))]  # fmt: skip
        assert [(rim.kind, rim.radius) for rim in rims] == [("circle", pytest.approx(8, abs=1e-5))] * 2
        assert len(np.unique(patches)) == 3
        bulk = BulkGauge(document).bulk(np.ones(1, bool), frame, True, Progress())
    assert bulk.volume_mm3 == pytest.approx(5 * 24 * 64 * np.sin(2 * np.pi / 48))
    assert (bulk.is_exact, bulk.is_final) == (False, True)


def test_the_least_distance_between_meshes_takes_points_segments_and_triangles():
    positions, triangles = box((0, 0, 0), (4, 4, 4))
    cube, corners, random = (positions, triangles), positions[triangles], np.random.default_rng(1)
    for point in random.uniform(5, 9, (10, 3)) * random.choice([-1, 0.3, 1], (10, 3)) + (0, 0, 20):
        nearest = point.clip(0, 4)
        spots = np.einsum("tk,tki->ti", on_triangles(point, corners), corners)
        assert spots[np.linalg.norm(spots - point, axis=1).argmin()] == exactly(nearest)
        for piece in ((point[None], np.array([[0]])), (np.array([point, 2 * point - nearest]), np.array([[0, 1]]))):
            distance, ends = mesh_jobs.least(piece, cube)
            assert distance == exactly(np.linalg.norm(point - nearest))
            assert ends == exactly(np.array([point, nearest]))


@pytest.mark.parametrize(
    ("reading", "unit", "text"),
    [
        (Reading("", -12.7), "in", "−0.5000 in"),
        (Reading("", -1e-9), "mm", "0.000 mm"),
        (Reading("", 645.16, "area"), "in", "1.0000 in²"),
        (Reading("", 2.0, "volume", False), "in", "0.000122 in³ (mesh)"),
        (Reading("", 30, "angle"), "in", "30.00°"),
        (Reading("", None), "mm", "…"),
    ],
)
def test_every_number_has_its_unit(reading, unit, text):
    assert reading.text(unit) == text
