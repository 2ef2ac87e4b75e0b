import csv
import json

import numpy as np
import pytest
from pytest import approx

from stepmotion.core import open_document, parts
from stepmotion.core.mass.weighing import weigh
from support import solids
from support.commands import run
from support.linkages import ORIGIN, entry, from_file
from support.loaded import loaded, payload, warned
from support.made_steps import Step, inch
from support.models import REAL, needs_real_files

KILOGRAM = "(MASS_UNIT() NAMED_UNIT(*) SI_UNIT(.KILO.,.GRAM.))"
GRAM = "(MASS_UNIT() NAMED_UNIT(*) SI_UNIT($,.GRAM.))"
METRE = "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT($,.METRE.))"
CENTIMETRE = "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.CENTI.,.METRE.))"


def give_density(step, product, value, mass, length, exponent=-3.0):
    elements = (
        step.add(f"DERIVED_UNIT_ELEMENT({step.add(unit)},{power})") for unit, power in ((mass, 1.0), (length, exponent))
    )
    unit = step.add(f"DERIVED_UNIT(({','.join(elements)}))")
    item = step.add(f"MEASURE_REPRESENTATION_ITEM('density measure',POSITIVE_RATIO_MEASURE({value}),{unit})")
    definition = step.add(f"PROPERTY_DEFINITION('material property','density of part',{product.definition})")
    representation = step.add(f"REPRESENTATION('density',({item}),{step._context})")
    step.add(f"PROPERTY_DEFINITION_REPRESENTATION({definition},{representation})")


def block_tensor(kg, size_mm):
    squares = (np.array(size_mm) / 1000) ** 2
    return np.diag(kg * (squares.sum() - squares) / 12)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Three 10 × 20 × 30 blocks with densities, one mirrored and doubled; a group; a sheet; a part of two solids."""
    step = Step()
    top, group = step.product("bench"), step.product("servo")
    units = {"steel": (7850.0, KILOGRAM, METRE), "resin": (1.2, GRAM, CENTIMETRE, 3.0), "odd": (40.0, GRAM, inch(step))}
    blocks = {name: step.product(name, step.box((10, 20, 30))) for name in units}
    for number, (name, block) in enumerate(blocks.items()):
        give_density(step, block, *units[name])
        step.place(block, top, name, at=(100 * number, 0, 0))
    step.place(blocks["steel"], top, "large", transform=step.operator((0, 100, 0), x=(-1, 0, 0), scale=2))
    cube = step.product("cube", step.box())
    for number in (1, 2, 3):
        step.place(cube, group, f"cube:{number}", at=(10 * number, 0, 0))
    step.place(group, top, "servo", at=(0, 0, 100))
    step.place(step.product("=label", step.sheet((10, 20))), top, "=label", at=(0, 0, 200))
    step.place(step.product("pair", step.box(name="head"), step.box(at=(20, 0, 0), name="tail")), top, "pair")
    step.attach(blocks["odd"], step.circle(30))
    with open_document(step.write(tmp_path_factory.mktemp("mass") / "bench.step")) as document:
        yield document


def with_masses(document, *masses, **keys):
    return loaded(document, masses=list(masses), **{"density": None} | keys)


def rows(document, **options):
    return {row["name"]: row for row in parts(document, **options)["parts"]}


def of(document, name):
    return weigh(document).of_leaves(document.assembly.mask([document.find(name)]))


def test_a_density_in_the_file_is_read_in_its_own_units(bench):
    found = rows(bench)
    assert [found[name]["density"] for name in ("steel", "resin", "odd")] == approx([7850, 1200, 0.04 / 0.0254**3])
    assert (found["resin"]["kg"], found["resin"]["massSource"]) == (approx(0.0072), "1200 kg/m³, from the STEP file")
    assert (found["cube"]["quantity"], found["cube"]["massSource"]) == (3, "1000 kg/m³, assumed")


def test_a_mirrored_and_scaled_copy_has_its_own_centre_and_inertia(bench):
    large, kg = of(bench, "large"), 8 * 6e-6 * 7850
    assert (large.kg, large.center_mm) == (approx(kg), approx([-10, 120, 30]))
    assert large.tensor == approx(block_tensor(kg, (20, 40, 60)), abs=1e-12)


def test_what_has_no_volume_and_what_is_assumed_are_named(bench):
    report = parts(bench)
    assert warned(report)["mass.no_volume"].endswith("no volume, in =label.")
    assert "4 parts (cube, pair)" in warned(report)["mass.assumed"]
    assert [rows(bench)["=label"][key] for key in ("volume", "kg", "massSource")] == [None, None, "no volume"]


def test_the_deepest_entry_wins_and_what_is_typed_wins_over_the_file(bench):
    entries = (
        {"part": "#cube:2", "material": "Aluminum"},
        {"part": "#servo", "kg": 0.05},
        {"part": "#tail", "density": 3000},
    )
    document = with_masses(bench, *entries, density=500)
    found = rows(document)
    assert (found["cube"]["ids"], found["cube"]["kg"]) == (["o1.5.1", "o1.5.3"], approx(0.025))
    assert (found["cube:2"]["kg"], found["cube:2"]["material"]) == (approx(0.0027), "Aluminium")
    assert (found["steel"]["kg"], found["pair"]["kg"]) == approx((0.003, 0.0035))
    assert list(warned(parts(document))) == ["mass.no_volume"]


def test_a_typed_mass_fills_the_solids_and_may_have_its_own_centre_and_inertia(bench):
    even = of(with_masses(bench, {"part": "#servo", "kg": 0.06}), "servo")
    assert (even.center_mm, even.tensor) == (approx([25, 5, 105]), approx(block_tensor(0.06, (30, 10, 10))))
    moved = of(with_masses(bench, {"part": "#servo", "kg": 0.06, "center": [1, 2, 3]}), "servo")
    assert (moved.center_mm, moved.tensor) == (approx([1, 2, 3]), approx(even.tensor))
    tensor = [[3, -0.5, 0.2], [-0.5, 4, 0], [0.2, 0, 5]]
    stated = of(with_masses(bench, {"part": "#servo", "kg": 2, "inertia": tensor}), "servo")
    assert (stated.kg, stated.center_mm, stated.tensor) == (approx(2), approx([25, 5, 105]), approx(np.array(tensor)))


def test_a_group_s_mass_that_no_part_is_left_to_carry_is_named(bench):
    document = with_masses(bench, {"part": "#servo", "kg": 1}, *({"part": f"#cube:{n}", "kg": 0.1} for n in (1, 2, 3)))
    assert (of(document, "servo").kg, "'#servo' is not used" in warned(parts(document))["mass.unused"]) == (
        approx(0.3),
        True,
    )


def test_a_typed_mass_on_a_sheet_is_spread_over_it(bench):
    document = with_masses(bench, {"part": "#=label", "kg": 0.012})
    sheet = of(document, "=label")
    assert (sheet.center_mm, sheet.tensor) == (approx([5, 10, 200]), approx(block_tensor(0.012, (10, 20, 0))))
    assert "mass.no_volume" not in warned(parts(document))


def test_the_table_keeps_names_as_text_and_leaves_unknown_masses_empty(bench, tmp_path):
    parts(bench, csv=tmp_path / "parts.csv")
    table = {row["name"]: row for row in csv.DictReader((tmp_path / "parts.csv").read_text("utf-8-sig").splitlines())}
    assert (table["'=label"]["mass of one (kg)"], float(table["cube"]["mass of all (kg)"])) == ("", approx(0.003))
    assert "1000 mm³      1 g  1000 kg/m³, assumed" in run("parts", bench.path).out


def test_a_mesh_is_weighed_and_marked_so(tmp_path):
    positions, triangles = solids.box((1, 2, 3), (11, 22, 33))
    (tmp_path / "block.stl").write_bytes(solids.binary_stl(positions[triangles]))
    report = parts(tmp_path / "block.stl")
    assert (report["total"]["center"], report["parts"][0]["exact"]) == (approx([6, 12, 18]), False)
    assert np.array(report["total"]["inertia"]) == approx(block_tensor(0.006, (10, 20, 30)), abs=1e-12)
    assert report["parts"][0]["massSource"].endswith("from the mesh")


def test_the_total_follows_the_pose_and_a_link_takes_its_payloads_only_when_asked():
    mates = [
        entry("pivot", "base", "lever", ORIGIN),
        {"name": "f", "kind": "fastened", "parent": "lever", "child": "tip"},
    ]
    masses = [{"part": "#lever", "kg": 1, "center": [100, 0, 0]}, {"part": "#tip", "kg": 3, "center": [200, 0, 0]}]
    document = loaded(from_file(mates), payload("tip", (400, 0, 0), 4), masses=masses)
    assert parts(document, kinematics="pivot=90")["total"]["center"] == approx([0, 175, 0])
    masses, graph = weigh(document), document.graph
    link = graph.link_of(document.find("tip"))
    assert masses.of_leaves(graph.link_of_leaf == link).kg == approx(4)
    assert masses.of_bodies().among(graph.link_of_body == link).total().kg == approx(8)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (
            {"masses": [{"part": "#cube:1", "kg": -1}]},
            "mass of '#cube:1' is negative: -1. (bench.step.mech.json, masses[0].kg",
        ),
        ({"masses": [{"part": "#odd", "density": -1}]}, "density of '#odd' is negative"),
        ({"masses": [{"part": "#odd", "kg": 1, "density": 1}]}, "stated in one way"),
        ({"masses": [{"part": "#odd", "material": "steal"}]}, "Did you mean 'steel'"),
        ({"masses": [{"part": "#odd", "density": 1, "center": [0, 0, 0]}]}, 'needs its "kg"'),
        ({"masses": [{"part": "#odd", "kg": 1, "inertia": np.diag([1, 1, 3]).tolist()}]}, "more than the other two"),
        ({"masses": [{"part": "#odd", "kg": 1, "inertia": [[1, 2, 0], [2, 1, 0], [0, 0, 1]]}]}, "negative"),
        ({"masses": [{"part": "#odd", "kg": 1, "inertia": [[1, 0.1, 0], [0, 1, 0], [0, 0, 1]]}]}, "not symmetric"),
        ({"loads": [{"name": "cup"} | payload("odd", ORIGIN, -2)]}, "mass of the load 'cup' is negative"),
    ],
)
def test_an_impossible_entry_is_named(bench, tmp_path, keys, said):
    (tmp_path / "bench.step").write_bytes(bench.path.read_bytes())
    (tmp_path / "bench.step.mech.json").write_text(json.dumps({"version": 1} | keys))
    ran = run("parts", tmp_path / "bench.step")
    assert (ran.code, said in ran.err) == (2, True)


def test_an_entry_for_something_that_is_not_there_is_skipped_and_named(bench):
    masses = [{"part": "#gone", "kg": 1}, {"part": "#odd", "kg": 1}, {"part": "#o1.3", "kg": 2}]
    document = loaded(bench, {"kind": "effort", "dof": "none", "effort": 1}, masses=masses)
    assert [(issue.code, issue.place.key) for issue in document.joint_issues] == [
        ("unknown_part", "masses[0]"),
        ("mass.repeated", "masses[2]"),
        ("missing_dof", "loads[0]"),
    ]
    assert "The mass of '#gone' is skipped" in warned(parts(document))["unknown_part"]


@needs_real_files
def test_a_material_that_is_a_product_of_its_own_in_pounds_and_inches():
    densities = {row["material"]: row["density"] for row in parts(REAL / "dm1-id-214.stp")["parts"]}
    assert densities == approx({"Titanium 6-4": 4432.4, "Greek Ascoloy": 7895.3, "Inconel 718": 8227.7}, abs=0.1)
