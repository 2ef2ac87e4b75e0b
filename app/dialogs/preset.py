"""This dialog saves a preset (Rig > Save Pose as Preset) or edits one."""

from PySide6.QtWidgets import QCheckBox, QWidget

from ...base.wording import quote
from ...core.rigging.draft import Draft
from ...core.rigging.entries import free_name, in_effect
from ...core.rigging.listing import pose_in_words
from ...core.session import Session
from .rigging_form import RiggingForm


class PresetDialog(RiggingForm):
    def __init__(self, parent: QWidget, session: Session, old: str | None = None) -> None:
        super().__init__(parent, session, "Save Pose as Preset" if old is None else "Edit Preset", "OK")
        self._old, self._poses = old, in_effect(self.document).poses
        shown = {name: value for name, value in session.shown_pose.items() if name in self.document.dofs}
        self._shown = {name: round(value, 6) for name, value in shown.items() if value and session.has_slider(name)}
        self.retake = QCheckBox("Replace its values with the pose on screen")
        self.form.addRow("Name", self.name)
        self.form.addRow("", self.retake)
        self.form.setRowVisible(self.retake, old is not None)
        self.name.setText(free_name("pose", self._poses) if old is None else old)
        self.name.selectAll()
        self.name.setFocus()
        self.name.textChanged.connect(self._describe)
        self.retake.toggled.connect(self._describe)
        self._describe()

    def change(self, draft: Draft, name: str) -> None:
        draft.put_pose(name, self._values(), self._old)

    def _values(self) -> dict[str, float]:
        return self._shown if self._old is None or self.retake.isChecked() else self._poses[self._old]

    def _describe(self) -> None:
        name, values = self.name.text().strip(), pose_in_words(self.document, self._values(), self.session.length_unit)
        replaces = name != self._old and name in self._poses
        lines = [values or "Every joint is at zero.", *[f"This replaces the preset {quote(name)}."] * replaces]
        self.notice.setText("\n".join(lines))
        self.apply_button.setText("Replace" if replaces else "OK")
