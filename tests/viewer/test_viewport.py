from threading import Event

import pyvista
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication

from stepmotion.viewer import shaded, software
from stepmotion.viewer.qt import driver, viewport
from stepmotion.viewer.scene import Scene
from support.pictures import differs, painted
from support.window import PATIENCE_MS, pixels_of, repaint, seen, settle, wait_for_load


def on_screen(window):
    shot, view = QGuiApplication.primaryScreen().grabWindow(window.winId()), window.pane.view
    return shot.copy(view.rect().translated(view.mapTo(window, view.rect().topLeft()))).toImage()


def test_the_window_stays_alive_while_meshes_are_merged_and_then_shows_them(qtbot, monkeypatch, open_in_window):
    def middle_of_the_view():
        return pixels_of(on_screen(window).scaled(40, 40, mode=Qt.TransformationMode.FastTransformation))[12:28]

    may_finish, build = Event(), Scene.build
    monkeypatch.setattr(Scene, "build", lambda scene: may_finish.wait(60) and build(scene))
    window = open_in_window("hinge")
    try:
        qtbot.waitUntil(lambda: not painted(middle_of_the_view()).any(), timeout=PATIENCE_MS)
    finally:
        may_finish.set()
    qtbot.waitUntil(lambda: bool(painted(middle_of_the_view()).mean() > 0.1), timeout=PATIENCE_MS)


def test_a_window_closes_quietly_before_its_first_picture(monkeypatch, capfd, open_in_window):
    may_finish = Event()
    monkeypatch.setattr(Scene, "build", lambda _: may_finish.wait(60))
    window = open_in_window("hinge")
    try:
        assert window.pane.view.findChild(viewport.Viewport).pictured_frame is None
        assert window.close()
    finally:
        may_finish.set()
    assert capfd.readouterr().err == ""


def test_a_heavy_model_drawn_in_passes_looks_the_same_and_keeps_up_with_change(qtbot, monkeypatch, open_in_window):
    monkeypatch.setattr(software, "CELLS_A_PASS", 8_000)
    monkeypatch.setattr(viewport, "find_driver", lambda: driver.Driver((4, 5), is_software=True))
    monkeypatch.setattr(viewport, "_MOVING_TURN_S", 0)
    window = open_in_window("gearbox")
    view, playback = window.pane.view, window.session.playback
    widget, pictured = view.findChild(viewport.Viewport), set()
    view.cube.hide()
    assert view.scene.is_chunked

    playback.toggle()
    qtbot.waitUntil(lambda: pictured.add(widget.pictured_frame) or len(pictured) > 3, timeout=PATIENCE_MS)
    playback.pause()
    window.session.reload()  # in the middle of a picture
    wait_for_load(qtbot, window)
    shown = []
    while any(timer.isActive() for timer in widget.findChildren(QTimer)):
        QGuiApplication.processEvents()
        repaint(widget)
        shown.append(pixels_of(on_screen(window))[::4, ::4].copy())
    at_once = seen(window)[::4, ::4]

    assert widget.pictured_frame is window.session.frame
    assert min(painted(one).mean() for one in shown) > 0.9 * painted(at_once).mean() > 0.1
    assert not differs(shown[-1], at_once, by=2).any()

    window.hide()
    window.session.drive("sun", 10)
    settle(window)
    assert widget.pictured_frame is not window.session.frame
    window.show()
    qtbot.waitUntil(lambda: widget.pictured_frame is window.session.frame, timeout=PATIENCE_MS)


def test_a_refused_shader_is_an_issue_in_the_window(qtbot, open_in_window, monkeypatch, capfd):
    sound = shaded.shader_source
    monkeypatch.setattr(shaded, "shader_source", lambda name: sound(name).replace("void main", "no such thing"))
    session = open_in_window("hinge").session
    qtbot.waitUntil(lambda: [issue.code for issue in session.issues] == ["drawing.shader_refused"], timeout=60_000)


def test_pyvista_leaves_drops_to_the_window_and_its_theme_out_of_the_picture(monkeypatch, open_in_window):
    monkeypatch.setattr(pyvista.global_theme.depth_peeling, "enabled", True)
    widget = open_in_window("hinge").pane.view.findChild(viewport.Viewport)
    assert (widget.acceptDrops(), widget.renderer.GetUseDepthPeeling()) == (False, False)
