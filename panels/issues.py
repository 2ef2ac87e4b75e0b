"""The Issues dock lists every problem, with its cause, its place and its remedy."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QItemSelectionModel, QSize, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QInputDialog,
    QPushButton,
    QSplitter,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QTreeWidgetItemIterator,
    QVBoxLayout,
    QWidget,
)

from ..base.issues import Issue, Severity, UserError
from ..base.wording import count, listing
from ..core.motion.playing import SweepClip
from ..core.session import Session
from ..viewer.qt.guarding import guarded
from .widgets.basics import filter_field, plain_label, plain_tip, scroll_area
from .widgets.icons import severity_icon

if TYPE_CHECKING:
    from ..core.checks.clash.findings import ClashFinding

_ISSUE = Qt.ItemDataRole.UserRole
_SELECT_ONLY = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows


@guarded
class _Table(QTreeWidget):
    def __init__(self, copy: Callable[[], None]) -> None:
        super().__init__(columnCount=3)
        self._copy = copy

    def items_in_order(self) -> Iterator[QTreeWidgetItem]:
        items = QTreeWidgetItemIterator(self)
        while item := items.value():
            yield item
            items += 1

    def event(self, event: QEvent) -> bool:
        """Copy and Select All are the list's own while it has the focus, and not the window's."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(
                any(map(event.matches, (QKeySequence.StandardKey.Copy, QKeySequence.StandardKey.SelectAll)))
            )
            return event.isAccepted() or super().event(event)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        else:
            super().keyPressEvent(event)


@guarded
class IssuesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.listed: list[Issue] = []  # the rows, without what they unfold into
        self._revealed: Issue | None = None
        self.switches = {severity: self._switch(severity) for severity in Severity}
        self.filter = filter_field("Filter issues")
        self.filter.textChanged.connect(self._refresh)
        self.table = _Table(self._copy)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.table.setExpandsOnDoubleClick(False)
        self.table.setTreePosition(1)
        self.table.setIndentation(14)
        self.table.setUniformRowHeights(True)
        self.table.setHeaderHidden(True)
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setAccessibleName("Issues")
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(2, 190)
        self.table.currentItemChanged.connect(self._describe)
        self.table.itemSelectionChanged.connect(self._offer_accepting)
        self.table.itemActivated.connect(self._reveal)
        self.cause, self.remedy = plain_label(role="name", wrap=True), plain_label(wrap=True)
        self.place, self.traceback = plain_label(role="muted", wrap=True), plain_label(role="muted", wrap=True)
        self.show_button, self.copy_button = QPushButton("Show"), QPushButton("Copy")
        self.show_button.clicked.connect(self._reveal)
        self.copy_button.clicked.connect(self._copy)
        self.accept_button = QPushButton("Accept…")
        self.accept_button.clicked.connect(self._accept)
        self.fixes: dict[str, tuple[str, Callable[[], object]]] = {}  # by issue code: a button's text, and its deed
        self.fix_button = QPushButton("Fix")
        self.fix_button.setProperty("role", "primary")
        self.fix_button.clicked.connect(lambda: self.current and self.fixes[self.current.code][1]())
        self._lay_out()
        self.setMinimumHeight(140)
        session.issues_changed.connect(self._refresh)
        session.length_unit_changed.connect(self._refresh)
        session.checks.changed.connect(self._follow_shown)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(600, 150)

    @property
    def current(self) -> Issue | None:
        item = self.table.currentItem()
        return item.data(0, _ISSUE) if item else None

    def go_to_next(self) -> None:
        """The list starts with its first row marked, which must not be skipped."""
        if self.listed:
            index = self.table.currentIndex()
            while index.parent().isValid():
                index = index.parent()
            row = (index.row() + (self.current == self._revealed)) % len(self.listed)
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
        buttons = self.fix_button, self.accept_button, self.show_button, self.copy_button
        for widget in (*self.switches.values(), self.filter, *buttons):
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
            if self.switches[issue.severity].isChecked()
            and any(wanted in f"{self._say(str(one))} {one.code}".casefold() for one in self._unfolded(issue))
        ]
        for issue in self.listed:
            self._add(self.table, issue, f" ({repeats[issue]} times)" if repeats[issue] > 1 else "")
        self.table.setRootIsDecorated(any(self._details(issue) for issue in self.listed))
        self._make_current(was_current)
        self._describe()

    def _add(self, parent: QTreeWidget | QTreeWidgetItem, issue: Issue, times: str = "") -> None:
        where = issue.place.key if issue.place.key and not issue.place.line else self._where(issue)
        entry = self._session.checks.entries.get(issue)
        where = entry.finding.when if entry and entry.finding else where  # the names may push it out of the message
        item = QTreeWidgetItem(parent, ["", self._say(issue.message) + times, self._say(where)])
        item.setData(0, _ISSUE, issue)
        if parent is self.table:
            item.setText(0, f"{issue.severity.capitalize()}  ")
            item.setIcon(0, severity_icon(issue.severity))
        item.setToolTip(1, plain_tip(self._say(issue.message)))
        item.setToolTip(2, plain_tip(self._where(issue)))
        for detail in self._details(issue):
            self._add(item, detail)

    def _details(self, issue: Issue) -> list[Issue]:
        entry = self._session.checks.entries.get(issue)
        return [detail.issue for detail in entry.details] if entry else []

    def _unfolded(self, issue: Issue) -> list[Issue]:
        return [one.issue for one in self._session.checks.entries.get(issue, ())] or [issue]

    def _make_current(self, issue: Issue | None) -> None:
        found = (item for item in self.table.items_in_order() if item.data(0, _ISSUE) == issue)
        if item := next(found, None) or self.table.topLevelItem(0):
            self.table.setCurrentItem(item, 0, _SELECT_ONLY)

    def _follow_shown(self) -> None:
        """A click on a band shows an issue too, and the list must describe that one."""
        if (shown := self._session.checks.shown) and (shown != self._revealed or shown != self.current):
            self._revealed = shown
            self._make_current(shown)

    def _selected(self) -> list[Issue]:
        """The issues are in list order. The current row may be one that a click has just taken out of the selection."""
        return [item.data(0, _ISSUE) for item in self.table.items_in_order() if item.isSelected()]

    def _selected_findings(self) -> tuple[list["ClashFinding"], list["ClashFinding"]]:
        """Return those that can be accepted, and those that are."""
        entries = map(self._session.checks.entries.get, self._selected())
        findings = [entry.finding for entry in entries if entry and entry.finding]
        accepted = [one for one in findings if one.accepted_by]
        return [one for one in findings if one.covers and not one.accepted_by], accepted

    def _offer_accepting(self) -> None:
        overlaps, accepted = self._selected_findings()
        self.accept_button.setVisible(bool(overlaps or accepted))
        accept = f"Accept {len(overlaps)} Rows…" if len(overlaps) > 1 else "Accept…"
        self.accept_button.setText(accept if overlaps else "Withdraw")

    def _accept(self) -> None:
        overlaps, accepted = self._selected_findings()
        check = self._session.checks.interference
        if not overlaps:
            self._attempt(partial(check.withdraw, accepted))
            return
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Accept the overlap")
        dialog.setLabelText("Why is it meant? These parts will no longer fail a check, wherever they meet.")
        dialog.setOkButtonText("Accept")
        dialog.textValueSelected.connect(lambda why: self._attempt(partial(check.accept, overlaps, why)))
        dialog.open()

    def _attempt(self, edit: Callable[[], None]) -> None:
        try:
            edit()
        except UserError as error:
            self.remedy.setText(str(error))

    def _describe(self) -> None:
        issue, session = self.current, self._session
        nothing = "No issue matches." if session.issues else "No issues were found while loading."
        checks = "" if session.issues or not session.document else session.checks.summary
        self.cause.setText(self._say(issue.message) if issue else nothing)
        self.remedy.setText(self._say(issue.remedy if issue else checks))
        self.place.setText("  ·  ".join(filter(None, (self._where(issue), issue.code))) if issue else "")
        self.traceback.setText(issue.traceback if issue else "")
        self.traceback.setVisible(bool(self.traceback.text()))
        self.copy_button.setEnabled(issue is not None)
        fix = self.fixes.get(issue.code) if issue else None
        self.fix_button.setVisible(fix is not None)
        self.fix_button.setText(fix[0] if fix else "Fix")
        self._offer_accepting()
        self.show_button.setEnabled(bool(issue and (session.parts_of(issue) or session.clip_of(issue))))

    def _reveal(self) -> None:
        if self.current:
            self._revealed = self.current
            self._session.reveal(self.current)

    def _copy(self) -> None:
        if lines := [self._as_text(issue) for issue in self._selected() or filter(None, [self.current])]:
            QGuiApplication.clipboard().setText("\n".join(lines))

    def _as_text(self, issue: Issue) -> str:
        where = self._where(issue)
        pieces = (f"{issue.severity}:", issue.message, where and f"({where})", issue.remedy, f"[{issue.code}]")
        return f"{' '.join(map(self._say, filter(None, pieces)))}\n{issue.traceback}".rstrip()

    def _say(self, text: str) -> str:
        return self._session.length_unit.say(text)

    def _where(self, issue: Issue) -> str:
        """A sweep is a clip only by an id that the user never gave it, so it is told by the joints that it moves."""
        clip, place = self._session.clip_of(issue), issue.place
        if not isinstance(clip, SweepClip):
            return str(place)
        names = [drive.name for drive in clip.drives]
        moment = f"while {listing(names)} move{'s' * (len(names) == 1)}"
        return ", ".join(filter(None, (moment, str(replace(place, clip=None)))))
