"""A system without OpenGL gets advice. An empty file that is found first stands for a library that is not there."""

import os
import sys

import pytest

from support.commands import run, run_process, without_display
from support.models import model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system brings its own")

OFF_SCREEN = ["libEGL.so", "libEGL.so.1", "libOSMesa.so", "libOSMesa.so.6", "libOSMesa.so.8"]


@pytest.mark.parametrize("missing", [OFF_SCREEN, ["libX11.so", "libX11.so.6"]], ids=["opengl", "x11"])
def test_a_snapshot_names_the_packages(tmp_path, missing):
    run("info", model("arm"))  # once it is cached, drawing is the first to need the libraries
    for name in missing:
        (tmp_path / name).touch()
    environment = without_display() | {"LD_LIBRARY_PATH": str(tmp_path)}
    ran = run_process("snapshot", model("arm"), tmp_path / "arm.png", env=environment)
    assert (ran.code, "install.no_opengl" in ran.err, "libgl1-mesa-dri" in ran.err) == (1, True, True)


def test_the_window_refuses_an_old_opengl():
    ran = run_process("--example", "arm", env=os.environ | {"MESA_GL_VERSION_OVERRIDE": "2.1"})
    assert (ran.code, "OpenGL 3.2 is not available" in ran.err) == (2, True)
