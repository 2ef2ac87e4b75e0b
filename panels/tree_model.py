"""This Qt item model presents the assembly and its joints. It holds no state of its own but the filter."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelection,
    QItemSelectionRange,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QIcon

from ..base.issues import Severity
from ..core.kinematics.joints import Joint
from ..core.model.appearance import color_text, shown_color
from ..core.model.assembly import Occurrence
from ..core.session import Session
from ..sidecar.mech.kinds import JOINT_KINDS
from ..viewer.qt.guarding import guarded
from .widgets.basics import plain_tip
from .widgets.icons import icon, joint_icon, severity_icon, swatch

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
# Looked up once: PySide's enums are slow, and the view asks for every role of every row that it paints.
_DISPLAY, _CHECK, _ICON, _TIP = _Role.DisplayRole, _Role.CheckStateRole, _Role.DecorationRole, _Role.ToolTipRole
_JOINT_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_FLAGS = _JOINT_FLAGS | Qt.ItemFlag.ItemIsUserCheckable


class _Folder:
    name = "Joints"


JOINTS = _Folder()
Item = Occurrence | Joint | _Folder


@guarded
class TreeModel(QAbstractItemModel):
    """A part that the reader split into pieces is one row. The solids of a part that has several are rows under it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._children: dict[Item | None, list[Item]] = {}
        self._rows: dict[Item, int] = {}
        self.matches: list[Occurrence] = []  # the outermost that the filter finds, or else those that its joints move
        self.severities: dict[Occurrence, Severity] = {}

    def rebuild(self, wanted: str) -> None:
        """List the occurrences whose name, label or id holds `wanted`, with all above and below them."""
        assert self._session.document
        wanted = wanted.strip().removeprefix("#").casefold()
        matched: set[Item | None] = set()
        listed = [one for one in self._session.document.occurrences if one.listed is one]
        for one in listed:
            if _above(one) in matched or wanted in f"{one.name}\n{one.label}".casefold() or wanted == one.id:
                matched.add(one)
        outermost = [one for one in listed if one in matched and _above(one) not in matched]
        for one in reversed(listed):
            if one in matched:
                matched.add(_above(one))
        joints = [one for one in self._session.document.graph.joints if one.dofs and wanted in one.name.casefold()]
        self.matches = outermost or list(dict.fromkeys(joint.child for joint in joints))
        self.beginResetModel()
        self._children, self._rows = {}, {}
        for one in (*filter(matched.__contains__, listed), *([JOINTS, *joints] if joints else ())):
            siblings = self._children.setdefault(_above(one), [])
            self._rows[one] = len(siblings)
            siblings.append(one)
        self.endResetModel()

    @property
    def listed_count(self) -> int:
        return sum(not one.body_number for one in self._rows if isinstance(one, Occurrence))

    @property
    def groups(self) -> list[Occurrence]:
        return [group for group in self._children if isinstance(group, Occurrence)]

    def index_of(self, occurrence: Item | None) -> QModelIndex:
        return self.createIndex(self._rows[occurrence], 0, occurrence) if occurrence in self._rows else QModelIndex()

    def selection_of(self, occurrences: Iterable[Occurrence]) -> QItemSelection:
        """Neighbours make one range, since Qt's cost goes by the number of ranges."""
        rows: dict[Item | None, set[int]] = defaultdict(set)
        for one in filter(self._rows.__contains__, occurrences):
            rows[_above(one)].add(self._rows[one])
        selection = QItemSelection()
        for parent, own in rows.items():
            firsts, lasts = (sorted(row for row in own if row + side not in own) for side in (-1, 1))
            for ends in zip(firsts, lasts, strict=True):
                selection.append(QItemSelectionRange(*(self.index_of(self._children[parent][row]) for row in ends)))
        return selection

    def occurrences_in(self, selection: QItemSelection) -> list[Occurrence]:
        """A joint stands for the part that it moves."""
        runs = (selection.at(number) for number in range(selection.count()))
        found = (self._children[run.parent().internalPointer()][run.top() : run.bottom() + 1] for run in runs)
        parts = (one.child if isinstance(one, Joint) else one for one in chain.from_iterable(found))
        return list(dict.fromkeys(one for one in parts if isinstance(one, Occurrence)))

    def index(self, row: int, column: int, parent: Index = _ROOT) -> QModelIndex:
        children = self._children.get(parent.internalPointer(), ())
        return self.createIndex(row, column, children[row]) if 0 <= row < len(children) else QModelIndex()

    def parent(self, child: Index = _ROOT) -> QModelIndex:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self.index_of(_above(child.internalPointer())) if child.isValid() else QModelIndex()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._children.get(parent.internalPointer(), ()))

    def hasChildren(self, parent: Index = _ROOT) -> bool:
        return parent.internalPointer() in self._children

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS if isinstance(index.internalPointer(), Occurrence | None) else _JOINT_FLAGS

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        occurrence: Item = index.internalPointer()
        if role == _DISPLAY:
            return occurrence.name
        if not isinstance(occurrence, Occurrence):
            return _joint_data(occurrence, role)
        if role == _CHECK:
            hidden = self._session.marking.hidden[occurrence.leaf_range.start : occurrence.leaf_range.stop]
            state = Qt.CheckState
            return state.Unchecked if hidden.all() else state.PartiallyChecked if hidden.any() else state.Checked
        if role == _ICON:
            return self._icon(occurrence)
        if role != _TIP:
            return None
        what = "a body" if occurrence.body_number else f"labelled {occurrence.label}"
        return plain_tip(f"{occurrence.name}\n#{occurrence.id}, {what}")

    def setData(self, index: Index, value: Any, role: int = _CHECK) -> bool:
        self._session.marking.set_visible([index.internalPointer()], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True

    def _icon(self, occurrence: Occurrence) -> QIcon:
        assert self._session.document
        if occurrence in self.severities:
            return severity_icon(self.severities[occurrence])
        if not occurrence.is_part:
            return icon("file-tree-outline")
        document, leaf = self._session.document, occurrence.leaf_range.start
        return swatch(color_text(shown_color(document.assembly, document.appearance, leaf)))


def _joint_data(joint: Joint | _Folder, role: int) -> Any:
    if not isinstance(joint, Joint):
        return icon("link-variant") if role == _ICON else None
    if role == _TIP:
        parent = joint.parent.name if joint.parent else "the world"
        return plain_tip(f"{JOINT_KINDS[joint.kind].title.capitalize()}: {joint.child.name} on {parent}")
    return joint_icon(joint.kind) if role == _ICON else None


def _above(occurrence: Item) -> Item | None:
    if not isinstance(occurrence, Occurrence):
        return JOINTS if isinstance(occurrence, Joint) else None
    return occurrence.part if occurrence.body_number else occurrence.parent
