import numpy as np
import pytest

from stepmotion.base.files import sha256_of
from stepmotion.core import UserError, info, open_document
from stepmotion.core.formats.step import names
from stepmotion.core.formats.step.code_pages import choose_encoding
from support.made_steps import Step, one_box, row_of_boxes
from support.models import codes

pytestmark = pytest.mark.usefixtures("kernel_reads")


def named_assembly(root, product, instance):
    step = Step()
    assembly, part = step.product(root), step.product(product, step.box())
    step.place(part, assembly, "NAUO1")
    step.place(part, assembly, instance)
    return step


def names_of(document):
    return [occurrence.name for occurrence in document.occurrences]


def test_a_sub_assembly_placed_twice_is_walked_twice_with_its_transforms_composed_in_order(tmp_path):
    step = Step()
    root, pair, box = step.product("root"), step.product("pair"), step.product("box", step.box())
    step.place(box, pair, "near")
    step.place(box, pair, "far", at=(30, 0, 0))
    step.place(pair, root, "straight")
    step.place(pair, root, "turned", at=(0, 0, 100), x=(0, 1, 0))

    document = open_document(step.write(tmp_path / "a.step"))

    assert [(leaf.id, leaf.label) for leaf in document.leaves] == [
        ("o1.1.1", "near"),
        ("o1.1.2", "far"),
        ("o1.2.1", "near"),
        ("o1.2.2", "far"),
    ]
    origins = document.assembly.placements[:, :3, 3]
    np.testing.assert_allclose(origins, [(0, 0, 0), (30, 0, 0), (0, 0, 100), (0, 30, 100)], atol=1e-9)
    assert [group.leaves for group in document.roots[0].children] == [document.leaves[:2], document.leaves[2:]]


def test_a_part_placed_a_thousand_times_is_meshed_once(tmp_path):
    assembly = open_document(row_of_boxes(1000).write(tmp_path / "a.step")).assembly

    assert (len(assembly.meshes), len(assembly.leaves), assembly.triangle_count) == (1, 1000, 12_000)
    assert (assembly.leaves[9].id, assembly.leaves[9].label) == ("o1.10", "box9")


def test_a_file_with_one_part_of_several_solids_is_the_single_leaf_o1(tmp_path):
    step = Step()
    step.product("twins", step.box(), step.box(at=(20, 0, 0)))

    report = info(step.write(tmp_path / "a.step"))

    assert report["occurrences"] == [{"id": "o1", "label": "twins", "name": "twins", "leaf": True}]
    assert report["triangles"] == 24


def test_several_roots_go_under_one_group_that_is_named_after_the_file(tmp_path):
    step = Step()
    step.product("left", step.box())
    step.product("right", step.box(at=(20, 0, 0)))

    document = open_document(step.write(tmp_path / "both.step"))

    assert [(one.id, one.label, one.name) for one in document.occurrences] == [
        ("o1", "model", "both"),
        ("o1.1", "left", "left"),
        ("o1.2", "right", "right"),
    ]


def test_an_assembly_that_owns_a_body_shows_it_beside_its_children(tmp_path):
    step = Step()
    root = step.product("frame", step.box(at=(50, 0, 0)))
    step.place(step.product("bolt", step.box()), root, "bolt")

    document = open_document(step.write(tmp_path / "a.step"))

    assert sorted(leaf.part.name for leaf in document.leaves) == ["bolt", "frame (body)"]
    assert document.assembly.triangle_count == 24


def test_the_pieces_that_the_reader_splits_off_fold_under_their_part(tmp_path):
    step = Step()
    root, part = step.product("root"), step.product("plate", step.box())
    step.attach(part, step.circle(30))
    step.place(part, root, "NAUO1")

    document = open_document(step.write(tmp_path / "a.step"))

    assert [(leaf.id, leaf.label) for leaf in document.leaves] == [("o1.1.1", "o1.1.1"), ("o1.1.2", "o1.1.2")]
    assert {(leaf.part.id, leaf.part.name) for leaf in document.leaves} == {("o1.1", "plate")}
    assert document.find("plate").id == "o1.1"


def test_an_only_child_with_a_machine_made_name_is_shown_as_its_group_and_keeps_its_label(tmp_path):
    step, label = Step(), "Open_CASCADE_STEP_translator_6.8_54.1.1"
    step.place(step.product(label, step.box()), step.product("R30"))

    document = open_document(step.write(tmp_path / "a.step"))

    assert (names_of(document), document.find(label).id) == (["R30", "R30"], "o1.1")


@pytest.mark.parametrize(
    ("instance", "product", "label", "name"),
    [
        ("left pin", "pin", "left pin", "left pin"),
        ("NAUO12", "bracket", "NAUO12", "bracket"),
        ("*DIT33", "TAIL", "*DIT33", "TAIL"),
        ("=>[0:1:1:2]", "bracket", "bracket", "bracket"),
        ("0:1:1:2", "bracket", "bracket", "bracket"),
        ("17", "bracket", "bracket", "bracket"),
        ("", "9084755200", "", "9084755200"),
        ("Solid", "Open CASCADE STEP translator 7.8 1", "", ""),
        ("", "Open_CASCADE_STEP_translator_6.8_54.1.1", "Open_CASCADE_STEP_translator_6.8_54.1.1", ""),
        ("=>[0:1:1:2]001", "bracket", "=>[0:1:1:2]001", "bracket"),
        ("___0_1_1_12_", "bracket", "___0_1_1_12_", "bracket"),
        ("", "(Unsaved)", "(Unsaved)", ""),
        ("  two \t words ", "", "two words", "two words"),
        ("e\N{COMBINING ACUTE ACCENT}", "", "é", "é"),
        ("\\X2\\8fde63a5\\X0\\ \\X4\\0001F600\\X0\\", "", "连接 😀", "连接 😀"),
        ("Größe".encode().decode("latin-1"), "", "Größe", "Größe"),
    ],
)
def test_a_label_follows_cadgen_and_a_name_is_for_people(instance, product, label, name):
    assert (names.label_of(instance, product), names.name_of(instance, product)) == (label, name)


@pytest.mark.parametrize(
    "written",
    [
        ("Gehäuse", "螺栓", "底座"),
        ("Geh\\X\\E4use", "\\X2\\87ba6813\\X0\\", "\\X2\\5E955EA7\\X0\\"),
    ],
    ids=["utf-8", "escapes"],
)
def test_names_outside_ascii_survive(tmp_path, written):
    document = open_document(named_assembly(*written).write(tmp_path / "模型 ü" / "连接.STEP"))

    assert names_of(document) == ["Gehäuse", "螺栓", "底座"]
    assert (document.find("#底座").id, codes(document)) == ("o1.2", [])


def test_a_name_survives_a_line_break_in_the_middle_of_a_character(tmp_path):
    path, raw = tmp_path / "a.step", "底座".encode()
    path.write_bytes(one_box(name="底座").text().encode().replace(raw, raw[:4] + b"\r\n" + raw[4:]))

    assert names_of(open_document(path)) == ["底座"]


@pytest.mark.parametrize(
    ("encoding", "written"),
    [
        ("gbk", ["连接支架", "螺栓", "底座"]),
        ("cp932", ["ボディ", "基板", "ソケット"]),
        ("cp1252", ["Gehäuse", "Träger", "Deckel"]),
    ],
)
def test_names_in_a_code_page_get_a_note_and_are_right_once_it_is_given(tmp_path, monkeypatch, encoding, written):
    path = named_assembly(*written).write(tmp_path / "a.step", encoding)

    unknown = open_document(path)
    monkeypatch.setenv("STEPMOTION_STEP_ENCODING", encoding)
    known = open_document(path)

    assert codes(unknown) == ["step.name_encoding"]
    assert "STEPMOTION_STEP_ENCODING" in unknown.issues[0].remedy
    assert (names_of(known), codes(known)) == (written, [])


def test_a_letter_that_was_lost_before_the_file_was_written_gets_no_note(tmp_path):
    for name in ("Geh\\X2\\FFFD\\X0\\use", "Geh\N{REPLACEMENT CHARACTER}use"):
        document = open_document(one_box(name=name).write(tmp_path / "a.step"))

        assert (names_of(document), codes(document)) == (["Geh\N{REPLACEMENT CHARACTER}use"], [])


def test_a_chosen_encoding_holds_for_copies_and_later_versions_until_one_is_utf_8(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPMOTION_SETTINGS_DIR", str(tmp_path))
    path = one_box(name="支架").write(tmp_path / "a.step", "gbk")
    choose_encoding(path, sha256_of(path), "gbk")

    def name_in(name, file_name, encoding):
        return names_of(open_document(one_box(name=name).write(tmp_path / file_name, encoding)))[0]

    assert name_in("支架", "copy.step", "gbk") == "支架"
    assert name_in("底座", "a.step", "gbk") == "底座"
    assert name_in("底座", "a.step", "utf-8") == "底座"
    assert name_in("Träger", "other.step", "cp1252") == "Tr\N{REPLACEMENT CHARACTER}ger"


def test_a_code_page_in_the_header_alone_is_no_issue(tmp_path):
    path = tmp_path / "a.step"
    path.write_bytes(one_box().text().replace("made for a test", "连接").encode("gbk"))

    document = open_document(path)

    assert (names_of(document), codes(document)) == (["block"], [])


def test_an_encoding_that_does_not_exist_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPMOTION_STEP_ENCODING", "chinees")

    with pytest.raises(UserError, match="'chinees', which is not an encoding"):
        open_document(one_box().write(tmp_path / "a.step"))
