"""View mode over a span of a clip: an MP4 or a GIF, from a camera that is fitted once."""

from collections.abc import Iterator

from ...base.progress import Progress
from .easel import Easel
from .encoder import encode
from .plan import Picture, Plan
from .span_framing import fit_to_span
from .subject import Subject


def save_video(subject: Subject, plan: Plan, picture: Picture, progress: Progress) -> None:
    assert subject.span and plan.job.video
    times_s = subject.span.times_s
    # The edges are smooth without multisampling, which would treble the time of every frame in software.
    with Easel(subject, plan, picture, multisample=not plan.display.edges.enabled) as easel:
        fit_to_span(subject, easel, progress)

        def frames() -> Iterator[bytes]:
            for index, time_s in enumerate(times_s):
                progress.report("Drawing frames", index, len(times_s))
                yield easel.draw(subject.frame_at(time_s)).tobytes()

        encode(frames(), picture.size_px, plan.job.video, picture.path)
