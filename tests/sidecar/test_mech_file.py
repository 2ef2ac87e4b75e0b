"""The mechanism file as data: what is refused, how it is written, and its schema."""

import json
from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest
from jsonschema import Draft202012Validator

from stepmotion.base.issues import Place, UserError
from stepmotion.resources import FOLDER
from stepmotion.sidecar.mech.reading import mech_from, read_mech
from stepmotion.sidecar.mech.schema import PUBLISHED, mech_schema
from stepmotion.sidecar.mech.writing import mech_text
from support.models import DATA

AXIS = {"origin": [0, 0.1, 1e-7], "dir": [0, 0, 2]}
ENDS = {"parent": "#base", "child": "#räd"}
LAW = {
    "kind": "segments",
    "segments": [{"kind": "dwell", "lift": 0, "span": 90}, {"kind": "cycloidal", "rise": 1, "span": 360}],
}
WHOLE = {
    "version": 1,
    "documentHash": "ab",
    "suppress": ["old"],
    "ground": [],
    "mates": [
        {"name": "a", "kind": "revolute", **ENDS, "axis": AXIS, "childAxis": "#räd.f2", "limits": [-1, 1]},
        {"name": "b", "kind": "screw", **ENDS, "axis": "#base.e1", "limits": {"travel": [0, 1]}, "pitch": -2},
    ],
    "constraints": [{"name": "c", "kind": "distance", **ENDS, "axis": {"origin": [0, 0, 0]}, "value": 0}],
    "couplings": [
        {"name": "d", "kind": "gear", "from": "a", "to": "b.turn", "teeth": [20, 40], "internal": False},
        {
            "name": "e",
            "kind": "cam",
            "from": "a",
            "to": "b.travel",
            "follower": {"point": "#räd.e1", "radius": 0},
            "law": LAW,
        },
        {"name": "f", "gears": {"a": 2}, "limits": [0, 1]},
    ],
    "limits": {"z": None, "a": [0, 2]},
    "drivers": ["a"],
    "dof": 0,
    "points": {"tip": {"part": "#räd", "point": [1, 2, 3]}},
    "poses": {"up": {"a": 0.30000000000000004}},
    "state": {"values": {"a": 720}, "free": {"#räd": [0, 0, 0, 0, 0, 90]}},
}
REMOVED = object()
VALIDATOR = Draft202012Validator(json.loads(PUBLISHED.read_bytes()))


def changed(path, value):
    content = deepcopy(WHOLE)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    owner = reduce(getitem, steps, content)
    owner.pop(last) if value is REMOVED else owner.__setitem__(last, value)
    return content


def test_everything_is_saved_as_declared_in_the_order_of_the_format():
    text = mech_text(mech_from(dict(reversed(WHOLE.items())), Place()))
    assert json.dumps(json.loads(text)) == json.dumps(WHOLE)
    assert mech_text(mech_from(json.loads(text), Place())) == text
    assert text.startswith('{\n  "version": 1,\n') and text.endswith("\n}\n")
    assert '\n        "origin": [0, 0.1, 1e-07],\n' in text and "#räd" in text


@pytest.mark.parametrize(
    ("path", "value", "key", "said", "in_schema"),
    [
        ("version", 2, "version", "of version 2", True),
        ("version", REMOVED, "version", "no version", True),
        ("mate", [], "mate", "Did you mean 'mates'", True),
        ("mates/0/kind", "hinge", "mates[0].kind", "Choose from", True),
        ("mates/0/axis/direction", [0, 0, 1], "mates[0].axis.direction", "Unknown key", True),
        ("mates/0/axis/origin", [0, 0], "mates[0].axis.origin", "length 3", True),
        ("mates/0/axis/origin/1", float("inf"), "mates[0].axis.origin[1]", "a finite number", True),
        ("couplings/0/kind", "gears", "couplings[0].kind", "Did you mean 'gear'", True),
        ("couplings/0/kind", REMOVED, "couplings[0]", "Missing key 'kind'", True),
        ("couplings/0/teeth/0", 0, "couplings[0].teeth[0]", "Expected a number", True),
        ("couplings/1/law/segments/1/spam", 1, "couplings[1].law.segments[1].spam", "Did you mean 'span'", True),
        ("couplings/1/law", {"kind": "table", "lifts": [1] * 7}, "couplings[1].law.lifts", ">= 8", True),
        ("points/tip/at", 1, "points.tip.at", "Unknown key", True),
        ("poses/up/a", "1", "poses.up.a", "got text", True),
        ("mates/0/name", "a.b", "mates[0].name", "dot", False),
        ("couplings/2/name", "c", "couplings[2].name", "used twice", False),
        ("mates/0/axis/dir", [0, 0, 0], "mates[0].axis.dir", "zero", False),
        ("mates/0/axis/dir", REMOVED, "mates[0].axis", 'no "dir"', False),
        ("mates/0/axis", REMOVED, "mates[0]", 'no "axis"', False),
        ("mates/0/child", "world", "mates[0].child", "cannot be a child", False),
        ("mates/0/limits", [1, 1], "mates[0].limits", "no room", False),
        ("mates/0/gap", 1, "mates[0].gap", "Only a planar", False),
        ("mates/1/limits", [0, 1], "mates[1].limits", "turn, travel", False),
        ("mates/1/limits", {"value": [0, 1]}, "mates[1].limits.value", "turn, travel", False),
        ("mates/1/pitch", 0, "mates[1].pitch", "other than zero", False),
        ("constraints/0/value", -1, "constraints[0].value", "0 or more", False),
        ("couplings/0/to", "a", "couplings[0].to", "itself", False),
        ("couplings/1/law", {"kind": "profile"}, "couplings[1].law", "exactly one outline", False),
        ("couplings/1/law/segments/1/span", REMOVED, "couplings[1].law.segments[1]", "no span", False),
        ("limits/a", [2, 0], "limits.a", "no room", False),
    ],
)
def test_a_fault_is_refused_with_its_path(path, value, key, said, in_schema):
    content = changed(path, value)
    with pytest.raises(UserError) as caught:
        mech_from(content, Place("a.step.mech.json"))
    assert (caught.value.issue.code, caught.value.issue.place.key) == ("bad_file", key)
    assert said in str(caught.value)
    assert VALIDATOR.is_valid(content) != in_schema


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(tmp_path, encoding):
    content = {"$schema": "mech.schema.json"} | WHOLE
    (tmp_path / "a.step.mech.json").write_text(json.dumps(content, indent="\t"), encoding=encoding, newline="\r\n")
    assert (read_mech(tmp_path / "a.step"), read_mech(tmp_path / "b.step")) == (mech_from(content, Place()), None)


def test_bad_json_is_a_bad_file_with_its_line(tmp_path):
    (tmp_path / "a.step.mech.json").write_text('{\n"version": 1,\n}')
    with pytest.raises(UserError, match=r"trailing comma.*a\.step\.mech\.json, line 2") as caught:
        read_mech(tmp_path / "a.step")
    assert caught.value.issue.code == "bad_file"


def test_the_published_schema_is_current_and_passes_every_good_file():
    """`python -m stepmotion.sidecar.mech.schema` writes it again."""
    assert VALIDATOR.schema == mech_schema()
    Draft202012Validator.check_schema(VALIDATOR.schema)
    files = [*DATA.glob("mechanisms/*/*.mech.json"), *FOLDER.glob("examples/*.mech.json")]
    for content in (WHOLE, *(json.loads(file.read_bytes()) for file in files)):
        VALIDATOR.validate(content)
