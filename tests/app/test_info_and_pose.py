import os

import pytest

from support.commands import run, run_process, without_display
from support.made_steps import Step, mate, rig, write_sidecar
from support.models import clip_script, sidecar_of

KINEMATICS = {
    "mates": [mate("lift", "o1.1", "o1.2", "slider", limits=(0, 50)), mate("wrist", "o1.2.2", "o1.3")],
    "couplings": [{"name": "wave", "gears": {"wrist": 90}}],
    "poses": {"up": {"lift": 10}},
}


@pytest.fixture
def step(tmp_path):
    return write_sidecar(rig().write(tmp_path / "rig.step"), kinematics=KINEMATICS)


@pytest.fixture
def animated(step):
    source = clip_script("m.get('hand').translate([t, 0, 0]).opacity(0.5); m.get('tool').visible(false);")
    return write_sidecar(step, kinematics=KINEMATICS, animation={"language": "javascript", "source": source})


@pytest.fixture
def faulty(step):
    mates = [KINEMATICS["mates"][0], mate("wrist", "o1.2.2", "o1.99")]
    return write_sidecar(step, kinematics=KINEMATICS | {"mates": mates})


def test_info_gives_one_json_value_of_the_documented_shape(animated):
    ran = run("info", animated, "--json")

    assert (ran.code, ran.err) == (0, "")
    report = ran.json
    assert report.pop("occurrences")[2] == {"id": "o1.2", "label": "arm", "name": "arm", "leaf": False}
    assert report.pop("parts")["o1.2.1"] == {
        "placement": [1, 0, 0, 20, 0, 1, 0, 0, 0, 0, 1, 20, 0, 0, 0, 1],
        "color": None,
        "baseOpacity": 1,
        "material": None,
    }
    assert report == {
        "unit": "mm",
        "bounds": {"min": [0, 0, 0], "max": [190, 10, 50]},
        "triangles": 11 * 12,
        "colors": [],
        "bodies": [],
        "hidden": [],
        "dofs": [
            {"name": "lift", "unit": "mm", "limits": [0, 50], "drivenBy": None},
            {"name": "wrist", "unit": "deg", "limits": [-360, 360], "drivenBy": "wave"},
            {"name": "wave", "unit": "", "limits": [0, 1], "drivenBy": None},
        ],
        "poses": ["up"],
        "clips": [{"id": "run", "label": "run", "duration": 4, "loop": True}],
        "issues": [],
    }


def test_info_for_people_has_a_section_for_each_kind_of_thing(animated):
    lines = run("info", sidecar_of(animated)).out.splitlines()

    assert lines[0].endswith("11 parts, 132 triangles, 190 x 10 x 50 mm (written in mm)")
    assert [line for line in lines[1:] if line[:1].isupper()] == ["Tree", "Joints", "Poses", "Clips", "Issues"]
    assert {"      upper  #o1.2.1", "  wrist: -360 to 360 deg, driven by wave", "  run: 4 s, loops"} <= set(lines)


def test_info_folds_the_pieces_of_a_part_and_survives_a_terminal_that_lacks_its_letters(tmp_path):
    step = Step()
    step.attach(step.product("底座", step.box()), step.circle(30))
    ascii_terminal = without_display() | {"PYTHONIOENCODING": "ascii"}

    ran = run_process("info", step.write(tmp_path / "a.step"), env=ascii_terminal)

    assert (ran.code, ran.err, ": 1 part, " in ran.out) == (0, "", True)
    assert ran.out.splitlines()[3:5] == [r"  \u5e95\u5ea7  #o1  (made of #o1.1, #o1.2)", ""]


def test_info_exits_1_on_an_error_and_shows_its_place_and_remedy(faulty):
    as_json, as_text = run("info", faulty, "--json"), run("info", faulty)

    (issue,) = as_json.json["issues"]
    assert (as_json.code, as_text.code) == (1, 1)
    assert (issue["severity"], issue["code"]) == ("error", "mate.missing_part")
    assert issue["where"] == "rig.step.json, kinematics.mates[1].childId"
    assert all(issue[key] and issue[key] in as_text.out for key in ("message", "where", "remedy"))


def test_info_exits_0_on_a_warning(step):
    ran = run("info", write_sidecar(step, schemaVersion=10), "--json")

    assert (ran.code, [issue["severity"] for issue in ran.json["issues"]]) == (0, ["warning"])


@pytest.mark.parametrize("command", ["info", "pose"])
@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("gone.step", "file.missing"),
        ("~nobody at all.step", "file.missing"),
        ("empty.step", "step.empty"),
        ("notes.txt", "file.kind"),
        (os.curdir, "file.unreadable"),
    ],
)
def test_input_that_cannot_be_read_exits_2(tmp_path, monkeypatch, command, name, code):
    monkeypatch.chdir(tmp_path)
    for made in ("empty.step", "notes.txt"):
        (tmp_path / made).touch()

    as_json, as_text = run(command, name, "--json"), run(command, name)

    assert (as_json.code, as_json.json["error"]["code"]) == (2, code)
    assert (as_text.code, as_text.out) == (2, "")
    assert as_json.json["error"]["message"] in as_text.err


@pytest.mark.parametrize("command", ["info", "pose"])
def test_help_has_an_example_and_no_model_is_a_usage_error(command):
    assert f"example:\n  stepmotion {command} " in run(command, "--help").out
    assert run(command).code == 2


def test_pose_puts_the_clip_on_top_of_the_pose(animated):
    arguments = ["--kinematics", {"lift": 10, "wave": 1}, "--animation", "run", "--time", 2]

    ran = run("pose", animated, *arguments, "--probe", "#hand=1,0,0", "--probe", "arm=-1,2,3", "--json")

    report = ran.json
    assert (ran.code, report["warnings"]) == (0, [])
    assert report["values"] == {"lift": 10, "wrist": 90, "wave": 1}
    assert report["delta"]["o1.3"] == pytest.approx([0, -1, 0, 2, 1, 0, 0, 0, 0, 0, 1, 10, 0, 0, 0, 1])
    assert report["probes"] == [pytest.approx([2, 1, 10]), [-1, 2, 13]]
    assert (report["opacity"]["o1.3"], report["opacity"]["o1.1"]) == (0.5, 1)
    assert [leaf for leaf, visible in report["visible"].items() if not visible] == ["o1.4"]


def test_pose_for_people_lists_what_moved_and_what_was_clamped(step):
    ran = run("pose", step, "--kinematics", {"lift": 80, "wrist": 30}, "--probe", "upper=0,0,0")

    assert ran.code == 0
    assert {
        "  lift = 50 mm",
        "  hand  #o1.3: turned 30 deg, origin moved (0, 0, 50) mm",
        "  upper: (0, 0, 50) mm",
        "warning: lift = 80 is outside its limits, 0 to 50; 50 is used.",
    } <= set(ran.out.splitlines())
    assert "base" not in ran.out


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--kinematics", "upp"], "pose.unknown", "Did you mean 'up'?"),
        (["--kinematics", {"lfit": 1}], "dof.unknown", "Did you mean 'lift'?"),
        (["--kinematics", "{'lift': 1}"], "json.syntax", "quotes"),
        (["--animation", "runn"], "clip.unknown", "Did you mean 'run'?"),
        (["--animation", "run", "--time", "nan"], "clip.time", "0 or more"),
        (["--time", "1"], "clip.time", "--animation"),
        (["--probe", "#hnad=0,0,0"], "part.unknown", "Did you mean '#hand'?"),
        (["--probe", "#rig=0,0,0", "--kinematics", "up"], "probe.group", "do not move as one"),
    ],
)
def test_pose_refuses_a_mistake_with_exit_2_and_a_remedy(animated, arguments, code, words):
    ran = run("pose", animated, *arguments, "--json")

    assert (ran.code, ran.json["error"]["code"]) == (2, code)
    assert words in ran.json["error"]["message"]


@pytest.mark.parametrize("text", ["hand", "hand=1,2", "=1,2,3", "hand=1,2,inf"])
def test_a_malformed_probe_is_a_usage_error(step, text):
    ran = run("pose", step, "--probe", text)

    assert (ran.code, "is not PART=X,Y,Z" in ran.err) == (2, True)


def test_pose_is_refused_only_where_it_needs_a_faulty_entry(faulty):
    sound, needing = (run("pose", faulty, "--kinematics", values, "--json") for values in ("up", {"wave": 1}))

    assert (sound.code, [warning["code"] for warning in sound.json["warnings"]]) == (0, ["mate.missing_part"])
    assert (needing.code, needing.json["error"]["code"]) == (2, "mate.missing_part")


def test_a_stale_sidecar_is_named_as_the_cause_of_a_missing_pose_or_clip(step):
    write_sidecar(step, kinematics=KINEMATICS, documentHash="0" * 64)

    for arguments in (["--kinematics", "up"], ["--kinematics", {"lift": 1}], ["--animation", "run"]):
        assert run("pose", step, *arguments, "--json").json["error"]["code"] == "sidecar.stale"
    assert (run("pose", step).code, run("info", step).code) == (0, 1)
