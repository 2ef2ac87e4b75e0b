"""A notice says why a move fell short. At a change point it offers to carry straight on."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from ...core.session import Session
from ...core.solver.stops import Stop
from .basics import plain_label, plain_tip

_TIP = (
    "Go on through change points on the branch that it came by, as a coupling rod does. "
    "This is saved in the mechanism file, and the Motion menu turns it off again."
)


class StopNotice(QWidget):
    carried_on = Signal()  # the mechanism now passes change points, so the move is worth making again

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.label, self.button = plain_label(role="warning", wrap=True), QPushButton("Carry Straight On")
        self.button.setToolTip(plain_tip(_TIP))
        self.button.clicked.connect(self._carry_on)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 2)
        column.setSpacing(4)
        column.addWidget(self.label)
        column.addWidget(self.button, alignment=Qt.AlignmentFlag.AlignLeft)
        self.hide()

    def text(self) -> str:
        return self.label.text()

    def show_stop(self, stop: Stop | None, otherwise: str = "") -> None:
        document = self._session.document
        can_carry_on = bool(stop and stop.is_change_point and document and not document.has_own_joints)
        text = otherwise if stop is None else stop.cause if stop.is_change_point else stop.message
        text = self._session.length_unit.say(text)
        if text != self.text():
            self.label.setText(text)
            self.button.setVisible(can_carry_on)
            self.setVisible(bool(text))

    def _carry_on(self) -> None:
        self._session.history.begin()
        try:
            self._session.pass_change_points(True)
            self.carried_on.emit()
        finally:
            self._session.history.end()
