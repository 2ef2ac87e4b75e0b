"""Colours and finishes from a mechanism file, dyes by part and by link, and the depth of an explosion."""

import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from stepmotion import export
from stepmotion.core import Progress, open_document
from stepmotion.core.attaching import with_bodies, with_mech
from stepmotion.core.frames.exploding import Explosion
from stepmotion.core.model.appearance import DEFAULT_COLOR, color_text
from stepmotion.export.pictures.rendering import save_first_frame
from stepmotion.sidecar.mech.materials import MATERIALS
from stepmotion.viewer.display import Surfaces
from stepmotion.viewer.dyeing import dyes_of, link_colors
from support.commands import run
from support.dressed import gantry, look_of
from support.glb import Glb
from support.made_steps import Step, write_sidecar
from support.models import model

BRASS, GREEN = MATERIALS["brass"].color, "#00FF00"


def test_a_material_gives_a_look_that_a_typed_mass_escapes_and_a_colour_goes_over(tmp_path):
    masses = [{"part": "#o1", "material": "brass"}, {"part": "#servo", "kg": 0.05}]
    looks = [
        {"part": "#cap", "color": "#0f0"},
        {"part": "#horn", "finish": "polished"},
        {"part": "#base", "color": "own"},
    ]
    with open_document(gantry(tmp_path, masses=masses, looks=looks)) as document:
        assert {name: look_of(document, name) for name in ("tube", "cap", "case", "horn", "base")} == {
            "tube": (BRASS, 1),
            "cap": (GREEN, 1),
            "case": (DEFAULT_COLOR, 0.03),
            "horn": (DEFAULT_COLOR, 1),
            "base": ("#FF0000", 1),
        }
        assert not document.issues
        assert with_mech(document, document.mech).appearance is document.appearance  # or each edit would redraw all


def test_the_innermost_look_wins_and_a_plastic_keeps_the_sidecars_colour(tmp_path):
    looks = [{"part": "#horn", "color": GREEN}, {"part": "#boom", "color": "#0000FF", "finish": "metal"}]
    path = gantry(tmp_path, masses=[{"part": "#base", "material": "pla"}], looks=looks)
    gold = {"name": "Gold", "baseColor": "#FFCC00", "metalness": 1}
    write_sidecar(path, appearance={"materials": {"gold": gold}, "assignments": {"o1.1": "gold"}})
    with open_document(path) as document:
        found = [look_of(document, name) for name in ("horn", "case", "base")]
    assert found == [(GREEN, 1), ("#0000FF", 1), ("#FFCC00", 0)]


@pytest.mark.parametrize(
    ("entry", "severity", "said"),
    [
        ({"part": "#gone", "color": GREEN}, "warning", "The look of '#gone' is skipped"),
        ({"part": "#base", "color": "green"}, "error", "looks[0].color"),
        ({"part": "#base", "finish": "mat"}, "error", "matte"),
    ],
)
def test_a_faulty_look_is_named(tmp_path, entry, severity, said):
    with open_document(gantry(tmp_path, looks=[entry])) as document:
        (issue,) = document.issues
        assert (issue.severity, said in str(issue), look_of(document, "base")[0]) == (severity, True, "#FF0000")


def test_a_look_reaches_every_export(tmp_path):
    looks = [{"part": "#servo", "color": GREEN, "finish": "polished"}, {"part": "#cap", "color": "#0000FF"}]
    with open_document(gantry(tmp_path, looks=looks)) as document:
        for kind, name in (("glb", "a.glb"), ("3mf", "a.3mf"), ("urdf", "ros"), ("mjcf", "a.xml")):
            getattr(export, f"build_{kind}")(document, tmp_path / name)
        export.snapshot(document, tmp_path / "a.png", display={"surfaces": {"style": "flat"}}, width=120, height=90)
        warnings = export.annotate(document, tmp_path / "a.step", inherit=True)["warnings"]
    pbr = Glb(tmp_path / "a.glb").materials(document.find("horn").id)[0]["pbrMetallicRoughness"]
    assert (pbr["baseColorFactor"], pbr["metallicFactor"]) == ([0, 1, 0, 1], 1)
    assert GREEN in zipfile.ZipFile(tmp_path / "a.3mf").read("3D/3dmodel.model").decode()
    assert 'rgba="0 1 0 1"' in next(tmp_path.glob("ros/**/*.urdf")).read_text()
    mjcf = ElementTree.parse(tmp_path / "a.xml")
    horn = mjcf.find(".//geom[@name='horn']")
    assert horn.get("rgba") == "0 1 0 1"
    assert mjcf.find(f".//material[@name='{horn.get('material')}']").get("specular") == "1"
    assert (np.array(Image.open(tmp_path / "a.png"))[..., :3] == (0, 255, 0)).all(axis=-1).any()
    with open_document(tmp_path / "a.step") as copy:
        assert (look_of(copy, "horn"), look_of(copy, "beam")[0]) == ((GREEN, 1), DEFAULT_COLOR)
    assert any("largest body: beam" in one for one in warnings)


def test_a_part_has_one_dye_however_it_is_split_and_a_link_has_one(tmp_path):
    def dyes(document, mode):
        return list(map(color_text, dyes_of(document, Surfaces(color_mode=mode))))

    with open_document(gantry(tmp_path)) as document:
        base, beam, case, horn = dyes(document, "by-part")
        assert len({base, beam, case, horn}) == 4
        assert dyes(with_bodies(document, [document.find("beam").id]), "by-part") == [base, beam, beam, case, horn]
        ground, *boom = dyes(document, "by-link")
        assert (ground, len(set(boom) - {ground})) == (Surfaces().colors[-1].upper(), 1)


def test_jointed_links_differ_even_with_few_colours():
    with open_document(model("arm")) as document:
        graph, colors = document.graph, link_colors(document, Surfaces(colors=("#f00", "#0f0", "#00f", "#888")))
        ends = [(graph.link_of(one.parent), graph.link_of(one.child)) for one in graph.joints if one.dofs]
    assert len(colors) > 4
    assert all(colors[one] != colors[other] for one, other in ends)


def test_by_link_warns_of_a_model_with_no_joints(tmp_path):
    display = json.dumps({"surfaces": {"colorMode": "by-link"}})
    result = export.snapshot(gantry(tmp_path, mates=[]), tmp_path / "a.png", display=display, width=40, height=30)
    assert "not coloured by link" in result["warnings"][0]


def test_groups_below_the_depth_stay_whole_in_a_timeline_and_its_glb(tmp_path):
    keys = [{"time": time_s, "explode": time_s} for time_s in (0, 1)]
    with open_document(gantry(tmp_path, clips=[{"id": "apart", "explodeDepth": 2, "keys": keys}])) as document:
        explosion = Explosion(document.assembly)
        shifts = [explosion.apply(document.frame(), 1, depth).delta[:, :3, 3] for depth in (1, 2, 3, None)]
        assert [len(np.unique(one.round(6), axis=0)) for one in shifts] == [2, 3, 4, 4]
        assert explosion.level_count == 3
        export.build_glb(document, tmp_path / "a.glb", animation="apart")
    glb, ids = Glb(tmp_path / "a.glb"), [document.find(name).id for name in ("beam", "case", "horn")]
    beam, case, horn = ((glb.matrix(name, 1) - glb.matrix(name, 0))[:3, 3] for name in ids)
    assert case == pytest.approx(horn, abs=1e-6)
    assert case != pytest.approx(beam, abs=1e-3)


def test_a_clash_inside_a_bought_part_names_it(tmp_path):
    step = Step()
    top, servo = step.product("pair"), step.product("servo")
    step.place(step.product("case", step.box()), servo, "case")
    step.place(step.product("screw", step.box()), servo, "screw", at=(5, 5, 5))
    for number, name in enumerate(("wrist", "elbow")):
        step.place(servo, top, name, at=(50 * number, 0, 0))
    said = run("clash", step.write(tmp_path / "pair.step")).out
    assert "In wrist, case (#o1.1.1) and screw (#o1.1.2) overlap" in said


def test_the_pivots_of_a_link_in_two_groups_have_different_names(tmp_path):
    axis = {"origin": [0, 0, 0], "dir": [0, 0, 1]}
    mates = [
        {"name": "slew", "kind": "revolute", "parent": "#beam", "child": "#horn", "axis": axis},
        {"name": "bolts", "kind": "fastened", "parent": "#horn", "child": "#base"},
    ]
    export.build_glb(gantry(tmp_path, mates=mates), tmp_path / "a.glb", drive="slew=0:90")
    names = [node["name"] for node in Glb(tmp_path / "a.glb").nodes if "cadPivot" in node.get("extras", ())]
    assert names == ["slew", "slew (2)"]


def test_a_fitted_video_is_filled_by_what_turns(tmp_path):
    keys = [{"time": 0, "values": {"slew": 0}}, {"time": 1, "values": {"slew": 360}, "ease": "linear"}]
    path, out = gantry(tmp_path, clips=[{"id": "round", "keys": keys}]), tmp_path / "a.png"
    camera = {"direction": [0, 0, 1], "up": [1, 1, 0]}  # the circle's box is √2 too large from here
    save_first_frame(path, out, progress=Progress(), animation="round", video={}, camera=camera, width=200, height=200)
    pixels = np.array(Image.open(out))
    rows, columns = np.nonzero((pixels != pixels[0, 0]).any(axis=-1))
    assert 85 < np.hypot(rows - 100, columns - 100).max() < 100
