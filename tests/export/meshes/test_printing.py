"""STL and 3MF, read back as a slicer would."""

import struct
import zipfile
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from stepmotion import export
from stepmotion.core import UserError
from stepmotion.core.model.geometry import apply
from support.models import REAL, expected, model, needs_real_files

lib3mf = pytest.importorskip("lib3mf", reason="lib3mf has no build for Linux on ARM")

MIRROR = np.array([[-1, 0, 0, -5], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


def read_stl(path):
    content = path.read_bytes()
    facets = np.frombuffer(content, [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")], offset=84)
    assert not content.startswith(b"solid") and struct.unpack_from("<I", content, 80) == (len(facets),)
    return facets


def read_3mf(path):
    """Return the model's XML, once lib3mf has read the file in strict mode and found every object printable."""
    strict = lib3mf.get_wrapper().CreateModel()
    reader = strict.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile(str(path))
    assert reader.GetWarningCount() == 0
    objects = strict.GetMeshObjects()
    while objects.MoveNext():
        assert objects.GetCurrentMeshObject().IsManifoldAndOriented()
    with zipfile.ZipFile(path) as archive:
        return ElementTree.fromstring(archive.read("3D/3dmodel.model"))


def numbers(element, tag, keys):
    return np.array([[float(one.get(key)) for key in keys] for one in element.iterfind(f".//{{*}}{tag}")])


def corners_in(format, source, folder, **options):
    """Export, and return (t, 3, 3) corners."""
    out = folder / f"a.{format}"
    getattr(export, f"build_{format}")(source, out, **options)
    if format == "stl":
        return read_stl(out)["corners"].astype(float)
    meshes = read_3mf(out).iterfind(".//{*}mesh")
    return np.vstack(
        [numbers(one, "vertex", "xyz")[numbers(one, "triangle", ("v1", "v2", "v3")).astype(int)] for one in meshes]
    )


def is_closed(corners):
    """Whether every side is walked as often in one direction as in the other, between equal coordinates."""
    sides = Counter((tuple(triangle[i - 1]), tuple(triangle[i])) for triangle in corners.tolist() for i in range(3))
    return all(start != end and sides[end, start] == uses for (start, end), uses in sides.items())


def volume_and_moment(corners):
    volumes = np.linalg.det(corners) / 6
    return np.append(volumes.sum(), volumes @ corners.sum(axis=1) / 4)


def colors_of(root):
    return [base.get("displaycolor") for base in root.iterfind(".//{*}base")]


@pytest.mark.parametrize("format", ["stl", "3mf"])
@pytest.mark.parametrize(
    ("name", "pose", "hidden"), [("gearbox", None, []), ("nested", "tapping", ["#frame", "#o1.3.2,#guard"])]
)
def test_the_file_is_the_closed_model_in_its_pose_in_millimetres(format, name, pose, hidden, as_exported, tmp_path):
    document = as_exported(model(name))
    assembly, frame = document.assembly, document.frame(pose)
    left_out = assembly.mask(document.find(one) for text in hidden for one in text.split(","))
    meshes = [assembly.meshes[index] for index in assembly.mesh_of]
    placed = zip(frame.delta @ assembly.placements, meshes, left_out, strict=True)
    wanted = np.vstack([apply(matrix, mesh.positions[mesh.triangles]) for matrix, mesh, out in placed if not out])

    corners = corners_in(format, model(name), tmp_path, kinematics=pose, hide=hidden)

    assert is_closed(corners)
    assert volume_and_moment(corners) == pytest.approx(volume_and_moment(wanted), rel=1e-5, abs=1)


def test_stl_normals_are_unit_and_point_out(handmade, cube):
    path = handmade({"a": cube()})
    export.build_stl(path)

    facets = read_stl(path.with_suffix(".stl"))

    reach = np.einsum("ti,tci->tc", facets["normal"], facets["corners"] - 5)
    assert reach == pytest.approx(np.full((12, 3), 5))


@pytest.mark.parametrize("format", ["stl", "3mf"])
def test_a_mirrored_part_is_not_inside_out(format, handmade, cube, tmp_path):
    corners = corners_in(format, handmade({"a": cube()}, placements={"a": MIRROR}), tmp_path)

    assert volume_and_moment(corners) == pytest.approx(1000 * np.array([1, -10, 5, 5]))


@pytest.mark.parametrize("format", ["stl", "3mf"])
def test_seams_that_differ_by_rounding_are_welded_and_collapsed_triangles_go(format, handmade, cube, tmp_path):
    mesh = cube()
    mesh = replace(
        mesh,
        positions=mesh.positions + np.random.default_rng(1).uniform(-2e-6, 2e-6, (24, 3)).astype(np.float32),
        triangles=np.vstack([mesh.triangles, [20, 21, 21]]),
        face_starts=np.array([0, 2, 4, 6, 8, 10, 13]),
    )

    corners = corners_in(format, handmade({"a": mesh}), tmp_path)

    assert len(corners) == 12 and is_closed(corners)


@pytest.mark.parametrize("format", ["stl", "3mf"])
def test_a_crack_where_two_faces_divide_an_edge_differently_is_closed(format, handmade, cube, tmp_path):
    mesh = cube()
    start, end = mesh.positions[20:22]
    on_edge = np.linspace(start, end, 4)[1:3] + np.float32([0, 0, 0.01])
    mesh = replace(
        mesh,
        positions=np.vstack([mesh.positions, on_edge]),
        triangles=np.vstack([mesh.triangles[:10], [(20, 24, 22), (24, 25, 22), (25, 21, 22), (20, 22, 23)]]),
        face_starts=np.array([0, 2, 4, 6, 8, 10, 14]),
    )

    corners = corners_in(format, handmade({"a": mesh}), tmp_path)

    assert is_closed(corners)
    assert volume_and_moment(corners)[0] == pytest.approx(1000, abs=0.5)


@needs_real_files
def test_a_real_solid_with_a_face_that_meshes_badly_is_closed(tmp_path):
    assert is_closed(corners_in("3mf", REAL / "fusion_cone_inch.step", tmp_path))


def test_open_surfaces_and_curves_are_named(handmade, cube):
    path = handmade({"solid": cube(), "tray": cube(faces=5), "wire": cube(faces=0, curve=True)})

    curves, surfaces = export.build_stl(path)["warnings"]

    assert "no curves" in curves and "wire (#o1.3)" in curves
    assert "not closed" in surfaces and "tray (#o1.2)" in surfaces and "solid" not in surfaces
    assert len(read_stl(path.with_suffix(".stl"))) == 22
    assert export.build_stl(path, hide="#tray,#wire")["warnings"] == []


@pytest.mark.parametrize("build", [export.build_stl, export.build_3mf])
def test_a_model_of_curves_alone_is_refused(build, handmade, cube):
    with pytest.raises(UserError, match="Export a GLB, which holds curves too"):
        build(handmade({"wire": cube(faces=0, curve=True)}))


@pytest.mark.parametrize("build", [export.build_stl, export.build_3mf])
def test_a_model_whose_triangles_have_no_area_is_refused(build, handmade, cube):
    with pytest.raises(UserError, match="no area"):
        build(handmade({"dot": replace(cube(), positions=np.zeros((24, 3), np.float32))}))


def test_a_3mf_has_an_object_and_a_build_item_for_each_colour(tmp_path):
    export.build_3mf(model("gearbox"), tmp_path / "齿轮 box.3mf")

    root = read_3mf(tmp_path / "齿轮 box.3mf")

    objects, colors = root.findall(".//{*}object"), colors_of(root)
    assert root.get("unit") == "millimeter"
    assert sorted(colors) == sorted({f"{part['color']}FF" for part in expected("gearbox")["parts"].values()})
    assert sorted(int(one.get("pindex")) for one in objects) == list(range(len(colors)))
    assert colors[int(next(one for one in objects if one.get("name") == "carrier").get("pindex"))] == "#C8372DFF"
    assert [item.get("objectid") for item in root.iterfind(".//{*}item")] == [one.get("id") for one in objects]


def test_a_part_with_coloured_faces_stays_one_closed_object(handmade, cube):
    path = handmade({"die": cube(painted=1)})
    export.build_3mf(path)

    root = read_3mf(path.with_suffix(".3mf"))

    (die,), colors = root.findall(".//{*}object"), colors_of(root)
    painted = [colors[int(one.get("p1", die.get("pindex")))] for one in die.iterfind(".//{*}triangle")]
    assert painted == ["#FF0000FF"] * 2 + ["#D4D4D8FF"] * 10


def test_labels_stay_text_in_the_xml(handmade, cube):
    label = """M3 <nut> & "washer" 'é' {0} 軸"""
    path = handmade({f"{label}\x01!": cube()})
    export.build_3mf(path)

    assert read_3mf(path.with_suffix(".3mf")).find(".//{*}object").get("name") == f"{label} !"
