"""The window saves the mechanism file, and asks before unsaved work or someone else's is lost."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QMainWindow

from ...base.issues import UserError
from ...core.document import Document
from ...core.session import Session, Start
from ...resources import FOLDER
from ...sidecar.mech.reading import mech_path
from ..questions import Then, ask, dialog_over, nothing, open_dialog


class Saving:
    """Questions do not block, so each method takes what is to happen once it is settled."""

    def __init__(self, window: QMainWindow, session: Session) -> None:
        self._window, self._session = window, session
        self._awaited: tuple[Path, Then] | None = None  # a copy that is being opened
        self._session.document_changed.connect(self._show_state)
        self._session.editing.saved.connect(self._show_state)
        self._session.loader.changed.connect(self._follow_loader)
        self._session.loader.is_in_use = lambda: dialog_over(window) is not None
        self._session.loader.put_off.connect(self.open)

    def open(self, path: Path, start: Start | None = None) -> None:
        """Open another model in place of this one, once no dialog is open and nothing unsaved is at stake."""
        if dialog := dialog_over(self._window):
            dialog.finished.connect(lambda: QTimer.singleShot(0, self._window, lambda: self.open(path, start)))
        else:
            self.before_leaving(lambda: self._session.open(path, start))

    def save(self, then: Then = nothing, is_leaving: bool = False) -> None:
        document = self._document
        if document.path.is_relative_to(FOLDER):
            self._offer_copy("The bundled examples cannot be changed.", then, is_leaving)
        elif self._session.editing.would_overwrite(document):
            answers = {
                "Overwrite": lambda: self._write(then, is_leaving),
                "Save a Copy…": lambda: self.save_copy(then, is_leaving),
            }
            name = mech_path(document.path).name
            ask(
                self._window,
                f"{name} has changed on disk since you began.",
                "Overwriting it loses those changes.",
                answers,
                "Cancel",
            )
        else:
            self._write(then, is_leaving)

    def save_copy(self, then: Then = nothing, is_leaving: bool = False) -> None:
        dialog = QFileDialog(self._window, "Choose a folder for the copy", str(Path.home()))
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
        dialog.fileSelected.connect(lambda folder: self._write_copy(Path(folder), then, is_leaving))
        open_dialog(dialog)

    def revert(self) -> None:
        def revert() -> None:
            self._session.editing.opened(self._document)
            self._session.reload()

        ask(
            self._window,
            "Go back to the mechanism file on disk?",
            "Your unsaved changes are dropped.",
            {"Revert": revert},
            "Cancel",
        )

    def before_leaving(self, then: Then) -> None:
        if not self._session.is_unsaved:
            then()
            return
        answers = {"Save": lambda: self.save(then, is_leaving=True), "Discard": then}
        ask(
            self._window,
            f"Save the joints of {self._document.path.name}?",
            "Your changes are lost otherwise.",
            answers,
            "Save",
        )

    @property
    def _document(self) -> Document:
        assert self._session.document
        return self._session.document

    def _write(self, then: Then, is_leaving: bool) -> None:
        try:
            path = self._session.editing.save(self._document)
        except UserError as error:
            self._offer_copy(error.issue.message, then, is_leaving)
            return
        self._window.statusBar().showMessage(f"Saved {path}", 10_000)
        if any(issue.code == "model_changed" for issue in self._document.joint_issues):
            self._session.reload()  # saving has bound the file to this model
        then()

    def _offer_copy(self, reason: str, then: Then, is_leaving: bool) -> None:
        detail = "You can copy the model to a folder of your own, with its joints, and go on there."
        ask(self._window, reason, detail, {"Save a Copy…": lambda: self.save_copy(then, is_leaving)}, "Save a Copy…")

    def _write_copy(self, folder: Path, then: Then, is_leaving: bool) -> None:
        try:
            copy = self._session.editing.save_copy(self._document, folder)
        except UserError as error:
            self._offer_copy(str(error), then, is_leaving)
            return
        self._window.statusBar().showMessage(f"Saved a copy as {copy}", 10_000)
        if is_leaving:
            then()
        else:
            self._session.open(copy, Start(self._session.pose, up=self._session.up))
            self._awaited = copy, then

    def _follow_loader(self) -> None:
        if self._awaited and self._session.loader.path != self._awaited[0]:
            (copy, then), self._awaited = self._awaited, None
            if self._document.path == copy:
                then()

    def _show_state(self) -> None:
        self._window.setWindowTitle(f"{self._document.path.name}{'*' * self._session.is_unsaved} — stepmotion")
