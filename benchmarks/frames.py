"""The CPU cost of one frame, from a slider or a clip to the end of the render, with Mesa's drawing switched off.

That is what a user with a GPU pays. It counts this process and the clip worker together.

    python benchmarks/frames.py [MODEL…]

Without a model it takes three made ones: a clip that moves 1,000 parts separately, a slider that moves 10,000, and
48 bending tubes. It then scrubs the walker's timeline both ways, beside a drag of its slider through the same angles.
"""

import argparse
import hashlib
import json
import os
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import psutil
from made_models import write_grid_model, write_tube_model

from stepmotion.core import Document, Frame, open_document
from stepmotion.core.session import Session
from stepmotion.resources import EXAMPLES
from stepmotion.viewer.offscreen import OffscreenView

ROUNDS, FRAMES_A_ROUND = 7, 60
SHARES = [index / FRAMES_A_ROUND for index in range(FRAMES_A_ROUND)]


def cpu_s() -> float:
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def frame_ms(document: Document, frame_at: Callable[[float], Frame]) -> float:
    """Return the median over the rounds. `frame_at` takes a share from 0 to 1."""
    with OffscreenView(document, frame_at(0), (1440, 900), samples=0) as canvas:
        canvas.scene.camera = canvas.scene.camera.fitted(canvas.scene.points, 1.6, 0.05)
        canvas.render()
        rounds = []
        for _ in range(ROUNDS):
            started = cpu_s()
            for share in SHARES:
                canvas.scene.frame = frame_at(share)
                canvas.render()
            rounds.append(1000 * (cpu_s() - started) / FRAMES_A_ROUND)
    return statistics.median(rounds)


def on_a_turntable(document: Document, folder: Path) -> Path:
    """Return a copy of the model with one slider, `turn`, that moves everything but its first part."""
    first, second, *others = document.roots[0].children
    hinge = {"name": "turn", "kind": "revolute", "parentId": first.id, "childId": second.id, "limits": [0, 360]}
    mates = [hinge | {"axis": {"origin": [0, 0, 0], "dir": [0, 0, 1]}}]
    mates += [
        {"name": f"f{k}", "kind": "fastened", "parentId": second.id, "childId": o.id} for k, o in enumerate(others)
    ]
    copy = Path(shutil.copy(document.path, folder / "turntable.step"))
    sidecar = {"schemaVersion": 9, "documentHash": hashlib.sha256(copy.read_bytes()).hexdigest()}
    copy.with_suffix(".step.json").write_text(json.dumps(sidecar | {"kinematics": {"mates": mates}}))
    return copy


def report(title: str, document: Document, frame_at: Callable[[float], Frame]) -> None:
    sizes = f"{len(document.leaves):,} | {document.assembly.triangle_count:,}"
    print(f"| {title} | {sizes} | {frame_ms(document, frame_at):.1f} |", flush=True)


def report_clips(path: Path) -> None:
    with open_document(path) as document:
        for clip in document.clips.values():
            title = f"`{path.stem}`, clip `{clip.id}`"
            report(title, document, lambda share, clip=clip: document.frame(None, clip.id, share * clip.duration))


def report_slider(path: Path, folder: Path) -> None:
    with open_document(path) as document, open_document(on_a_turntable(document, folder)) as rigged:
        report(f"`{path.stem}`, a slider", rigged, lambda share: rigged.frame({"turn": 360 * share}))


def report_scrubbing() -> None:
    """Both go through the session, as in the window, with the timeline open."""
    posted = SimpleQueue()
    session = Session(posted.put)
    session.open(EXAMPLES["walker"].path)
    while session.loader.path:
        posted.get()()
    document, clip = session.document, session.playback.clip
    assert document and clip
    angles = {share: clip.sample(share * clip.duration).values["crank"] for share in SHARES}

    def dragged(share: float) -> Frame:
        session.drive("crank", angles[share]) if share else session.reset_pose()
        return session.frame

    def scrubbed(share: float) -> Frame:
        session.playback.seek(share * clip.duration)
        return session.frame

    report("`walker`, a slider", document, dragged)
    session.animating.open(clip.id)
    report("`walker`, its timeline", document, scrubbed)
    report("`walker`, its timeline backwards", document, lambda share: scrubbed(1 - share))
    session.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL")
    arguments = parser.parse_args()
    os.environ.setdefault("GALLIUM_NOOP", "1")
    print("| Frame | Parts | Triangles | CPU ms |\n|---|---|---|---|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["STEPMOTION_CACHE_DIR"] = name
        for path in arguments.models:
            report_clips(path)
            report_slider(path, folder)
        if not arguments.models:
            report_clips(write_grid_model(folder, 1_000))
            report_slider(write_grid_model(folder, 10_000), folder)
            report_clips(write_tube_model(folder))
            report_scrubbing()


if __name__ == "__main__":
    main()
