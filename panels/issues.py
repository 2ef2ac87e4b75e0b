"""The Issues dock: every problem, with its cause, its place and its remedy."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QSplitter,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ..base.issues import Issue, Severity
from ..base.wording import count, listing
from ..core.motion.playing import SweepClip
from ..core.session import Session
from ..viewer.qt.guarding import guarded
from .widgets.basics import filter_field, plain_label, plain_tip, scroll_area
from .widgets.icons import severity_icon


@guarded
class IssuesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.listed: list[Issue] = []
        self._revealed: Issue | None = None
        self.switches = {severity: self._switch(severity) for severity in Severity}
        self.filter = filter_field("Filter issues")
        self.filter.textChanged.connect(self._refresh)
        self.table = QTreeWidget(columnCount=3)
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setHeaderHidden(True)
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setAccessibleName("Issues")
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(2, 190)
        self.table.currentItemChanged.connect(self._describe)
        self.table.itemActivated.connect(self._reveal)
        self.cause, self.remedy = plain_label(role="name", wrap=True), plain_label(wrap=True)
        self.place, self.traceback = plain_label(role="muted", wrap=True), plain_label(role="muted", wrap=True)
        self.show_button, self.copy_button = QPushButton("Show"), QPushButton("Copy")
        self.show_button.clicked.connect(self._reveal)
        self.copy_button.clicked.connect(self._copy)
        self.fixes: dict[str, tuple[str, Callable[[], object]]] = {}  # by issue code: a button's text, and its deed
        self.fix_button = QPushButton("Fix")
        self.fix_button.setProperty("role", "primary")
        self.fix_button.clicked.connect(lambda: self.current and self.fixes[self.current.code][1]())
        self._lay_out()
        self.setMinimumHeight(140)
        session.issues_changed.connect(self._refresh)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(600, 150)

    @property
    def current(self) -> Issue | None:
        row = self.table.currentIndex().row()
        return self.listed[row] if 0 <= row < len(self.listed) else None

    def go_to_next(self) -> None:
        """The list starts with its first row marked, which must not be skipped."""
        if self.listed:
            row = (self.table.currentIndex().row() + (self.current == self._revealed)) % len(self.listed)
            self.table.setCurrentIndex(self.table.model().index(row, 0))
            self._reveal()

    def _switch(self, severity: Severity) -> QToolButton:
        switch = QToolButton(autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        switch.setCheckable(True)
        switch.setChecked(True)
        switch.setIcon(severity_icon(severity))
        switch.toggled.connect(self._refresh)
        return switch

    def _lay_out(self) -> None:
        bar = QHBoxLayout()
        for widget in (*self.switches.values(), self.filter, self.fix_button, self.show_button, self.copy_button):
            bar.addWidget(widget, int(widget is self.filter))
        details = QWidget()
        column = QVBoxLayout(details)
        column.setContentsMargins(10, 2, 4, 2)
        for label in (self.cause, self.remedy, self.place, self.traceback):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setMinimumWidth(1)
            column.addWidget(label)
        column.addStretch()
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.table)
        splitter.addWidget(scroll_area(details))
        splitter.setSizes([6000, 4000])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 2, 8, 4)
        layout.addLayout(bar)
        layout.addWidget(splitter, 1)

    def _refresh(self) -> None:
        repeats, was_current = Counter(self._session.issues), self.current
        for severity, switch in self.switches.items():
            switch.setText(count(sum(issue.severity == severity for issue in repeats), severity.value))
        wanted = self.filter.text().strip().casefold()
        self.table.clear()
        self.listed = [
            issue
            for issue in repeats
            if self.switches[issue.severity].isChecked() and wanted in f"{issue} {issue.code}".casefold()
        ]
        for issue in self.listed:
            times = f" ({repeats[issue]} times)" if repeats[issue] > 1 else ""
            where = issue.place.key if issue.place.key and not issue.place.line else self._where(issue)
            item = QTreeWidgetItem(self.table, [f"{issue.severity.capitalize()}  ", issue.message + times, where])
            item.setIcon(0, severity_icon(issue.severity))
            item.setToolTip(1, plain_tip(issue.message))
            item.setToolTip(2, plain_tip(self._where(issue)))
        row = self.listed.index(was_current) if was_current in self.listed else 0
        self.table.setCurrentIndex(self.table.model().index(row, 0))
        self._describe()

    def _describe(self) -> None:
        issue, session = self.current, self._session
        nothing = "No issue matches." if session.issues else "No issues were found while loading."
        checks = "" if session.issues or not session.document else session.checks.summary
        self.cause.setText(issue.message if issue else nothing)
        self.remedy.setText(issue.remedy if issue else checks)
        self.place.setText("  ·  ".join(filter(None, (self._where(issue), issue.code))) if issue else "")
        self.traceback.setText(issue.traceback if issue else "")
        self.traceback.setVisible(bool(self.traceback.text()))
        self.copy_button.setEnabled(issue is not None)
        fix = self.fixes.get(issue.code) if issue else None
        self.fix_button.setVisible(fix is not None)
        self.fix_button.setText(fix[0] if fix else "Fix")
        self.show_button.setEnabled(bool(issue and (session.parts_of(issue) or session.clip_of(issue))))

    def _reveal(self) -> None:
        if self.current:
            self._revealed = self.current
            self._session.reveal(self.current)

    def _copy(self) -> None:
        if issue := self.current:
            where = self._where(issue)
            pieces = (f"{issue.severity}:", issue.message, where and f"({where})", issue.remedy, f"[{issue.code}]")
            QGuiApplication.clipboard().setText(f"{' '.join(filter(None, pieces))}\n{issue.traceback}".rstrip())

    def _where(self, issue: Issue) -> str:
        """A sweep is a clip only by an id that the user never gave it, so it is told by the joints that it moves."""
        clip, place = self._session.clip_of(issue), issue.place
        if not isinstance(clip, SweepClip):
            return str(place)
        names = [drive.name for drive in clip.drives]
        moment = f"while {listing(names)} move{'s' * (len(names) == 1)}"
        return ", ".join(filter(None, (moment, str(replace(place, clip=None)))))
