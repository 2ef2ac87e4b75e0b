"""Each faulty entry is one issue with its place, and the entries around it still work."""

import copy
import json
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stepmotion.core import UserError, info, open_document, pose
from support.made_steps import mate, write_sidecar
from support.models import codes

SOUND = {
    "kinematics": {
        "mates": [
            mate("lift", "o1.1", "o1.2", "slider"),
            mate("wrist", "o1.2.2", "o1.3"),
            mate("drill", "o1.3", "o1.4", "cylindrical"),
        ],
        "couplings": [{"name": "feed", "gears": {"drill.turn": 360, "drill.travel": 2}, "limits": [0, 5]}],
        "poses": {"up": {"lift": 10}, "bent": {"wrist": 90}},
    },
    "appearance": {
        "materials": {"steel": {"name": "Steel", "metalness": 1}, "paint": {"name": "Paint", "baseColor": "#2469ac"}},
        "assignments": {"o1.1": "steel", "o1.3": "paint"},
    },
}
REMOVED = object()
WRIST, FEED = ("kinematics", "mates", 1), ("kinematics", "couplings", 0)
PAINT, ASSIGNED = ("appearance", "materials", "paint"), ("appearance", "assignments")


def edited(step, *edits):
    sections = copy.deepcopy(SOUND)
    for (*parents, key), value in edits:
        container = reduce(getitem, parents, sections)
        if value is REMOVED:
            del container[key]
        else:
            container[key] = value
    return open_document(write_sidecar(step, **sections))


def paths_in(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, item in items for found in [(*path, key), *paths_in(item, (*path, key))]]


def test_a_sound_sidecar_lists_its_controls_in_order(step):
    report = info(edited(step))

    assert report["issues"] == []
    assert [tuple(dof.values()) for dof in report["dofs"]] == [
        ("lift", "mm", [-360, 360], None),
        ("wrist", "deg", [-360, 360], None),
        ("drill.turn", "deg", [-360, 360], "feed"),
        ("drill.travel", "mm", [-360, 360], "feed"),
        ("feed", "", [0, 5], None),
    ]
    assert report["poses"] == ["up", "bent"]


@pytest.mark.parametrize(
    ("key", "value", "code", "place", "words"),
    [
        ("kind", "revolve", "mate.kind", ".kind", "Did you mean 'revolute'?"),
        ("kind", REMOVED, "sidecar.invalid", "", "Missing key 'kind'"),
        ("axis", REMOVED, "mate.axis", ".axis", "not given in numbers"),
        ("axis", "#hand.f2", "mate.axis", ".axis", "not given in numbers"),
        ("axis", {"origin": [0, 0, 0], "dir": [0, 0, 1e-13]}, "mate.axis", ".axis.dir", "no direction"),
        ("axis", {"origin": [0, 0], "dir": [0, 0, 1]}, "mate.axis", ".axis.origin", "length 3"),
        ("axis", {"origin": [0, 0, 1e308], "dir": [0, 0, 1]}, "mate.axis", ".axis.origin[2]", "finite"),
        ("limits", REMOVED, "mate.limits", ".limits", "no limits"),
        ("limits", {"value": [90, -90]}, "mate.limits", ".limits.value", "lower limit first"),
        ("limits", {"value": [0, float("inf")]}, "mate.limits", ".limits.value[1]", "finite"),
        ("limits", {"value": ["0", 9]}, "mate.limits", ".limits.value[0]", "got text"),
        ("childId", "o1.99", "mate.missing_part", ".childId", "Did you mean 'o1.3'?"),
        ("parentId", "o2", "mate.missing_part", ".parentId", "not in the model"),
    ],
)
def test_a_faulty_mate_is_left_out_and_the_rest_work(step, key, value, code, place, words):
    document = edited(step, ((*WRIST, key), value))

    (issue,) = document.issues
    assert (issue.severity, issue.code) == ("error", code)
    assert (issue.place.file, issue.place.key) == ("rig.step.json", f"kinematics.mates[1]{place}")
    assert words in str(issue)
    assert issue.remedy
    assert issue.place.parts[0] in ("o1.3", "o1.2.2")
    assert list(document.dofs) == ["lift", "drill.turn", "drill.travel", "feed"]
    assert document.frame("up").values["lift"] == 10
    for needs_it in ("bent", {"wrist": 1}):
        with pytest.raises(UserError) as refused:
            document.frame(needs_it)
        assert refused.value.issue == issue


@pytest.mark.parametrize(
    ("extra", "code", "words"),
    [
        (mate("lift", "o1.1", "o1.5"), "mate.name", "used twice"),
        (mate("a.b", "o1.1", "o1.5"), "mate.name", "dot"),
        (mate(" ", "o1.1", "o1.5"), "mate.name", "blank"),
        (mate("x", "o1.5", "o1.5"), "mate.self", "one part"),
        (mate("x", "o1.1", "o1.3") | {"child": "#hand"}, "mate.two_parents", "already the child of 'wrist'"),
        (mate("x", "o1.4", "o1.1"), "mate.cycle", "'lift', 'x', 'drill', 'wrist'"),
        (mate("x", "o1.5", "o1"), "mate.cycle", "inside its own child"),
        (mate("x", "o1.1", "o1.5", childId=None) | {"child": "#toool"}, "mate.missing_part", "Did you mean '#tool'?"),
        (mate("x", "o1.1", "o1.5", childId=None) | {"child": "#pin"}, "mate.missing_part", "fits 6 parts"),
        (mate("x", "o1.1", "o1.5", childId=None) | {"child": ""}, "sidecar.invalid", "no child"),
        ("a mate", "sidecar.invalid", "Expected an object"),
    ],
)
def test_a_mate_that_does_not_fit_the_others_is_left_out(step, extra, code, words):
    document = edited(step, (("kinematics", "mates"), [*SOUND["kinematics"]["mates"], extra]))

    (issue,) = document.issues
    assert (issue.code, issue.place.key.startswith("kinematics.mates[3]")) == (code, True)
    assert words in str(issue)
    assert document.frame({"lift": 5, "wrist": 6, "feed": 1}).values["drill.turn"] == 360


def test_an_end_is_found_by_its_text_where_it_has_no_id_and_the_id_wins_where_they_differ(step):
    by_text = edited(step, ((*WRIST, "childId"), REMOVED), ((*WRIST, "child"), "#pin_2"))
    differing = edited(step, ((*WRIST, "child"), "#tool"))

    assert (by_text.dofs["wrist"].moves.id, codes(by_text)) == ("o1.6", [])
    assert (differing.dofs["wrist"].moves.id, codes(differing)) == ("o1.3", ["mate.label_differs"])


@pytest.mark.parametrize(
    ("path", "value", "code", "key", "words"),
    [
        (("kinematic",), {}, "sidecar.unknown_key", "kinematic", "Did you mean 'kinematics'?"),
        (("kinematics", "pose"), {}, "sidecar.unknown_key", "kinematics.pose", "Did you mean 'poses'?"),
        ((*WRIST, "childID"), "o1.3", "sidecar.unknown_key", "kinematics.mates[1].childID", "Did you mean 'childId'?"),
        ((*FEED, "gears"), {}, "sidecar.invalid", "kinematics.couplings[0].gears", "gears nothing"),
        ((*FEED, "gears", "wrst"), 1, "dof.unknown", "kinematics.couplings[0].gears.wrst", "Did you mean 'wrist'?"),
        ((*FEED, "gears", "feed"), 1, "dof.unknown", "kinematics.couplings[0].gears.feed", "not a joint"),
        ((*FEED, "gears", "lift"), "2", "sidecar.invalid", "kinematics.couplings[0].gears.lift", "got text"),
        ((*FEED, "limits"), [1, 1], "mate.limits", "kinematics.couplings[0].limits", "no room"),
        ((*FEED, "name"), "wrist", "mate.name", "kinematics.couplings[0].name", "used twice"),
        (("kinematics", "poses", "bent"), {"drill": 1}, "dof.unknown", "kinematics.poses.bent.drill", "'drill.turn'?"),
        (("kinematics", "poses", "bent"), [90], "sidecar.invalid", "kinematics.poses.bent", "Expected an object"),
        (
            (*PAINT, "baseColour"),
            "#000000",
            "sidecar.unknown_key",
            "appearance.materials.paint.baseColour",
            "'baseColor'?",
        ),
        ((*PAINT, "baseColor"), "blue", "material.invalid", "appearance.materials.paint.baseColor", "such as #3A7BD5"),
        ((*PAINT, "opacity"), 50, "material.invalid", "appearance.materials.paint.opacity", "<= 1"),
        ((*PAINT, "opacity"), True, "material.invalid", "appearance.materials.paint.opacity", "got true or false"),
        ((*PAINT, "name"), " ", "material.unnamed", "appearance.materials.paint", "no name"),
        ((*ASSIGNED, "o1.3"), "pant", "material.unknown", "appearance.assignments.o1.3", "Did you mean 'paint'?"),
        ((*ASSIGNED, "o1.2"), "paint", "material.target", "appearance.assignments.o1.2", "is a group"),
        ((*ASSIGNED, "#tool"), "paint", "material.target", "appearance.assignments.#tool", "Did you mean 'o1.4'?"),
        (("animation",), {"language": "lua", "source": "x"}, "sidecar.invalid", "animation.language", "unavailable"),
        (("animation",), {"language": "javascript", "source": " "}, "sidecar.invalid", "animation.source", "no source"),
    ],
)
def test_any_other_fault_is_one_issue_and_the_rest_work(step, path, value, code, key, words):
    document = edited(step, (path, value))

    (issue,) = document.issues
    assert (issue.code, issue.place.key) == (code, key)
    assert words in str(issue)
    assert issue.remedy
    assert document.frame("up").values["lift"] == 10
    assert document.appearance.material_ids[0] == "steel"


def test_null_stands_for_a_section_that_is_left_out(step):
    nulls = [
        (path, None) for path in (("kinematics", "couplings"), ("kinematics", "poses"), ("appearance",), ("animation",))
    ]

    document = edited(step, *nulls)

    assert (codes(document), len(document.dofs)) == ([], 4)


def test_limits_that_may_be_left_out_are_zero_to_one(step):
    document = edited(step, ((*FEED, "limits"), REMOVED), (("kinematics", "mates", 2, "limits", "travel"), REMOVED))

    assert (document.dofs["feed"].limits, document.dofs["drill.travel"].limits, codes(document)) == ((0, 1), (0, 1), [])


def test_materials_have_their_defaults_and_their_ids_are_trimmed(step):
    materials = {" paint ": {"name": " Paint ", "baseColor": "#2469ac", "opacity": 0.5}, "unused": {"name": "Unused"}}
    document = edited(step, (("appearance",), {"materials": materials, "assignments": {" o1.1 ": "paint "}}))

    material, part = document.appearance.materials[0], info(document)["parts"]["o1.1"]
    assert codes(document) == []
    assert (part["color"], part["baseOpacity"], part["material"], material.name) == ("#2469AC", 0.5, "paint", "Paint")
    assert (material.roughness, material.metalness, material.clearcoat, material.clearcoat_roughness) == (
        0.42,
        0.03,
        0,
        0.26,
    )


WORDS = st.sampled_from(["", "lift", "feed", "drill.turn", "o1", "o1.2", "o1.3", "#pin", "fastened", "paint", "value"])
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(paths_in(SOUND)), ANY_JSON | st.just(REMOVED))
def test_no_edit_stops_the_model_opening_or_makes_a_pose_that_is_not_finite(step, path, value):
    document = edited(step, (path, value))

    json.dumps(info(document), allow_nan=False)
    assert all(issue.remedy and issue.place.file for issue in document.issues)
    assert np.isfinite(document.kinematics.deltas(document.kinematics.effective(extremes_of(document)))).all()
    for name in document.poses:
        try:
            json.dumps(pose(document, kinematics=name), allow_nan=False)
        except UserError as error:
            assert error.issue in document.issues


def extremes_of(document):
    return {name: dof.limits[1] for name, dof in document.dofs.items()}
