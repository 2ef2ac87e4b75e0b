"""The Parts dock lists each distinct part with its quantity, material, volume and mass."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSortFilterProxyModel,
    Qt,
)
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QHeaderView, QTreeView, QVBoxLayout, QWidget

from ..base.issues import UserError
from ..base.lengths import MM, LengthUnit
from ..base.wording import count, figure, mass
from ..core.api.weights import write_parts
from ..core.mass.listing import PartRow, parts_list
from ..core.session import Session
from ..viewer.qt.guarding import guarded
from .widgets.basics import ElidedLabel, icon_button, plain_label, plain_tip
from .widgets.choosing import ask_where_to_save

Index = QModelIndex | QPersistentModelIndex

_SORT_ROLE = Qt.ItemDataRole.UserRole
_TOP = QModelIndex()
_WIDEST_PX = 90


class _Column(NamedTuple):
    title: str
    text: Callable[[PartRow], str]
    number: Callable[[PartRow], float | None] | None = None


def _material(row: PartRow) -> str:
    """Without a name, say where the density came from."""
    words = {"kg": "typed", "assumed": "assumed"}
    named = (one.material or words.get(one.kind) or f"{figure(one.density or 0)} kg/m³" for one in row.sources)
    return ", ".join(dict.fromkeys(named))


def _columns(lengths: LengthUnit) -> tuple[_Column, ...]:
    name, size_mm = ("cm", 10.0) if lengths == MM else lengths
    return (
        _Column("Name", lambda row: row.name),
        _Column("Qty", lambda row: f"{len(row.parts):,}", lambda row: len(row.parts)),
        _Column("Material", _material),
        _Column(
            f"Vol., {name}³",
            lambda row: figure(row.volume_mm3 / size_mm**3) if row.volume_mm3 else "none",
            lambda row: row.volume_mm3,
        ),
        _Column("Mass", lambda row: "unknown" if row.kg is None else mass(row.kg), lambda row: row.kg),
    )


@guarded
class _PartsModel(QAbstractTableModel):
    rows: Sequence[PartRow] = ()
    columns = _columns(MM)

    def show_rows(self, rows: Sequence[PartRow], lengths: LengthUnit) -> None:
        self.beginResetModel()
        self.rows, self.columns = rows, _columns(lengths)
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(self.columns[section])
        return self.columns[section].title if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, column = self.rows[index.row()], self.columns[index.column()]
        if role == _SORT_ROLE and column.number:
            return -math.inf if (number := column.number(row)) is None else float(number)
        if role in (Qt.ItemDataRole.DisplayRole, _SORT_ROLE):
            return column.text(row)
        if role == Qt.ItemDataRole.ToolTipRole:
            together = f"\n{mass(row.total_kg)} for all {len(row.parts)}" if row.total_kg and len(row.parts) > 1 else ""
            return plain_tip(f"{row.name}\n{row.mass_source}{together}")
        return _alignment(column) if role == Qt.ItemDataRole.TextAlignmentRole else None


def _alignment(column: _Column) -> Qt.AlignmentFlag:
    return (
        Qt.AlignmentFlag.AlignRight if column.number else Qt.AlignmentFlag.AlignLeft
    ) | Qt.AlignmentFlag.AlignVCenter


@guarded
class PartsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._mass_state = session, session.weighing.mass_state
        self._is_following = False  # the table and the session each follow the other's selection
        self._model, self._sorted = _PartsModel(self), QSortFilterProxyModel(self)
        self._sorted.setSourceModel(self._model)
        self._sorted.setSortRole(_SORT_ROLE)
        self._sorted.setSortCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.table = QTreeView(rootIsDecorated=False, uniformRowHeights=True)
        self.total = ElidedLabel(role="name")
        self.sources, self.doubts = plain_label(role="muted", wrap=True), plain_label(role="warning", wrap=True)
        self.save_button = icon_button("table-arrow-right", "Save the list as CSV", self._choose_file, 16)
        self._lay_out()
        self.table.selectionModel().selectionChanged.connect(self._select_parts)
        session.marking.selection_changed.connect(self._select_rows)
        session.document_changed.connect(self._fill)
        session.length_unit_changed.connect(self._fill)
        self._mass_state.changed.connect(self._fill)
        self._mass_state.task.changed.connect(self._show_stage)

    @property
    def rows(self) -> list[PartRow]:
        """The rows are in the order shown."""
        return [self._row_at(self._sorted.index(row, 0)) for row in range(self._sorted.rowCount())]

    def save(self, path: Path) -> None:
        try:
            write_parts(self._mass_state.document, self.rows, path)
        except UserError as error:
            self._session.report("save the parts list", error.issue)

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _lay_out(self) -> None:
        table, header = self.table, self.table.header()
        table.setModel(self._sorted)
        table.setAccessibleName("Parts list")
        table.setProperty("role", "figures")
        table.setFrameShape(QFrame.Shape.NoFrame)
        table.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(24)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)  # at first, the order of the tree
        table.setSortingEnabled(True)
        head, layout = QHBoxLayout(), QVBoxLayout(self)
        head.addWidget(self.total, 1)
        head.addWidget(self.save_button)
        layout.setContentsMargins(10, 6, 6, 6)
        layout.setSpacing(4)
        layout.addLayout(head)
        for widget in (table, self.sources, self.doubts):
            layout.addWidget(widget, int(widget is table))

    def _row_at(self, index: Index) -> PartRow:
        return self._model.rows[self._sorted.mapToSource(index).row()]

    def _fill(self) -> None:
        if not (self.isVisible() and self._session.document):
            return
        masses, scrolled = self._mass_state.ask(), self.table.verticalScrollBar().value()
        self._model.show_rows(parts_list(masses) if masses else (), self._session.length_unit)
        for widget in (self.save_button, self.sources, self.doubts):
            widget.setVisible(masses is not None)
        if masses:
            parts = count(sum(len(row.parts) for row in self._model.rows), "part")
            self.total.setText(f"{mass(float(masses.mass_moments.amounts.sum()))} in {parts}")
            sources = masses.descriptions(np.ones(len(masses.source_of), bool))
            self.sources.setText(
                f"Volume and mass are of one. Masses: {'; '.join(sources[:3])}{'; …' * (len(sources) > 3)}"
            )
            self.doubts.setText("\n".join(issue.message for issue in masses.doubts()))
            self.doubts.setVisible(bool(self.doubts.text()))
            for column in range(1, len(self._model.columns)):
                title_px = self.fontMetrics().horizontalAdvance(self._model.columns[column].title)
                self.table.setColumnWidth(
                    column, min(max(self.table.sizeHintForColumn(column), title_px + 10), _WIDEST_PX)
                )
            self._select_rows()
            self.table.verticalScrollBar().setValue(scrolled)

    def _show_stage(self) -> None:
        if self._mass_state.task.is_running:
            self.total.setText(str(self._mass_state.task.stage))

    def _select_parts(self) -> None:
        if not self._is_following:
            self._is_following = True
            rows = map(self._row_at, self.table.selectionModel().selectedRows())
            self._session.marking.select(part for row in rows for part in row.parts)
            self._is_following = False

    def _select_rows(self) -> None:
        if self._is_following or not self.isVisible():
            return
        selected, selection = self._session.marking.selected, QItemSelection()
        for number, row in enumerate(self.rows):
            if any(selected[part.leaf_range].any() for part in row.parts):
                selection.select(
                    self._sorted.index(number, 0), self._sorted.index(number, len(self._model.columns) - 1)
                )
        self._is_following = True
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_following = False
        if not selection.isEmpty():
            self.table.scrollTo(selection.first().topLeft())

    def _choose_file(self) -> None:
        ask_where_to_save(self, "Save the parts list", self._mass_state.document.path, "-parts.csv", self.save)
