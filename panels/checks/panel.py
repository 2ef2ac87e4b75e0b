"""The panel has one page for each kind of check."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QToolButton, QVBoxLayout, QWidget

from ...core.session import Session
from ..widgets.basics import scroll_area
from .connections import ConnectionsPage
from .interference import InterferencePage
from .limits import LimitsPage
from .page import Page
from .swept import SweptPage


class ChecksPanel(QWidget):
    def __init__(self, session: Session, pick_points: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.interference, self.swept = InterferencePage(session), SweptPage(session)
        self.connections, self.limits = ConnectionsPage(session, pick_points), LimitsPage(session)
        self.buttons: dict[Page, QToolButton] = {}
        self._stack = QStackedWidget()
        bar = QHBoxLayout()
        bar.setContentsMargins(6, 4, 2, 0)
        bar.setSpacing(0)
        for page in (self.interference, self.limits, self.connections, self.swept):
            button = self.buttons[page] = QToolButton()
            button.setText(page.check.title.split()[0])
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.clicked.connect(lambda _=False, page=page: self.turn_to(page))
            bar.addWidget(button)
            self._stack.addWidget(scroll_area(page))
        bar.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(bar)
        layout.addWidget(self._stack)
        self.setMinimumWidth(280)
        self.turn_to(self.interference)
        session.checks.connections.chosen.connect(lambda: self.turn_to(self.connections))

    def check_interference(self) -> None:
        self.turn_to(self.interference)
        self.interference.run()

    def find_limits(self, dof: str | None = None) -> None:
        self.turn_to(self.limits)
        self.limits.run(dof)

    def sweep_selection(self) -> None:
        self.turn_to(self.swept)
        self.swept.run()

    def check_connections(self) -> None:
        """A model with no mates needs a contract first, which the page offers."""
        self.turn_to(self.connections)
        if (connections := self._session.checks.connections).can_run:
            connections.run()

    def choose_contract(self) -> None:
        self.turn_to(self.connections)
        self.connections.choose_contract()

    def turn_to(self, page: Page) -> None:
        self.buttons[page].setChecked(True)
        self._stack.setCurrentIndex(list(self.buttons).index(page))
