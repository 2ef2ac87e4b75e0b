"""A picker finds the vertex, edge or face under the cursor for a tool, and lights it in the view."""

from collections.abc import Collection, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.frames.frame import Frame
from ...core.measuring.figures import Figure, figure_of
from ...core.measuring.picks import Kind, Pick
from ...core.measuring.snapping import FEATURES, Sight, snap
from ...core.model.creases import area_vectors
from ...core.model.geometry import Floats, unit
from ...core.model.mesh import Mesh
from ...core.session import Session
from ...core.session.measuring.tables import Tables
from ...viewer.backend import HelperMesh
from ...viewer.qt import inking
from ..layout.view_pane import ViewPane

_LIFT_PX = 0.6  # of a lit face off the real one
_SUNK_PX = 1.5  # how far behind the surface a point still counts as seen


class Picker:
    """A tool owns a picker, and calls `at` from its `hover` and `click`, `light` with what to show, and `paint`."""

    def __init__(self, session: Session, pane: ViewPane) -> None:
        self._session, self._pane = session, pane
        self.tables = Tables(session.post)
        self._lit: tuple[tuple[Pick, str], ...] = ()
        self._shown_helpers: tuple[Sequence[object], Frame | None] = ([], None)
        pane.model_shown.connect(self._adopt)
        pane.closing.connect(self._close)
        session.frame_changed.connect(self._show_helpers)

    def at(self, position: QPointF, kinds: Collection[Kind] = FEATURES) -> Pick | None:
        """Return what is meant at a position in the view. Its part's table is sent for."""
        view, document = self._pane.view, self._session.document
        assert document
        scene = view.scene
        shown, has_numbers = scene.shown & (scene.frame.opacity > 0), document.shapes is not None
        seeing = (self.pixels, lambda points: points @ -scene.camera.axes[2], self._is_visible)
        sight = Sight(scene.assembly, scene.drawn_frame, scene.leaf_boxes, shown, has_numbers, *seeing)
        pick = snap(sight, np.array([position.x(), position.y()]), view.pick(position), kinds)
        if pick:
            self.tables.is_waiting(pick)
        return pick

    def figure(self, pick: Pick) -> Figure:
        """Return the pick's figure in the pose on screen, but never exploded."""
        return self.tables.figure(pick, self._session.frame)

    def drawn_shift(self, pick: Pick) -> Floats:
        """Return how far exploding has moved the pick's part."""
        scene = self._pane.view.scene
        return scene.drawn_frame.delta[pick.leaf, :3, 3] - scene.frame.delta[pick.leaf, :3, 3]

    def light(self, picks: Sequence[tuple[Pick, str]]) -> None:
        """Show these, each in its colour, in place of those before. They follow their parts."""
        self._lit = tuple(picks)
        self._show_helpers()

    def paint(self, painter: QPainter) -> None:
        self._show_helpers()  # exploding sends no signal
        scene = self._pane.view.scene
        for pick, color in self._lit:
            if not scene.shown[pick.leaf] or not (pick.is_point or pick.is_on_edge):
                continue
            if pick.kind in ("edge", "centre"):
                ends = self.pixels(pick.points(scene.assembly, scene.drawn_frame))[pick.cells].reshape(-1, 4)
                lines = [QLineF(*row) for row in ends[np.isfinite(ends).all(axis=1)].tolist()]
                width = 3 if pick.kind == "edge" else 1.5
                for ink, extra in (("white", 2), (color, 0)):
                    painter.setPen(QPen(QColor(ink), width + extra, c=Qt.PenCapStyle.RoundCap))
                    painter.drawLines(lines)
            if pick.is_point:
                spot = figure_of(pick, scene.assembly, scene.drawn_frame).spot
                inking.dot(painter, self._pane.view.position_of(spot), color, 5)

    def pixels(self, points: Floats) -> Floats:
        """Return `ModelView.position_of` for an array of points. Those behind the eye are NaN."""
        view = self._pane.view
        camera = view.scene.camera
        is_ahead = camera.spread * ((points - camera.target) @ camera.axes[2]) < camera.half_height_mm
        ahead = np.where(np.asarray(is_ahead)[..., None], points, np.nan)
        return camera.project(ahead) * (view.height() / 2, -view.height() / 2) + (view.width() / 2, view.height() / 2)

    def _is_visible(self, point: Floats) -> bool:
        view = self._pane.view
        slack_mm, cut = _SUNK_PX * view.pixel_mm(point), self._cut()
        if cut is not None and cut[:3] @ point + cut[3] > slack_mm:
            return False
        hit = view.pick(view.position_of(point))
        return hit is None or (hit.point - point) @ view.scene.camera.axes[2] <= slack_mm

    def _cut(self) -> Floats | None:
        from ...viewer.cutting import cutting_plane

        scene = self._pane.view.scene
        clip = scene.display.clip
        return (
            cutting_plane(clip, scene.box if scene.reference_box is None else scene.reference_box).from_world[2]
            if clip.enabled
            else None
        )

    def _adopt(self, _reloaded: bool) -> None:
        old, new = self.tables.document, self._session.document
        self.tables.adopt(new)
        if not (old and new and old.assembly.is_same_model(new.assembly)):
            self.light(())

    def _close(self) -> None:
        self.tables.adopt(None)
        self.light(())

    def _show_helpers(self) -> None:
        """Faces go into the scene, so that what is in front of them hides them."""
        is_outdated = self._lit and self.tables.document is not self._session.document  # until `_adopt`
        if is_outdated or not (self._lit or self._shown_helpers[0]):
            return
        view = self._pane.view
        faces = [
            (pick, color) for pick, color in self._lit if pick.kind in ("face", "part") and view.scene.shown[pick.leaf]
        ]
        state = ([(pick.key, color) for pick, color in faces], view.scene.drawn_frame if faces else None)
        if state != self._shown_helpers:
            self._shown_helpers = state
            view.show_helpers(
                f"picker {id(self)}", [HelperMesh(self._lifted(pick), color, 0.6) for pick, color in faces]
            )

    def _lifted(self, pick: Pick) -> Mesh:
        view = self._pane.view
        points, cells = pick.points(view.scene.assembly, view.scene.drawn_frame), pick.cells
        if np.linalg.det(view.scene.drawn_frame.delta[pick.leaf] @ view.scene.assembly.placements[pick.leaf]) < 0:
            cells = cells[:, ::-1]
        normals = np.zeros_like(points)
        np.add.at(normals, cells, area_vectors(points, cells)[:, None])
        normals = unit(normals)
        points = points + _LIFT_PX * view.pixel_mm(points[0]) * normals
        starts = np.array([0, len(cells)])
        return Mesh(points.astype(np.float32), normals.astype(np.float32), cells.astype(np.int32), starts, starts[:1])
