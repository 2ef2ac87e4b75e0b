"""The fields for a joint's limits have a row for each of its DOFs."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from ....base.issues import UserError
from ....core.kinematics.dofs import UNIT_SUFFIXES, Unit
from ....core.session import Session
from ....panels.widgets.basics import plain_label
from ....panels.widgets.number_field import NumberField, length_field
from ....sidecar.mech.kinds import JOINT_KINDS
from .card import row

Pair = tuple[float, float]


def kept_number(session: Session, unit: Unit, name: str, then: Callable[[], object] = lambda: None) -> NumberField:
    """Make a field that keeps what is typed, with no model behind it."""
    field = length_field(session, 2, 1) if unit == "mm" else NumberField(UNIT_SUFFIXES[unit], 2, 1)
    field.setAccessibleName(name)
    field.entered.connect(lambda value: (field.show_value(value), then()))
    return field


class LimitRow(QWidget):
    """Typing a limit ticks its box."""

    changed = Signal()

    def __init__(self, session: Session, sub: str, unit: Unit, pair: Pair | None, reach_mm: float) -> None:
        super().__init__()
        title = "Limits" if sub == "value" else f"Limit {sub}"
        self.box = QCheckBox(title)
        self.box.setMinimumWidth(96)
        self.box.setChecked(pair is not None)
        self.box.toggled.connect(self.changed)
        self.low, self.high = (kept_number(session, unit, f"{title}, {end}", self._typed) for end in ("from", "to"))
        reach = reach_mm if unit == "mm" else 90
        for field, value in zip((self.low, self.high), pair or (-reach, reach), strict=True):
            field.show_value(value)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(row(self.box, self.low, plain_label("to", "muted"), self.high))

    @property
    def pair(self) -> Pair | None:
        return (self.low.value, self.high.value) if self.box.isChecked() else None

    def offer(self, pair: Pair) -> None:
        """Show these limits, unless some are in force."""
        if not self.pair:
            for field, value in zip((self.low, self.high), pair, strict=True):
                field.show_value(value)

    def _typed(self) -> None:
        self.box.setChecked(True)
        self.changed.emit()


class LimitFields(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: dict[str, LimitRow] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(4)

    @property
    def is_limited(self) -> bool:
        return any(one.pair for one in self.rows.values())

    def show_kind(self, kind: str, limits: dict[str, Pair], reach_mm: float) -> None:
        for old in self.rows.values():
            old.hide()
            old.deleteLater()
        facts = JOINT_KINDS[kind]
        self.rows = {
            sub: LimitRow(self._session, sub, facts.unit_of(sub), limits.get(sub), reach_mm) for sub in facts.motions
        }
        width = max((one.low.width() for one in self.rows.values()), default=0)
        for one in self.rows.values():
            for field in (one.low, one.high):  # so that the rows line up
                field.setFixedWidth(width)
            one.changed.connect(self.changed)
            self._column.addWidget(one)

    def limits(self) -> dict[str, Pair]:
        """Return the limits by sub-DOF."""
        pairs = {sub: one.pair for sub, one in self.rows.items() if one.pair}
        for sub, (low, high) in pairs.items():
            if low >= high:
                ends = " to ".join(field.text() for field in (self.rows[sub].low, self.rows[sub].high))
                raise UserError("rig.limits", f"The limits, {ends}, leave no room.", "Put the lower first.")
        return pairs
