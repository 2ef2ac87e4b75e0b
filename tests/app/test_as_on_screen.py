"""A snapshot "As on screen" has the pixels of the view."""

from support.models import copy_of
from support.pictures import differs, pixels
from support.window import PATIENCE_MS, click, dialog_of, seen, settle, trigger


def assert_exported_as_seen(qtbot, window):
    settle(window)
    view = window.pane.view
    seen(window)  # so that the last change is drawn
    qtbot.waitUntil(lambda: not view.scene.is_interactive, timeout=PATIENCE_MS)
    on_screen = seen(window)
    trigger(window, "export.snapshot")
    dialog = dialog_of(window)
    dialog.width_px.setValue(view.width())
    dialog.height_px.setValue(view.height())
    out = dialog.out
    with qtbot.waitSignal(dialog.saved, timeout=PATIENCE_MS):
        click(dialog.export_button)
    assert differs(pixels(out), on_screen).mean() < 0.01


def test_the_backdrop_the_selection_and_ghosts_beside_hidden_parts(qtbot, open_in_window, tmp_path):
    window = open_in_window(copy_of("gearbox", tmp_path))
    marking, document = window.session.marking, window.session.document
    marking.set_visibility(*(document.assembly.mask([document.find(name)]) for name in ("#planet_a", "#ring")))
    marking.select([document.find("#carrier")])
    trigger(window, "tool.section")
    trigger(window, "tool.explode")
    assert_exported_as_seen(qtbot, window)


def test_a_grid_that_the_model_has_moved_from(qtbot, open_in_window, tmp_path):
    window = open_in_window(copy_of("gearbox", tmp_path))
    trigger(window, "style.grid")
    window.session.marking.set_visible([window.session.document.find("#input")], False)
    assert_exported_as_seen(qtbot, window)
