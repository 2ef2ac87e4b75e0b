"""File > Export > GLB and Mesh open these dialogs."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox

from ...base.issues import UserError
from ...core.clips.protocol import Clip
from ...core.document import Document
from ...core.kinematics.dofs import UNIT_SUFFIXES
from ...export.meshes import check_request
from ...export.meshes.request import EXPORT_TOLERANCE
from ...export.request import Request
from ...panels.widgets.fields import choice, number
from . import on_screen
from .export_dialog import ExportDialog
from .span_fields import SpanFields

_USUAL_ANGLE_DEG = round(math.degrees(EXPORT_TOLERANCE.angle_rad), 1)


class MeshDialog(ExportDialog):
    title = "Export Mesh"

    def build(self) -> None:
        self.format = choice({"STL": "stl", "3MF, with colours": "3mf"})
        self.form.addRow("Format", self.format)
        self.add_mesh_rows()

    def add_mesh_rows(self) -> None:
        self.chord = number(100 * EXPORT_TOLERANCE.chord, 0.001, 5, " % of each part's size")
        self.angle = number(_USUAL_ANGLE_DEG, 0.3, 179.9, UNIT_SUFFIXES["deg"], 1)
        self.posed, self.visible_only = QCheckBox("In the pose on screen"), QCheckBox("Only the parts on screen")
        for box, applies in (
            (self.posed, self.session.pose_options(self.session.playback.clip) or self.session.pose_options()),
            (self.visible_only, on_screen.hide_options(self.session)),
        ):
            box.setChecked(bool(applies))
            box.setEnabled(bool(applies))
        self.form.addRow("Mesh error", self.chord)
        self.form.addRow("Mesh angle", self.angle)
        self.form.addRow("", self.posed)
        self.form.addRow("", self.visible_only)

    def suffix(self) -> str:
        return f".{self.format.currentData()}"

    def clip(self) -> Clip | None:
        return None

    def model_options(self) -> dict[str, Any]:
        options = self.session.pose_options(self.clip()) if self.posed.isChecked() else {}
        return options | (on_screen.hide_options(self.session) if self.visible_only.isChecked() else {})

    def export_options(self) -> dict[str, Any]:
        angle_deg = self.angle.value()
        angle_rad = EXPORT_TOLERANCE.angle_rad if angle_deg == _USUAL_ANGLE_DEG else round(math.radians(angle_deg), 5)
        tolerances = {"mesh_tolerance": round(self.chord.value() / 100, 8), "mesh_angular_tolerance": angle_rad}
        return tolerances | self.model_options()

    def request(self) -> Request:
        return self.make_request(f"{self.suffix()[1:]} build", self.export_options())

    def still(self) -> Request:
        display: dict[str, Any] = {"appearance": self.pane.display.appearance, "edges": {"enabled": False}}
        display |= {"surfaces": {"colorMode": "single"}} if self.suffix() == ".stl" else {}
        options = {"camera": on_screen.heading_keys(self.pane.view.scene.camera), "display": display}
        return self.make_request("snapshot", options | self.model_options())

    def check(self, document: Document, request: Request) -> list[str]:
        return check_request(self.suffix()[1:], document, request.out, **request.options)


class GlbDialog(MeshDialog):
    title = "Export GLB"

    def build(self) -> None:
        self.span = SpanFields(self.form, self.session, may_be_static=True)
        self.drops = {
            "opacity": QCheckBox("Freeze fades at the start"),
            "visible": QCheckBox("Freeze showing and hiding"),
        }
        self.deform = choice({"Stop, and tell me": "refuse", "Bend, as morph targets": "morph", "Stay at rest": "rest"})
        self.deform_tolerance = number(1, 0.01, 10, decimals=2)
        self.deform_tolerance.show_length_in(self.session.length_unit)
        for box in self.drops.values():
            self.form.addRow("", box)
        self.form.addRow("If tubes bend", self.deform)
        self.form.addRow("Bend error", self.deform_tolerance)
        self.add_mesh_rows()
        self.span.clips.currentIndexChanged.connect(self._show_rows)
        self.deform.currentIndexChanged.connect(self._show_rows)
        self._was_refused = False
        self.session.footprints.surveyed.connect(self._show_rows)
        self.finished.connect(lambda: self.session.footprints.surveyed.disconnect(self._show_rows))
        self._show_rows()

    def suffix(self) -> str:
        return ".glb"

    def clip(self) -> Clip | None:
        return self.span.clip

    def export_options(self) -> dict[str, Any]:
        common = super().export_options() | on_screen.up_options(self.session)
        if self.span.clip is None:
            return common
        options = self.session.clip_options(self.span.clip)
        animation = ({"clip": options["animation"]} if "animation" in options else {}) | self.span.keys()
        if dropped := [effect for effect, box in self.drops.items() if box.isChecked()]:
            animation["drop"] = dropped
        if (deform := self.deform.currentData()) != "refuse":
            animation["deform"] = deform
        if deform == "morph":
            animation["deformTolerance"] = self.deform_tolerance.amount
        return common | options | {"animation": animation}

    def still(self) -> Request:
        still = super().still()
        clip = self.span.clip
        moment = self.session.clip_options(clip) | {"time": self.span.start.value()} if clip else {}
        return replace(still, options={**still.options, **moment})

    def _failed(self, error: UserError) -> None:
        """The export looks at every frame, and may have met an effect that the survey missed."""
        self._was_refused |= error.issue.code in ("glb.effect", "glb.deform")
        self._show_rows()
        super()._failed(error)

    def _show_rows(self) -> None:
        """Ask only about what the clip does."""
        rows, clip = {**self.drops, "deform": self.deform}, self.span.clip
        effects = () if clip is None else rows if self._was_refused else self.session.footprints.effects_of(clip)
        for effect, row in rows.items():
            self.form.setRowVisible(row, effect in effects)
        self.form.setRowVisible(self.deform_tolerance, "deform" in effects and self.deform.currentData() == "morph")
