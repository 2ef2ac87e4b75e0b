"""Each command imports only what it uses, and the program starts and ends cleanly as a process."""

import json
import signal
import subprocess
import sys

import psutil
import pytest

from stepmotion.app.cli.dispatch import COMMANDS
from support.commands import COMMAND, run, run_process, without_display, workers
from support.models import model
from support.processes import eventually

HEAVY = {"OCP", "quickjs", "vtk", "vtkmodules", "pyvista", "PySide6", "numpy"}


def imported_by(code, watched=HEAVY):
    script = f"import sys, json\n{code}\nprint(json.dumps(list(sys.modules)))"
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, check=True, env=without_display())
    return watched & set(json.loads(done.stdout.splitlines()[-1]))


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        ("pass", set()),
        ("main(['pose', model, '--animation', 'nod'])", {"numpy"}),
        ("main(['stl', 'build', model, out + '.stl'])", {"numpy"}),
        ("main(['snapshot', model, out + '.png', '--width', '9', '--height', '9'])", {"numpy", "vtkmodules"}),
        ("import stepmotion.app.window", {"numpy", "PySide6"}),
        ("import stepmotion.viewer.qt.model_view", {"numpy", "PySide6", "pyvista", "vtkmodules"}),
    ],
)
def test_heavy_libraries_load_only_where_they_are_used(tmp_path, call, wanted):
    names = f"from stepmotion.app.cli import main\nmodel, out = {str(model('arm'))!r}, {str(tmp_path / 'a')!r}"
    assert imported_by(f"{names}\n{call}") == wanted


def test_a_plain_tree_is_posed_without_the_numerical_solver():
    call = f"from stepmotion.core import pose\npose({str(model('arm'))!r}, kinematics={{'yaw': 30}})"
    assert imported_by(call, {"stepmotion.core.solver.linkage", "stepmotion.core.solver.equations"}) == {
        "stepmotion.core.solver.linkage"
    }


@pytest.mark.parametrize("spelling", [spelling for command in COMMANDS for spelling in command.spellings])
def test_every_command_has_help_with_an_example(spelling):
    ran = run(*spelling.split(), "--help")
    assert (ran.code, "example:\n  stepmotion " in ran.out, "--json" in ran.out) == (0, True, True)


def test_a_misspelt_command_suggests_the_right_one():
    ran = run("snapshto", "a.step")
    assert (ran.code, "Did you mean 'snapshot'?" in ran.err) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":9999"}])
def test_the_window_without_a_display_gives_advice(display):
    ran = run_process("--example", "arm", env=without_display() | display)
    assert (ran.code, "stepmotion snapshot" in ran.err, "Traceback" in ran.err) == (2, True, False)


def test_the_window_as_a_process_ends_cleanly_with_its_workers():
    with psutil.Popen([*COMMAND, "--example", "arm"], stderr=subprocess.PIPE, text=True) as process:
        children = eventually(lambda: workers(process))
        process.send_signal(signal.SIGTERM)
        assert (process.wait(60), process.stderr.read()) == (0, "")
    assert [child for child in children if child.is_running()] == []
