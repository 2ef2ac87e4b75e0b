"""Input past a limit is refused before it costs much. A cap on memory and CPU turns a late refusal into a failure."""

import gzip
import sys
import zipfile

import pytest

from stepmotion.base import limits
from stepmotion.core import UserError, open_document
from support.commands import run_process
from support.made_steps import Step


def nested(levels, copies=1):
    step = Step()
    product = step.product("box", step.box())
    for level in range(levels - 1):
        product, child = step.product(f"level {level}"), product
        for copy in range(copies):
            step.place(child, product, at=(copy, 0, 0))
    return step


def under_caps():
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    resource.setrlimit(resource.RLIMIT_DATA, (1500 * limits.MEGABYTE,) * 2)


def capped_refusal(path):
    ran = run_process("info", path, "--json", preexec_fn=under_caps if sys.platform == "linux" else None)
    assert ran.code == 2
    return ran.json["error"]


def test_a_small_file_that_multiplies_out_to_a_trillion_parts_is_refused(tmp_path):
    error = capped_refusal(nested(41, copies=2).write(tmp_path / "a.step"))

    assert (error["code"], "100,000" in error["message"]) == ("limit.occurrences", True)


def test_too_many_parts_side_by_side_are_refused(tmp_path):
    step = Step()
    root, box = step.product("root"), step.product("box", step.box())
    for _ in range(limits.OCCURRENCES):
        step.add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{root.definition},{box.definition},$)")

    assert capped_refusal(step.write(tmp_path / "a.step"))["code"] == "limit.occurrences"


def test_a_file_over_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.step").open("wb") as file:
        file.truncate(limits.MODEL_BYTES + 1)

    error = capped_refusal(tmp_path / "a.step")

    assert (error["code"], "the limit is 2 GB" in error["message"]) == ("limit.file_size", True)


@pytest.mark.usefixtures("kernel_reads")
def test_the_deepest_assembly_allowed_opens_and_one_level_more_is_refused(tmp_path):
    deepest = open_document(nested(limits.ASSEMBLY_DEPTH).write(tmp_path / "a.step"))
    assert deepest.roots[0].leaves[0].id == "o1" + ".1" * (limits.ASSEMBLY_DEPTH - 1)

    with pytest.raises(UserError, match="deeper than the limit of 200"):
        open_document(nested(limits.ASSEMBLY_DEPTH + 1).write(tmp_path / "b.step"))


def test_the_size_limit_applies_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", limits.MEGABYTE)
    blanks = b" " * 3 * limits.MEGABYTE
    (tmp_path / "gzip.stpZ").write_bytes(gzip.compress(blanks))
    with zipfile.ZipFile(tmp_path / "zip.stpZ", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.stp", blanks)

    for name in ("gzip.stpZ", "zip.stpZ"):
        with pytest.raises(UserError, match="unpacks to more than the limit of 1 MB"):
            open_document(tmp_path / name)
