"""The middle of the window shows the welcome view, a load's progress, or the 3D view bound to the session."""

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication, QStackedWidget, QVBoxLayout, QWidget

from ...core.model.assembly import Occurrence
from ...core.model.geometry import Floats
from ...core.session import Session
from ...panels.widgets.basics import ElidedLabel, scroll_area
from ...panels.widgets.progress_strip import ProgressStrip
from ...viewer.display import ColorMode, Display, Mode, read_display
from ...viewer.dyeing import dyes_of
from ...viewer.paint import LeafMarks
from .. import settings
from ..theme import current_theme

if TYPE_CHECKING:
    from ...viewer.qt.model_view import ModelView

_KEPT_GROUPS = ("clip", "exploded", "surfaces")  # when another style is chosen


class ViewPane(QStackedWidget):
    menu_requested = Signal(QPoint)
    tool_toggled = Signal(object)
    view_made = Signal(QWidget)
    model_shown = Signal(bool)  # once the view has it; whether it is the same file, reloaded
    actions_changed = Signal()  # a tool has something that an action needs, or no longer has
    focus_moved = Signal(QWidget, QWidget)  # the application's, through a link that ends with this window
    closing = Signal()  # while the view is still there: time to end any background work

    def __init__(self, session: Session, welcome: QWidget) -> None:
        super().__init__()
        self._session = session
        self._view: ModelView | None = None
        self._style: dict[str, Any] = {"mode": "solid"}
        self._shows_look = False  # the selection has just been given one, which its tint would hide
        self._dyes: Floats | None = None
        self._welcome = scroll_area(welcome)
        self._loading_name = ElidedLabel(role="name")
        self.progress = ProgressStrip(session.loader.cancel)
        self._loading = QWidget()
        column = QVBoxLayout(self._loading)
        column.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for widget in (self._loading_name, self.progress):
            widget.setFixedWidth(440)
            column.addWidget(widget)
        self._strips = QVBoxLayout()
        self._strips.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self._strips.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        self._strips.setContentsMargins(10, 10, 140, 10)  # clear of the view cube
        self.addWidget(self._welcome)
        self.addWidget(self._loading)
        QOpenGLWidget(self).hide()  # without one from the start, Qt remakes the window when the view arrives
        session.loader.changed.connect(self._turn_page)
        session.loader.is_drawn = lambda: self._view is None or self._view.is_drawn
        session.document_changed.connect(self._show_document)
        session.up_changed.connect(lambda: self._show_document(reloaded=True))
        session.frame_changed.connect(self._show_frame)
        session.marking.selection_changed.connect(self._tint_again)
        session.marking.changed.connect(self._show_marks)
        session.revealed.connect(self.fit_selection)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self.focus_moved)

    @property
    def view(self) -> "ModelView":
        assert self._view, "there is no view until a model is open"
        return self._view

    @property
    def display_request(self) -> dict[str, Any]:
        """The request says what is on screen, as `--display` takes it."""
        return self._style | ({"appearance": "dark"} if current_theme() == "dark" else {})

    @property
    def display(self) -> Display:
        return _display_of(json.dumps(self.display_request))

    def set_mode(self, mode: Mode) -> None:
        self._style = {"mode": mode} | {key: self._style[key] for key in _KEPT_GROUPS if key in self._style}
        self.show_display()

    def set_color_mode(self, mode: ColorMode) -> None:
        self.set_group("surfaces", None if mode == "original" else {"colorMode": mode})
        self._dye()

    def toggle_group(self, group: str) -> None:
        self._style[group] = {"enabled": not getattr(self.display, group).enabled}
        self.show_display()

    def set_group(self, group: str, keys: dict[str, Any] | None) -> None:
        """None leaves the group to the preset."""
        self._style = {key: value for key, value in (self._style | {group: keys}).items() if value is not None}
        self.show_display()

    def add_strip(self, strip: QWidget) -> None:
        """A tool's controls float at the top of the view."""
        self._strips.addWidget(strip)
        strip.hide()

    def toggle_projection(self) -> None:
        self._style["camera"] = {"projection": "orthographic" if self.display.focal_length_mm else "perspective"}
        self.show_display()

    def show_display(self) -> None:
        if self._view:
            self._view.mouse = settings.mouse_preset()
            self._view.show_display(self.display)

    def fit_selection(self) -> None:
        self.view.fit(self._session.marking.selected)

    def shut_down(self) -> None:
        if self._view:
            self.closing.emit()
            self._view.shut_down()
            self._view = None

    def _turn_page(self) -> None:
        path = self._session.loader.path
        self._loading_name.setText(path.name if path else "")
        self.progress.show_stage(self._session.loader.stage)
        self.setCurrentWidget(self._view or (self._loading if path else self._welcome))

    def _show_document(self, reloaded: bool) -> None:
        from ...viewer.qt.model_view import ModelView

        document, frame = self._session.document, self._session.frame
        assert document
        up = self._session.up
        is_turned = self._view is not None and self._view.scene.up != up
        was_blank = self._view is None or not self._view.scene.assembly.has_geometry.any()
        if self._view:
            shown = self._view.scene.appearance
            if shown is not document.appearance and shown.unpainted is document.appearance.unpainted:
                self._style.pop("surfaces", None)  # the dyes would hide the look that was just chosen
                self._shows_look = True
            self._view.show_document(document, frame, up)
        else:
            self._view = ModelView(document, frame, up)
            self._view.clicked.connect(self._pick)
            self._view.hovered.connect(self._light)
            self._view.menu_requested.connect(self._offer_menu)
            self._view.issue_found.connect(lambda issue: self._session.report("drawing", issue))
            self._view.painted.connect(self._session.loader.show_arrivals, Qt.ConnectionType.QueuedConnection)
            self._view.setLayout(self._strips)
            self.setCurrentIndex(self.addWidget(self._view))
            self.window().setFocusProxy(self._view)
            self.view_made.emit(self._view)
        self.show_display()
        self._dye()
        if self._session.follows_partial:
            if is_turned or was_blank or self._view.keeps_fitting:  # or else the user has moved the camera
                self._view.reset_camera()
        elif is_turned or not reloaded:
            self._view.reset_camera()
            self._view.setFocus()
        self.model_shown.emit(reloaded)

    def _show_frame(self) -> None:
        if self._view:
            self._view.show_frame(self._session.frame)

    def _tint_again(self) -> None:
        self._shows_look = False

    def _dye(self) -> None:
        document = self._session.document
        self._dyes = dyes_of(document, self.display.surfaces) if document else None
        self._show_marks()

    def _show_marks(self) -> None:
        marking = self._session.marking
        if self._view:
            self._view.show_marks(
                LeafMarks(
                    marking.hidden,
                    marking.faint,
                    None if self._shows_look else marking.selected,
                    marking.lit,
                    marking.alarmed,
                    marking.see_through,
                    self._dyes,
                )
            )

    def _light(self, leaf: int | None) -> None:
        assert self._session.document
        assembly = self._session.document.assembly
        self._session.marking.light(None if leaf is None else assembly.mask([self._meant_by(leaf)]))

    def _meant_by(self, leaf: int) -> Occurrence:
        """A click means the part. It means the body if the part is selected already, in bodies, or the whole model."""
        document, selection = self._session.document, self._session.marking.selection
        assert document
        own = document.leaves[leaf]
        is_within = document.assembly.is_one_part or any(one.part is own.part for one in selection)
        return own.listed if is_within or document.unit_of(leaf) is own else own.part

    def _pick(self, leaf: int | None, adds: bool) -> None:
        marking, parts = self._session.marking, [] if leaf is None else [self._meant_by(leaf)]
        if not adds:
            marking.select(parts)
        elif parts:
            marking.toggle(parts[0].part if parts[0].part in marking.selection else parts[0])

    def _offer_menu(self, leaf: int | None, at: QPoint) -> None:
        if leaf is not None and not self._session.marking.selected[leaf]:
            self._pick(leaf, adds=False)
        self.menu_requested.emit(at)


@lru_cache(1)  # each menu item asks
def _display_of(request: str) -> Display:
    return read_display(json.loads(request))
