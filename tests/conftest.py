import ctypes
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

from stepmotion.base.process import tune_process

tune_process()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep the user's cache and settings out of the tests. Parallel runners share one cache."""
    root = tmp_path_factory.getbasetemp()
    shared = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    os.environ["STEPMOTION_CACHE_DIR"] = str(shared / "cache")
    os.environ["STEPMOTION_SETTINGS_DIR"] = str(root / "config")


@pytest.fixture(scope="session", autouse=True)
def virtual_display():
    """Qt's offscreen platform cannot draw OpenGL, so on Linux the tests start an X server of their own."""
    if sys.platform != "linux":
        yield
        return
    if not shutil.which("Xvfb"):
        pytest.exit("The tests need Xvfb. `python3 packaging/bootstrap.py test` installs it.", returncode=1)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-terminate"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
    os.environ.pop("WAYLAND_DISPLAY", None)
    # Qt crashes if the server goes first. Held open like this, it ends by itself just after this process.
    ctypes.CDLL("libX11.so.6").XOpenDisplay(None)
    yield


@pytest.fixture
def window(qtbot):
    """The real main window, with fresh settings and nothing open."""
    from stepmotion.app import settings
    from stepmotion.app.files.recovery import recovery_folder
    from stepmotion.app.window import MainWindow
    from stepmotion.app.workspace import close_all

    settings.store().clear()
    shutil.rmtree(recovery_folder(), ignore_errors=True)
    made = MainWindow()
    made.resize(1200, 800)
    with qtbot.waitActive(made):
        made.show()
        made.activateWindow()
    yield made
    close_all()


@pytest.fixture
def open_in_window(qtbot, window):
    """Opens a model, given by its path or by the name of a test model, and returns the window."""
    from support.models import model
    from support.window import settle, wait_for_load

    def open_model(path, start=None):
        window.open(model(path) if isinstance(path, str) else path, start)
        wait_for_load(qtbot, window)
        settle(window)
        return window

    return open_model
