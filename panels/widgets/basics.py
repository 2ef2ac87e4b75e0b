"""These are the basic labels and buttons. Names and paths come from users' files, so no label reads text as HTML."""

from collections.abc import Callable, Iterable
from html import escape

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QMenu, QScrollArea, QSizePolicy, QToolButton, QWidget

from ...viewer.qt.guarding import guarded
from .icons import icon


def plain_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """`role` picks a look from the style sheet: muted, heading, title or error."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


def plain_tip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>" if text else ""


@guarded
class ElidedLabel(QLabel):
    """The label gives way when there is no room, and then ends in an ellipsis."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent, /) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        QPainter(self).drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)


def icon_button(icon_name: str, name: str, on_click: Callable[[], object], size_px: int = 18) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIconSize(QSize(size_px, size_px))
    button.setIcon(icon(icon_name))
    button.setToolTip(plain_tip(name))
    button.setAccessibleName(name)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: on_click())
    return button


def pop_up_menu(
    owner: QWidget, at: QPoint, actions: Iterable[tuple[str, Callable[[str], object]]], subject: str
) -> None:
    """Each action is called with the subject. `at` is on the screen."""
    menu = QMenu(owner)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text, run in actions:
        menu.addAction(text).triggered.connect(lambda _=False, run=run: run(subject))
    menu.popup(at)


def scroll_area(content: QWidget | None = None) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    if content:
        area.setWidget(content)
    return area


def filter_field(placeholder: str) -> QLineEdit:
    field = QLineEdit(placeholderText=placeholder, clearButtonEnabled=True)
    field.addAction(icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
    field.setAccessibleName(placeholder)
    return field
