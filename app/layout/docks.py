"""The docks decide where the panels stand and when they show, and remember both."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from ...base.issues import Issue, Severity
from ...core.session import Session
from .. import needs, settings
from .sizing import ChosenHeight, lay_out_now, resize_docks

_AREA = Qt.DockWidgetArea
_AREAS = {
    **dict.fromkeys(("model", "properties"), _AREA.LeftDockWidgetArea),
    **dict.fromkeys(("rig", "pose", "mechanism", "checks", "parts"), _AREA.RightDockWidgetArea),
    **dict.fromkeys(("playbar", "issues"), _AREA.BottomDockWidgetArea),
}
_PROPERTIES_PX, _LEAST_TREE_PX = 300, 200
_LAYOUT_VERSION = 1  # raising it would throw away the layouts that users have stored


class Docks:
    def __init__(self, window: QMainWindow, session: Session, panels: Mapping[str, QWidget]) -> None:
        self._window, self._session = window, session
        self._docks = {name: self._make(name, panels[name]) for name in _AREAS}
        self._announced: set[Issue] = set()
        self._dof_count = 0
        self._chosen = {name: ChosenHeight(window, self[name]) for name in ("properties", "issues")}
        self._playbar_px = 0
        self._arrange()
        self._first_layout = window.saveState(_LAYOUT_VERSION)
        stored = settings.LAYOUT.get()
        is_before_parts = "Parts".encode("utf-16-be") not in stored.data()
        if window.restoreState(stored, _LAYOUT_VERSION) and is_before_parts:
            window.tabifyDockWidget(self["pose"], self["parts"])
        for dock in self._docks.values():
            dock.hide()
        self["issues"].visibilityChanged.connect(self._follow_issues)
        session.document_changed.connect(self._follow_document)
        session.issues_changed.connect(self._announce_issues)
        session.sweeps_changed.connect(self._show_playbar)
        session.animating.changed.connect(self._offer_sliders)

    def __getitem__(self, name: str) -> QDockWidget:
        return self._docks[name]

    def bring_up(self, name: str) -> None:
        self[name].show()
        self[name].raise_()

    def toggle(self, name: str) -> None:
        self.bring_up(name) if self[name].isHidden() else self[name].hide()

    def set_playbar_height(self, height_px: int) -> None:
        """The view gives or takes the difference, where Qt would hand it to Issues."""
        self._playbar_px = height_px
        self._share_bottom()

    def reset(self) -> None:
        self._window.restoreState(self._first_layout, _LAYOUT_VERSION)
        for height in self._chosen.values():
            height.forget()
        if self._session.document:
            self._follow_document(reloaded=False)
        self._announce_issues()

    def remember(self) -> None:
        if self._session.document:  # without one the docks are away, and have no sizes
            settings.LAYOUT.set(self._window.saveState(_LAYOUT_VERSION))

    def _make(self, name: str, panel: QWidget) -> QDockWidget:
        feature, title = QDockWidget.DockWidgetFeature, name.capitalize()
        dock = QDockWidget(title, self._window, features=feature.DockWidgetClosable | feature.DockWidgetMovable)
        dock.setObjectName(title)
        dock.setWidget(panel)
        dock.visibilityChanged.connect(lambda: QTimer.singleShot(0, self._window, self._retitle))
        self._window.addDockWidget(_AREAS[name], dock)
        dock.hide()
        return dock

    def _arrange(self) -> None:
        window, across, down = self._window, Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        window.splitDockWidget(self["playbar"], self["issues"], down)
        window.tabifyDockWidget(self["pose"], self["mechanism"])
        window.tabifyDockWidget(self["mechanism"], self["checks"])
        window.tabifyDockWidget(self["checks"], self["parts"])
        window.setDockOptions(window.dockOptions() | QMainWindow.DockOption.GroupedDragging)
        window.setTabPosition(_AREA.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # Qt's would offer to hide the playbar
        window.resizeDocks([self["model"], self["pose"]], [240, 360], across)
        window.resizeDocks([self["model"], self["properties"]], [1000, 1], down)
        self._retitle()

    def _retitle(self) -> None:
        """A dock that has a tab needs no title under it."""
        for name, dock in self._docks.items():
            is_bare = name == "playbar" or any(not one.isHidden() for one in self._window.tabifiedDockWidgets(dock))
            if is_bare != (dock.titleBarWidget() is not None):
                dock.setTitleBarWidget(QWidget() if is_bare else None)  # pyright: ignore[reportArgumentType]

    def _follow_issues(self) -> None:
        QTimer.singleShot(0, self._window, self._share_bottom)

    def _share_bottom(self) -> None:
        playbar, issues = self["playbar"], self["issues"]
        heights = {playbar: self._playbar_px, issues: self._chosen["issues"].px or issues.sizeHint().height()}
        bottom = {dock: max(px, 1) for dock, px in heights.items() if self._is_at_home(dock)}
        resize_docks(self._window, bottom, Qt.Orientation.Vertical)
        self._share_left()

    def _share_left(self) -> None:
        """Properties gets room for a part's mass, though it gives some of that up where the column is short."""
        tree, properties = self["model"], self["properties"]
        if self._is_at_home(tree) and self._is_at_home(properties):
            lay_out_now(self._window)
            height = tree.height() + properties.height()
            most = max(height - _LEAST_TREE_PX, height // 2)
            own = min(self._chosen["properties"].px, most) or min(_PROPERTIES_PX, height // 2)
            resize_docks(self._window, {tree: height - own, properties: own}, Qt.Orientation.Vertical)

    def _is_at_home(self, dock: QDockWidget) -> bool:
        """Say whether the dock shows where it first stood. Elsewhere its size is the user's affair."""
        window, area = self._window, _AREAS[dock.objectName().lower()]
        return dock.isVisible() and window.dockWidgetArea(dock) == area and not window.tabifiedDockWidgets(dock)

    def _follow_document(self, reloaded: bool) -> None:
        assert self._session.document
        dof_count = len(self._session.document.dofs)
        has_joints = dof_count > 0
        self._show_playbar()
        if not reloaded or has_joints != bool(self._dof_count):
            document = self._session.document
            is_scripted = document.clips and not document.mech  # it is there to be played
            could_move = len(document.leaves) > 1 and not (is_scripted or needs.rigging(self._session))
            self["pose"].setVisible(has_joints or could_move)  # it then offers to find the joints
            self["mechanism"].setVisible(has_joints)
            self["checks"].setVisible(has_joints or (reloaded and not self["checks"].isHidden()))
            self["pose"].raise_()
        elif dof_count > self._dof_count:
            self["pose"].raise_()  # the new joint's slider is there to be tried
        self._dof_count = dof_count
        if not reloaded:
            self._announced = set()
            self["model"].show()
            self["properties"].show()
            self["issues"].hide()
            QTimer.singleShot(0, self._window, self._share_bottom)

    def _offer_sliders(self) -> None:
        """A timeline with no keys asks for a pose."""
        if (entry := self._session.animating.entry) and not entry.keys:
            self["pose"].raise_()

    def _show_playbar(self) -> None:
        """A rig has the bar even with no clip, for its New Animation button."""
        document = self._session.document
        self["playbar"].setVisible(
            bool(self._session.clips or (document and (document.dofs or self._session.animating.mech.clips)))
        )

    def _announce_issues(self) -> None:
        """A new error or warning opens the dock, without taking the focus."""
        grave = {issue for issue in self._session.issues if issue.severity != Severity.NOTE}
        if grave - self._announced:
            self["issues"].show()
        self._announced = grave
