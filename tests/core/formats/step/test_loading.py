"""The geometry worker's life, with a real worker for each read."""

import gc
import signal
import subprocess
import sys
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from stepmotion.base.head_start import closing_unused
from stepmotion.base.progress import Cancelled, Progress
from stepmotion.core import info, open_document
from stepmotion.core.formats.step.loading import expect_step
from support.commands import COMMAND
from support.made_steps import Step, one_box, row_of_boxes
from support.models import clip_script, copy_of
from support.processes import eventually, is_gone


def distinct_parts(count):
    step = Step()
    root = step.product("root")
    for index in range(count):
        step.place(step.product(f"part {index}", step.box((1 + index, 1, 1))), root)
    return step


def children():
    return set(psutil.Process().children(recursive=True))


@pytest.mark.usefixtures("kernel_reads", "empty_cache")
def test_progress_names_each_stage_and_counts_the_parts(tmp_path):
    stages = []

    open_document(distinct_parts(2).write(tmp_path / "a.step"), progress=Progress(stages.append))

    assert list(map(str, stages)) == [
        "Opening",
        "Reading the file",
        "Building the geometry",
        "Meshing 0/2",
        "Meshing 1/2",
    ]


def test_cancelling_while_meshing_leaves_no_process_and_no_entry(tmp_path, empty_cache):
    before, path = children(), distinct_parts(3).write(tmp_path / "a.step")
    progress = Progress(lambda stage: stage.title == "Meshing" and progress.cancel())

    with pytest.raises(Cancelled):
        open_document(path, progress=progress)

    assert children() <= before
    assert not empty_cache.exists()


@pytest.mark.usefixtures("empty_cache")
def test_several_files_open_at_once(tmp_path):
    paths = [one_box((size, 1, 1)).write(tmp_path / f"{size}.step") for size in (1, 2)]

    with ThreadPoolExecutor() as pool:
        assert [report["bounds"]["max"][0] for report in pool.map(info, paths)] == [1, 2]


@pytest.mark.usefixtures("empty_cache")
def test_a_script_needs_no_main_guard_and_no_care_over_its_neighbours(tmp_path):
    one_box().write(tmp_path / "a.step")
    (tmp_path / "OCP.py").write_text("raise SystemExit('the worker must not import from the working folder')")
    (tmp_path / "mine.py").write_text("from stepmotion.core import info\nprint(info('a.step')['triangles'])")

    done = subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, capture_output=True, text=True, check=False)

    assert (done.returncode, done.stdout, done.stderr) == (0, "12\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signals to send")
def test_ctrl_c_during_a_read_ends_quietly_and_leaves_nothing(tmp_path, empty_cache):
    path = row_of_boxes(500).write(tmp_path / "a.step")
    with subprocess.Popen(
        [*COMMAND, "info", path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
    ) as command:
        (worker,) = eventually(psutil.Process(command.pid).children)
        eventually(lambda: worker.num_threads() > 1)

        command.send_signal(signal.SIGINT)

        assert (command.communicate(), command.returncode) == ((b"", b""), 130)
    assert is_gone(worker)
    assert not empty_cache.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no descriptors to count")
def test_opening_and_closing_fifty_documents_leaks_nothing(tmp_path):
    (tmp_path / "clips").mkdir()
    with_clips, plain = copy_of("hinge", tmp_path / "clips", script=clip_script("")), copy_of("hinge", tmp_path)

    def open_and_close(path):
        with open_document(path) as document:
            document.frame("half", *document.clips)
        return weakref.ref(document.assembly)

    open_and_close(with_clips)
    gc.collect()
    before, threads, descriptors = children(), threading.active_count(), psutil.Process().num_fds()
    tracemalloc.start()
    try:
        assemblies = [open_and_close(plain if index % 5 else with_clips) for index in range(50)]
        assert children() <= before
        eventually(lambda: threading.active_count() <= threads and psutil.Process().num_fds() <= descriptors)
        gc.collect()
        # pathlib interns names, and so is now and then charged with regrowing Python's whole table of them.
        kept = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(False, "*pathlib*")]).statistics("lineno")
    finally:
        tracemalloc.stop()

    assert not any(assembly() for assembly in assemblies)
    assert sum(line.size for line in kept) < 200_000, kept[:3]  # one document is over 100 kB


@pytest.mark.usefixtures("empty_cache")
def test_a_worker_starts_early_only_for_a_new_file_and_then_reads_it(tmp_path):
    path, before, seen = one_box().write(tmp_path / "a.step"), children(), set()

    with closing_unused():
        expect_step(tmp_path / "missing.step")
        assert children() == before
        expect_step(path)
        early = children() - before
        open_document(path, progress=Progress(lambda _: seen.update(children() - before))).close()
        assert early and seen == early
        assert children() == before
        expect_step(path)
        assert children() == before


@pytest.mark.usefixtures("empty_cache")
def test_a_worker_that_started_early_for_nothing_is_ended(tmp_path):
    before = children()

    with closing_unused():
        expect_step(one_box().write(tmp_path / "a.step"))
        assert children() != before

    assert children() == before
