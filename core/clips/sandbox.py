"""A sandbox runs one script in one clip worker, which is started again after a clip has had it killed."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from ...base import limits
from ...base.head_start import new_worker
from ...base.issues import Place, UserError
from ...base.progress import Cancelled, Progress
from ...base.typed_json import Positive
from ...base.worker import Worker, WorkerDied, WorkerTimeout
from ...sidecar import Animation
from ..model.assembly import Assembly
from . import ENGINE, failures
from .effects import Effects, EffectsReader, TooFar
from .targets import target_tables

# The engine stops most endless scripts itself and can say where. The watchdog is for those that it cannot stop.
WATCHDOG_MARGIN_S = 2.0


class ClipEntry(msgspec.Struct, frozen=True):
    id: str
    label: str
    duration: Positive
    loop: bool


class Module(msgspec.Struct, frozen=True):
    exports: list[str]
    clips: list[ClipEntry]


class Sandbox:
    """One thread at a time may use a sandbox, and any may close it.

    Its errors have messages that read on from a colon.
    """

    def __init__(self, animation: Animation, assembly: Assembly) -> None:
        self._animation, self._assembly = animation, assembly
        self._worker: Worker | None = None
        self._reader = EffectsReader(len(assembly.leaves))
        self._asked: list[tuple[int, float]] | None = []  # the clips and times whose frames are on their way
        self._closed = False

    def start(self, progress: Progress | None = None) -> Module:
        self._worker = new_worker(ENGINE)
        self._reader, self._asked = EffectsReader(len(self._assembly.leaves)), []
        place = self._animation.place
        caps = limits.CLIP_LOAD_S, limits.CLIP_FRAME_S, limits.CLIP_MEMORY_BYTES
        self._open_worker().ask("load", self._animation.source, target_tables(self._assembly), *caps)
        reply = self._answer(limits.CLIP_LOAD_S, place, progress)
        with self._distrusting(place):
            return msgspec.convert(self._parsed(reply, place), Module)

    def run(self, clip_index: int, times_s: Sequence[float], place: Place, progress: Progress | None = None) -> Effects:
        """Return the frame at the first time. The worker goes on to the others, which should be asked for next."""
        wanted = [(clip_index, time_s) for time_s in times_s]
        if self._asked is None or self._asked != wanted[: len(self._asked)]:
            self._stop()  # a frame was lost, which later ones build on, or it is busy with some that nobody wants
        if not (self._closed or (self._worker and self._worker.alive)):
            self.start(progress)
        for arguments in wanted[len(self._asked or ()) :]:
            self._open_worker().ask("sample", *arguments)
        self._asked = None
        reply = self._answer(limits.CLIP_FRAME_S, place, progress)
        with self._distrusting(place):
            head, _, packed = reply.partition("\n")
            try:
                effects = self._reader.read(self._parsed(head, place), packed)
            except (UserError, TooFar):  # the script's own faults
                self._asked = wanted[1:]
                raise
        self._asked = wanted[1:]
        return effects

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        if self._worker:
            self._worker.close()

    def _open_worker(self) -> Worker:
        if self._closed or self._worker is None:
            self._stop()  # another thread may have closed us just before this worker began
            raise Cancelled
        return self._worker

    def _answer(self, limit_s: float, place: Place, progress: Progress | None) -> str:
        try:
            return self._open_worker().answer(progress, limit_s + WATCHDOG_MARGIN_S)
        except WorkerTimeout:
            raise UserError.of(failures.too_slow(place)) from None
        except WorkerDied as death:
            if self._closed:
                raise Cancelled from None
            raise UserError.of(failures.crashed(str(death), place)) from None

    def _parsed(self, text: str, place: Place) -> dict[str, Any]:
        reply = json.loads(text)
        if "failure" not in reply:
            return reply
        failure = msgspec.convert(reply, failures.Failure)
        issue = failures.explain(failure, self._animation.source, self._assembly, place)
        if issue.code in ("clip.memory", "clip.timeout") or place.clip is None:
            self._stop()  # what the script holds, or left half done, would harm the other clips
        raise UserError.of(issue)

    @contextmanager
    def _distrusting(self, place: Place) -> Iterator[None]:
        """A script that changes the built-ins can make the harness reply with anything."""
        try:
            yield
        except TooFar:
            raise UserError("clip.threw", "it moves a part absurdly far.", "Check its numbers.", place) from None
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            self._stop()
            raise UserError.of(failures.spoilt(place)) from None
