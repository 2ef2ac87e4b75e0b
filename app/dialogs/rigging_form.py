"""A rigging form changes the mechanism. It stays open, with the reason, if the change is refused."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from ...base.issues import UserError
from ...core.rigging.draft import Draft
from ...core.session import Session
from ...panels.widgets.basics import plain_label

_WIDTH = 400


class RiggingForm(QDialog):
    def __init__(self, parent: QWidget, session: Session, title: str, verb: str) -> None:
        super().__init__(parent)
        assert session.document
        self.setWindowTitle(title)
        self.session, self.document = session, session.document
        self.form, self.name = QFormLayout(), QLineEdit()
        self.notice, self.refusal = plain_label(role="muted", wrap=True), plain_label(role="error", wrap=True)
        buttons = QDialogButtonBox()
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.apply_button = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.apply_button.setProperty("role", "primary")
        buttons.accepted.connect(self._apply)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 18, 18, 14)
        layout.setSpacing(10)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        layout.addLayout(self.form)
        for label in (self.notice, self.refusal):
            label.setFixedWidth(_WIDTH)
            layout.addWidget(label)
        layout.addWidget(buttons)
        self.apply_button.setDefault(True)  # only once it is in the dialog
        self.refusal.hide()

    def change(self, draft: Draft, name: str) -> None:
        raise NotImplementedError

    def _apply(self) -> None:
        assert self.session.document
        try:
            draft = Draft(self.session.document)
            self.change(draft, self.name.text().strip())
            draft.finish()
        except UserError as error:
            self.refusal.setText(self.session.length_unit.say(error.issue.with_remedy))
            self.refusal.show()
            return
        self.accept()
        self.session.set_mech(draft.mech)
