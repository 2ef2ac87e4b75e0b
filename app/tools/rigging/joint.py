"""Rig > Add Joint takes a fixed part, a moving one, and a face or an edge for the axis."""

import math
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from msgspec.structs import replace
from psygnal import Signal
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from ....base.issues import UserError
from ....base.wording import CTRL
from ....core.document import Document
from ....core.model.assembly import Occurrence
from ....core.model.geometry import box_around
from ....core.rigging.axes import plain
from ....core.rigging.entries import (
    free_name,
    in_effect,
    limits_of,
    names_in,
    part_of,
    with_limits,
)
from ....core.rigging.joining import is_locked, with_joint
from ....core.session import Session
from ....core.session.task import Task
from ....panels.widgets.basics import icon_button, plain_label
from ....sidecar.mech.fields import Line
from ....sidecar.mech.kinds import JOINT_KINDS
from ....sidecar.mech.model import WORLD, MateEntry
from ....viewer.qt import inking
from ...layout.view_pane import ViewPane
from .axis import AxisChoice
from .card import row
from .limits import LimitFields, kept_number
from .parts import PartsTool, Step, is_adding
from .peeking import Peeking
from .preview import draw_tag
from .riders import RiderList

if TYPE_CHECKING:
    from ....core.finding.suggesting import Between

_STEMS = {"slot": "slot", "pointOnCurve": "follower"}  # of names, where the title's first word would mislead


class JointTool(PartsTool):
    title = "Add Joint"
    gears_picked = Signal(list)  # the two wheels, which the user wants to mesh
    has_curve = False  # the kinds on offer are those with a curve, or those without
    step_titles: ClassVar[dict[Step, str]] = {"fixed": "1  Fixed", "moving": "2  Moving", "axis": "3  Axis"}
    prompts: ClassVar[dict[Step, str]] = {
        "fixed": "Click the part that stays still.",
        "moving": "Click the part that moves on it.",
        "axis": "Click a hole, pin or rim, or an edge to slide along.",
    }
    last_prompt = "Name it and press Enter, or pick another axis."
    suggestions: ClassVar[dict[str, str]] = {}  # kinds to offer in place of those that a shape suggests

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane, self.step_titles)
        self.axis, self._peeking = AxisChoice(session, pane), Peeking(session)
        self.axis.picker.tables.arrived.connect(self.follow_geometry)
        self._former: MateEntry | None = None  # the joint that is being edited, and its axis
        self._declared_axis: Line | None = None
        self._suggested_kind = ""
        self._looking, self._looked_at = Task(session.post), None
        self._is_proposed = False  # the axis was found, and not picked
        self.mesh_button = QPushButton("Mesh These Gears")
        self.mesh_button.hide()
        self.mesh_button.clicked.connect(lambda: self.gears_picked.emit([self.sides.fixed, self.sides.moving[0]]))
        pane.closing.connect(self._looking.close)
        self._is_due = False  # the joint is to be added once its axis is exact
        self.swap = icon_button("swap-vertical", "Swap the fixed and the moving part", self._swap)
        self.peek = icon_button("eye-off-outline", "Hide the moving parts until the axis is picked", self._peek)
        self.peek.setCheckable(True)
        self.riders = RiderList()
        self.riders.chosen.connect(self._set_riders)
        self.riders.pointed_changed.connect(lambda: self.view.show_tool(self))
        self.name, self.kind = self.name_field("Joint name"), QComboBox()
        self.kind.setAccessibleName("Kind of joint")
        for kind, facts in JOINT_KINDS.items():
            if facts.motions and facts.has_curve == self.has_curve:
                self.kind.addItem(facts.title.capitalize(), kind)
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.flip = icon_button("axis-z-rotate-counterclockwise", "Flip the direction", self._flip)
        self.limits, self.pitch = LimitFields(session), kept_number(session, "mm", "Pitch")
        self.limits.changed.connect(lambda: self.view.show_tool(self))
        self._pitch_row = row(plain_label("Travel for each turn"), self.pitch)
        self._details = (row(self.name, self.kind, grows=self.name), self.limits, self._pitch_row)
        fixed, moving, axis, *_ = self.steps.values()
        self.lay_out_card(
            row(fixed, self.swap, grows=fixed),
            row(moving, self.peek, grows=moving),
            self.riders,
            row(axis, self.flip, grows=axis),
            *self.more_rows(),
            self.whole_groups,
            *self._details,
            self.mesh_button,
        )

    @property
    def is_whole(self) -> bool:
        return bool(self.sides.fixed and self.sides.moving and self.axis.line)

    @property
    def is_rough(self) -> bool:
        """This is true while the exact shape of something that was picked is on its way."""
        return self.axis.is_rough

    def more_rows(self) -> list[QWidget]:
        """Return the rows of any steps after the axis."""
        return []

    def edit(self, name: str) -> None:
        mate = self.load(name, "Edit Joint")
        self._former = mate
        self.sides.moving += [one for child in self.sides.moving for one in self.sides.links.fastened_to(child)]
        self._declared_axis = self._axis_of(mate)
        self.axis.declare(self._declared_axis)
        self.name.setText(name)
        self.name.setModified(True)
        self.pitch.show_value(mate.pitch or 1)
        self.kind.setCurrentIndex(self.kind.findData(mate.kind))
        self.limits.show_kind(mate.kind, limits_of(mate), self._reach_mm())
        self.advance()
        self.offer_name()

    def reset(self) -> None:
        self._forget_axis()
        super().reset()
        self.name.setText("")
        self.pitch.show_value(1)
        self.kind.setCurrentIndex(0)
        self._show_kind()

    def end(self) -> None:
        super().end()
        self._forget_axis()

    def advance(self) -> None:
        self.go_to("fixed" if not self.sides.fixed else "axis" if self.sides.moving else "moving")
        self._look_between()

    def take_moving(self, part: Occurrence, leaf: Occurrence) -> None:
        self.sides.set_moving([part])
        if self.sides.moving:
            self.sides.set_moving(self.sides.with_riders(part))

    def refresh(self) -> None:
        super().refresh()
        is_last = self.is_whole and self.step == list(self.steps)[-1]
        self.prompt.setText(self.last_prompt if is_last else self.prompts[self.step])
        self.steps["axis"].show_step(self.step == "axis", self.axis.title)
        self.riders.show_moving(self.sides.moving)
        self.peek.setEnabled(bool(self.sides.moving))
        self.swap.setEnabled(bool(self.sides.parent and self.sides.moving))
        for widget in (self.flip, *self._details):
            widget.setEnabled(self.axis.line is not None)
        self._pitch_row.setVisible(JOINT_KINDS[self.kind.currentData()].is_threaded)
        self.apply_button.setEnabled(self.is_whole)

    def apply(self) -> None:
        """A fit to the mesh is not good enough to close a loop, so this waits for the exact axis."""
        self._stop_peeking()
        self.name.setFocus()  # a limit that is still being typed is taken as its field loses the focus
        self._is_due = self.is_rough
        if self._is_due:
            self.say("Reading the exact shape…")
        else:
            super().apply()

    def mate(self) -> MateEntry:
        child, kind = self.sides.moving[0], self.kind.currentData()
        if self.axis.line and not self.axis.line.dir and JOINT_KINDS[kind].needs_direction:
            raise UserError("rig.axis", "A sphere has a centre but no direction.", "Pick another axis.")
        former = self._former or MateEntry("", kind, "", "")
        keeps_axis = self.axis.line == self._declared_axis
        return replace(
            with_limits(former, self.limits.limits()),
            name=self.name.text().strip(),
            kind=kind,
            parent=self._spelt(self.sides.fixed, former.parent),
            child=self._spelt(child, former.child),
            axis=former.axis if keeps_axis else self.axis.line,
            child_axis=None if self.axis.pick else former.child_axis,
            pitch=self.pitch.value if JOINT_KINDS[kind].is_threaded else None,
            gap=former.gap if kind == "planar" else None,
        )

    def changed(self) -> tuple[Document, str]:
        document, mate = self.document, self.mate()
        after = with_joint(document, mate, self.sides.moving[1:], self.old)
        if is_locked(after, mate):
            return after, f"Added {mate.name}, but it closes a loop that cannot move. Check the loop's axes."
        if len(after.graph.tree.loop_joints) > len(document.linkage.graph.tree.loop_joints):
            return after, f"Added {mate.name}. It closes a loop, so some joints now follow the others."
        return after, f"Added {mate.name}. Try its slider or its ▷, add the next joint, or save with {CTRL}+S."

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        is_picking = self.step == "axis" and position is not None and not is_adding()
        self.axis.hover(position if is_picking else None)
        return Qt.CursorShape.CrossCursor if is_picking else None

    def click(self, position: QPointF) -> bool:
        pick = self.axis.at(position)  # at any step, this starts the kernel in good time
        if self.step != "axis" or is_adding():
            return super().click(position)
        is_first, self._is_proposed = self.axis.line is None or self._is_proposed, False
        if pick and (found := self.axis.take(pick)):
            kind = self.suggestions.get(found.kind, found.kind)
            is_undecided = self.kind.currentData() == self._suggested_kind and not self.limits.is_limited
            if not self._former and (is_first or is_undecided):
                self.kind.setCurrentIndex(self.kind.findData(kind))
            self._suggested_kind, self._is_due = kind, False
            if is_first:
                self._show_kind()
            self._stop_peeking()
            self.advance()
            self.offer_name()
        elif pick:
            self.say("That shape is free-form, so it has no axis. Try a round or straight edge.", is_refusal=True)
        return True

    def paint(self, painter: QPainter) -> None:
        if self.step in ("fixed", "moving"):
            super().paint(painter)
        if rider := self.riders.pointed:
            draw_tag(painter, self.view, rider, rider.name, inking.WARM)
        turn = self.limits.rows.get("turn") or self.limits.rows.get("value")
        self.axis.paint(painter, self.kind.currentData(), turn and turn.pair, self.sides.parent)

    def _axis_of(self, mate: MateEntry) -> Line | None:
        """Return the axis as numbers, even where the mate names a face or an edge."""
        if isinstance(mate.axis, Line):
            return mate.axis
        for joint in self.document.graph.joints:
            if joint.name == mate.name:
                origin, direction = joint.axis
                return Line(plain(origin), plain(direction, 11) if direction.any() else None)
        return None

    def _forget_axis(self) -> None:
        self._stop_peeking()
        self.axis.declare(None)
        self._former = self._declared_axis = None
        self._suggested_kind, self._is_due, self._is_proposed, self._looked_at = "", False, False, None
        self._looking.cancel()
        self.mesh_button.hide()

    def _look_between(self) -> None:
        """Once both parts are known, look for their axis in the background. One that the user picks comes first."""
        fixed, moving, assembly = self.sides.fixed, self.sides.moving[:1], self.document.assembly
        if self.has_curve or (self.axis.line and not self._is_proposed) or self._looked_at == (fixed, moving):
            return
        self._forget_axis()
        self._looked_at = fixed, moving
        self.refresh()
        if fixed and moving:
            from ....core.finding.suggesting import look_between

            look = partial(look_between, assembly, assembly.mask([fixed]), assembly.mask(moving))
            self._looking.start("", look, self._propose, lambda _: None)

    def _propose(self, found: "Between") -> None:
        if self.axis.line:
            return
        if joint := found.joint:
            self.axis.declare(joint.line, "Found from the shapes")
            self._is_proposed, self._suggested_kind = True, joint.kind
            self.kind.setCurrentIndex(self.kind.findData(joint.kind))
            self._show_kind()
            self.say(joint.evidence)
            self.offer_name()
        elif pair := found.gears:
            self.say(f"These are gears in mesh, of {pair.a.teeth} and {pair.b.teeth} teeth. Hinge each on its frame.")
            self.mesh_button.setVisible(bool(self.document.dofs))

    def follow_geometry(self) -> None:
        if self._is_due and not self.is_rough:
            self.apply()
        if self.is_open:
            self.refresh()

    def offer_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _show_kind(self) -> None:
        kind = self.kind.currentData()
        self.limits.show_kind(kind, {}, self._reach_mm())
        if not self.name.isModified():
            self.name.setText(
                free_name(_STEMS.get(kind) or JOINT_KINDS[kind].title.split()[0], names_in(in_effect(self.document)))
            )
        self.refresh()

    def _reach_mm(self) -> float:
        """Guess a slider's limits: half the moving part's length, to one figure."""
        scene = self.view.scene
        half = float(np.ptp(box_around(scene.leaf_boxes[scene.assembly.mask(self.sides.moving[:1])]), axis=0).max()) / 2
        return round(half, -math.floor(math.log10(half))) if half > 0 else 10.0

    def _spelt(self, part: Occurrence | None, before: str) -> str:
        references = self.document.references
        if part and part_of(before, references) is part:
            return before
        return references.stored_spelling(part) if part and part.parent else WORLD

    def _set_riders(self, riders: list[Occurrence]) -> None:
        self.sides.set_moving([self.sides.moving[0], *riders])
        self.refresh()

    def _peek(self) -> None:
        if self._peeking.is_on:
            self._stop_peeking()
        else:
            self._peeking.start(self.sides.links.carried_by(self.sides.moving))

    def _stop_peeking(self) -> None:
        self._peeking.stop()
        self.peek.setChecked(False)

    def _swap(self) -> None:
        fixed, moving = self.sides.parent, self.sides.moving[0]
        assert fixed
        self.sides.set_fixed(moving)
        self.take_moving(fixed, fixed)
        self.advance()

    def _flip(self) -> None:
        self.axis.flip()
        self.view.show_tool(self)
