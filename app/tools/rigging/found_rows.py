"""A row of the Find Joints card shows a joint with its evidence, a close call, or the selection with its link."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QPushButton, QToolButton, QVBoxLayout, QWidget

from ....panels.widgets.basics import ElidedLabel, icon_button, plain_label
from ....panels.widgets.icons import joint_icon, swatch
from ....sidecar.mech.kinds import JOINT_KINDS, KindName
from ....viewer.qt.guarding import guarded
from .card import row

_KINDS: tuple[KindName, ...] = ("revolute", "slider", "cylindrical", "spherical")
_MOST_SWATCHES = 5


class FoundLink(NamedTuple):
    number: int
    name: str
    color: str


@guarded
class EvidenceRow(QFrame):
    pointed = Signal(bool)

    def __init__(self, evidence: str, *heading: QWidget, grows: QWidget) -> None:
        super().__init__()
        self.setObjectName("evidence")
        self.evidence = plain_label(evidence, "muted", wrap=True)
        self.evidence.setMinimumWidth(1)  # a long name must not widen the dock
        top, column = row(*heading, grows=grows, spacing=3), QVBoxLayout(self)
        column.setContentsMargins(6, 2, 4, 5)
        column.setSpacing(0)
        column.addWidget(top)
        column.addWidget(self.evidence)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.pointed.emit(True)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(False)


class JointRow(EvidenceRow):
    def __init__(
        self,
        name: str,
        kind: str,
        color: str,
        evidence: str,
        doubt: str,
        change: Callable[[KindName], object],
        weld: Callable[[], object],
    ) -> None:
        dot, self.doubt = QLabel(), plain_label(doubt, "warning")
        dot.setPixmap(swatch(color).pixmap(16, 16))
        self.kinds: dict[str, QToolButton] = {}
        for one in _KINDS:
            button = self.kinds[one] = icon_button(
                "link", f"Make it a {JOINT_KINDS[one].title}", partial(change, one), 16
            )
            button.setIcon(joint_icon(one))
            button.setCheckable(True)
            button.setChecked(one == kind)
        self.weld = icon_button("lock-outline", "Weld it: the two links move as one", weld, 16)
        gap = QWidget()
        super().__init__(
            evidence, dot, ElidedLabel(name, "name"), self.doubt, gap, *self.kinds.values(), self.weld, grows=gap
        )


class CloseCallRow(EvidenceRow):
    def __init__(self, kind: str, evidence: str, accept: Callable[[], object]) -> None:
        self.accept = QPushButton(f"Make it a {JOINT_KINDS[kind].title}")
        self.accept.setProperty("role", "link")
        self.accept.clicked.connect(lambda: accept())
        title = ElidedLabel("Left welded", "name")
        super().__init__(evidence, title, self.accept, grows=title)


class SelectionRow(QWidget):
    """The nearest links have a button each, and all are in a menu."""

    def __init__(
        self,
        title: str,
        others: Sequence[FoundLink],
        ground: Callable[[], object] | None,
        move: Callable[[int], object],
    ) -> None:
        super().__init__()
        self.ground = QPushButton("Make Ground")
        self.ground.setToolTip("This link stands still, and the others move against it.")
        self.ground.setEnabled(ground is not None)
        self.ground.clicked.connect(lambda: ground and ground())
        self.links: dict[str, QToolButton] = {}
        for link in others[:_MOST_SWATCHES]:
            self.links[link.name] = icon_button("circle", f"Move it to {link.name}", partial(move, link.number))
            self.links[link.name].setIcon(swatch(link.color))
        menu = QMenu(self)
        for link in others:
            action = menu.addAction(swatch(link.color), link.name)
            action.triggered.connect(lambda _=False, link=link: move(link.number))
        more, gap = icon_button("dots-horizontal", "Move it to any link", lambda: None), QWidget()
        more.setMenu(menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(ElidedLabel(title))
        buttons = (*self.links.values(), more, gap, self.ground)
        column.addWidget(row(plain_label("Move to", "muted"), *buttons, grows=gap, spacing=1))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
