"""The view follows a timeline's camera, and gives the timeline its own when that is keyed."""

from dataclasses import replace

from ...core.clips.protocol import Shot
from ...core.session import Session
from ...sidecar.mech.timelines import CameraKey
from ..layout.view_pane import ViewPane
from .strip import StripTool

_EXPLODED = 0.5  # unless the Explode tool is open with an amount of its own


class Director:
    """The view goes to a shot only when that changes, or play begins. In between, the user may look around."""

    def __init__(self, session: Session, pane: ViewPane, explode_tool: StripTool) -> None:
        self._session, self._pane, self._explode_tool = session, pane, explode_tool
        self._animating = session.animating
        self._shot: Shot | None = None
        self._was_playing = self._is_ready = False
        self._animating.recorder.view = self.view_key
        session.document_leaving.connect(self._leave)
        pane.model_shown.connect(self._follow_model)
        session.frame_changed.connect(self._follow)
        session.playback.changed.connect(self._follow_playback)
        self._animating.camera_followed.connect(self._follow_afresh)

    def view_key(self) -> CameraKey:
        """The target is put at the model's depth, so that a turn from key to key goes round the model."""
        scene = self._pane.view.scene
        shot = scene.camera.focused_on(scene.box.mean(axis=0)).as_shot(scene.up)
        assert shot.target and shot.half_height_mm
        azimuth, elevation = (round(angle or 0.0, 2) + 0.0 for angle in (shot.azimuth_deg, shot.elevation_deg))
        x, y, z = (round(coordinate, 3) + 0.0 for coordinate in shot.target)
        return CameraKey(azimuth, elevation, (x, y, z), float(f"{shot.half_height_mm:.5g}"))

    def new_turntable(self) -> None:
        self._animating.new_turntable(self._turntable_key())
        self._session.playback.toggle()

    def add_turntable(self) -> None:
        self._animating.adding(lambda _: self._animating.add_turntable(self._turntable_key()))

    def new_explosion(self) -> None:
        depth, amount = self._pane.display.exploded.depth, self._take_amount()
        self._animating.new_explosion(amount, depth)
        self._fit_exploded(amount)
        self._session.playback.toggle()

    def explode(self) -> None:
        shown, amount = self._pane.display.exploded, self._take_amount()
        with self._session.history.one_step():
            self._animating.adding(lambda recorder: recorder.explode(amount))
            if shown.enabled:
                self._animating.set_explode_depth(shown.depth)
        if not self._session.frame.shot:
            self._fit_exploded(amount)

    def _turntable_key(self) -> CameraKey:
        """With no target and no zoom, the view keeps its own, and a video is fitted to the whole turn."""
        self._pane.view.fit_all_round()
        key = self.view_key()
        return CameraKey(key.azimuth, key.elevation)

    def _take_amount(self) -> float:
        """The tool is closed, since its amount would hide the timeline's."""
        exploded = self._pane.display.exploded
        self._explode_tool.close()
        return exploded.amount if exploded.enabled and exploded.amount else _EXPLODED

    def _fit_exploded(self, amount: float) -> None:
        view, frame = self._pane.view, self._session.frame
        entry = self._animating.entry
        view.show_frame(replace(frame, explode=amount, explode_depth=entry and entry.explode_depth))
        view.fit()
        view.show_frame(frame)

    def _leave(self) -> None:
        self._is_ready = False

    def _follow_model(self, reloaded: bool) -> None:
        self._is_ready = True
        self._follow() if reloaded else self._follow_afresh()

    def _follow_playback(self) -> None:
        was_playing, self._was_playing = self._was_playing, self._session.playback.playing
        if self._was_playing and not was_playing:
            self._follow_afresh()

    def _follow_afresh(self) -> None:
        self._shot = None
        self._follow()

    def _follow(self) -> None:
        if not self._is_ready:
            return
        before, self._shot = self._shot, self._session.frame.shot
        if self._shot and self._shot != before and self._animating.follows_camera:
            self._pane.view.take_shot(self._shot)
