"""A request is an export as data. The dialogs make one, and the export worker runs it as the command line would."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ..base import files
from ..base.issues import UserError
from ..base.json_flags import as_pairs
from ..base.progress import Progress
from ..base.shells import command_lines
from ..base.standby import Standby
from ..base.worker import WorkerDied
from ..core.opening import DocumentState, model_path

FIRST_FRAME = "first frame"  # of a video, for its preview. The command line has no such command
MARKED = "marked snapshot"  # with what the window has drawn on the model. Nor has it this one

_FUNCTIONS = {
    "snapshot": "snapshot",
    "glb build": "build_glb",
    "stl build": "build_stl",
    "3mf build": "build_3mf",
    "html build": "build_html",
    "urdf build": "build_urdf",
    "mjcf build": "build_mjcf",
    "step build": "annotate",
}
_REPEATED = ("drive", "rigid", "free")  # these flags take one item each


@dataclass(frozen=True, slots=True)
class Request:
    command: str
    model: DocumentState | Path
    out: Path
    options: Mapping[str, Any]  # the function's keywords, which are the command's flags

    @property
    def words(self) -> list[str]:
        """These arguments of `stepmotion` give the same file, if the model is as its files have it."""
        words = [*self.command.split(), str(model_path(self.model)), str(self.out)]
        for key, value in self.options.items():
            flag = f"--{key.replace('_', '-')}"
            if isinstance(value, bool):
                words += [flag] * value
                continue
            texts = (value if key in _REPEATED else [",".join(value)]) if isinstance(value, list) else [_as_text(value)]
            for text in texts:
                words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        return words

    @property
    def command_lines(self) -> dict[str, str]:
        """Return the command for each of this system's shells."""
        return command_lines(["stepmotion", *self.words])


def perform(request: Request, progress: Progress) -> dict[str, Any]:
    if request.command == FIRST_FRAME:
        from .pictures.rendering import save_first_frame as function
    elif request.command == MARKED:
        from .pictures.marked import save_marked as function
    else:
        function = getattr(import_module(str(__package__)), _FUNCTIONS[request.command])
    with files.waiting_for_open_files(progress):
        return function(request.model, request.out, **request.options, progress=progress)


class Exporter:
    """An exporter performs requests in a worker, since an off-screen context must not share a process with Qt."""

    def __init__(self) -> None:
        self._worker = Standby(__name__)

    def perform(self, request: Request, progress: Progress) -> dict[str, Any]:
        worker = self._worker.ready(progress)
        try:
            return worker.call("perform", request, watch=progress)
        except WorkerDied as death:
            progress.raise_if_cancelled()
            remedy = "Try a smaller picture or a coarser mesh. The file that was there is unchanged."
            raise UserError("export.crashed", f"The export stopped unexpectedly ({death}).", remedy) from None
        finally:
            if not worker.alive:
                files.discard_partials(files.real(request.out).parent, worker.process_id)

    def close(self) -> None:
        self._worker.close()


def _as_text(value: object) -> str:
    return as_pairs(value) if isinstance(value, Mapping) else str(value)
