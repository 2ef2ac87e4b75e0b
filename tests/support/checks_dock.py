"""Drives the Checks dock."""

from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QLineEdit

from .window import PATIENCE_MS, click, dialog_of, wait_for_sample


def finish(qtbot, page):
    qtbot.waitUntil(lambda: not page.check.is_running, timeout=PATIENCE_MS)
    return page.headline.text()


def tick(box):
    click(box, (8, box.height() // 2))


def answer(window, path):
    """Give a path to the file dialog that is open."""
    dialog = dialog_of(window)
    assert isinstance(dialog, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))  # keys would go to its list of completions
    click(dialog.findChild(QDialogButtonBox).buttons()[0])
    assert not dialog.isVisible()


def click_band(qtbot, window, band):
    scrubber = window.playbar.scrubber
    click(scrubber, scrubber.area_of(band).center())
    wait_for_sample(qtbot, window)


def red_parts(window):
    flags, leaves = window.pane.view.scene.marks.alarmed, window.session.document.leaves
    return set() if flags is None else {leaves[leaf].part.name for leaf in flags.nonzero()[0]}
