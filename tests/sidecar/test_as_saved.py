"""The file itself: encodings, the hash, schemas and size."""

import json
import shutil

import pytest

from stepmotion.base import limits
from stepmotion.sidecar import Material, read_sidecar
from support.made_steps import mate, write_sidecar
from support.models import REAL, codes, needs_real_files, sidecar_of

KINEMATICS = {"mates": [mate("肘 é", "o1.1", "o1.2")]}
SCRIPT = "export const clips = {}; // 肘"
ANIMATION = {"language": "javascript", "source": SCRIPT}


def content_of(step, **sections):
    return json.loads(sidecar_of(write_sidecar(step, **sections)).read_bytes())


def read_as(step, content):
    sidecar_of(step).write_text(json.dumps(content))
    return read_sidecar(step)


def test_no_sidecar_is_no_issue(step):
    sidecar = read_sidecar(step)

    assert (sidecar.mates, sidecar.animation, sidecar.issues) == ((), None, ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_sidecar_reads_alike_in_any_unicode_encoding(step, encoding, newline):
    text = json.dumps(content_of(step, kinematics=KINEMATICS, animation=ANIMATION), indent="\t", ensure_ascii=False)
    sidecar_of(step).write_text(text, encoding, newline=newline)

    sidecar = read_sidecar(step)

    assert (sidecar.mates[0].name, sidecar.animation.source, sidecar.issues) == ("肘 é", SCRIPT, ())


@pytest.mark.parametrize(
    ("text", "code"), [("", "json.syntax"), ('{"schemaVersion": 9,}', "json.syntax"), ("[]", "sidecar.invalid")]
)
def test_a_file_that_is_no_json_object_is_one_error(step, text, code):
    sidecar_of(step).write_text(text)

    (issue,) = read_sidecar(step).issues

    assert (issue.severity, issue.code, issue.place.file) == ("error", code, "rig.step.json")


def test_a_key_given_twice_is_a_warning_and_the_last_counts(step):
    text = json.dumps(content_of(step, kinematics=KINEMATICS))
    sidecar_of(step).write_text(text.replace('"kind":', '"kind": "slider", "kind":'))

    sidecar = read_sidecar(step)

    assert (sidecar.mates[0].kind, codes(sidecar)) == ("revolute", ["json.repeated_key"])


def test_the_hash_is_trimmed_and_taken_in_either_case(step):
    content = content_of(step)

    assert codes(read_as(step, content | {"documentHash": f" {content['documentHash'].upper()}\n"})) == []


def test_a_stale_hash_refuses_the_whole_sidecar_and_gives_the_right_one(step):
    write_sidecar(step, kinematics=KINEMATICS, animation=ANIMATION)
    step.write_bytes(step.read_bytes().replace(b"hand", b"claw"))

    sidecar = read_sidecar(step)

    assert (sidecar.mates, sidecar.animation, codes(sidecar)) == ((), None, ["sidecar.stale"])
    assert content_of(step)["documentHash"] in sidecar.issues[0].remedy


@pytest.mark.parametrize(("written", "checked_out"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_a_step_whose_line_endings_git_converted_is_accepted_with_a_note(step, written, checked_out):
    text = b" " * (limits.MEGABYTE - 1) + b"\n" + step.read_bytes()  # a line ends astride two blocks
    step.write_bytes(text.replace(b"\n", written))
    write_sidecar(step, kinematics=KINEMATICS)
    step.write_bytes(text.replace(b"\n", checked_out))

    sidecar = read_sidecar(step)

    assert len(sidecar.mates) == 1
    assert [(issue.severity, issue.code) for issue in sidecar.issues] == [("note", "sidecar.line_endings")]


def test_a_missing_hash_is_an_error_but_the_entries_work(step):
    sidecar = read_as(step, {"schemaVersion": 9, "kinematics": KINEMATICS})

    assert (len(sidecar.mates), codes(sidecar)) == (1, ["sidecar.no_hash"])


@pytest.mark.parametrize(("version", "encoding"), [(6, "utf-8"), (7, "utf-8-sig"), (8, "utf-16")])
def test_older_schemas_take_their_clips_from_the_script_beside_them(step, version, encoding):
    content = content_of(step, schemaVersion=version, kinematics=KINEMATICS)
    if version == 6:
        del content["documentHash"]
    step.with_name("rig.step.js").write_text(SCRIPT, encoding)

    sidecar = read_as(step, content)

    assert (len(sidecar.mates), sidecar.animation.source, sidecar.issues) == (1, SCRIPT, ())
    assert sidecar.animation.place.file == "rig.step.js"


def test_a_script_works_with_no_sidecar_and_is_ignored_with_a_note_under_schema_9(step):
    step.with_name("rig.step.js").write_text(SCRIPT, "utf-8")
    assert read_sidecar(step).animation.source == SCRIPT

    sidecar = read_sidecar(write_sidecar(step))

    assert (sidecar.animation, codes(sidecar)) == (None, ["sidecar.script_ignored"])


def test_a_script_in_a_code_page_is_an_error_with_its_line(step):
    step.with_name("rig.step.js").write_text("\n// Gehäuse", "cp1252")

    (issue,) = read_sidecar(step).issues

    assert (issue.code, issue.place.line) == ("clip.encoding", 2)


def test_schema_8_gives_channels_to_each_leaf(step):
    sidecar = read_sidecar(write_sidecar(step, schemaVersion=8, appearance={"occurrences": {"o1.3": {"opacity": 0.5}}}))

    assert (sidecar.materials[sidecar.assignments["o1.3"]], sidecar.issues) == (Material("o1.3", opacity=0.5), ())


@pytest.mark.parametrize("version", [5, 10, "9", None])
def test_another_schema_gives_the_sections_of_a_known_shape_and_names_the_rest(step, version):
    content = content_of(step, schemaVersion=version, kinematics=KINEMATICS, animation={"clips": []}, meshExports=[])

    sidecar = read_as(step, content)

    assert (len(sidecar.mates), sidecar.animation) == (1, None)
    assert [(issue.severity, issue.place.key) for issue in sidecar.issues] == [
        ("warning", "schemaVersion"),
        ("warning", "meshExports"),
        ("warning", "animation"),
    ]


def test_schema_5_keeps_its_script_under_clips(step):
    assert read_as(step, {"schemaVersion": 5, "animation": {"clips": SCRIPT}}).animation.source == SCRIPT


@needs_real_files
@pytest.mark.parametrize(
    ("name", "mate_count", "has_script", "found"),
    [
        ("planetary_gear_assembly.v9", 8, True, []),
        ("planetary_gear_assembly.v5", 8, True, ["sidecar.version", "sidecar.unknown_key"]),
        ("hinge_block.v10", 1, False, ["sidecar.version", "sidecar.section_skipped"]),
    ],
)
def test_sidecars_that_cadgen_published(step, name, mate_count, has_script, found):
    shutil.copy(REAL / "cadgen" / f"{name}.step.json", sidecar_of(step))

    sidecar = read_sidecar(step, model_hash=json.loads(sidecar_of(step).read_bytes()).get("documentHash"))

    assert (len(sidecar.mates), sidecar.animation is not None, codes(sidecar)) == (mate_count, has_script, found)


def test_a_sidecar_over_the_size_limit_is_refused_unread(step):
    with sidecar_of(step).open("wb") as file:
        file.truncate(limits.JSON_BYTES + 1)

    (issue,) = read_sidecar(step).issues

    assert (issue.code, "the limit is 32 MB" in issue.message) == ("limit.file_size", True)


def test_a_flood_of_entries_is_refused_and_a_flood_of_faults_is_cut_short(step):
    too_many = read_sidecar(write_sidecar(step, kinematics={"mates": [0] * (limits.SIDECAR_ENTRIES + 1)}))
    faulty = read_sidecar(write_sidecar(step, kinematics={"mates": [0] * 2000 + KINEMATICS["mates"]}))

    assert codes(too_many) == ["limit.sidecar_entries"]
    assert (len(faulty.issues), faulty.issues[-1].code, len(faulty.mates)) == (501, "sidecar.many_faults", 1)
