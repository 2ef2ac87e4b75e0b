import subprocess
import sys
from threading import Event

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from stepmotion.viewer.scene import Scene
from support.pictures import painted
from support.window import PATIENCE_MS, pixels_of


def test_the_window_stays_alive_while_meshes_are_merged_and_then_shows_them(qtbot, monkeypatch, open_in_window):
    def middle_of_the_view():
        shot = QGuiApplication.primaryScreen().grabWindow(window.winId())
        place = view.rect().translated(view.mapTo(window, view.rect().topLeft()))
        return pixels_of(shot.copy(place).toImage().scaled(40, 40, mode=Qt.TransformationMode.FastTransformation))[
            12:28
        ]

    may_finish, build = Event(), Scene.build
    monkeypatch.setattr(Scene, "build", lambda scene: may_finish.wait(60) and build(scene))
    window = open_in_window("hinge")
    view = window.stage.view
    try:
        qtbot.waitUntil(lambda: not painted(middle_of_the_view()).any(), timeout=PATIENCE_MS)
    finally:
        may_finish.set()
    qtbot.waitUntil(lambda: bool(painted(middle_of_the_view()).mean() > 0.1), timeout=PATIENCE_MS)


def test_the_view_needs_no_plotter_and_leaves_pyvistaqt_whole_for_others():
    script = """if True:
        import sys
        from stepmotion.viewer.qt.hosting import VtkWidget
        assert "matplotlib" not in sys.modules
        from pyvistaqt import QtInteractor
        assert issubclass(QtInteractor, VtkWidget)
    """
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
