from PySide6.QtCore import QEvent, QObject

from stepmotion.base.progress import Stage
from stepmotion.panels.widgets.progress_strip import ProgressStrip


class PaintCounter(QObject):
    count = 0

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def shown_strip(qtbot):
    strip = ProgressStrip(lambda: None)
    qtbot.addWidget(strip)
    with qtbot.waitExposed(strip):
        strip.show()
    return strip


def test_a_count_is_painted_in_the_windows_own_turn(qtbot):
    strip, paints = shown_strip(qtbot), PaintCounter()
    strip.bar.installEventFilter(paints)

    strip.show_stage(Stage("Meshing", 3, 4))

    assert (paints.count, strip.bar.value(), strip.bar.maximum()) == (0, 3, 4)
    qtbot.waitUntil(lambda: paints.count > 0)


def test_a_stage_of_unknown_length_is_still_at_first_and_then_moves_until_a_count_comes(qtbot):
    strip = shown_strip(qtbot)

    strip.show_stage(Stage("Opening"))
    assert (strip.bar.value(), strip.bar.maximum()) == (0, 1)
    qtbot.waitUntil(lambda: strip.bar.maximum() == 0, timeout=30_000)
    strip.show_stage(Stage("Reading the file"))
    assert strip.bar.maximum() == 0
    strip.show_stage(Stage("Meshing", 1, 4))
    assert strip.bar.maximum() == 4
