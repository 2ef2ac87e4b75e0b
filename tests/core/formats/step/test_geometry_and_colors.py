import numpy as np
import pytest

from stepmotion.core import info, open_document
from support.made_steps import MILLIMETRE, Step, inch, one_box
from support.models import codes, model

pytestmark = pytest.mark.usefixtures("kernel_reads")


def windings(mesh):
    """Each triangle's normal by the right-hand rule, at twice its area."""
    a, b, c = mesh.positions[mesh.triangles].astype(float).transpose(1, 0, 2)
    return np.cross(b - a, c - a)


@pytest.mark.parametrize(
    ("length_unit", "name", "millimetres"),
    [
        (MILLIMETRE, "mm", 1),
        (inch, "inch", 25.4),
        (MILLIMETRE.replace(".MILLI.", "$"), "m", 1000),
        (MILLIMETRE.replace(".MILLI.", ".CENTI."), "cm", 10),
        (MILLIMETRE.replace(".MILLI.", ".MICRO."), "µm", 0.001),
    ],
)
def test_shapes_and_placements_arrive_in_millimetres(tmp_path, length_unit, name, millimetres):
    step = Step(length_unit)
    step.add(MILLIMETRE.replace(".MILLI.", ".KILO."))  # declared and unused, as Inventor does
    step.place(step.product("box", step.box((1, 2, 3))), step.product("root"), at=(10, 0, 0))

    report = info(step.write(tmp_path / "a.step"))

    assert report["unit"] == name
    np.testing.assert_allclose(
        list(report["bounds"].values()), np.multiply([(10, 0, 0), (11, 2, 3)], millimetres), 1e-6
    )


def test_colours_are_srgb_and_the_most_specific_one_wins(tmp_path):
    step = Step()
    root, body = step.product("root"), step.box()
    part = step.product("part", body)
    step.paint(body.item, "#37966f", transparency=0.4)
    step.paint(body.faces[1], "#ff8000")
    step.place(part, root, "plain")
    step.paint_instance(step.place(part, root, "painted", at=(20, 0, 0)), body, "#102030")
    step.place(step.product("bare", step.box()), root, at=(40, 0, 0))

    document = open_document(step.write(tmp_path / "a.step"))
    report = info(document)

    assert [(part["color"], part["baseOpacity"]) for part in report["parts"].values()] == [
        ("#37966F", pytest.approx(0.6)),
        ("#102030", 1),
        (None, 1),
    ]
    mesh = document.assembly.meshes[0]
    np.testing.assert_allclose(mesh.palette, [(1, 128 / 255, 0, 1)], atol=1e-4)
    np.testing.assert_allclose(mesh.normals[mesh.vertex_slots == 1], [(1, 0, 0)] * 4, atol=1e-6)
    assert report["colors"] == ["#102030", "#37966f", "#ff8000"]


def test_each_solid_of_a_part_keeps_its_own_colour(tmp_path):
    step = Step()
    black, white = step.box(), step.box(at=(20, 0, 0))
    step.product("part", black, white)
    step.paint(black.item, "#000000")
    step.paint(white.item, "#ffffff")

    mesh = open_document(step.write(tmp_path / "a.step")).assembly.meshes[0]

    brightness = mesh.palette[mesh.vertex_slots - 1, 0]
    np.testing.assert_allclose(brightness, mesh.positions[:, 0] >= 20, atol=1e-6)


def test_a_solid_has_outward_triangles_and_each_of_its_edges_once(tmp_path):
    mesh = open_document(one_box((10, 20, 30)).write(tmp_path / "a.step")).assembly.meshes[0]

    volume = np.einsum("ij,ij", windings(mesh), mesh.positions[mesh.triangles[:, 0]]) / 6
    assert volume == pytest.approx(6000)
    lengths = np.linalg.norm(np.diff(mesh.positions[mesh.edges], axis=1), axis=2).ravel()
    assert sorted(lengths) == pytest.approx([10] * 4 + [20] * 4 + [30] * 4)


def test_normals_are_of_unit_length_and_agree_with_the_winding_on_curved_parts():
    for mesh in open_document(model("hinge")).assembly.meshes:
        np.testing.assert_allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-5)
        assert (np.einsum("ij,ij->i", windings(mesh), mesh.normals[mesh.triangles].sum(axis=1)) > 0).all()


@pytest.mark.parametrize(
    "operator",
    [
        {"at": (100, 0, 0), "x": (-1, 0, 0)},
        {"at": (-100, 0, 0), "y": (0, -1, 0), "z": (0, 0, -1), "scale": -1},
    ],
    ids=["left-handed axes", "as Open CASCADE writes it"],
)
def test_a_mirrored_placement_is_mirrored_and_its_normals_still_point_out(tmp_path, operator):
    step = Step()
    step.place(step.product("box", step.box((1, 2, 3))), step.product("root"), transform=step.operator(**operator))

    assembly = open_document(step.write(tmp_path / "a.step")).assembly

    placement, mesh = assembly.placements[0], assembly.meshes[0]
    np.testing.assert_allclose(placement[:3], [(-1, 0, 0, 100), (0, 1, 0, 0), (0, 0, 1, 0)], atol=1e-9)
    outward = mesh.positions @ placement[:3, :3].T + placement[:3, 3] - (99.5, 1, 1.5)
    assert (np.einsum("ij,ij->i", mesh.normals @ placement[:3, :3].T, outward) > 0).all()


@pytest.mark.parametrize(
    ("writer", "operator", "x_row"),
    [
        ("", {"at": (100, 0, 0), "scale": 2}, (2, 0, 0, 100)),
        ("", {"at": (100, 0, 0), "x": (-1, 0, 0), "scale": 2}, (-2, 0, 0, 100)),
        ("Open CASCADE STEP processor 8.0", {"at": (50, 0, 0), "scale": 0.5}, (2, 0, 0, 100)),
    ],
    ids=["scaled", "and mirrored", "as Open CASCADE writes it"],
)
def test_a_scaled_placement_scales_about_its_own_origin(tmp_path, writer, operator, x_row):
    step = Step()
    step.place(step.product("box", step.box()), step.product("root"), transform=step.operator(**operator))
    (tmp_path / "a.step").write_text(step.text().replace("(''),(''),''", f"(''),(''),'{writer}'"))

    document = open_document(tmp_path / "a.step")

    np.testing.assert_allclose(document.assembly.placements[0, :3], [x_row, (0, 2, 0, 0), (0, 0, 2, 0)], atol=1e-9)
    assert codes(document) == []


def test_shapes_without_a_product_are_parts_all_the_same(tmp_path):
    step = Step()
    step.product("first", step.box())
    step.attach(step.product("second", step.box(at=(20, 0, 0))), step.circle(1))
    lines = [line for line in step.text().splitlines() if "=PRODUCT" not in line and "=SHAPE_DEFINITION" not in line]
    (tmp_path / "a.step").write_text("\n".join(lines))

    document = open_document(tmp_path / "a.step")

    assert (len(document.roots[0].children), document.assembly.triangle_count, codes(document)) == (2, 24, [])
    assert info(document)["bounds"]["max"] == [30, 10, 10]


def test_a_file_of_curves_alone_opens_with_their_bounds(tmp_path):
    step = Step()
    step.product("ring", step.circle(5))

    document = open_document(step.write(tmp_path / "a.step"))
    report, mesh = info(document), document.assembly.meshes[0]

    assert (report["triangles"], report["issues"]) == (0, [])
    np.testing.assert_allclose(list(report["bounds"].values()), [(-5, -5, 0), (5, 5, 0)], atol=0.02)
    assert np.linalg.norm(np.diff(mesh.positions[mesh.curves], axis=1), axis=2).sum() == pytest.approx(10 * np.pi, 0.01)


def test_an_open_surface_opens_without_an_issue(tmp_path):
    step = Step()
    step.product("sheet", step.sheet((10, 20)))

    document = open_document(step.write(tmp_path / "a.step"))

    assert codes(document) == []
    np.testing.assert_allclose(windings(document.assembly.meshes[0]).sum(axis=0) / 2, (0, 0, 200), atol=1e-6)


def test_a_face_that_will_not_mesh_is_reported_with_its_part(tmp_path):
    step = Step()
    root, holed = step.product("root"), step.product("holed", step.box(), step.sheet((10, 20), at=(0, 0, 50)))
    plane = max(index for index, entity in enumerate(step.entities) if entity.startswith("PLANE"))
    step.entities[plane] = f"PLANE('',{step.axes(z=(1, 0, 0), x=(0, 1, 0))})"  # edge-on to the face's own outline
    step.place(step.product("sound", step.box()), root)
    step.place(holed, root)

    document = open_document(step.write(tmp_path / "a.step"))

    (issue,) = (issue for issue in document.issues if issue.code == "step.unmeshed_faces")
    assert (issue.severity, issue.place.parts) == ("warning", ("o1.2",))
    assert "1 face of holed" in issue.message
    assert document.assembly.triangle_count == 24


def test_a_part_with_nothing_in_it_keeps_its_id_and_is_reported(tmp_path):
    step = Step()
    root = step.product("root")
    step.place(step.product("glue"), root)
    step.place(step.product("box", step.box()), root, at=(50, 0, 0))

    document = open_document(step.write(tmp_path / "a.step"))

    assert [(issue.code, issue.place.parts) for issue in document.issues] == [("step.empty_parts", ("o1.1",))]
    assert (document.find("box").id, info(document)["bounds"]["min"]) == ("o1.2", [50, 0, 0])
