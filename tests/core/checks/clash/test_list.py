"""The short list: groups, their names, what is accepted and what is left out."""

import json

import pytest

from stepmotion.base.issues import Place, UserError
from stepmotion.core import clash, sweep
from stepmotion.core.attaching import with_mech
from stepmotion.core.checks.clash.frames import through_whole_sweep
from stepmotion.core.checks.clash.live import LiveChecker
from stepmotion.core.checks.clash.running import find_interference
from stepmotion.core.checks.clash.scope import with_accepted
from stepmotion.sidecar.mech.reading import mech_from
from stepmotion.sidecar.mech.writing import mech_text
from support.clashes import cube_at
from support.glb_builder import GlbBuilder, as_gltf
from support.linkages import ORIGIN, X, entry
from support.solids import box

DRIVE = {"drive": "x=0:100", "frames": 11}


def bench(folder, **keys):
    """A ram passes a post and then a servo. Each screw of the servo and of the gearbox is sunk in its case."""
    glb = GlbBuilder(folder / "bench.glb")

    def part(name, centre, size):
        positions, triangles = cube_at(centre, size)
        return glb.part(glb.primitive(as_gltf(positions), triangles.ravel()), name=name)

    for name, x, y in (("servo", 80, 0), ("gearbox", 0, 50)):
        screws = [part(f"{name} screw {n}", (x + n - 2, y, 2), 0.5) for n in range(5)]
        glb.add("nodes", name=name, children=[part(f"{name} case", (x, y, 0), 8), *screws])
    part("post", (30, 0, 0), 2)
    part("ram", (0, 0, 0), 6)
    mates = [entry("x", "world", "#ram", ORIGIN, X, "slider"), entry("spare", "world", "#post", ORIGIN)]
    return with_mech(glb.open(), mech_from({"version": 1, "mates": mates} | keys, Place()))


def rows_of(document):
    return list(find_interference(document, through_whole_sweep(document, "x=0:100", None, 11, None)).findings)


def test_what_the_motion_causes_comes_first_in_order_of_time_and_the_rest_is_one_note(tmp_path):
    rows = rows_of(bench(tmp_path))
    assert [(row.issue.severity, row.issue.message, len(row.details)) for row in rows] == [
        ("error", "post and ram overlap at x = 30 mm.", 0),
        ("error", "servo and ram overlap at x = 80 mm (6 pairs of parts).", 6),
        ("note", "10 pairs of parts overlap in every frame, and never move.", 2),
    ]
    assert rows[2].details[1].issue.message == "Parts of gearbox overlap in every frame (5 pairs of parts)."


def test_an_overlap_in_every_frame_neither_hides_nor_excuses_a_collision_of_the_same_links(tmp_path):
    glb = GlbBuilder(tmp_path / "rail.glb")

    def part(name, solid):
        return glb.part(glb.primitive(as_gltf(solid[0]), solid[1].ravel()), name=name)

    rail, post = part("rail", box([-10, -1, -1], [110, 1, 1])), part("post", cube_at((70, 3, 0), 2))
    glb.add("nodes", name="bed", children=[rail, post])
    part("ram", cube_at((0, 0, 0), 6))
    mates = [entry("x", "world", "#ram", ORIGIN, X, "slider")]
    document = with_mech(glb.open(), mech_from({"version": 1, "mates": mates}, Place()))
    rows = rows_of(document)
    assert [row.when for row in rows] == ["at x = 70 mm", "in every frame"]
    accepted = with_mech(document, with_accepted(document, rows[1].covers, "It is drawn without its bore"))
    assert rows_of(accepted)[0].issue.message == "post and ram overlap at x = 70 mm."


def test_the_groups_hold_each_pair_once(tmp_path):
    found = sweep(bench(tmp_path), **DRIVE, interference=True)["interference"]
    assert [(one["a"], one["b"], one["moving"]) for one in found["groups"]] == [
        ("#post", "#ram", True),
        ("#servo", "#ram", True),
        ("#servo", "#servo", False),
        ("#gearbox", "#gearbox", False),
    ]
    assert sorted(index for one in found["groups"] for index in one["pairs"]) == list(range(17))


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"moving_only": True}, 7),
        ({"only": "#gearbox"}, 5),
        ({"only": ["#post", "#gearbox"]}, 6),
        ({"ignore": "#servo"}, 6),
        ({"only": "#ram", "ignore": ["#servo case"]}, 6),
    ],
)
def test_a_check_is_limited_to_chosen_parts(tmp_path, options, count):
    assert sweep(bench(tmp_path), **DRIVE, **options)["interference"]["pairCount"] == count


def test_in_one_pose_the_moving_pairs_are_those_on_two_links(tmp_path):
    found = clash(bench(tmp_path), kinematics={"x": 30}, moving_only=True)["interference"]
    assert [(pair["a"], pair["b"]) for pair in found["pairs"]] == [("#post", "#ram")]
    with pytest.raises(UserError, match="Did you mean '#servo'"):
        clash(bench(tmp_path), only="#sevro")


def test_accepted_rows_stay_accepted_in_every_check(tmp_path):
    document = bench(tmp_path)
    _, servo, unchanging = rows_of(document)
    mech = with_accepted(document, [*servo.covers, *unchanging.covers], " It is foam ")
    assert json.loads(mech_text(mech))["accepted"][0] == {"a": "#servo", "b": "#ram", "why": "It is foam"}
    document = with_mech(document, mech)
    found = sweep(document, drive="x=50:100", frames=6, prove=True)["interference"]
    assert (found["clear"], found["evidence"]["accepted"], found["continuous"]["result"]) == (True, 16, "proved")
    assert LiveChecker(document)(document.frame({"x": 80})) == []
    with pytest.raises(UserError, match="needs a reason"):
        with_accepted(document, servo.covers, " ")


def test_to_accept_what_never_changes_in_a_group_accepts_nothing_that_moves_in_it(tmp_path):
    horn = entry("horn", "#servo case", "#servo screw 4", ORIGIN, (0, 0, 1), "slider")
    document = bench(tmp_path, mates=[entry("x", "world", "#ram", ORIGIN, X, "slider"), horn])
    document = with_mech(document, with_accepted(document, rows_of(document)[-1].covers, "Bought"))
    found = clash(document, include_jointed=True)["interference"]
    assert [(pair["a"], pair["b"]) for pair in found["pairs"]] == [("#servo case", "#servo screw 4")]


def test_an_accepted_part_that_has_gone_is_a_warning(tmp_path):
    report = clash(bench(tmp_path, accepted=[{"a": "#rma", "b": "#post", "why": "Meant"}]), kinematics={"x": 30})
    assert ([one["code"] for one in report["warnings"]], report["interference"]["pairCount"]) == (["unknown_part"], 11)
