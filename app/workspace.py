"""A workspace puts the panels and tools around one session, and carries out the actions that need a window."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QMargins, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMainWindow, QWidget

from ..base.issues import Issue
from ..core.formats.step.code_pages import NAME_ENCODING
from ..core.opening import MODEL_SUFFIXES
from ..core.session import Session, Start
from ..panels.checks import ChecksPanel
from ..panels.issues import IssuesPanel
from ..panels.mechanism import MechanismPanel
from ..panels.parts import PartsPanel
from ..panels.playbar import Playbar
from ..panels.pose import PosePanel
from ..panels.properties import PropertiesPanel
from ..panels.tree import TreePanel
from ..resources import FOLDER
from ..sidecar.binding import STALE
from ..sidecar.mech.fields import UpAxis
from ..viewer.qt.guarding import guarded
from . import settings
from .files.recovery import Recovery
from .files.saving import Saving
from .files.watching import Watcher
from .layout.docks import Docks
from .layout.status_bar import StatusBar
from .layout.sweep_notice import SweepNotice
from .layout.view_pane import ViewPane
from .layout.welcome import Welcome
from .loads import Loads
from .posting import Poster
from .questions import open_dialog
from .rigging import Rigging
from .theme import apply_theme
from .tools import TOOLS
from .tools.check_overlay import CheckOverlay
from .tools.directing import Director
from .tools.dragging import MoveTool
from .tools.measure import MeasureTool
from .tools.rigging import FindTool
from .tools.rigging.card import CardTool
from .tools.strip import StripTool
from .tools.traces import Traces

_SIZE = QSize(1440, 900)
_SCREEN_MARGINS = QMargins(20, 40, 20, 20)  # room for the frame and the title
_open_windows: list["Workspace"] = []  # Qt does not keep a window without a parent alive


@guarded
class Workspace(QMainWindow):
    def __init__(self, wait_until_ready: Callable[[], object] = lambda: None) -> None:
        super().__init__(animated=False)
        self.setAcceptDrops(True)
        apply_theme()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("stepmotion")
        self.setWindowIcon(QIcon(str(FOLDER / "icons/stepmotion.svg")))
        QGuiApplication.setDesktopFileName("stepmotion")  # Wayland finds the icon and the name by it
        self._wait_until_ready = wait_until_ready
        self._may_close = self._may_recover = False
        self._poster = Poster(self)
        self.session = session = Session(self._poster.post, wait_until_ready)
        session.loader.tolerance = settings.mesh_tolerance()
        session.loader.remembered_up = settings.up_axis
        self.watcher = Watcher(session, self)
        self.welcome = Welcome(self.open, self.choose_files)
        self.pane = ViewPane(session, self.welcome)
        self.tools = {name: kind(session, self.pane) for name, kind in TOOLS.items()}
        self.move_tool = cast(MoveTool, self.tools["move"])
        self.measure_tool = cast(MeasureTool, self.tools["measure"])
        session.set_length_unit(settings.UNIT.get())
        self.properties = PropertiesPanel(session)
        self._open_tools: list[StripTool] = []
        self.tree, self.pose, self.issues = TreePanel(session), PosePanel(session), IssuesPanel(session)
        self.mechanism, self.traces = MechanismPanel(session), Traces(session, self.pane)
        self.director = Director(session, self.pane, self.tools["explode"])
        self.sweep_notice = SweepNotice(session.sweeping.task, self.mechanism)
        self.pane.add_strip(self.sweep_notice)
        self.pose.row_actions.append(("Sweep…", self.show_sweep))
        self.checks = ChecksPanel(session, self.tools["connection"].open)
        self.pose.row_actions.append(("Find Limits", lambda dof: self.show_checks().find_limits(dof)))
        self._check_overlay = CheckOverlay(session, self.pane)
        self.playbar = Playbar(session, lambda: self.export("video"))
        self.status = StatusBar(session, lambda: self.docks.toggle("issues"))
        panels = {"model": self.tree, "properties": self.properties, "rig": QWidget(), "pose": self.pose}
        panels |= {"mechanism": self.mechanism, "checks": self.checks, "playbar": self.playbar, "issues": self.issues}
        self.parts = panels["parts"] = PartsPanel(session)
        self.setCentralWidget(self.pane)
        self.setStatusBar(self.status)
        self.docks = Docks(self, session, panels)
        self.rigging = Rigging(self, session, self.pane, self.docks, self.tools)
        self.pose.row_actions += [("Edit…", self.rigging.edit_dof), ("Delete", self.rigging.delete_dof)]
        self.tree.joint_actions = self.pose.row_actions
        self.tree.joint_opened.connect(self.rigging.edit_dof)
        self.pose.invitation.find_button.clicked.connect(lambda: self.tools["find"].open())
        self.pose.invitation.add_button.clicked.connect(lambda: self.tools["joint"].open())
        self.rigging.cards.apply_on_enter(self.tree.view)
        self.issues.fixes[STALE] = ("Re-attach…", self.rigging.reattach)
        self.issues.fixes[NAME_ENCODING] = ("Choose Encoding…", self.show_encodings)
        self.loads = Loads(self, session, self.pane, self.docks, self.mechanism, self.rigging.cards)
        self.saving, self._recovery = Saving(self, session), Recovery(self, session)
        self._connect()
        if not self.restoreGeometry(settings.GEOMETRY.get()):
            self.resize(QGuiApplication.primaryScreen().availableSize().shrunkBy(_SCREEN_MARGINS).boundedTo(_SIZE))
        _open_windows.append(self)

    def open(self, path: Path, start: Start | None = None) -> None:
        self.saving.open(path, start)

    def open_all(self, paths: Sequence[Path], start: Start | None = None) -> None:
        """Open the first model here, and each other in a window of its own."""
        for number, path in enumerate(paths):
            window = type(self)(self._wait_until_ready) if number else self
            window.open(path, start)
            window.show()

    def choose_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in MODEL_SUFFIXES)
        folder = next((path.parent for path in settings.recent_files()), Path.cwd())
        dialog = QFileDialog(self, "Open a model", str(folder), f"Models ({patterns} *.stpZ);;All files (*)")
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.filesSelected.connect(lambda names: self.open_all([Path(name) for name in names]))
        open_dialog(dialog)

    def export(self, kind: str) -> None:
        from .dialogs import EXPORT_DIALOGS

        self.session.playback.pause()
        dialog = EXPORT_DIALOGS[kind](self, self.session, self.pane)
        dialog.saved.connect(lambda message: self.status.showMessage(message, 10_000))
        open_dialog(dialog)

    def show_keys(self, keys_by_menu: dict[str, list[tuple[str, str]]]) -> None:
        from .dialogs.help import shortcut_sheet

        open_dialog(shortcut_sheet(self, keys_by_menu))

    def show_about(self) -> None:
        from .dialogs.help import about_box

        open_dialog(about_box(self))

    def show_preferences(self) -> None:
        from .dialogs.preferences import PreferencesDialog

        open_dialog(PreferencesDialog(self, follow_settings))

    def show_encodings(self) -> None:
        from .dialogs.encoding import EncodingDialog

        open_dialog(EncodingDialog(self, self.session))

    def copy_reference(self) -> None:
        QGuiApplication.clipboard().setText(",".join(f"#{one.id}" for one in self.session.marking.selection))

    def escape(self) -> None:
        """Leave the tool that was opened last, or else deselect."""
        if self._open_tools:
            self._open_tools[-1].escape()
        else:
            self.session.marking.select(())

    def choose_look(self) -> None:
        self.docks.bring_up("properties")
        colors, button = self.properties.look.colors, self.properties.look.color
        colors.popup(button.mapToGlobal(button.rect().topRight()))

    def find_part(self) -> None:
        self.docks["model"].show()
        self.tree.filter.setFocus()
        self.tree.filter.selectAll()

    def next_issue(self) -> None:
        self.docks["issues"].show()
        self.issues.go_to_next()

    def show_sweep(self, dof: str | None = None) -> None:
        self.docks.bring_up("mechanism")
        self.mechanism.show_sweep(dof)

    def show_checks(self) -> ChecksPanel:
        self.docks.bring_up("checks")
        return self.checks

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def toggle_watching(self) -> None:
        settings.RELOAD_ON_CHANGE.set(not settings.RELOAD_ON_CHANGE.get())
        self.watcher.look()

    def set_up(self, up: UpAxis) -> None:
        assert self.session.document
        settings.remember_up_axis(self.session.document.path, up)
        self.session.set_up(up)

    def set_theme(self, name: str) -> None:
        settings.THEME.set(name)
        follow_settings()

    def quit(self) -> None:
        if unsaved := next((window for window in _open_windows if window.session.is_unsaved), None):
            unsaved.saving.before_leaving(lambda: (unsaved.close_unasked(), self.quit()))
        else:
            QApplication.closeAllWindows()

    def close_unasked(self, may_recover: bool = False) -> None:
        """With `may_recover`, the next open of the model offers back whatever is unsaved."""
        self._may_close, self._may_recover = True, may_recover
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.open_all([path for path in paths if path.with_suffix("") not in paths])  # a sidecar comes with its model

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.is_unsaved and not self._may_close:
            event.ignore()
            self.saving.before_leaving(self.close_unasked)
            return
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        settings.GEOMETRY.set(self.saveGeometry())
        self.docks.remember()
        self._recovery.close(keeps_copy=self._may_recover)
        self.watcher.stop()
        self.session.close()
        self.pane.shut_down()
        self._poster.close()
        if self in _open_windows:
            _open_windows.remove(self)

    def _connect(self) -> None:
        session = self.session
        session.document_changed.connect(self._remember_file)
        session.sweeping.changed.connect(lambda: session.sweeping.refusal and self.show_sweep())
        self.pane.closing.connect(self.properties.shut_down)
        self.properties.copy_requested.connect(self.copy_reference)
        self.pane.tool_toggled.connect(self._follow_tool)
        self.playbar.height_wanted.connect(self.docks.set_playbar_height)
        finder = cast(FindTool, self.tools["find"])
        finder.save_wanted.connect(lambda: self.saving.save())
        finder.limits_wanted.connect(lambda: self.show_checks().find_limits())

    def _remember_file(self, reloaded: bool) -> None:
        document = self.session.document
        if document and not reloaded and not document.path.is_relative_to(FOLDER):
            settings.remember(document.path)

    def _follow_tool(self, tool: StripTool) -> None:
        (self._open_tools.append if tool.is_open else self._open_tools.remove)(tool)
        self.pose.invitation.show_offer(not any(isinstance(one, CardTool) for one in self._open_tools))


def follow_settings() -> None:
    apply_theme()
    for window in _open_windows:
        window.pane.show_display()
        window.session.set_length_unit(settings.UNIT.get())
        if window.session.loader.tolerance != (tolerance := settings.mesh_tolerance()):
            window.session.loader.tolerance = tolerance
            window.session.reload()


def report_fault(issue: Issue) -> None:
    """List the issue in every window. Any thread may call this, also in the middle of a paint."""
    for window in list(_open_windows):
        window.session.post(partial(window.session.report_fault, issue))


def close_all() -> None:
    """Close every window without a question, as on a signal."""
    for window in list(_open_windows):
        window.close_unasked(may_recover=True)
