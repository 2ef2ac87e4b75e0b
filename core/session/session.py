"""A session has all that can change in one window. Panels know it and never each other."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from msgspec.structs import replace
from psygnal import Signal

from ...base.background import Post
from ...base.issues import Issue
from ...base.lengths import MM, LengthUnit, unit_named
from ...sidecar.mech.fields import UpAxis
from ...sidecar.mech.model import EMPTY, MechFile
from ..solver.linkage import Move
from ..timelines.resolving import is_of_timeline
from .aids import PosingAids
from .animating import Animating
from .checking import Checks
from .editing import Editing
from .finding import Finding
from .history import History
from .loader import Loader, Start
from .posing import Controls
from .state import ModelState
from .sweeping import Sweeping
from .weighing import Weighing


class Session(ModelState):
    """A session adds to the model's state the parts that work on it, which know only that state."""

    length_unit_changed = Signal(LengthUnit)

    def __init__(self, post: Post, wait_until_ready: Callable[[], object] = lambda: None) -> None:
        super().__init__(post)
        self.length_unit = MM  # as lengths are shown and typed; every value is in millimetres
        self.editing = Editing()
        self.loader = Loader(self, self.editing, wait_until_ready)
        self.checks = Checks(self, self.set_mech)
        self.weighing = Weighing(self)
        self.history = History(self, self.loader.set_mech)
        self.sweeping = Sweeping(self)
        self.animating = Animating(self, self.history, self.editing, self.set_mech)
        self.aids = PosingAids(self, self.checks)
        self.finding = Finding(self, self.set_mech)

    @property
    def issues(self) -> tuple[Issue, ...]:
        return (*self.checks.issues, *self.model_issues)

    @property
    def is_unsaved(self) -> bool:
        return self.editing.is_unsaved(self.document)

    def open(self, path: Path, start: Start | None = None) -> None:
        self.loader.open(path, start or Start())

    def reload(self) -> None:
        """Keep the pose, time, selection and visibility. If the files cannot be read, keep the last good model."""
        if self.document:
            self.loader.reload(self.document.path)

    def set_mech(self, mech: MechFile) -> None:
        """Show the model with another mechanism file, as a reload would. Nothing is saved; a broken one raises."""
        self.loader.set_mech(replace(mech, up=self.up) if mech.up is None and self.up != "z" else mech)

    def set_up(self, up: UpAxis) -> None:
        """Stand the model on another axis. For a model with a rig, that is an edit to the rig."""
        assert self.document
        if (mech := self.document.mech) and mech != EMPTY and up != self.document.up:
            self.loader.set_mech(replace(mech, up=up))
        elif up != self.up:
            self.up = self.loader.unrigged_up = up
            self.up_changed.emit()

    def set_length_unit(self, name: str) -> None:
        if (unit := unit_named(name)) != self.length_unit:
            self.length_unit = unit
            self.weighing.set_units(self.weighing.units._replace(lengths=unit))
            self.length_unit_changed.emit(unit)

    def pass_change_points(self, passes: bool) -> None:
        """Choose whether moves carry straight on through change points. It is an edit of the mechanism file."""
        assert self.document
        self.set_mech(replace(self.document.mech or EMPTY, change_points="straight" if passes else None))

    @property
    def has_other_drivers(self) -> bool:
        """This is true if the sliders on screen are not those that the mechanism file would give."""
        if not (self.document and self.preferred_drivers):
            return False
        return self.controls.followers != Controls(self.document).followers

    def keep_drivers(self) -> None:
        """Make the sliders on screen the rig's own, which is what exports go by. It is an edit."""
        assert self.document
        mech = self.document.mech or EMPTY
        wanted = dict.fromkeys((*self.preferred_drivers, *mech.drivers))
        self.set_mech(replace(mech, drivers=tuple(dof for dof in wanted if dof not in self.controls.followers)))

    def close(self) -> None:
        self.loader.close()
        self.sweeping.task.close()
        self.finding.task.close()
        self.weighing.close()
        self.checks.close()
        self.playback.choose(None)
        self.footprints.adopt({})
        if self.document:
            self.document.close()

    def drive(self, dof: str, value: float) -> None:
        """Move a DOF as far towards the value as it goes. A clip that was moving it gives way."""

        def take(move: Move, is_continued: bool = False) -> None:
            with self.history.amending() if is_continued else nullcontext():
                self.take(move, dof)

        if self.document and self.playback.sets(dof, self.document.dofs[dof].driven_by):
            self.keep_clip_values()
        if self.checks.live.stops:
            self.checks.live.drive(dof, value, take)
        else:
            take(self.controls.drag(self.pose, dof, value))

    def reveal(self, issue: Issue) -> None:
        """Go to the issue's clip and time, and single out its parts."""
        if issue in self.checks.entries:
            self.checks.reveal(issue)
            return
        if is_of_timeline(issue):
            self.animating.open(issue.place.clip, issue.place.time_s or 0.0)
        elif clip := self.clip_of(issue):
            self.playback.playing = False
            self.playback.choose(clip, issue.place.time_s or 0.0)
        self.single_out(self.parts_of(issue))
