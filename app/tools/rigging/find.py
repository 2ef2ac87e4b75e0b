"""Rig > Find Joints runs the search, and lets the user review what it proposes."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from psygnal import Signal
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from ....base.issues import UserError
from ....base.wording import count
from ....core.kinematics.chain import GROUND
from ....core.kinematics.joints import Joint, JointAxis
from ....core.model.geometry import Bools, box_around
from ....core.rigging.axes import plain
from ....core.session import Session
from ....panels.widgets.basics import plain_label, scroll_area
from ....panels.widgets.progress_strip import ProgressStrip
from ....sidecar.mech.fields import Line
from ....viewer.display import ColorMode
from ....viewer.dyeing import link_colors
from ....viewer.qt import inking
from ...layout.view_pane import ViewPane
from .card import CardTool
from .found_rows import CloseCallRow, EvidenceRow, FoundLink, JointRow, SelectionRow
from .preview import draw_axis
from .rocking import Rocking

if TYPE_CHECKING:
    from ....core.finding.joints import CloseCall

Row = TypeVar("Row", bound=EvidenceRow)
_SURE = 0.7
_ROWS_AT_ONCE = 30
_LIST_OF_WINDOW = 0.32  # of its height, so that the sliders stay in view


class FindTool(CardTool):
    title = "Find Joints"
    verb = "Save"
    save_wanted = Signal()
    limits_wanted = Signal()

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self._finding, self.rocking = session.finding, Rocking(session, pane, self.strip)
        self._color_mode: ColorMode = "original"  # to go back to
        self._links: dict[int, FoundLink] = {}
        self._pointed: tuple[Line, str, int] | None = None  # an axis, its kind, and a leaf that it rides on
        self._row_count = _ROWS_AT_ONCE
        self.rows: dict[str, JointRow] = {}
        self.calls: list[CloseCallRow] = []
        self.selected: SelectionRow | None = None
        self.progress = ProgressStrip(self.close)
        self.progress.bar.setMinimumWidth(60)
        self.summary, self.notes = plain_label(wrap=True), plain_label(role="warning", wrap=True)
        self.list = scroll_area()
        self.list.setObjectName("found")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._selection = QWidget()
        QVBoxLayout(self._selection).setContentsMargins(0, 0, 0, 0)
        self.limits_button = QPushButton("Find Limits")
        self.limits_button.setToolTip("Find how far each joint can go before parts collide.")
        self.limits_button.clicked.connect(lambda: self.limits_wanted.emit())
        self.lay_out_card(
            self.progress, self.summary, self.notes, self.list, self._selection, beside=[self.limits_button]
        )
        for signal in (self._finding.changed, session.length_unit_changed):
            signal.connect(self.refresh)
        session.editing.saved.connect(self._show_saved)
        session.marking.selection_changed.connect(self._show_selection)

    @property
    def is_begun(self) -> bool:
        return self._finding.task.is_running

    def begin(self) -> None:
        """What the last search found is shown again, so long as it is there."""
        self._color_mode = self.pane.display.surfaces.color_mode
        self.pane.set_color_mode("by-link")
        if not self._finding.is_reviewable:
            self._finding.run()
        super().begin()

    def end(self) -> None:
        self._finding.task.cancel()
        self._point_at(None)
        if self.pane.display.surfaces.color_mode == "by-link":
            self.pane.set_color_mode(self._color_mode)

    def reset(self) -> None:
        self._pointed = None

    def apply(self) -> None:
        if self.apply_button.isEnabled():
            self.pane.window().setFocus()  # Save is about to be disabled, which would hand the keys to the toolbar
            self.save_wanted.emit()

    def refresh(self) -> None:
        if not self.is_open:
            return
        is_running, joints = self._finding.task.is_running, [one for one in self.document.graph.joints if one.dofs]
        self.progress.setVisible(is_running)
        self.progress.show_stage(self._finding.task.stage)
        has_joints = bool(joints) and not is_running
        self.prompt.setText("Point at a joint, or click a part." if has_joints else "")
        for widget in (self.limits_button, self.apply_button, self.outcome):
            widget.setVisible(has_joints)
        self.apply_button.setEnabled(has_joints and self.session.is_unsaved)
        self.summary.setVisible(not is_running)
        self.notes.hide()
        self.list.hide()
        if not is_running:
            self._name_links()
            self._summarise(joints)
            self._list(joints)
        self._show_selection()

    def paint(self, painter: QPainter) -> None:
        if self._pointed:
            line, kind, leaf = self._pointed
            draw_axis(painter, self.view, line, self.view.scene.drawn_frame.delta[leaf], kind, inking.WARM)

    def _follow_document(self) -> None:
        if self.is_open:
            (self.close if self.document.mech_fault else self._restart)()

    def _name_links(self) -> None:
        from ....core.finding.naming import link_names

        names = {GROUND: "ground"} | link_names(self.document.assembly, self.document.graph.link_of_leaf)
        colors = link_colors(self.document, self.pane.display.surfaces)
        self._links = {number: FoundLink(number, name, colors[number]) for number, name in names.items()}

    def _summarise(self, joints: list[Joint]) -> None:
        from ....core.finding.freeing import locks_in

        notes = [*self._finding.notes, *locks_in(self.document, self._finding.guesses)]
        if not joints:
            self.summary.setText(" ".join(notes) or "The model has no joints.")
            return
        mobility, gears = self.session.mobility(), len(self.document.graph.relations)
        counts = [count(len(joints), "joint"), *[count(gears, "coupling")] * (gears > 0)]
        counts.append(count(mobility.measured - mobility.idle_dof, "freedom"))
        self.summary.setText(f"{', '.join(counts)}. The ground is {self._links[GROUND].name}.")
        self.notes.setText(" ".join(notes))
        self.notes.setVisible(bool(notes))

    def _list(self, joints: list[Joint]) -> None:
        guesses = self._finding.guesses
        joints = sorted(joints, key=lambda one: guesses[one.name].confidence if one.name in guesses else 2)
        self.rows = {joint.name: self._row_of(joint) for joint in joints[: self._row_count]}
        self.calls = [self._row_of_call(call) for call in self._finding.close_calls[: self._row_count]]
        doubtful = sum(bool(one.doubt.text()) for one in self.rows.values())
        rows: list[QWidget] = [*self.rows.values()]
        rows[doubtful:doubtful] = self.calls
        if hidden := max(len(joints) - self._row_count, 0):
            rows.append(more := QPushButton(f"Show {hidden:,} more"))
            more.setProperty("role", "link")
            more.clicked.connect(self._show_more)
        content, place = QWidget(), self.list.verticalScrollBar().value()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in rows:
            column.addWidget(widget)
        column.addStretch()
        if old := self.list.takeWidget():
            old.deleteLater()  # one of its buttons may be what was clicked
        self.list.setWidget(content)
        needed_px = column.heightForWidth(max(self.card.width(), self.card.minimumSizeHint().width()) - 40) + 4
        self.list.setFixedHeight(min(needed_px, int(_LIST_OF_WINDOW * self.pane.window().height())) if rows else 0)
        self.list.setVisible(bool(rows))
        self.list.verticalScrollBar().setValue(place)

    def _row_of(self, joint: Joint) -> JointRow:
        guess, finding = self._finding.guesses.get(joint.name), self._finding
        made = JointRow(
            joint.name,
            joint.kind,
            self._links[self.document.graph.link_of(joint.child)].color,
            self.session.length_unit.say(guess.evidence) if guess else "This joint was not found by the search.",
            "unsure" if guess and guess.confidence < _SURE else "",
            lambda kind: self._correct(partial(finding.change_kind, joint, kind)),
            lambda: self._correct(partial(finding.weld, joint)),
        )
        leaf = int(self.document.graph.own_leaves(joint.child)[:1].sum())
        return self._pointing(made, joint.axis, joint.kind, leaf, None, joint)

    def _row_of_call(self, call: "CloseCall") -> CloseCallRow:
        guess = call.guess
        evidence = self.session.length_unit.say(guess.evidence)
        made = CloseCallRow(guess.kind, evidence, lambda: self._correct(partial(self._finding.accept, call)))
        side = np.isin(np.arange(len(self.document.leaves)), list(call.side))
        return self._pointing(made, guess.axis, guess.kind, guess.leaves[1], side, None)

    def _pointing(
        self, made: Row, axis: JointAxis, kind: str, leaf: int, lit: Bools | None, joint: Joint | None
    ) -> Row:
        shown = Line(plain(axis.origin), plain(axis.direction) if axis.direction.any() else None), kind, leaf
        document = self.document

        def follow(is_pointed: bool) -> None:
            if self.is_open and document is self.document:
                self._point_at(shown, lit, joint) if is_pointed else self._point_at(None)

        made.pointed.connect(follow)
        return made

    def _point_at(
        self, shown: tuple[Line, str, int] | None, lit: Bools | None = None, joint: Joint | None = None
    ) -> None:
        self._pointed = shown
        self.session.marking.light(lit)
        self.rocking.start(joint) if joint else self.rocking.stop()
        self.view.show_tool(self, self.is_open)

    def _show_selection(self) -> None:
        if self.selected:
            self.selected.close()
            self.selected = None
        marking = self.session.marking
        is_shown = self.is_open and bool(marking.selection) and len(self._links) > 1
        self._selection.setVisible(is_shown)
        if not is_shown:
            return
        links, leaves, boxes = self.document.graph.link_of_leaf, marking.selected, self.document.assembly.boxes
        own, (low, high) = np.unique(links[leaves]).tolist(), box_around(boxes[leaves])
        gaps = np.linalg.norm(np.maximum(boxes[:, 0] - high, low - boxes[:, 1]).clip(min=0), axis=1)
        nearest = dict.fromkeys((*links[np.argsort(gaps, kind="stable")].tolist(), GROUND))
        subject = marking.selection[0].name if len(marking.selection) == 1 else "The selection"
        where = self._links[own[0]].name if len(own) == 1 else count(len(own), "link")
        can_ground = len(own) == 1 and own[0] != GROUND
        self.selected = SelectionRow(
            f"{subject} is on {where}.",
            [self._links[link] for link in nearest if [link] != own],
            partial(self._correct, partial(self._finding.ground, own[0])) if can_ground else None,
            lambda link: self._correct(partial(self._finding.move, leaves, link)),
        )
        if layout := self._selection.layout():
            layout.addWidget(self.selected)

    def _correct(self, change: Callable[[], object]) -> None:
        self._point_at(None)
        try:
            change()
        except UserError as error:
            self.refresh()
            self.say(str(error), is_refusal=True)

    def _show_more(self) -> None:
        self._row_count *= 4
        self.refresh()

    def _show_saved(self) -> None:
        if self.is_open:
            self.apply_button.setEnabled(False)
            self.say("Saved.")
