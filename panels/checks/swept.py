"""This page finds the space that the selected part passes through."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.session import Session
from ..widgets.basics import ElidedLabel
from .controls import OptionalLength, button, frames_field, row
from .page import Page

if TYPE_CHECKING:
    from ...core.checks.clash.swept import SweptVolume


class SweptPage(Page):
    idle_headline = "Not built"
    idle_text = "Unites the placements of a part or a group through the clip or sweep on the playbar."

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.checks.swept)
        self.subject = ElidedLabel()
        self.run_button = button("Build", self.run, is_primary=True)
        self.frames = frames_field()
        tip = "Add placements between the frames, until the part moves no further than this from one to the next."
        self.max_travel = OptionalLength(session, "Max travel", "Any", tip)
        self.save_button = button("Save…", self._ask_where, "Save it as STL or GLB.")
        self.clear_button = button("Clear", self.check.clear, "Take it out of the view.")
        self.column.addLayout(row(self.subject, self.run_button))
        self.column.addLayout(row(self.frames, "Max travel", self.max_travel))
        self.column.addLayout(self.verdict)
        buttons = row(self.save_button, self.clear_button)
        buttons.addStretch()
        self.column.addLayout(buttons)
        self.column.addWidget(self.notice)
        self.column.addStretch()
        session.marking.selection_changed.connect(self.refresh)
        self.refresh()

    def run(self) -> None:
        if self.run_button.isEnabled():
            (part,) = self.session.marking.selection
            self.session.checks.swept.run(part, self.frames.value(), self.max_travel.amount or None)

    def refresh(self) -> None:
        super().refresh()
        selection, clip = self.session.marking.selection, self.session.playback.clip
        if clip is None:
            self.subject.setText("Choose a clip, or make a sweep")
        elif len(selection) != 1:
            self.subject.setText("Select one part or group")
        else:
            self.subject.setText(f"{selection[0].name} through {self.session.length_unit.say(clip.label)}")
        self.run_button.setEnabled(clip is not None and len(selection) == 1)
        self.save_button.setEnabled(self.check.result is not None and not self.check.is_stale)
        self.clear_button.setEnabled(self.check.result is not None)

    def _ask_where(self) -> None:
        assert self.session.document
        assert self.check.result
        model = self.session.document.path
        save = partial(_save, self.check.result.found, model)
        kinds, name = ["STL (*.stl)", "GLB (*.glb)"], f"{model.stem}-swept.stl"
        self.ask_for_file("Save the swept volume", kinds, lambda path: self.attempt(lambda: save(path)), name)


def _save(swept: "SweptVolume", model: Path, path: Path) -> str:
    from ...export.meshes.swept import save_swept, swept_path

    save_swept(swept, swept_path(path, model))
    return f"Saved {path.name}."
