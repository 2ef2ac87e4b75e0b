from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from stepmotion.core import open_document
from stepmotion.core.frames.slicing import Plane, cut_frame, signed_area
from stepmotion.core.model.geometry import apply
from stepmotion.export import snapshot
from stepmotion.export.pictures.section.centre_lines import find_centre_lines
from support.commands import run
from support.glb_builder import GlbBuilder, as_gltf
from support.models import model
from support.solids import binary_stl, box, lathe

SVG = "{http://www.w3.org/2000/svg}"
BACKDROP = [0xF0, 0xF4, 0xF9, 255]


@pytest.fixture
def blocks(tmp_path):
    """A base, a post that stands on its right end, and a clip that lifts the post by 10 mm a second."""
    glb = GlbBuilder(tmp_path / "blocks.glb")
    for name, low, high in [("base", [0, 0, 0], [40, 20, 10]), ("<post> & co", [30, 5, 10], [40, 15, 30])]:
        positions, triangles = box(low, high)
        node = glb.part(glb.primitive(as_gltf(positions), triangles.ravel()), name=name)
    glb.animate(node, "translation", [0, 2], as_gltf([[0, 0, 0], [0, 0, 20]]))
    return glb.save()


@pytest.fixture
def tube(tmp_path):
    positions, triangles = lathe([(5, 0), (10, 0), (10, 8), (5, 8), (5, 0)], 48)
    (path := tmp_path / "tube.stl").write_bytes(binary_stl(positions[triangles]))
    return path


@pytest.fixture(scope="module")
def gearbox():
    with open_document(model("gearbox")) as document:
        yield document


@pytest.fixture
def svg(tmp_path):
    def draw(source, section, **options):
        snapshot(source, tmp_path / "cut.svg", mode="section", section=section, **options)
        return ElementTree.parse(tmp_path / "cut.svg").getroot()

    return draw


@pytest.fixture
def png(tmp_path):
    def draw(source, section, size=(280, 280), **job):
        output = {"path": str(tmp_path / "cut.png"), "width": size[0], "height": size[1]}
        snapshot(job={"input": str(source), "mode": "section", "outputs": [output], **job}, section=section)
        return np.asarray(Image.open(output["path"])).astype(int)

    return draw


def loops_of(root):
    """By part id, the closed outlines in the SVG's own coordinates."""
    return {
        group.get("id"): [
            np.array(loop.replace("M", "").replace("L", "").split(), float).reshape(-1, 2)
            for loop in group.find(f"{SVG}path").get("d").split("Z")[:-1]
        ]
        for group in root.iterfind(f".//{SVG}g[@id]")
    }


def boxes_of(root):
    return {
        part: [*np.vstack(loops).min(axis=0), *np.vstack(loops).max(axis=0)] for part, loops in loops_of(root).items()
    }


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        (None, {"o1.1": [0, -20, 40, 0]}),
        ("XY:20", {"o1.2": [30, -15, 40, -5]}),
        ("xz:10", {"o1.1": [0, -10, 40, 0], "o1.2": [30, -30, 40, -10]}),
        ({"plane": "YZ", "offset": 35}, {"o1.1": [0, -10, 20, 0], "o1.2": [5, -30, 15, -10]}),
    ],
)
def test_an_svg_is_in_millimetres_and_the_right_way_up(svg, blocks, section, expected):
    root = svg(blocks, section)
    assert boxes_of(root) == expected
    left, top, width, height = map(float, root.get("viewBox").split())
    assert (root.get("width"), root.get("height")) == (f"{width:.9g}mm", f"{height:.9g}mm")
    assert all(left < a and top < b and c < left + width and d < top + height for a, b, c, d in expected.values())


def test_a_clip_and_hide_change_what_is_cut(svg, blocks):
    root = svg(blocks, "XZ:10", animation="run", time=0.5, hide="#base")
    assert boxes_of(root) == {"o1.2": [30, -35, 40, -15]}


def test_a_pose_turns_the_cut_gears(svg, gearbox):
    joint = next(iter(gearbox.dofs))
    written, posed = (loops_of(svg(gearbox, "XY:4", kinematics={joint: angle})) for angle in (0, 25))
    deltas = gearbox.frame({joint: 25}).delta
    assert not np.allclose(deltas, np.eye(4))
    for part, loops in written.items():
        points = np.vstack(loops) * [1, -1]
        moved = apply(deltas[gearbox.find(part).leaf_range.start], np.column_stack([points, np.full(len(points), 4)]))
        distances = np.linalg.norm(moved[:, None, :2] - np.vstack(posed[part]) * [1, -1], axis=2)
        assert distances.min(axis=1).max() < 1e-3


def test_a_cut_through_vertices_keeps_its_hole_and_its_hatch(svg, tube):
    root = svg(tube, "XZ")
    assert_allclose([abs(signed_area(loop)) for loop in loops_of(root)["o1"]], [40, 40])
    assert root.find(f".//{SVG}path").get("fill") == f"url(#{root.find(f'.//{SVG}pattern').get('id')})"


def test_parts_that_touch_are_hatched_at_different_angles(svg, blocks):
    turns = [pattern.get("patternTransform") for pattern in svg(blocks, "XZ:10").iter(f"{SVG}pattern")]
    assert sorted(turns) == ["rotate(-45)", "rotate(45)"]


def test_names_and_labels_stay_text(blocks, tmp_path):
    output = {"path": str(tmp_path / "cut.svg"), "viewLabel": "</text><script>&\x01"}
    job = {"input": str(blocks), "mode": "section", "outputs": [output], "output": {"viewLabels": True}}
    snapshot(job=job, section="XZ:10")
    root = ElementTree.parse(output["path"]).getroot()
    assert root.find(f"{SVG}text").text == "</TEXT><SCRIPT>&"
    assert "<post> & co" in [title.text for title in root.iter(f"{SVG}title")]


def test_a_png_is_the_right_way_up(png, blocks):
    is_drawn = (png(blocks, "XZ:10") != BACKDROP).any(axis=2)
    assert is_drawn[60:160, 215:255].all()  # the post, at the top right
    assert is_drawn[180:230, 20:255].all()
    assert not is_drawn[:165, :195].any()


def test_a_wall_is_hatched_and_a_hole_is_empty_but_for_its_centre_lines(png, tube):
    pixels = png(tube, "XY:4")
    wall = pixels[110:130, 25:65, 0]
    assert 0.05 < (wall < wall.max() - 30).mean() < 0.5
    assert (pixels[100:135, 100:135] == BACKDROP).all()
    for strip in (pixels[138:142, 85:135, 0].min(axis=0), pixels[85:135, 138:142, 0].min(axis=1)):
        assert 0.5 < (strip < 200).mean() < 0.95  # dashes, with gaps


def test_transparent_and_dark_backdrops(png, tube):
    pixels = png(tube, "XY:4", output={"transparent": True})
    assert (pixels[0, 0, 3], pixels[120, 120, 3], pixels[120, 45, 3]) == (0, 0, 255)
    pixels = png(tube, "XY:4", display={"appearance": "dark"})
    assert pixels[0, 0].tolist() == [0x33, 0x33, 0x33, 255]
    assert pixels[..., 0].max() > 200


def test_the_inset_marks_how_high_the_cut_is(png, tube):
    def red_row(section):
        red, green, *_ = png(tube, section, (640, 480))[330:, 480:].transpose(2, 0, 1)
        return (red - green > 60).sum(axis=1).argmax()

    # The key is 129 px wide less margins of 35, for 20 mm.
    assert red_row("XY:1") - red_row("XY:7") == pytest.approx(6 * 94 / 20, abs=2)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 320)])
def test_odd_sizes(png, tube, size):
    assert png(tube, "XY:4", size).shape == (size[1], size[0], 4)


@pytest.mark.parametrize("kind", ["png", "svg"])
def test_a_plane_that_misses_gives_an_empty_picture_and_says_where_the_model_is(blocks, tmp_path, kind):
    out = tmp_path / f"cut.{kind}"
    ran = run("snapshot", blocks, out, "--mode", "section", "--section", "XY:-3", "--json")
    (warning,), (file,) = ran.json["warnings"], ran.json["files"]
    assert (ran.code, file["kind"], file["view"]) == (0, kind, "")
    assert "misses" in warning
    assert "Z = 0 to 30 mm" in warning
    if kind == "png":
        assert (np.asarray(Image.open(out)) == BACKDROP).all()
    else:
        assert not loops_of(ElementTree.parse(out).getroot())


def test_a_plane_in_the_gap_between_parts_says_so(blocks, tmp_path):
    result = snapshot(blocks, tmp_path / "cut.svg", mode="section", section="XY:12", animation="run", time=1)
    assert "passes between" in result["warnings"][0]


def centre_lines(document, axes, offset):
    """Each line as its middle and whether it is upright, rounded."""
    right, up = np.eye(3)[axes]
    plane, frame = Plane(offset * np.abs(np.cross(right, up)), right, up), document.frame()
    cuts = cut_frame(document.assembly, frame, plane, document.assembly.has_geometry)
    lines = find_centre_lines(document.assembly, frame, plane, cuts)
    return [(*line.mean(axis=0).round(1).tolist(), bool(np.ptp(line, axis=0).argmax())) for line in lines]


def test_shafts_that_are_cut_along_their_axes_get_centre_lines(gearbox):
    assert sorted((x, is_upright) for x, _, is_upright in centre_lines(gearbox, [0, 2], 0)) == [(0, True), (33.8, True)]
    assert not [x for x, _, _ in centre_lines(gearbox, [0, 2], 2) if x]  # beside the axes


def test_circles_about_one_centre_share_a_cross(tube):
    assert sorted(centre_lines(open_document(tube), [0, 1], 4)) == [(0, 0, False), (0, 0, True)]


def test_a_cut_gets_a_middle_line_only_where_it_is_balanced(blocks):
    document = open_document(blocks)
    assert centre_lines(document, [0, 2], 10) == []
    assert centre_lines(document, [1, 2], 35) == [(10, 15, True)]
