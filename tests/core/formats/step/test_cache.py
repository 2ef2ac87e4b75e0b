import errno
import gc
import os
import random
import signal
import subprocess
import sys
from dataclasses import fields
from io import BytesIO

import numpy as np
import pytest

from stepmotion.base import limits
from stepmotion.core import info, open_document
from stepmotion.core.formats.step import cache
from stepmotion.core.formats.step.record import Record
from stepmotion.core.model.mesh import Mesh, Tolerance
from support.made_steps import Step, one_box, row_of_boxes, write_sidecar

pytestmark = pytest.mark.usefixtures("kernel_reads", "empty_cache")

# Stores the entry argv[1] again, argv[2] times.
WRITER = """
import sys
from pathlib import Path
from stepmotion.core.formats.step import cache
entry = Path(sys.argv[1])
record = cache.fetch(entry)
{}
for _ in range(int(sys.argv[2])):
    cache.store(entry, record)
    assert cache.fetch(entry)
"""


@pytest.fixture
def path(tmp_path):
    return row_of_boxes(60).write(tmp_path / "a.step")


@pytest.fixture
def entry(path, empty_cache):
    open_document(path)
    gc.collect()
    (entry,) = empty_cache.iterdir()
    return entry


def test_a_copy_is_read_from_the_cache_just_as_it_was_and_takes_its_own_name(tmp_path, kernel_reads):
    step = Step()
    body = step.box()
    step.product("painted", body, step.circle(20))
    step.product("empty")
    step.product("plain", step.box())
    step.paint(body.faces[0], "#ff0000", transparency=0.5)

    first, second = (open_document(step.write(tmp_path / name)) for name in ("first.step", "second.step"))

    assert len(kernel_reads) == 1
    assert [document.roots[0].name for document in (first, second)] == ["first", "second"]
    assert info(first) | {"occurrences": []} == info(second) | {"occurrences": []}
    for ours, theirs in zip(first.assembly.meshes, second.assembly.meshes, strict=True):
        for field in fields(Mesh):
            np.testing.assert_array_equal(getattr(ours, field.name), getattr(theirs, field.name), strict=True)


def test_other_content_or_another_tolerance_is_another_entry(path, entry, empty_cache):
    open_document(path, tolerance=Tolerance(chord=0.01))
    assert len(open_document(one_box().write(path)).leaves) == 1

    assert len(list(empty_cache.iterdir())) == 3


def test_a_second_open_starts_no_process_and_imports_no_kernel(path, entry):
    script = (
        "import subprocess, sys; subprocess.Popen.__init__ = None; from stepmotion.core import open_document;"
        "print(len(open_document(sys.argv[1]).leaves), 'OCP' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-P", "-c", script, path], text=True) == "60 False\n"


def test_a_damaged_entry_is_rebuilt_without_a_word(path, entry, kernel_reads):
    entry.write_bytes(entry.read_bytes()[:2000])

    document = open_document(path)

    assert (len(document.leaves), document.issues, len(kernel_reads)) == (60, (), 2)
    assert cache.fetch(entry)


def test_no_damage_to_an_entry_gives_a_wrong_model(entry):
    def content_of(record):
        saved = BytesIO()
        record.save(saved)
        return saved.getvalue()

    sound, right = entry.read_bytes(), content_of(cache.fetch(entry))
    shrunk_array = sound.index(b"(60, 4, 4)") + 1
    for at in [shrunk_array, *random.Random(0).sample(range(len(sound)), 150)]:
        entry.write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :])

        record = cache.fetch(entry)

        assert record is None or content_of(record) == right


def test_a_full_disk_costs_only_the_short_cut(path, empty_cache, monkeypatch):
    def fill_disk(_, file):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Record, "save", fill_disk)

    assert open_document(path).issues == ()
    assert list(empty_cache.iterdir()) == []


def test_where_no_cache_can_be_written_a_new_sidecar_still_does_not_mesh_again(path, monkeypatch, kernel_reads):
    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(path / "under a file"))

    before = open_document(path)
    after = open_document(write_sidecar(path, appearance={"materials": {}, "assignments": {}}))

    assert (after.assembly is before.assembly, after.issues, len(kernel_reads)) == (True, (), 1)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGKILL")
def test_a_writer_that_is_killed_leaves_the_entry_whole_and_its_scrap_is_swept_up_later(tmp_path, entry):
    dying = (
        "import os; type(record).save = lambda _, file: (file.write(b'half'), file.flush(), os.kill(os.getpid(), 9))"
    )
    writer = subprocess.run([sys.executable, "-P", "-c", WRITER.format(dying), entry, "1"], check=False)
    (scrap,) = set(entry.parent.iterdir()) - {entry}
    assert (writer.returncode, scrap.read_bytes()) == (-signal.SIGKILL, b"half")
    assert cache.fetch(entry)

    os.utime(scrap, (0, 0))
    open_document(one_box().write(tmp_path / "other.step"))

    assert not scrap.exists()


def test_two_processes_can_write_and_read_one_entry_at_once(entry):
    writers = [subprocess.Popen([sys.executable, "-P", "-c", WRITER.format(""), entry, "100"]) for _ in range(2)]

    assert [writer.wait() for writer in writers] == [0, 0]
    assert list(entry.parent.iterdir()) == [entry]


def test_past_its_size_the_cache_drops_what_was_used_longest_ago(entry, monkeypatch):
    record, (old, used, new) = cache.fetch(entry), (entry.with_name(f"{name}.npz") for name in ("old", "used", "new"))
    cache.store(used, record)
    entry.rename(old)
    os.utime(used, (1, 1))
    os.utime(old, (2, 2))
    monkeypatch.setattr(limits, "CACHE_BYTES", 2.5 * old.stat().st_size)

    cache.fetch(used)
    cache.store(new, record)

    assert set(entry.parent.iterdir()) == {used, new}
