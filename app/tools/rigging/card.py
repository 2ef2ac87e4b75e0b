"""Each rigging tool has a prompt over the view, and a card of controls beside it, where it hides nothing."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from ....base.issues import UserError
from ....core.document import Document
from ....core.session import Session
from ....panels.widgets.basics import ElidedLabel, plain_label
from ...layout.view_pane import ViewPane
from ..strip import StripTool


class CardTool(StripTool):
    """A subclass starts afresh in `reset`, shows its state in `refresh`, and says what to change in `changed`."""

    takes_clicks = True
    verb = "Add"

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.old: str | None = None  # the name of the entry that is being edited
        self.prompt = ElidedLabel()
        self.card, self.outcome = QWidget(), plain_label(role="muted", wrap=True)
        self.outcome.setMinimumHeight(2 * self.outcome.fontMetrics().height())
        self.apply_button = QPushButton(self.verb)
        self.apply_button.setProperty("role", "primary")
        self.apply_button.clicked.connect(self.apply)
        self._shown: Document | None = None
        pane.model_shown.connect(self._follow_document)

    @property
    def document(self) -> Document:
        assert self.session.document
        return self.session.document

    @property
    def is_begun(self) -> bool:
        """Tell whether anything has been picked."""
        raise NotImplementedError

    def lay_out_card(self, *rows: QWidget, beside: Sequence[QWidget] = ()) -> None:
        self.lay_out(self.prompt)
        column = QVBoxLayout(self.card)
        column.setContentsMargins(10, 2, 8, 8)
        column.setSpacing(6)
        buttons = row(self.outcome, *beside, self.apply_button, grows=self.outcome)
        for widget in (*rows, buttons):
            column.addWidget(widget)

    def name_field(self, name: str) -> QLineEdit:
        field = QLineEdit(placeholderText="Name")
        field.setAccessibleName(name)
        return field

    def reset(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        raise NotImplementedError

    def changed(self) -> tuple[Document, str]:
        """Return the model with the change, and what to tell the user. Raise why it cannot be made."""
        raise NotImplementedError

    def begin(self) -> None:
        self._restart()

    def begin_edit(self, name: str, title: str) -> None:
        self.open()
        self._restart()
        self.old = name
        self._entitle(title, "Apply")

    def apply(self) -> None:
        if not self.apply_button.isEnabled():
            return
        try:
            document, message = self.changed()
        except UserError as error:
            self.say(error.issue.with_remedy, is_refusal=True)
            return
        assert document.mech
        if self.old is not None:
            self.close()
        self.session.set_mech(document.mech)
        if self.is_open:
            self.say(message)
            self.view.setFocus()

    def say(self, text: str, is_refusal: bool = False) -> None:
        self.outcome.setText(self.session.length_unit.say(text).strip())
        self.outcome.setProperty("role", "error" if is_refusal else "muted")
        self.outcome.style().polish(self.outcome)

    def _entitle(self, title: str, verb: str) -> None:
        self.card.setWindowTitle(title)  # its dock shows it
        self.title_label.setText(title)
        self.apply_button.setText(verb)

    def _restart(self) -> None:
        self.old, self._shown = None, self.document
        self._entitle(self.title, self.verb)
        self.say("")
        self.reset()
        self.refresh()

    def _follow_document(self) -> None:
        """What was picked outlasts a reload that changed nothing."""
        old, new = self._shown, self.document
        if self.is_open and old and (old.assembly, old.mech, old.sidecar) != (new.assembly, new.mech, new.sidecar):
            (self._restart if self.old is None and not new.mech_fault else self.close)()


def row(*widgets: QWidget, grows: QWidget | None = None, spacing: int = 6) -> QWidget:
    """Lay the widgets side by side. With nothing that `grows`, they keep to the left."""
    made = QWidget()
    layout = QHBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, int(widget is grows))
    if grows is None:
        layout.addStretch()
    return made


class StepButton(QPushButton):
    """The button stands for one thing to pick. It is down while clicks go to it, and shows what was picked."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setAccessibleName(title)
        self.setProperty("role", "step")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.picked, self._more = ElidedLabel(), plain_label(role="muted")
        name, layout = plain_label(title, "name"), QHBoxLayout(self)
        name.setMinimumWidth(76)
        layout.setContentsMargins(8, 0, 8, 0)
        for label in (name, self.picked, self._more):
            layout.addWidget(label, int(label is self.picked))

    def show_step(self, is_current: bool, picked: str = "", more: int = 0) -> None:
        self.picked.setText(picked)
        self._more.setText(f"and {more} more" * (more > 0))
        self.setAccessibleDescription(picked)
        self.setChecked(is_current)
