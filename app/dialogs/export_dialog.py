"""The export dialogs share a preview, the file, refusals before any work, progress and Copy as command."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from ...base import files
from ...base.issues import UserError
from ...base.wording import count
from ...core.document import Document
from ...core.kinematics.dofs import Pose
from ...core.opening import DocumentState
from ...core.session import Session
from ...core.session.task import Task
from ...export.request import MARKED, Exporter, Request
from ...panels.widgets.basics import icon_button, plain_label
from ...panels.widgets.progress_strip import ProgressStrip
from ...resources import FOLDER
from ...viewer.qt.guarding import guarded
from ..layout.view_pane import ViewPane
from ..questions import open_dialog
from .preview import Preview


@guarded
class ExportDialog(QDialog):
    """A subclass adds its rows in `build`, and says what they mean in `request` and `still`."""

    saved = Signal(str)
    title = ""
    name_ending = ""  # after the model's own name, in the file that is offered
    most_notes: int | None = 3

    def __init__(self, parent: QWidget, session: Session, pane: ViewPane) -> None:
        super().__init__(parent)
        assert session.document
        self.setWindowTitle(self.title)
        self.session, self.pane, self.document = session, pane, session.document
        self._exporter, self._task = Exporter(), Task(session.post)
        self.preview = Preview(session.post)
        self.settings = QWidget()
        self.form = QFormLayout(self.settings)
        self.file = QLineEdit()
        self.notice, self.refusal = plain_label(role="muted", wrap=True), plain_label(role="error", wrap=True)
        self.progress = ProgressStrip(self._stop)
        self.copy_button = QPushButton("Copy as command", autoDefault=False)
        self.close_button = QPushButton("Close", autoDefault=False)
        self.export_button = QPushButton("Export", default=True)
        self.build()
        folder = Path.cwd() if self.document.path.is_relative_to(FOLDER) else self.document.path.parent
        self.file.setText(str(folder / f"{self.document.path.stem}{self.name_ending}{self.suffix()}"))
        self._lay_out()
        self._connect()
        self._set_busy(False)

    @property
    def out(self) -> Path:
        return files.absolute(self.file.text().strip())

    def build(self) -> None:
        raise NotImplementedError

    def suffix(self) -> str:
        """Return the file's suffix, or nothing if the export is a folder."""
        raise NotImplementedError

    def request(self) -> Request:
        raise NotImplementedError

    def still(self) -> Request:
        """Return the snapshot that stands for the export in the preview."""
        raise NotImplementedError

    def check(self, document: Document, request: Request) -> list[str]:
        """Raise the refusal that the export would, where that is quick. Return things worth knowing."""
        raise NotImplementedError

    def make_request(self, command: str, options: dict[str, Any]) -> Request:
        """Return a request that carries the document as it is on screen, saved or not."""
        state = DocumentState.of(self.document)
        if isinstance(options.get("kinematics"), Pose):  # no joint values lead there
            state = replace(state, start=options.pop("kinematics"))
        return Request(command, state, self.out, options)

    def done(self, result: int, /) -> None:
        self._stop()
        self._exporter.close()
        self.preview.shut_down()
        super().done(result)

    def _lay_out(self) -> None:
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setVerticalSpacing(8)
        self.settings.setFixedWidth(380)
        self.export_button.setProperty("role", "primary")
        self.file.setAccessibleName("File")
        self.browse = icon_button("folder-open-outline", "Choose where to save", self._browse)
        top, side, file_row, buttons = QHBoxLayout(), QVBoxLayout(), QHBoxLayout(), QHBoxLayout()
        side.addWidget(self.settings)
        side.addStretch()
        for label in (self.notice, self.refusal):
            label.setFixedWidth(380)
            side.addWidget(label)
        top.setSpacing(18)
        top.addWidget(self.preview)
        top.addLayout(side)
        for widget in (plain_label("Save as"), self.file, self.browse):
            file_row.addWidget(widget)
        buttons.addWidget(self.copy_button)
        buttons.addWidget(self.progress, 8)
        buttons.addStretch(1)
        buttons.addWidget(self.close_button)
        buttons.addWidget(self.export_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 18, 18, 14)
        layout.setSpacing(12)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        for row in (top, file_row, buttons):
            layout.addLayout(row)

    def _connect(self) -> None:
        for box in self.settings.findChildren(QComboBox):
            box.currentIndexChanged.connect(self._settings_changed)
        for spin in (*self.settings.findChildren(QSpinBox), *self.settings.findChildren(QDoubleSpinBox)):
            spin.valueChanged.connect(self._settings_changed)
        for tick in self.settings.findChildren(QCheckBox):
            tick.toggled.connect(self._settings_changed)
        self._task.changed.connect(self._show_stage)
        self.file.textChanged.connect(self._refresh)
        self.copy_button.clicked.connect(self._copy)
        self.close_button.clicked.connect(self.reject)
        self.export_button.clicked.connect(self._export)

    def _settings_changed(self) -> None:
        if self.suffix() and self.out.name and self.out.suffix.lower() != self.suffix():
            self.file.setText(str(self.out.with_suffix(self.suffix())))
        self._refresh()

    def _refresh(self) -> None:
        notes, refusal = [], ""
        try:
            if not (self.suffix() or self.file.text().strip()):
                raise UserError("export.file", "The folder needs a name.", "Type one, or choose a folder.")
            if self.suffix() and not self.out.suffix:
                raise UserError("export.file", "The file needs a name.", f"End it in {self.suffix()}.")
            notes = self._in_brief(self._warnings())
        except UserError as error:
            refusal = str(error)
        replaces = not refusal and files.is_file(self.out)
        no_command = self._why_no_command()
        notes = [*notes[: self.most_notes], no_command, f"{self.out.name} exists and will be replaced." * replaces]
        if not refusal and files.is_folder(self.out):
            notes.append(f"{self.out.name} exists. An earlier export in it is replaced, and all else stays.")
        self.notice.setText("\n".join(filter(None, notes)))
        self.refusal.setText(refusal)
        self.refusal.setVisible(bool(refusal))
        self.export_button.setText("Replace" if replaces else "Export")
        self.export_button.setEnabled(not refusal)
        self.copy_button.setEnabled(not (refusal or no_command))
        self.copy_button.setToolTip(no_command)
        self.copy_button.setText("Copy as command")
        self.preview.show_request(self.still())

    def _warnings(self) -> list[str]:
        return self.check(replace(self.document, start=self._start_pose()), self.request())

    def _start_pose(self) -> Pose:
        state = self.request().model
        assert isinstance(state, DocumentState)
        return state.start

    def _why_no_command(self) -> str:
        """A command reads the files on disk, and reaches a pose only by joint values."""
        if self.request().command == MARKED:
            return "No command draws the window's selection, measurements or other marks."
        if self.session.is_unsaved:
            return "This export has your unsaved joints. Save them to copy it as a command."
        if self._start_pose() != self.document.start:
            return "No command gives this export: joint values alone do not lead to this pose."
        return ""

    def _in_brief(self, warnings: list[str]) -> list[str]:
        """The model's own issues are in the Issues panel already."""
        listed = {str(issue) for issue in self.document.issues}
        own = [warning for warning in warnings if warning not in listed]
        others = len(warnings) - len(own)
        return own + [f"The model has {count(others, 'issue')}; see the Issues panel."] * bool(others)

    def _browse(self) -> None:
        chooser = QFileDialog(self, self.title, str(self.out.parent))
        if suffix := self.suffix():
            chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            chooser.setOption(QFileDialog.Option.DontConfirmOverwrite)
            chooser.setNameFilter(f"*{suffix}")
            chooser.setDefaultSuffix(suffix)
            chooser.selectFile(self.out.name)
        else:
            chooser.setFileMode(QFileDialog.FileMode.Directory)
        chooser.fileSelected.connect(self._take_place)
        open_dialog(chooser)

    def _take_place(self, name: str) -> None:
        """A chosen folder is where the package goes, unless it is a package itself."""
        is_parent = not (self.suffix() or files.is_file(Path(name, "package.xml")))
        self.file.setText(str(Path(name, self.out.name) if is_parent else Path(name)))

    def _copy(self) -> None:
        lines = self.request().command_lines
        if len(set(lines.values())) == 1:
            self._copy_line(*set(lines.values()))
            return
        menu = QMenu(self)  # a path has a character that Windows's two shells quote differently
        for shell, line in lines.items():
            menu.addAction(f"For {shell}", partial(self._copy_line, line))
        menu.popup(self.copy_button.mapToGlobal(self.copy_button.rect().bottomLeft()))

    def _copy_line(self, line: str) -> None:
        QGuiApplication.clipboard().setText(line)
        self.copy_button.setText("Command copied")

    def _export(self) -> None:
        self._set_busy(True)
        self._task.start("Starting", partial(self._exporter.perform, self.request()), self._finished, self._failed)

    def _show_stage(self) -> None:
        self.progress.show_stage(self._task.stage)

    def _stop(self) -> None:
        self._task.close()
        self._set_busy(False)

    def _finished(self, result: dict[str, Any]) -> None:
        is_current = result.get("files", [result])[0].get("skipped")
        self.saved.emit(f"{self.out} is up to date" if is_current else f"Saved {self.out}")
        known = self._warnings()
        if news := [warning for warning in result["warnings"] if warning not in known]:
            self._set_busy(False)  # the dialog stays, so that they are read
            self.notice.setText("\n".join([f"Saved {self.out.name}, with warnings:", *news[:4]]))
        else:
            self.accept()

    def _failed(self, error: UserError) -> None:
        self._set_busy(False)
        self.refusal.setText(str(error))
        self.refusal.show()

    def _set_busy(self, busy: bool) -> None:
        self.progress.setVisible(busy)
        for widget in (self.settings, self.file, self.browse):
            widget.setEnabled(not busy)
        self.close_button.setVisible(not busy)
        self.export_button.setVisible(not busy)
        if not busy:
            self._refresh()
