"""A damaged file is refused with its cause, or opens with a warning. It is never shown as whole when it is not."""

import gzip
import os
import random
import re
import signal

import pytest

from stepmotion.base.progress import Progress
from stepmotion.core import UserError, info, open_document
from support.made_steps import Step, one_box, row_of_boxes
from support.models import codes

pytestmark = pytest.mark.usefixtures("kernel_reads", "empty_cache")

TEXT = row_of_boxes(2).text()
PACKED = gzip.compress(TEXT.encode())


def refusal(path, **options):
    with pytest.raises(UserError) as caught:
        open_document(path, **options)
    assert caught.value.issue.remedy
    return caught.value.issue


def opened(tmp_path, text):
    (tmp_path / "a.step").write_text(text)
    return open_document(tmp_path / "a.step")


UNREADABLE = {
    "empty": (b"", "step.empty", "is empty"),
    "blank": (b"\xef\xbb\xbf \r\n", "step.empty", "is empty"),
    "cut short": (TEXT[: len(TEXT) // 2].encode(), "step.truncated", "cut short"),
    "noise": (random.Random(0).randbytes(5000), "step.not_step", "not a STEP file"),
    "web page": (b"<!DOCTYPE html><HTML><body>Sign in</body></HTML>", "step.not_step", "web page"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "step.not_step", "git lfs pull"),
    "utf-16": (TEXT.encode("utf-16"), "step.not_step", "UTF-16"),
    "no sections": (b"ISO-10303-21;\nhello\nEND-ISO-10303-21;\n", "step.syntax", "not valid STEP"),
    "header only": (Step().text().encode(), "step.no_geometry", "no geometry"),
    "gzip cut short": (PACKED[:-40], "step.unpack", "cannot be unpacked"),
    "gzip garbled": (PACKED[:100] + bytes(50) + PACKED[150:], "step.unpack", "cannot be unpacked"),
    "zip garbled": (b"PK\x03\x04" + bytes(100), "step.unpack", "cannot be unpacked"),
    "wild point": (one_box((1e40, 1, 1)).text().encode(), "limit.extent", "beyond the limit"),
}


@pytest.mark.parametrize(("content", "code", "words"), UNREADABLE.values(), ids=UNREADABLE)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(tmp_path, content, code, words):
    (tmp_path / "a.step").write_bytes(content)

    issue = refusal(tmp_path / "a.step")

    assert issue.code == code
    assert words in str(issue)
    assert "a.step" in issue.message


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    (tmp_path / "folder.step").mkdir()

    assert refusal(tmp_path / "gone.step").code == "file.missing"
    assert refusal(tmp_path / "folder.step").code == "file.unreadable"


def test_an_assembly_that_contains_itself_is_refused(tmp_path):
    step = Step()
    root, first, second = step.product("root"), step.product("first"), step.product("second")
    for child, parent in [(first, root), (second, first), (first, second), (step.product("box", step.box()), second)]:
        step.place(child, parent)

    assert refusal(step.write(tmp_path / "a.step")).code == "step.cycle"


def test_a_missing_face_is_a_warning_that_names_the_entity(tmp_path):
    line = re.search(r"(#\d+)=ADVANCED_FACE.*\n", TEXT)

    document = opened(tmp_path, TEXT.replace(line[0], ""))

    assert (codes(document), document.assembly.triangle_count) == (["step.damaged"], 20)
    assert f"({line[1]}). This affects box." in document.issues[0].message
    assert document.issues[0].place.parts == ("o1.1", "o1.2")


def test_damage_that_shapes_and_places_nothing_is_no_issue(tmp_path):
    step, nowhere = row_of_boxes(2), "#18446744073709551615"
    step.add(f"PERSON_AND_ORGANIZATION({nowhere},{nowhere})")
    step.paint("#99999", "#ff0000")
    step.add(f"LINE('unused',{step.point((0, 0, 0))},#99998)")
    step.entities[1] = "PRODUCT_CONTEXT('',#99997,'mechanical')"

    document = opened(tmp_path, step.text())

    assert (codes(document), document.assembly.triangle_count) == ([], 24)


def test_a_record_of_the_native_file_is_no_missing_part_unless_the_part_has_no_shape(tmp_path):
    step = Step()
    root = step.product("root")
    step.place(step.external("block", "block.CATPart", step.box()), root)
    whole = opened(tmp_path, step.text())
    step.place(step.external("lid", "lid.CATPart"), root)
    issue = opened(tmp_path, step.text()).issues[0]

    assert (codes(whole), whole.assembly.external_files) == ([], ())
    assert (issue.code, "lid.CATPart" in issue.message) == ("step.external_missing", True)
    assert "Only STEP files are read" in issue.remedy


def test_a_garbled_line_is_a_warning_with_its_number(tmp_path):
    lines = TEXT.splitlines()
    index = next(index for index, line in enumerate(lines) if "ADVANCED_FACE" in line)
    lines[index] = lines[index].replace("=", " ? ")

    issue = opened(tmp_path, "\n".join(lines)).issues[0]

    assert issue.code == "step.damaged"
    assert int(re.search(r"near line (\d+)", issue.message)[1]) == pytest.approx(index + 1, abs=1)


def test_a_placement_that_cannot_be_read_is_a_warning(tmp_path):
    text = re.sub(r"(ITEM_DEFINED_TRANSFORMATION\('','',#\d+,)#\d+", r"\1$", TEXT)

    (issue,) = opened(tmp_path, text).issues

    assert (issue.code, "This affects box." in issue.message) == ("step.damaged", True)


def test_a_part_that_lost_its_shape_is_a_warning(tmp_path):
    step = Step()
    root, lost = step.product("root"), step.product("lost", step.box())
    step.entities.pop()  # what ties the shape to its product
    step.add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{root.definition},{lost.definition},$)")
    step.place(step.product("kept", step.box()), root)

    (issue,) = opened(tmp_path, step.text()).issues

    assert (issue.code, "lists 1 part" in issue.message) == ("step.absent_parts", True)


def test_entities_missing_at_random_never_go_unnoticed(tmp_path):
    whole = info(opened(tmp_path, TEXT))
    lines = TEXT.splitlines(keepends=True)
    entities = [line for line in lines if line.startswith("#")]
    outcomes = set()
    for seed in range(8):
        gone = set(random.Random(seed).sample(entities, 3))
        try:
            report = info(opened(tmp_path, "".join(line for line in lines if line not in gone)))
        except UserError as error:
            assert "damaged" in error.issue.message
            outcomes.add("refused")
        else:
            assert report["issues"] or report == whole
            outcomes.add("warned")

    assert outcomes == {"refused", "warned"}


def test_a_crash_of_the_worker_is_an_error_and_the_next_open_works(tmp_path, kept_workers):
    path = one_box().write(tmp_path / "a.step")

    class Crashing(Progress):
        def raise_if_cancelled(self):
            if kept_workers and kept_workers[-1].alive:
                os.kill(kept_workers[-1].process_id, signal.SIGABRT)

    issue = refusal(path, progress=Crashing())

    assert (issue.code, "a.step (Abort" in issue.message) == ("step.crashed", True)
    assert codes(open_document(path)) == []


def test_a_file_that_is_rewritten_while_it_is_read_is_refused_and_not_cached(tmp_path, empty_cache):
    path = one_box().write(tmp_path / "a.step")
    rewriting = Progress(lambda stage: stage.title == "Meshing" and one_box((1, 1, 1)).write(path))

    assert refusal(path, progress=rewriting).code == "file.changed"
    assert not empty_cache.exists()
