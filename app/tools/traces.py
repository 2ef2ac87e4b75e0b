"""A named point shows its whole path in a sweep or a timeline, and otherwise the trail that it leaves."""

from collections import defaultdict, deque
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPainter

from ...base.issues import UserError
from ...core.model.geometry import Floats
from ...core.model.mesh import Mesh
from ...core.motion.paths import paths_in
from ...core.motion.playing import Motion, SweepClip
from ...core.session import Session
from ...core.timelines.timeline import Timeline
from ...viewer.backend import HelperMesh
from ...viewer.qt import inking
from ...viewer.qt.tool import Tool
from .. import settings
from ..layout.view_pane import ViewPane

_COLORS = ("#F0641E", "#1F9E55", "#C838A8", "#12A5C4")
_LONGEST_TRAIL = 1500
_LONGEST_STEP = 0.06  # of the model's size; after a longer jump, the way between is not known
_MOST_NAMED = 4
_PAUSE_MS = 200


class Traces(Tool):
    is_in_snapshots = True

    def __init__(self, session: Session, pane: ViewPane) -> None:
        self._session, self._pane = session, pane
        self._trails: dict[str, deque[Floats]] = defaultdict(lambda: deque(maxlen=_LONGEST_TRAIL))
        self._points: dict[str, Floats] = {}
        self._is_ready = False
        self._traced: object = None  # what the timeline's paths depend on
        self._pause = QTimer(pane, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._trace_timeline)
        pane.closing.connect(self._pause.stop)
        pane.model_shown.connect(self._follow_model)
        session.playback.chosen.connect(self.clear)
        session.frame_changed.connect(self._extend)

    def toggle(self) -> None:
        settings.TRACES.set(not settings.TRACES.get())
        self.clear()

    def clear(self) -> None:
        document = self._session.document
        if not (self._is_ready and document and document.assembly.is_same_model(self._pane.view.scene.assembly)):
            return
        self._trails.clear()
        self._points = self._session.points() if settings.TRACES.get() else {}
        self._pane.view.show_tool(self, bool(self._points))
        clip = self._session.playback.clip
        if not (self._points and isinstance(clip, Timeline)):
            self._traced = None
            self._draw(clip.sweep.points if self._points and isinstance(clip, SweepClip) else {}, np.inf)
        self._extend()

    def paint(self, painter: QPainter) -> None:
        if self._pane.view.scene.display.exploded.enabled or self._session.frame.explode:
            return
        for index, (name, point) in enumerate(self._points.items()):
            at, color = self._pane.view.position_of(point), _COLORS[index % len(_COLORS)]
            inking.dot(painter, at, color)
            if len(self._points) <= _MOST_NAMED:
                inking.tag(painter, at, name, color)

    def _follow_model(self) -> None:
        self._is_ready = True
        self.clear()

    def _extend(self) -> None:
        if not self._points:
            return
        self._points = self._session.points()
        if isinstance(clip := self._session.playback.clip, Timeline):
            self._follow_timeline(clip)
        elif not isinstance(clip, SweepClip):
            for name, point in self._points.items():
                self._trails[name].append(point)
            size_mm = float(np.linalg.norm(np.ptp(self._pane.view.scene.box, axis=0)))
            self._draw({name: np.array(trail) for name, trail in self._trails.items()}, _LONGEST_STEP * size_mm)

    def _follow_timeline(self, clip: Timeline) -> None:
        """The paths are slow, so they wait until the timeline's keys, and the sliders it leaves alone, are at rest."""
        session, moved = self._session, clip.moved
        others = {name: value for name, value in session.pose.items() if name not in moved}
        if (wanted := (session.document and session.document.linkage, clip.tracks, clip.loop, others)) != self._traced:
            self._traced = wanted
            self._draw({}, np.inf)
            self._pause.start()

    def _trace_timeline(self) -> None:
        session, clip = self._session, self._session.playback.clip
        if self._traced and session.document and isinstance(clip, Timeline) and clip.dofs:
            with suppress(UserError):  # playback says why it cannot be played from this pose
                self._draw(paths_in(Motion(session.document, session.pose, clip)), np.inf)

    def _draw(self, paths: dict[str, Floats], longest_step_mm: float) -> None:
        helpers = []
        for index, path in enumerate(paths.values()):
            starts = np.flatnonzero(np.linalg.norm(np.diff(path, axis=0), axis=1) < longest_step_mm)
            empty, lines = np.zeros(0, int), np.column_stack([starts, starts + 1])
            mesh = Mesh(path, 0 * path, empty.reshape(0, 3), np.zeros(1, int), empty, curves=lines)
            helpers.append(HelperMesh(mesh, _COLORS[index % len(_COLORS)]))
        self._pane.view.show_helpers("traces", helpers)
