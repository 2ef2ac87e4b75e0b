"""File > Export > Annotated STEP opens this dialog."""

from PySide6.QtWidgets import QCheckBox

from ...base import files
from ...base.issues import UserError
from ...base.wording import count
from ...core.document import Document
from ...export.request import Request
from ...panels.widgets.basics import plain_label, scroll_area
from . import on_screen
from .export_dialog import ExportDialog


class AnnotateDialog(ExportDialog):
    title = "Export Annotated STEP"
    name_ending = "-moving"

    def build(self) -> None:
        from ...export.annotating.building import sidecar_losses

        self._refusal: UserError | None = None
        try:
            self._losses = sidecar_losses(self.document)
        except UserError as error:
            self._losses, self._refusal = [], error
        about = "Writes a STEP file and, beside it, a sidecar with the joints, presets, materials and clips, which cadgen reads too."  # noqa: E501
        self.canonical = QCheckBox("Write the STEP anew, as one file in mm (loses PMI)")
        self.losses = plain_label("\n\n".join(issue.message for issue in self._losses), wrap=True)
        self.form.addRow(plain_label(about, "muted", wrap=True))
        self.form.addRow(self.canonical)
        if self._losses:
            area = scroll_area(self.losses)
            area.setFixedHeight(210)
            self.losses.setAlignment(self.form.formAlignment())
            self.form.addRow(
                plain_label(f"A sidecar cannot hold everything: {count(len(self._losses), 'change')}", "name")
            )
            self.form.addRow(area)
        elif not self._refusal:
            self.form.addRow(plain_label("The sidecar will hold everything.", "name"))

    def suffix(self) -> str:
        return ".step"

    def request(self) -> Request:
        return self.make_request("step build", {"inherit": True, "canonical": self.canonical.isChecked()})

    def still(self) -> Request:
        camera, display = (
            on_screen.heading_keys(self.pane.view.scene.camera),
            {"appearance": self.pane.display.appearance},
        )
        return self.make_request("snapshot", {"camera": camera, "display": display})

    def check(self, document: Document, request: Request) -> list[str]:
        from ...export.annotating.arguments import step_path

        if self._refusal:
            raise self._refusal
        if files.real(step_path(request.out)) == files.real(self.document.path):
            raise UserError("export.file", f"{request.out.name} is the model itself.", "Give the copy another name.")
        return [*map(str, self._losses), *map(str, self.document.issues)]

    def _in_brief(self, warnings: list[str]) -> list[str]:
        """The losses have a list of their own."""
        return super()._in_brief(warnings[len(self._losses) :])
