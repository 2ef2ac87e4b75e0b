"""Rig > Add Slot or Track makes a joint as Add Joint does, with the edges that its pin follows."""

from functools import partial
from typing import ClassVar

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from ....base.background import Background
from ....base.issues import UserError
from ....base.progress import Progress
from ....base.wording import CTRL, count
from ....core.kinematics.chain import GROUND
from ....core.kinematics.guides import Guide
from ....core.kinematics.joints import JointAxis
from ....core.measuring.picks import Pick
from ....core.model.geometry import unit
from ....core.resolving.curves import GuideCurve, curve_of
from ....core.resolving.guiding import guide_of
from ....core.rigging.edges import edges_of, smooth_run
from ....core.rigging.links import holds
from ....core.session import Session
from ....panels.widgets.basics import icon_button
from ....sidecar.mech.fields import Edge
from ....sidecar.mech.kinds import JOINT_KINDS
from ....sidecar.mech.model import MateEntry
from ...layout.view_pane import ViewPane
from .axis import light_picks
from .card import row
from .joint import JointTool
from .parts import Step, is_adding
from .preview import draw_curve


class SlotTool(JointTool):
    """The edges may be on either part. A click takes all that run on smoothly from the one under it."""

    title = "Add Slot or Track"
    has_curve = True
    step_titles: ClassVar[dict[Step, str]] = {**JointTool.step_titles, "axis": "3  Pin", "curve": "4  Curve"}
    prompts: ClassVar[dict[Step, str]] = {
        **JointTool.prompts,
        "axis": "Click the pin, roller or ball that follows the curve.",
        "curve": "Click an edge along the slot or the track.",
    }
    last_prompt = f"Name it and press Enter. {CTRL}+click adds an edge."
    suggestions: ClassVar[dict[str, str]] = {"revolute": "slot", "slider": "track", "spherical": "pointOnCurve"}

    def __init__(self, session: Session, pane: ViewPane) -> None:
        self._picked: list[tuple[int, int]] = []  # leaves, and the numbers of their edges
        self.edges: tuple[Edge, ...] = ()
        self.is_reversed = self.is_on_child = False
        self._awaited: Pick | None = None  # the clicked edge, while the exact ones are read
        self._is_direction_open = False  # travel is yet to be turned towards the further end
        self._curve: GuideCurve | None = None
        self.guide: Guide | None = None
        self._background, self._progress = Background(session.post), Progress()
        self.reverse = icon_button("swap-horizontal", "Reverse the direction of travel", self._reverse)
        super().__init__(session, pane)

    @property
    def is_whole(self) -> bool:
        return super().is_whole and self.guide is not None

    @property
    def is_rough(self) -> bool:
        return super().is_rough or self._awaited is not None

    def more_rows(self) -> list[QWidget]:
        return [row(self.steps["curve"], self.reverse, grows=self.steps["curve"])]

    def load(self, name: str, title: str) -> MateEntry:
        mate = super().load(name, title)
        self.edges, self.is_reversed, self.is_on_child = mate.edges, bool(mate.reversed), mate.curve_on == "child"
        return mate

    def reset(self) -> None:
        self._forget_edges()
        super().reset()

    def end(self) -> None:
        super().end()
        self._forget_edges()

    def advance(self) -> None:
        if self.sides.fixed and self.sides.moving and self.axis.line:
            self.go_to("curve")
        else:
            super().advance()

    def refresh(self) -> None:
        self._trace()
        super().refresh()
        self.steps["curve"].show_step(
            self.step == "curve", count(len(self._picked or self.edges), "edge") * bool(self._picked or self.edges)
        )
        if self.guide and not self.guide.path.is_closed:
            next(iter(self.limits.rows.values())).offer(self.guide.ends)
        self.reverse.setEnabled(self.guide is not None)

    def mate(self) -> MateEntry:
        mate = super().mate()
        curve = mate.curve if mate.edges == self.edges else self.edges
        return replace(
            mate, curve=curve, curve_on="child" if self.is_on_child else None, reversed=self.is_reversed or None
        )

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        if self.step != "curve":
            return super().hover(position)
        pick = None if position is None else self._edge_at(position)
        is_taken = pick and (pick.leaf, pick.number) in self._picked and not is_adding()
        light_picks(self.axis.picker, self._awaited if is_taken else pick, self.axis.pick)
        return None if position is None else Qt.CursorShape.CrossCursor

    def click(self, position: QPointF) -> bool:
        if self.step != "curve":
            return super().click(position)
        if not (pick := self._edge_at(position)):
            return True
        edge = pick.leaf, pick.number
        if not (is_adding() and self._picked):
            self._picked = [(pick.leaf, number) for number in smooth_run(pick.mesh, pick.number)]
            self._is_direction_open, self.is_on_child = True, self._moves(pick.leaf)
        elif edge in self._picked:
            self._picked.remove(edge)
        else:
            self._picked.append(edge)
        self.edges, self._awaited = (), pick
        light_picks(self.axis.picker, pick, self.axis.pick)
        self.go_to("curve")
        self.say("Reading the exact edges…")
        self._background.forget()
        self._background.run(
            partial(edges_of, self.document, list(self._picked), self._progress), self._take, self._fail
        )
        return True

    def paint(self, painter: QPainter) -> None:
        holder = self.sides.moving[:1] if self.is_on_child else [self.sides.parent]
        leaves = [leaf for leaf, _ in self._picked] or [part.leaf_range.start for part in holder if part]
        if self._curve:
            delta = self.view.scene.drawn_frame.delta[leaves[0]] if leaves else np.eye(4)
            draw_curve(painter, self.view, self._curve, self.guide, delta)
        super().paint(painter)

    def _edge_at(self, position: QPointF) -> Pick | None:
        pick = self.axis.picker.at(position, ("edge",))
        return pick if pick and pick.number else None

    def _moves(self, leaf: int) -> bool:
        part, links = self.document.leaves[leaf], self.sides.links
        own_link = links.of(self.sides.moving[0]) if self.sides.moving else GROUND
        is_linked = links.of(part) == own_link not in (GROUND, links.of(self.sides.parent))
        return is_linked or any(holds(one, part) for one in self.sides.moving)

    def _take(self, edges: tuple[Edge, ...]) -> None:
        self.edges, self._awaited = edges, None
        light_picks(self.axis.picker, None, self.axis.pick)
        self.go_to(self.step)
        self.offer_name()
        self.follow_geometry()

    def _fail(self, error: UserError) -> None:
        self._take(())
        self._refuse(error)

    def _refuse(self, error: UserError) -> None:
        self.say(error.issue.with_remedy, is_refusal=True)

    def _trace(self) -> None:
        """Find the path that the joint would have, and say how long it is or why there is none."""
        self._curve = self.guide = None
        if not (self.edges and (line := self.axis.line)):
            return
        kind, pin = JOINT_KINDS[self.kind.currentData()], JointAxis(np.array(line.origin), unit(line.dir or (0, 0, 0)))
        try:
            self._curve = curve = curve_of(self.edges, self.document.selectors, self._progress)
            self.guide = guide = guide_of(kind, curve, pin, self.is_on_child, self.is_reversed)
        except UserError as error:
            self._refuse(error)
            return
        if self._is_direction_open:
            self._is_direction_open = False
            if not guide.path.is_closed and sum(guide.ends) < 0:
                self.is_reversed = not self.is_reversed
                self._trace()
                return
        lengths = self.session.length_unit
        low, high = (lengths.figure(round(end, 3)) for end in guide.ends)
        self.say(
            f"A lap is {lengths.text(guide.path.length)}."
            if guide.path.is_closed
            else f"It travels from {low} to {high} {lengths.name}."
        )

    def _reverse(self) -> None:
        self.is_reversed = not self.is_reversed
        self.refresh()

    def _forget_edges(self) -> None:
        self._progress.cancel()
        self._background.forget()
        self._picked, self.edges, self._progress = [], (), Progress()
        self._curve = self.guide = self._awaited = None
        self.is_reversed = self.is_on_child = self._is_direction_open = False
