import os
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

import psutil
import pytest

from stepmotion.base.issues import Place, UserError
from stepmotion.base.progress import Cancelled, Progress
from stepmotion.base.standby import Standby
from stepmotion.base.worker import Worker, WorkerDied, WorkerTimeout
from support.processes import eventually, is_gone

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and the C library")


@pytest.fixture(autouse=True)
def jobs_on_the_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)


@pytest.fixture
def worker(jobs_on_the_path):
    with Worker("worker_jobs") as worker:
        yield worker


def test_results_and_stages_come_back_whatever_the_child_prints(worker):
    stages, large = [], bytes(5_000_000)

    assert worker.call("echo", large) == large
    assert worker.call("count_to", 2, watch=Progress(stages.append)) == 2
    assert list(map(str, stages)) == ["Counting 0/2", "Counting 1/2"]


def test_errors_come_back_and_the_worker_carries_on(worker):
    with pytest.raises(UserError) as refused:
        worker.call("refuse")
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        worker.call("fail")
    with pytest.raises(UserError, match="not enough memory"):
        worker.call("starve")

    assert (refused.value.issue.code, refused.value.issue.place) == ("job.refused", Place("a.step", line=3))
    assert worker.call("echo", 1) == 1


def test_a_module_that_cannot_be_imported_is_an_error_with_a_remedy():
    with Worker("no_such_library") as worker, pytest.raises(UserError, match=r"no_such_library.*set-up script"):
        worker.call("anything")


@posix_only
def test_a_process_that_cannot_start_is_an_error_and_leaks_no_descriptor(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no python"))
    before = psutil.Process().num_fds()

    with pytest.raises(UserError, match="could not be started"):
        Worker("worker_jobs")

    assert eventually(lambda: psutil.Process().num_fds() <= before)


@pytest.mark.parametrize(
    ("call", "symptom"),
    [(("leave", 3), "exit code 3"), pytest.param(("crash",), "Segmentation fault", marks=posix_only)],
)
def test_a_death_is_reported_to_that_call_and_to_later_ones(worker, call, symptom):
    with pytest.raises(WorkerDied, match=symptom):
        worker.call(*call)
    with pytest.raises(WorkerDied):
        worker.call("echo", 1)

    assert not worker.alive


def test_a_timeout_ends_even_a_call_that_keeps_reporting(worker):
    with pytest.raises(WorkerTimeout):
        worker.call("count_to", 10**12, timeout_s=0.3)

    assert not worker.alive


def test_a_stall_of_our_own_is_not_held_against_the_child(worker):
    worker.call("echo", None)
    assert worker.call("count_to", 1, watch=Progress(lambda _: time.sleep(1.1)), timeout_s=1) == 1


@posix_only
@pytest.mark.parametrize("stop", ["cancel", "close"])
def test_another_thread_can_stop_a_call_that_holds_the_gil_and_its_children_with_it(worker, stop):
    processes = [psutil.Process(worker.process_id)]

    def started(stage):
        processes.append(psutil.Process(stage.done))
        Thread(target=progress.cancel if stop == "cancel" else worker.close).start()

    progress = Progress(started)
    with pytest.raises(Cancelled if stop == "cancel" else WorkerDied):
        worker.call("hold_the_gil", watch=progress)

    assert eventually(lambda: all(map(is_gone, processes)))


def test_a_worker_that_is_dropped_ends():
    worker = Worker("worker_jobs")
    process = psutil.Process(worker.process_id)

    del worker

    assert is_gone(process)


@pytest.mark.skipif(sys.platform != "linux", reason="only there does the signal end the worker's own children")
@pytest.mark.parametrize("report", ["print(flush=True)", "worker.call('hold_the_gil', watch=Progress(tell))"])
def test_nothing_outlives_a_killed_parent(report):
    script = (
        "from stepmotion.base.progress import Progress; from stepmotion.base.worker import Worker\n"
        f"worker, tell = Worker('worker_jobs'), lambda _: print(flush=True); {report}; input()"
    )
    with subprocess.Popen(
        [sys.executable, "-P", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        parent.stdout.readline()
        descendants = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()

    assert descendants
    assert eventually(lambda: all(map(is_gone, descendants)))


def test_a_standby_is_loaded_once_and_never_left_without_its_cargo():
    def refuse(progress):
        raise Cancelled

    standby, progress = Standby("worker_jobs"), Progress()
    with pytest.raises(Cancelled):
        standby.ready(progress, refuse)
    worker = standby.ready(progress, lambda _: "shapes")
    assert standby.ready(progress, refuse) is worker
    assert worker.call("loaded") == "shapes"
    standby.close()
    assert not worker.alive


def test_a_worker_knows_its_real_process_and_keeps_its_calls_off_standard_input(worker):
    assert worker.call("identity") == (worker.process_id, b"")
