"""The clips of a JavaScript module run unmodified in the clip worker."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock

from ...base.issues import Issue, Place, UserError
from ...base.progress import Progress
from ...base.wording import listing, quote, suggest
from ...sidecar import Animation
from ...sidecar.findings import ALL_CLIPS, Findings
from ..model.assembly import Assembly
from .protocol import Clip, Sample
from .sandbox import Sandbox
from .text import printable
from .tubes.bender import Bender

CHECK_BUDGET_S = 8.0  # clips not reached by then are checked when they are played
_FRAMES_AHEAD = 4


class Script:
    """Any thread may sample a script's clips, and they take turns."""

    def __init__(self, animation: Animation, assembly: Assembly) -> None:
        self._place = animation.place
        self._sandbox = Sandbox(animation, assembly)
        self._bender = Bender(assembly)
        self._lock = Lock()

    def load(self, findings: Findings, progress: Progress) -> list["ScriptClip"]:
        """Return the clips that run at t = 0, and add an issue for every other."""
        try:
            module = self._sandbox.start(progress)
        except UserError as error:
            findings.add(replace(error.issue, message=f"{_lead_in(findings)}: {error.issue.message}"), *ALL_CLIPS)
            self.close()
            return []
        if others := [name for name in module.exports if name != "clips"]:
            message = f"The script exports {listing(map(quote, others))}; the only export allowed is 'clips'."
            remedy = "Remove the other exports." if "clips" in module.exports else suggest(others[0], ["clips"])
            lost = () if module.clips else ALL_CLIPS
            findings.add(Issue.error("clip.unknown_export", message, remedy, self._place), *lost)
        clips = [
            ScriptClip(printable(entry.id), printable(entry.label), entry.duration, entry.loop, self, index)
            for index, entry in enumerate(module.clips)
        ]
        deadline = time.monotonic() + CHECK_BUDGET_S
        clips = [clip for clip in clips if time.monotonic() > deadline or self._check(clip, findings, progress)]
        if not clips:
            self.close()
        return clips

    def sample(self, clip: "ScriptClip", times_s: Sequence[float]) -> Sample:
        place = self._place_of(clip, times_s[0])
        with self._lock:
            effects = self._sandbox.run(clip.index, times_s, place)
            shapes = self._bender.shapes(effects.tubes, place)
        return Sample(motion=effects.motion, opacity=effects.opacity, visible=effects.visible, shapes=shapes)

    def close(self) -> None:
        self._sandbox.close()

    def _check(self, clip: "ScriptClip", findings: Findings, progress: Progress) -> bool:
        """No tube is bent here: the first bend is slow, and a path may be unsound at t = 0 alone."""
        place = self._place_of(clip, 0.0)
        try:
            first = self._sandbox.run(clip.index, [0.0], place, progress)
            time.sleep(0.002)  # long enough for Date.now() to move on
            second = self._sandbox.run(clip.index, [0.0], place, progress)
        except UserError as error:
            message = f"{_lead_in(findings)}: in the clip {quote(clip.id)}, {error.issue.message}"
            findings.add(replace(error.issue, message=message), ("clip", clip.id))
            return False
        if not first.same_as(second):
            message = f"The clip {quote(clip.id)} gave two different frames for one time, so it will play erratically."
            remedy = "Make update depend on t alone: no clock, no random numbers, no variables that it changes."
            findings.add(Issue.warning("clip.unsteady", message, remedy, self._place_of(clip, None)))
        return True

    def _place_of(self, clip: "ScriptClip", time_s: float | None) -> Place:
        return replace(self._place, clip=clip.id, time_s=time_s)


@dataclass(frozen=True, eq=False)
class ScriptClip:
    id: str
    label: str
    duration: float
    loop: bool
    script: Script = field(repr=False)
    index: int = field(repr=False)

    def sample(self, time_s: float, next_times_s: Sequence[float] = ()) -> Sample:
        try:
            return self.script.sample(self, [time_s, *next_times_s])
        except UserError as error:
            message = f"The clip {quote(self.id)} failed: {error.issue.message}"
            raise UserError.of(replace(error.issue, message=message)) from None


def _lead_in(findings: Findings) -> str:
    return "Animation refused" if findings.refuses else "Animation unavailable"


def sample_in_turn(clip: Clip, times_s: Sequence[float]) -> Iterator[Sample]:
    """A script runs a few frames ahead of the caller, on another core. Any other use of it meanwhile restarts it."""
    if not isinstance(clip, ScriptClip):
        return map(clip.sample, times_s)
    return (clip.sample(time_s, times_s[at : at + _FRAMES_AHEAD]) for at, time_s in enumerate(times_s, 1))
