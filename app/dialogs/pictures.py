"""File > Export > Snapshot and Video open these dialogs."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from ...base import limits
from ...core.clips.protocol import Clip
from ...core.document import Document
from ...core.timelines.timeline import has_camera
from ...export.pictures.job import SIZE_PROFILES
from ...export.pictures.running import check_snapshot
from ...export.request import FIRST_FRAME, MARKED, Request
from ...panels.widgets.basics import plain_label
from ...panels.widgets.fields import choice, named, number, side_by_side, whole_number
from ...viewer.camera import STANDARD_VIEWS
from ...viewer.display import MODES, mode_title
from . import on_screen
from .export_dialog import ExportDialog
from .span_fields import SpanFields

_KEPT_GROUPS = ("appearance", "clip", "exploded", "surfaces")  # when another style is chosen
_KEYED = "keyed"  # the camera that a timeline has keys for
_VIDEO_SIZES_PX = ((1280, 720), (1280, 960), (1080, 1080), (960, 1280), (720, 1280))  # the shapes that players know


class PictureDialog(ExportDialog):
    def add_picture_rows(self, camera: str, size_px: tuple[int, int]) -> None:
        views = {"As on screen": "screen", "From this side, fitted": "fitted"}
        self.camera = choice(views | {name.capitalize(): name for name in STANDARD_VIEWS}, camera)
        self.look = choice({"As on screen": "screen"} | {mode_title(mode): mode for mode in MODES})
        self.width_px, self.height_px = (whole_number(side, 1, limits.PICTURE_SIDE_PX, " px") for side in size_px)
        sizes = {"Full HD": (1920, 1080)} | {name: SIZE_PROFILES[name] for name in ("simple-square", "diagnostic")}
        sizes |= {"presentation": SIZE_PROFILES["presentation"], "4K": (3840, 2160)}
        self.sizes = choice({"{} × {}".format(*size): "{} {}".format(*size) for size in sizes.values()})
        self.sizes.setPlaceholderText("Common sizes")
        self.sizes.setCurrentIndex(-1)
        self.sizes.activated.connect(self._take_size)
        self.form.addRow("Camera", self.camera)
        self.form.addRow("Style", self.look)
        self.form.addRow("Size", side_by_side(named(self.width_px, "Width"), "×", named(self.height_px, "Height")))
        self.form.addRow("", named(self.sizes, "Common sizes"))

    def picture_options(self, clip: Clip | None) -> dict[str, Any]:
        camera, chosen = self.pane.view.scene.camera, self.camera.currentData()
        cameras = {"screen": on_screen.camera_keys(camera), "fitted": on_screen.heading_keys(camera)}
        display = self.pane.display_request
        if (mode := self.look.currentData()) != "screen":
            display = {key: value for key, value in display.items() if key in _KEPT_GROUPS} | {"mode": mode}
            if chosen in ("screen", _KEYED):  # the framing on screen holds only in its own projection
                display["camera"] = {"projection": self.pane.display.camera.projection}
        elif not self.pane.display.background.enabled:
            display = display | {"gradient": {"enabled": True}}
        size = {"width": self.width_px.value(), "height": self.height_px.value()}
        given = {} if chosen == _KEYED else {"camera": cameras.get(chosen, chosen)}
        return given | {"display": display, **size} | self.model_options(clip)

    def model_options(self, clip: Clip | None) -> dict[str, Any]:
        session = self.session
        return (
            session.pose_options(clip)
            | on_screen.hide_options(session)
            | on_screen.focus_options(session)
            | on_screen.up_options(session)
        )

    def check(self, document: Document, request: Request) -> list[str]:
        flags = {key: value for key, value in request.options.items() if key != "marks"}
        return check_snapshot(document, request.out, **flags)

    def _take_size(self) -> None:
        width, height = map(int, self.sizes.currentData().split())
        self.width_px.setValue(width)
        self.height_px.setValue(height)
        self.sizes.setCurrentIndex(-1)


class SnapshotDialog(PictureDialog):
    title = "Export Snapshot"

    def build(self) -> None:
        view = self.pane.view
        self.kind = choice({"Picture": None} | {f"Section on {plane}": plane for plane in ("XY", "XZ", "YZ")})
        self.offset = number(0, -1e9, 1e9)
        self.offset.show_length_in(self.session.length_unit)
        self.format = choice({"PNG": ".png", "SVG": ".svg"})
        self.transparent, self.labelled = QCheckBox("Transparent background"), QCheckBox("Print the view's name")
        self.form.addRow("Show", self.kind)
        self.form.addRow("Cut at", self.offset)
        self.form.addRow("Format", self.format)
        self.add_picture_rows("screen", (min(round(1200 * view.width() / view.height()), limits.PICTURE_SIDE_PX), 1200))
        self._marks = on_screen.marks_of(self.session, view)
        self._unpainted = self._marks and replace(self._marks, ink=b"")  # labels fit only the camera on screen
        self.marked = QCheckBox("Selection, measurements and other marks")
        self.marked.setChecked(self._marks is not None)
        self.form.addRow("", self.marked)
        self.form.addRow("", self.transparent)
        self.form.addRow("", self.labelled)
        self.kind.currentIndexChanged.connect(self._follow_kind)
        self._follow_kind()

    def suffix(self) -> str:
        return self.format.currentData() if self.kind.currentData() else ".png"

    def request(self) -> Request:
        options = self.picture_options(self.session.shown_clip) | on_screen.moment_options(self.session)
        if plane := self.kind.currentData():
            display = {key: value for key, value in options["display"].items() if key == "appearance"}
            options |= {"mode": "section", "section": f"{plane}:{self.offset.amount:g}", "display": display}
            del options["camera"]
        if self.transparent.isChecked():
            options["display"] = options["display"] | {"background": {"opacity": 0}}
        options["view_labels"] = self.labelled.isChecked()
        if self.marked.isChecked() and not plane:
            marks = self._marks if self.camera.currentData() == "screen" else self._unpainted
            return self.make_request(MARKED, options | {"marks": marks})
        return self.make_request("snapshot", options)

    def still(self) -> Request:
        return self.request()

    def _follow_kind(self) -> None:
        plane = self.kind.currentData()
        for row, is_for_sections in (
            (self.offset, True),
            (self.format, True),
            (self.camera, False),
            (self.look, False),
        ):
            self.form.setRowVisible(row, bool(plane) == is_for_sections)
        self.form.setRowVisible(self.marked, self._marks is not None and not plane)
        if plane:
            self.offset.set_amount(self.pane.view.scene.box[:, ("YZ", "XZ", "XY").index(plane)].mean())


class VideoDialog(PictureDialog):
    title = "Export Video"

    def build(self) -> None:
        self.span = SpanFields(self.form, self.session)
        self.format = choice({"MP4": "mp4", "GIF that loops": "gif", "GIF that plays once": "gif once"})
        self.quality = choice({name.capitalize(): name for name in ("draft", "review", "high")}, "review")
        self.form.addRow("Format", self.format)
        self.form.addRow("Quality", self.quality)
        self.add_picture_rows("fitted", (1280, 960))
        self.suits_motion = QCheckBox("Wide, square or tall, to suit the motion")
        self.suits_motion.setChecked(True)
        self._note = plain_label("The preview is the first frame, with room for the whole motion.", "muted", wrap=True)
        self._aspect: float | None = None  # of the motion in the last preview
        for widget in (self.suits_motion, self._note):
            self.form.addRow("", widget)
        for side in (self.width_px, self.height_px):
            side.valueChanged.connect(self._keep_size)
        self.preview.drawn.connect(self._take_aspect)
        self.suits_motion.toggled.connect(self._suit_motion)
        self.camera.currentIndexChanged.connect(self._follow_camera)
        self.span.clips.currentIndexChanged.connect(self._offer_keyed_camera)
        self._offer_keyed_camera()

    @property
    def _is_fitted(self) -> bool:
        return self.camera.currentData() not in ("screen", _KEYED)

    def _follow_camera(self) -> None:
        for widget in (self.suits_motion, self._note):
            self.form.setRowVisible(widget, self._is_fitted)

    def _take_aspect(self, result: dict[str, Any]) -> None:
        self._aspect = result["aspect"]
        self._suit_motion()

    def _suit_motion(self) -> None:
        """An export that is under way keeps the size that it was started with."""
        if (aspect := self._aspect) and self._is_fitted and self.suits_motion.isChecked() and self.settings.isEnabled():
            size_px = min(_VIDEO_SIZES_PX, key=lambda size: abs(math.log(size[0] / size[1] / aspect)))
            for side, length_px in zip((self.width_px, self.height_px), size_px, strict=True):
                with QSignalBlocker(side):
                    side.setValue(length_px)
            self.preview.show_request(self.still())

    def _keep_size(self) -> None:
        self.suits_motion.setChecked(False)

    def _offer_keyed_camera(self) -> None:
        is_offered = self.camera.itemData(0) == _KEYED
        if has_camera(self.span.clip) and not is_offered:
            self.camera.insertItem(0, "As the animation moves it", _KEYED)
            self.camera.setCurrentIndex(0)
        elif is_offered and not has_camera(self.span.clip):
            self.camera.setCurrentIndex(self.camera.currentIndex() or self.camera.findData("fitted"))
            self.camera.removeItem(0)

    def suffix(self) -> str:
        return "." + self.format.currentData()[:3]

    def request(self) -> Request:
        assert self.span.clip
        video = self.span.keys() | {"quality": self.quality.currentData()}
        video |= {"loop": False} if self.format.currentData() == "gif once" else {}
        options = self.picture_options(self.span.clip) | self.session.clip_options(self.span.clip) | {"video": video}
        return self.make_request("snapshot", options)

    def still(self) -> Request:
        request = self.request()
        return replace(request, command=FIRST_FRAME, options={**request.options, "video": self.span.keys()})
