"""These labels show a slider's holding torque or force, and what it rests on, while the session finds them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from ...core.session import Session
from .basics import ElidedLabel, plain_tip


class HoldingLabel(QLabel):
    def __init__(self, session: Session, dof: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._weighing, self._dof = session.weighing, dof
        self.setAccessibleName(f"Holding effort of {dof}")
        self.setToolTip(plain_tip(f"What a motor on {dof} must give to hold this pose"))
        self.setProperty("role", "holding")
        self.hide()

    def refresh(self) -> None:
        holding = self._weighing.holding
        self.setVisible(holding.is_on)
        if not holding.is_on:
            return
        study = holding.study
        if not (study and (motor := study.motors.get(self._dof))):
            self.setText("…")
            return
        self.setText(self._weighing.units.of_effort(motor.is_rotary).text(float(motor.effort[0])))


class HoldingNote(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._holding = session, session.weighing.holding
        self.sources, self.doubt = ElidedLabel(role="muted"), ElidedLabel(role="warning")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 2, 6, 6)
        layout.setSpacing(0)
        for label in (self.sources, self.doubt):
            layout.addWidget(label)
        self.hide()
        for signal in (self._holding.changed, session.length_unit_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        study = self._holding.study
        self.setVisible(self._holding.is_on)
        self.sources.setText(f"Masses: {'; '.join(study.mass_sources) or 'none'}" if study else "Weighing the parts…")
        doubts = study.doubts_of_efforts if study else ()
        self.doubt.setText(self._session.length_unit.say(doubts[0].message) if doubts else "")
        self.doubt.setVisible(bool(doubts))
        lines = [self.sources.text(), *(self._session.length_unit.say(issue.with_remedy) for issue in doubts)]
        self.setToolTip(plain_tip("\n\n".join(lines)))
