"""The Model dock has the tree, with its filter, check boxes and a selection that follows the view's."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QTreeView, QVBoxLayout, QWidget

from ..base.issues import faults_among
from ..core.kinematics.joints import Joint
from ..core.session import Session
from .tree_model import JOINTS, TreeModel
from .tree_names import NameDelegate
from .widgets.basics import filter_field, plain_label, pop_up_menu

_MOST_ROWS_EXPANDED = 40
_MOST_MATCHES_EXPANDED = 3000
_MOST_ANNOUNCED = 100  # past this, the view would take long to work out which rows to repaint


class TreePanel(QWidget):
    menu_requested = Signal(QPoint)
    joint_opened = Signal(str)  # by its first DOF

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._following = False
        self._occurrences: object = None
        self.joint_actions: list[tuple[str, Callable[[str], object]]] = []  # the menu of a joint's row
        self.model = TreeModel(session)
        self.filter = filter_field("Filter parts")
        self.filter.textChanged.connect(self._list)
        self.filter.returnPressed.connect(self._select_matches)
        self.nothing = plain_label("No part matches.", "muted")
        self.nothing.hide()
        self.view = QTreeView(headerHidden=True, uniformRowHeights=True, indentation=14, expandsOnDoubleClick=False)
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.setItemDelegate(NameDelegate(self.view))
        self.view.setAccessibleName("Model tree")
        self.view.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.setModel(self.model)
        self.view.selectionModel().selectionChanged.connect(self._select)
        self.view.doubleClicked.connect(self._reveal)
        self.view.customContextMenuRequested.connect(self._offer_menu)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 4, 0)
        for widget in (self.filter, self.nothing, self.view):
            layout.addWidget(widget)
        session.document_changed.connect(self._show_document)
        session.issues_changed.connect(self._mark_issues)
        session.marking.selection_changed.connect(self._follow_selection)
        session.marking.visibility_changed.connect(self._repaint)

    def _show_document(self, reloaded: bool) -> None:
        assert self._session.document
        listed, self._occurrences = self._occurrences, self._session.document.occurrences
        if self._session.document.is_partial and self._occurrences is listed:  # only more parts have arrived
            return
        reloaded, scrolled = reloaded or self._session.follows_partial, self.view.verticalScrollBar().value()
        expanded = [group.id for group in self.model.groups if self.view.isExpanded(self.model.index_of(group))]
        if not reloaded:
            self.filter.clear()
        self._list()
        if not reloaded:
            self.view.scrollToTop()
        for identifier in expanded if reloaded else ():
            self.view.expand(self.model.index_of(self._session.document.assembly.by_id.get(identifier)))
        if self._session.follows_partial:
            self.view.doItemsLayout()
            self.view.verticalScrollBar().setValue(scrolled)

    def _list(self) -> None:
        wanted = self.filter.text().strip()
        self.model.rebuild(wanted)
        self.nothing.setVisible(not self.model.rowCount())
        if self.model.listed_count <= (_MOST_MATCHES_EXPANDED if wanted else _MOST_ROWS_EXPANDED):
            self.view.expandAll()
            for group in () if wanted else self.model.groups:
                if group.is_part and len(self.model.groups) > 2:  # in an assembly, its bodies are seldom wanted
                    self.view.collapse(self.model.index_of(group))
        else:
            self.view.expand(self.model.index(0, 0))
            self.view.expand(self.model.index_of(JOINTS))
        self._follow_selection()

    def _select_matches(self) -> None:
        if self.filter.text().strip() and self.model.matches:
            self._session.marking.select(self.model.matches)
            self._session.revealed.emit()
            self.view.setFocus()

    def _mark_issues(self) -> None:
        issues = reversed(faults_among(self._session.issues))  # the gravest come first, and so win
        self.model.severities = {part: issue.severity for issue in issues for part in self._session.parts_of(issue)}
        self._repaint()

    def _repaint(self) -> None:
        self.view.viewport().update()

    def _select(self) -> None:
        if not self._following:
            self._following = True
            self._session.marking.select(self.model.occurrences_in(self.view.selectionModel().selection()))
            self._following = False

    def _follow_selection(self) -> None:
        if self._following:
            return
        self._following = True
        chosen, occurrences = self.view.selectionModel(), self._session.marking.selection
        last = next(filter(QModelIndex.isValid, map(self.model.index_of, reversed(occurrences))), None)
        current = chosen.currentIndex()
        chosen.reset()  # silently, which spares Qt comparing each old range with each new one
        chosen.blockSignals(len(occurrences) > _MOST_ANNOUNCED)
        chosen.select(self.model.selection_of(occurrences), QItemSelectionModel.SelectionFlag.ClearAndSelect)
        chosen.blockSignals(False)
        self._repaint()
        chosen.setCurrentIndex(last or current, QItemSelectionModel.SelectionFlag.NoUpdate)
        if last:
            self.view.scrollTo(last)
        self._following = False

    def _reveal(self, index: QModelIndex) -> None:
        if isinstance(joint := index.internalPointer(), Joint):
            self.joint_opened.emit(joint.dofs[0].name)
        else:
            self._session.revealed.emit()

    def _offer_menu(self, at: QPoint) -> None:
        joint, on_screen = self.view.indexAt(at).internalPointer(), self.view.viewport().mapToGlobal(at)
        if isinstance(joint, Joint):
            pop_up_menu(self, on_screen, self.joint_actions, joint.dofs[0].name)
        else:
            self.menu_requested.emit(on_screen)
