"""The clips of a JavaScript module, run unmodified in the clip worker."""

import json
import time
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any

from ...base import limits
from ...base.issues import Issue, Place, UserError
from ...base.progress import Cancelled, Progress
from ...base.wording import listing, quote, suggest
from ...base.worker import Worker, WorkerDied, WorkerTimeout
from ...sidecar import Animation
from ...sidecar.findings import ALL_CLIPS, Findings
from ..assembly import Assembly
from ..tubes.bender import Bender
from . import failures
from .effects import Effects, TooFar, read_effects
from .protocol import Sample
from .targets import Targets, target_tables

# The engine stops most endless scripts itself and can say where. The watchdog is for those that it cannot stop.
_WATCHDOG_MARGIN_S = 2.0
_CHECK_BUDGET_S = 8.0  # clips not reached by then are checked when they are played


class Script:
    """One module in one worker, which is started again after a clip has had it killed."""

    def __init__(self, animation: Animation, assembly: Assembly) -> None:
        self._animation, self._assembly = animation, assembly
        self._worker: Worker | None = None
        self._targets = Targets(len(assembly.leaves))
        self._bender = Bender(assembly)
        self._lock = Lock()
        self._closed = False

    def load(self, findings: Findings, progress: Progress) -> list["ScriptClip"]:
        """Return the clips that run at t = 0, and add an issue for every other."""
        try:
            module = self._start(progress)
        except UserError as error:
            findings.add(replace(error.issue, message=f"Animation unavailable: {error.issue.message}"), *ALL_CLIPS)
            self.close()
            return []
        if others := [name for name in module["exports"] if name != "clips"]:
            message = f"The script exports {listing(map(quote, others))}; the only export allowed is 'clips'."
            remedy = "Remove the other exports." if "clips" in module["exports"] else suggest(others[0], ["clips"])
            lost = () if module["clips"] else ALL_CLIPS
            findings.add(Issue.error("clip.unknown_export", message, remedy, self._animation.place), *lost)
        clips = [
            ScriptClip(_text(one["id"]), _text(one["label"]), float(one["duration"]), one["loop"], self, index)
            for index, one in enumerate(module["clips"])
        ]
        deadline = time.monotonic() + _CHECK_BUDGET_S
        clips = [clip for clip in clips if time.monotonic() > deadline or self._check(clip, findings, progress)]
        if not clips:
            self.close()
        return clips

    def sample(self, clip: "ScriptClip", time_s: float) -> Sample:
        place = replace(self._animation.place, clip=clip.id, time_s=time_s)
        with self._lock:
            effects = self._run(clip, time_s, place)
            shapes = self._bender.shapes(effects.tubes, place)
        return Sample(motion=effects.motion, opacity=effects.opacity, visible=effects.visible, shapes=shapes)

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        if self._worker:
            self._worker.close()

    def _start(self, progress: Progress | None) -> dict[str, Any]:
        self._worker = Worker(f"{__package__}.engine")
        self._targets = Targets(len(self._assembly.leaves))
        place = self._animation.place
        caps = limits.CLIP_LOAD_S, limits.CLIP_FRAME_S, limits.CLIP_MEMORY_BYTES
        arguments = (self._animation.source, target_tables(self._assembly), *caps)
        return self._checked(self._call("load", arguments, limits.CLIP_LOAD_S, place, progress), place)

    def _run(self, clip: "ScriptClip", time_s: float, place: Place, progress: Progress | None = None) -> Effects:
        if not (self._closed or (self._worker and self._worker.alive)):
            self._start(progress)
        if self._closed:  # perhaps by another thread, while the worker was starting
            self._stop()
            raise Cancelled
        reply = self._call("sample", (clip.index, time_s), limits.CLIP_FRAME_S, place, progress)
        try:
            head, _, packed = reply.partition("\n")
            return read_effects(self._targets, self._checked(json.loads(head), place), packed)
        except TooFar:
            raise UserError("clip.threw", "it moves a part absurdly far.", "Check its numbers.", place) from None
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            self._stop()
            raise UserError.of(failures.spoilt(place)) from None

    def _call(self, name: str, arguments: tuple, limit_s: float, place: Place, progress: Progress | None) -> Any:
        assert self._worker
        try:
            return self._worker.call(name, *arguments, watch=progress, timeout_s=limit_s + _WATCHDOG_MARGIN_S)
        except WorkerTimeout:
            raise UserError.of(failures.too_slow(place)) from None
        except WorkerDied as death:
            if self._closed:
                raise Cancelled from None
            message = f"the script crashed its engine ({death})."
            raise UserError("clip.crashed", message, "Look for very deep recursion or nesting.", place) from None

    def _checked(self, reply: dict[str, Any], place: Place) -> dict[str, Any]:
        if "failure" not in reply:
            return reply
        target = reply.get("target") and _text(reply["target"])
        issue = failures.explain(_text(reply["failure"]), target, self._animation.source, self._assembly, place)
        if issue.code == "clip.memory" or place.clip is None:
            self._stop()  # what the script holds would starve the other clips
        raise UserError.of(issue)

    def _check(self, clip: "ScriptClip", findings: Findings, progress: Progress) -> bool:
        """No tube is bent here: that is slow, and a path may be unsound at t = 0 alone."""
        place = replace(self._animation.place, clip=clip.id, time_s=0.0)
        try:
            first = self._run(clip, 0.0, place, progress)
            time.sleep(0.002)  # long enough for Date.now() to move on
            second = self._run(clip, 0.0, place, progress)
        except UserError as error:
            message = f"Animation unavailable: in the clip {quote(clip.id)}, {error.issue.message}"
            findings.add(replace(error.issue, message=message), ("clip", clip.id))
            return False
        if not first.same_as(second):
            message = f"The clip {quote(clip.id)} gave two different frames for one time, so it will play erratically."
            remedy = "Make update depend on t alone: no clock, no random numbers, no variables that it changes."
            findings.add(Issue.warning("clip.unsteady", message, remedy, replace(self._animation.place, clip=clip.id)))
        return True


@dataclass(frozen=True, eq=False)
class ScriptClip:
    id: str
    label: str
    duration: float
    loop: bool
    script: Script = field(repr=False)
    index: int = field(repr=False)

    def sample(self, time_s: float) -> Sample:
        try:
            return self.script.sample(self, time_s)
        except UserError as error:
            message = f"The clip {quote(self.id)} failed: {error.issue.message}"
            raise UserError.of(replace(error.issue, message=message)) from None


def _text(from_script: str) -> str:
    """JavaScript strings may hold half a character, which could not be printed."""
    return from_script.encode(errors="replace").decode()
