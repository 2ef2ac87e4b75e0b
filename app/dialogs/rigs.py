"""File > Export > Web Page, ROS Package and MuJoCo Model open these dialogs."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from ...core.clips.protocol import Clip
from ...core.document import Document
from ...core.motion.playing import SweepClip
from ...export.meshes.request import PACKAGE_ENDING, SUFFIXES
from ...export.request import Request
from ...export.rigs.building import check_request
from ...export.rigs.robot.gearing import is_usually_rigid
from ...panels.widgets.basics import ElidedLabel, plain_label, scroll_area
from ...panels.widgets.fields import choice, named
from . import on_screen
from .meshes import MeshDialog

_COUPLINGS_IN_VIEW = 4
_NAME_PX = 110


class RigDialog(MeshDialog):
    most_notes = None  # each names something that the format cannot hold
    command = ""
    summary = ""  # of what it writes

    def build(self) -> None:
        self.notice.setProperty("role", "warning")
        summary = plain_label(self.summary, wrap=True)
        summary.setContentsMargins(0, 0, 0, 8)
        self.form.addRow(summary)
        self.add_own_rows()
        self.add_mesh_rows()

    def add_own_rows(self) -> None:
        raise NotImplementedError

    def suffix(self) -> str:
        return SUFFIXES[self.command]

    def request(self) -> Request:
        return self.make_request(f"{self.command} build", self.export_options() | on_screen.up_options(self.session))

    def still(self) -> Request:
        still = super().still()
        return replace(still, options={**still.options, "display": {"appearance": self.pane.display.appearance}})

    def check(self, document: Document, request: Request) -> list[str]:
        return check_request(self.command, document, request.out, **request.options)


class PageDialog(RigDialog):
    title = "Export Web Page"
    command = "html"
    summary = "One file with the model, its sliders and its clips. It opens in any browser, and needs no network."

    def add_own_rows(self) -> None:
        """A sweep is in no file, so the page has it only if it is chosen here."""
        clips, shown = self.session.clips, self.session.playback.clip
        playing = [(f"Playing {self.session.length_unit.say(clip.label)}", clip.id) for clip in clips.values()]
        self.opening = choice([("Standing still", None), *playing], shown.id if isinstance(shown, SweepClip) else None)
        self.form.addRow("It opens", self.opening)
        self.form.setRowVisible(self.opening, bool(clips))

    def clip(self) -> Clip | None:
        return self.session.clips.get(self.opening.currentData())

    def export_options(self) -> dict[str, Any]:
        clip = self.clip()
        return super().export_options() | (self.session.clip_options(clip) if clip else {})


class RobotDialog(RigDialog):
    def build(self) -> None:
        super().build()
        self.posed.setChecked(False)  # a robot's zero is the model as written
        self.form.setRowVisible(self.posed, False)

    def add_own_rows(self) -> None:
        self._usual = {one.name: is_usually_rigid(self.document, one.name) for one in self.document.graph.couplings}
        self.couplings = {
            name: named(choice({"Rigid gearing": True, "Leaves its joints free": False}, is_rigid), name)
            for name, is_rigid in self._usual.items()
        }
        if not self.couplings:
            return
        area, rows = scroll_area(), QWidget()
        form = QFormLayout(rows)
        form.setContentsMargins(0, 0, 0, 0)
        for name, box in self.couplings.items():
            label = ElidedLabel(name)
            label.setFixedWidth(_NAME_PX)
            form.addRow(label, box)
        area.setWidget(rows)
        area.setFixedHeight(round(rows.sizeHint().height() * min(1, _COUPLINGS_IN_VIEW / len(self.couplings))))
        self.form.addRow(plain_label("COUPLINGS", "heading"))
        self.form.addRow(area)
        self.form.addRow(plain_label("MESHES", "heading"))

    def export_options(self) -> dict[str, Any]:
        options = super().export_options()
        for name, box in self.couplings.items():
            if box.currentData() != self._usual[name]:
                options.setdefault("rigid" if box.currentData() else "free", []).append(name)
        return options


class UrdfDialog(RobotDialog):
    title = "Export ROS Package"
    name_ending = PACKAGE_ENDING
    command = "urdf"
    summary = "A ROS 2 package: a URDF with masses, limits and gearing, its meshes, and a launch file for RViz."


class MjcfDialog(RobotDialog):
    title = "Export MuJoCo Model"
    command = "mjcf"
    summary = "An MJCF file with masses, closed loops, gearing, actuators and presets, and a folder of meshes."
