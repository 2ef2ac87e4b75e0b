"""Packed files, odd paths and external references."""

import gzip
import os
import shutil
import sys
import zipfile

import pytest

from stepmotion.core import UserError, info, open_document
from support.made_steps import Step, one_box
from support.models import codes

pytestmark = pytest.mark.usefixtures("kernel_reads", "empty_cache")

TEXT = one_box((10, 20, 30)).text()


def referring_to(file_name):
    """A 1 mm cube of its own at the origin, and the other file's part 50 mm along x."""
    step = Step()
    root = step.product("root")
    step.place(step.product("own", step.box((1, 1, 1))), root)
    step.place(step.external("outside", file_name), root, at=(50, 0, 0))
    return step


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def far_corner(path):
    report = info(path)
    assert report["issues"] == []
    return report["bounds"]["max"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("A.STEP", TEXT.encode()),
        ("a.StP", TEXT.replace("\n", "\r\n").encode()),
        ("byte-order mark.step", TEXT.encode("utf-8-sig")),
        ("padded.p21", TEXT.encode() + b"\0\0\x1a"),
        ("gzip.stpZ", gzip.compress(TEXT.encode())),
        ("gzip in disguise.step", gzip.compress(TEXT.encode())),
        ("not packed after all.stpZ", TEXT.encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_opens_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)

    assert far_corner(tmp_path / name) == [10, 20, 30]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows a name that is not Unicode")
def test_a_file_opens_under_a_name_that_is_not_unicode(tmp_path):
    assert far_corner(one_box().write(tmp_path / os.fsdecode("连接.step".encode("gbk")))) == [10, 20, 30]


def test_a_zip_opens_whatever_else_it_holds(tmp_path):
    members = {"__MACOSX/._inner.stp": "junk", "readme.txt": "hello", "folder/inner.stp": TEXT}

    assert far_corner(write_zip(tmp_path / "a.stpZ", members)) == [10, 20, 30]


def test_a_zipped_assembly_finds_its_parts_in_the_archive_and_is_cached(tmp_path, kernel_reads):
    path = write_zip(tmp_path / "top.stpZ", {"part.stp": TEXT, "top.stp": referring_to("part.stp").text()})

    assert far_corner(path) == far_corner(shutil.copy(path, tmp_path / "copy.stpZ")) == [60, 20, 30]
    assert len(kernel_reads) == 1


def test_a_zip_of_several_models_asks_which(tmp_path):
    with pytest.raises(UserError, match="holds 2 files"):
        open_document(write_zip(tmp_path / "a.stpZ", {"b.stp": TEXT, "c.stp": TEXT}))


def test_a_packed_assembly_finds_its_parts_beside_it(tmp_path):
    one_box().write(tmp_path / "part.stp")
    (tmp_path / "top.stpZ").write_bytes(gzip.compress(referring_to("part.stp").text().encode()))

    assert far_corner(tmp_path / "top.stpZ") == [60, 20, 30]


@pytest.mark.parametrize(
    ("written", "on_disk"),
    [("part.stp", "part.stp"), ("sub/零件.stp", "sub/零件.stp"), (r"sub\\part.stp", "sub/part.stp")],
)
def test_external_files_are_found_from_the_model_not_from_the_working_folder(tmp_path, monkeypatch, written, on_disk):
    part = one_box().write(tmp_path / "模型 ü" / on_disk)
    referring_to(written).write(tmp_path / "模型 ü" / "top.stp")
    monkeypatch.chdir(tmp_path)

    assert far_corner("模型 ü/top.stp") == [60, 20, 30]
    assert open_document("模型 ü/top.stp").assembly.external_files == (part,)


def test_an_external_file_may_refer_to_one_beside_itself(tmp_path):
    one_box().write(tmp_path / "sub" / "part.stp")
    referring_to("part.stp").write(tmp_path / "sub" / "middle.stp")

    assert far_corner(referring_to("sub/middle.stp").write(tmp_path / "top.stp")) == [110, 20, 30]


def test_an_external_file_is_followed_as_it_goes_missing_comes_back_and_changes(tmp_path):
    top = referring_to("part.stp").write(tmp_path / "top.stp")

    incomplete = open_document(top)
    assert codes(incomplete) == ["step.external_missing", "step.empty_parts"]
    assert "part.stp, which is missing" in incomplete.issues[0].message
    assert incomplete.issues[1].place.parts == ("o1.2",)

    one_box((10, 20, 30)).write(tmp_path / "part.stp")
    assert far_corner(top) == [60, 20, 30]
    one_box((5, 5, 5)).write(tmp_path / "part.stp")
    assert far_corner(top) == [55, 5, 5]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("not STEP", "step.external_unreadable"),
        (TEXT.replace("CLOSED_SHELL('',(", "CLOSED_SHELL('',(#8888,"), "step.damaged"),
    ],
    ids=["unreadable", "damaged"],
)
def test_a_bad_external_file_is_reported_by_name(tmp_path, text, code):
    (tmp_path / "part.stp").write_text(text)

    issue = open_document(referring_to("part.stp").write(tmp_path / "top.stp")).issues[0]

    assert (issue.code, "part.stp" in issue.message) == (code, True)


def test_an_assembly_of_nothing_but_missing_files_names_one(tmp_path):
    step = Step()
    step.place(step.external("outside", "gone.stp"), step.product("root"))

    with pytest.raises(UserError, match=r"no geometry.*gone\.stp, which is missing"):
        open_document(step.write(tmp_path / "top.stp"))
