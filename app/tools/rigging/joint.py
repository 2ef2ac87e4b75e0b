"""Rig > Add Joint: a fixed part, a moving one, and a face or an edge for the axis."""

import math

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QComboBox

from ....base.issues import UserError
from ....core.assembly import Assembly, Occurrence
from ....core.document import Document
from ....core.frame import as_written
from ....core.geometry import Bools, box_around
from ....core.measuring.picks import Pick
from ....core.rigging.axes import Suggestion, flipped, plain, suggest_joint
from ....core.rigging.entries import (
    KIND_NAMES,
    free_name,
    in_effect,
    limits_of,
    names_in,
    part_of,
    spelling,
    with_limits,
)
from ....core.rigging.joining import is_locked, with_joint
from ....core.session import Session
from ....panels.widgets.basics import icon_button, plain_label
from ....sidecar.mech.fields import Line
from ....sidecar.mech.model import WORLD, MateEntry
from ....viewer.qt import inking
from ...stage import Stage
from ..picker import Picker
from .card import row
from .limits import LimitFields, kept_number
from .parts import PartsTool, is_adding
from .preview import draw_axis

_PROMPTS = {
    "fixed": "Click the part that stays still.",
    "moving": "Click the part that moves on it.",
    "axis": "Click a hole, pin or rim, or an edge to slide along.",
}
_AXIS_KINDS = ("edge", "face")
_AROUND_PX = ((2, 0), (-2, 0), (0, 2), (0, -2))


class JointTool(PartsTool):
    """The axis is held as written, whatever pose it was picked in, and is drawn where its leaf has gone."""

    title = "Add Joint"

    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__(session, stage, {"fixed": "1  Fixed", "moving": "2  Moving", "axis": "3  Axis"})
        self.picker = Picker(session, stage)
        self.picker.tables.arrived.connect(self._make_exact)
        self._forget_axis()
        self.swap = icon_button("swap-vertical", "Swap the fixed and the moving part", self._swap)
        self.peek = icon_button("eye-off-outline", "Hide the moving parts until the axis is picked", self._peek)
        self.peek.setCheckable(True)
        self._peeked: tuple[Assembly, Bools] | None = None  # what that has hidden
        self.carries = QCheckBox("Carry parts beyond")
        self.carries.setToolTip("The blue parts move together. Ctrl+click adds a part or takes one off.")
        self.carries.setChecked(True)
        self.carries.toggled.connect(self._guess_riders)
        self.name, self.kind = self.name_field("Joint name"), QComboBox()
        self.kind.setAccessibleName("Kind of joint")
        for kind, title in KIND_NAMES.items():
            if kind != "fastened":
                self.kind.addItem(title.capitalize(), kind)
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.flip = icon_button("axis-z-rotate-counterclockwise", "Flip the direction", self._flip)
        self.limits, self.pitch = LimitFields(), kept_number(" mm", "Pitch")
        self.limits.changed.connect(lambda: self.view.show_tool(self))
        self._pitch_row = row(plain_label("Travel for each turn"), self.pitch)
        self._details = (row(self.name, self.kind, grows=self.name), self.limits, self._pitch_row)
        fixed, moving, axis = self.steps.values()
        self.lay_out_card(
            row(fixed, self.swap, grows=fixed),
            row(moving, self.peek, grows=moving),
            row(axis, self.flip, grows=axis),
            row(self.carries, self.whole_groups),
            *self._details,
        )

    def edit(self, name: str) -> None:
        mate = self.load(name, "Edit Joint")
        self._former, self._axis_title = mate, "As declared"
        self.sides.moving += [one for child in self.sides.moving for one in self.sides.links.fastened_to(child)]
        joint = next((one for one in self.document.linkage.layout.joints if one.name == name), None)
        if isinstance(mate.axis, Line):
            self._axis = mate.axis
        elif joint:
            self._axis = Line(
                plain(joint.axis.origin), plain(joint.axis.direction, 11) if joint.axis.direction.any() else None
            )
        self._declared_axis = self._axis
        self.name.setText(name)
        self.name.setModified(True)
        self.pitch.show_value(mate.pitch or 1)
        self.kind.setCurrentIndex(self.kind.findData(mate.kind))
        self.limits.show_kind(mate.kind, limits_of(mate), self._reach_mm())
        self.advance()
        self._offer_name()

    def reset(self) -> None:
        self._stop_peeking()
        super().reset()
        self._forget_axis()
        self.picker.light(())
        self.name.setText("")
        self.pitch.show_value(1)
        self.kind.setCurrentIndex(0)
        self._show_kind()

    def end(self) -> None:
        super().end()
        self._stop_peeking()
        self._forget_axis()
        self.picker.light(())

    def advance(self) -> None:
        self.go_to("fixed" if not self.sides.fixed else "axis" if self.sides.moving else "moving")

    def take_moving(self, part: Occurrence, leaf: Occurrence) -> None:
        self.sides.set_moving([part])
        self._guess_riders()

    def refresh(self) -> None:
        super().refresh()
        is_whole = bool(self.sides.fixed and self.sides.moving and self._axis)
        is_last = is_whole and self.step == "axis"
        self.prompt.setText("Name it and press Enter, or pick another axis." if is_last else _PROMPTS[self.step])
        self.steps["axis"].show_step(self.step == "axis", self._axis_title if self._axis else "")
        self.whole_groups.setVisible(self.has_groups)
        self.peek.setEnabled(bool(self.sides.moving))
        self.swap.setEnabled(bool(self.sides.parent and self.sides.moving))
        for widget in (self.flip, *self._details):
            widget.setEnabled(self._axis is not None)
        self._pitch_row.setVisible(self.kind.currentData() == "screw")
        self.apply_button.setEnabled(is_whole)

    def apply(self) -> None:
        """A fit to the mesh is not good enough to close a loop, so this waits for the exact axis."""
        self._stop_peeking()
        self.name.setFocus()  # a limit that is still being typed is taken as its field loses the focus
        self._is_due = bool(self._pick and self.picker.tables.is_waiting(self._pick))
        if self._is_due:
            self.say("Reading the exact axis…")
        else:
            super().apply()

    def changed(self) -> tuple[Document, str]:
        document, (child, *riders), kind = self.document, self.sides.moving, self.kind.currentData()
        if self._axis and not self._axis.dir and kind != "spherical":
            raise UserError("rig.axis", "A sphere has a centre but no direction.", "Pick another axis.")
        former = self._former or MateEntry("", kind, "", "")
        keeps_axis = self._axis == self._declared_axis
        mate = replace(
            with_limits(former, self.limits.limits()),
            name=self.name.text().strip(),
            kind=kind,
            parent=self._spelt(self.sides.fixed, former.parent),
            child=self._spelt(child, former.child),
            axis=former.axis if keeps_axis else self._axis,
            child_axis=None if self._pick else former.child_axis,
            pitch=self.pitch.value if kind == "screw" else None,
            gap=former.gap if kind == "planar" else None,
        )
        after = with_joint(document, mate, riders, self.old)
        if is_locked(after, mate):
            return after, f"Added {mate.name}, but it closes a loop that cannot move. Check the loop's axes."
        if len(after.linkage.skeleton.loops) > len(document.linkage.skeleton.loops):
            return after, f"Added {mate.name}. It closes a loop, so some joints now follow the others."
        return after, f"Added {mate.name}. Try its slider, add the next joint, or save with Ctrl+S."

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        is_picking = self.step == "axis" and position is not None and not is_adding()
        self._hovered = self._axis_at(position) if position is not None and is_picking else None
        self._light_picks()
        return Qt.CursorShape.CrossCursor if is_picking else None

    def click(self, position: QPointF) -> bool:
        pick = self._axis_at(position)  # at any step, this starts the kernel in good time
        if self.step != "axis" or is_adding():
            return super().click(position)
        if pick and (found := self._suggestion(pick)):
            if not self._former and (self._axis is None or self.kind.currentData() == self._suggested_kind):
                self.kind.setCurrentIndex(self.kind.findData(found.kind))
            is_first, self._suggested_kind = self._axis is None, found.kind
            self._pick, self._axis, self._is_flipped, self._is_due = pick, found.axis, False, False
            self._axis_title = self.picker.figure(pick).title
            if is_first:
                self._show_kind()
            self._light_picks()
            self._stop_peeking()
            self.advance()
            self._offer_name()
        elif pick:
            self.say("That shape is free-form, so it has no axis. Try a round or straight edge.", is_refusal=True)
        return True

    def paint(self, painter: QPainter) -> None:
        if self.step != "axis":
            super().paint(painter)
        self.picker.paint(painter)
        deltas = self.view.scene.drawn_frame.delta
        hovered = self._hovered
        if hovered and not (self._pick and hovered.key == self._pick.key) and (found := self._suggestion(hovered)):
            draw_axis(painter, self.view, found.axis, deltas[hovered.leaf], found.kind, inking.ACCENT)
        if self._axis:
            part = self.sides.parent
            leaf = self._pick.leaf if self._pick else part.leaf_range.start if part else None
            turn = self.limits.rows.get("turn") or self.limits.rows.get("value")
            delta = np.eye(4) if leaf is None else deltas[leaf]
            draw_axis(painter, self.view, self._axis, delta, self.kind.currentData(), inking.WARM, turn and turn.pair)

    def _forget_axis(self) -> None:
        self._former: MateEntry | None = None
        self._axis: Line | None = None
        self._declared_axis: Line | None = None
        self._pick: Pick | None = None
        self._hovered: Pick | None = None
        self._axis_title = self._suggested_kind = ""
        self._is_flipped = self._is_due = False

    def _axis_at(self, position: QPointF) -> Pick | None:
        """A straight edge with a cylinder or a cone all around it is only a seam, so that face is meant."""
        pick = self.picker.at(position, _AXIS_KINDS)
        if not (pick and pick.is_on_edge and (edge := self.picker.figure(pick)).feature.kind == "line"):
            return pick
        middle, face = self.view.position_of(edge.spot + self.picker.drawn_shift(pick)), None
        for offset in _AROUND_PX:
            face = self.picker.at(middle + QPointF(*offset), ("face",))
            if not (face and face.leaf == pick.leaf and self.picker.figure(face).feature.kind in ("cylinder", "cone")):
                return pick
        return face

    def _suggestion(self, pick: Pick) -> Suggestion | None:
        return suggest_joint(self.picker.tables.figure(pick, as_written(len(self.document.leaves))))

    def _make_exact(self) -> None:
        if self._pick and not self.picker.tables.is_waiting(self._pick):
            if found := self._suggestion(self._pick):
                self._axis = flipped(found.axis) if self._is_flipped else found.axis
            if self._is_due:
                self.apply()
        if self.is_open:
            self.view.show_tool(self)

    def _light_picks(self) -> None:
        self.picker.light(
            [(pick, ink) for pick, ink in ((self._hovered, inking.ACCENT), (self._pick, inking.WARM)) if pick]
        )

    def _offer_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _show_kind(self) -> None:
        kind = self.kind.currentData()
        self.limits.show_kind(kind, {}, self._reach_mm())
        if not self.name.isModified():
            self.name.setText(free_name(KIND_NAMES[kind].split()[0], names_in(in_effect(self.document))))
        self.refresh()

    def _reach_mm(self) -> float:
        """Half the moving part's length, to one figure: a first guess at a slider's limits."""
        scene = self.view.scene
        half = float(np.ptp(box_around(scene.leaf_boxes[scene.assembly.mask(self.sides.moving[:1])]), axis=0).max()) / 2
        return round(half, -math.floor(math.log10(half))) if half > 0 else 10.0

    def _spelt(self, part: Occurrence | None, before: str) -> str:
        references = self.document.references
        if part and part_of(before, references) is part:
            return before
        return spelling(part, references) if part and part.parent else WORLD

    def _guess_riders(self) -> None:
        if self.sides.moving:
            self.sides.set_moving(self.sides.with_riders(self.sides.moving[0], self.carries.isChecked()))
            self.refresh()

    def _peek(self) -> None:
        """A servo's horn, or a pin, is often under the very part that it turns. This is no step to undo."""
        if self._peeked:
            self._stop_peeking()
            return
        marking, leaves = self.session.marking, self.sides.links.carried_by(self.sides.moving)
        self._peeked = self.document.assembly, leaves & ~marking.hidden
        self.session.history.begin()
        marking.set_visibility(marking.hidden | leaves, marking.ghosted)

    def _stop_peeking(self) -> None:
        if self._peeked:
            (assembly, leaves), self._peeked, marking = self._peeked, None, self.session.marking
            if assembly is self.document.assembly:
                marking.set_visibility(marking.hidden & ~leaves, marking.ghosted)
            self.session.history.end()
        self.peek.setChecked(False)

    def _swap(self) -> None:
        fixed, moving = self.sides.parent, self.sides.moving[0]
        assert fixed
        self.sides.set_fixed(moving)
        self.take_moving(fixed, fixed)
        self.advance()

    def _flip(self) -> None:
        if self._axis:
            self._axis, self._is_flipped = flipped(self._axis), not self._is_flipped
            self.view.show_tool(self)
