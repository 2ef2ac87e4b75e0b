"""Choosing the code page of a file's names in the window."""

from PySide6.QtCore import Qt

from stepmotion.core import info
from support.made_steps import one_box
from support.models import codes
from support.window import click, dialog_of, trigger, wait_for_load


def use_row(qtbot, window, title):
    """Return what the row showed."""
    dialog = dialog_of(window)
    qtbot.waitUntil(dialog.apply_button.isEnabled)
    (row,) = dialog.table.findItems(title, Qt.MatchFlag.MatchContains)
    preview = row.text(1)
    dialog.table.setCurrentItem(row)
    click(dialog.apply_button)
    wait_for_load(qtbot, window)
    return preview


def test_the_note_offers_encodings_and_a_wrong_choice_can_be_put_right(qtbot, window, tmp_path):
    path = one_box(name="支架 <b>").write(tmp_path / "a.step", "gbk")
    window.open(path)
    wait_for_load(qtbot, window)
    window.next_issue()
    assert codes(window.session.document) == ["step.name_encoding"]

    click(window.issues.fix_button)
    assert use_row(qtbot, window, "Western") == window.session.document.leaves[0].name == "Ö§¼Ü <b>"
    trigger(window, "file.encoding")
    assert use_row(qtbot, window, "simplified") == window.session.document.leaves[0].name == "支架 <b>"

    assert codes(window.session.document) == []
    assert info(path)["occurrences"][0]["name"] == "支架 <b>"
