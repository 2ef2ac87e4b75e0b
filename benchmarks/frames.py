"""The CPU cost of one frame, from a slider or a clip to the end of the render, with Mesa's drawing switched off.

That is what a user with a GPU pays. It counts this process and the clip worker together.

    python benchmarks/frames.py large.step --tubes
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
from tempfile import TemporaryDirectory

import psutil
from tube_model import write_tube_model

from stepmotion.core import Document, Frame, open_document
from stepmotion.viewer.offscreen import Canvas

ROUNDS, FRAMES_A_ROUND = 7, 60


def cpu_s() -> float:
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def frame_ms(document: Document, frame_at: Callable[[float], Frame]) -> float:
    """Return the median over the rounds. `frame_at` takes a share from 0 to 1."""
    with Canvas(document, frame_at(0), (1440, 900), samples=0) as canvas:
        canvas.scene.camera = canvas.scene.camera.fitted(canvas.scene.points, 1.6, 0.05)
        canvas.render()
        rounds = []
        for _ in range(ROUNDS):
            started = cpu_s()
            for index in range(FRAMES_A_ROUND):
                canvas.scene.frame = frame_at(index / FRAMES_A_ROUND)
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


def report(path: Path, folder: Path) -> None:
    with open_document(path) as document:
        print(f"{path.name}: {len(document.leaves):,} parts, {document.assembly.triangle_count:,} triangles")
        for clip in document.clips.values():
            cost = frame_ms(document, lambda share, clip=clip: document.frame(None, clip.id, share * clip.duration))
            print(f"  clip {clip.id}: {cost:.2f} ms")
        with open_document(on_a_turntable(document, folder)) as rigged:
            print(f"  slider: {frame_ms(rigged, lambda share: rigged.frame({'turn': 360 * share})):.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL")
    parser.add_argument("--tubes", action="store_true", help="also a made model of 48 bending tubes")
    arguments = parser.parse_args()
    os.environ.setdefault("GALLIUM_NOOP", "1")
    with TemporaryDirectory() as name:
        for path in [*arguments.models, *([write_tube_model(Path(name))] if arguments.tubes else [])]:
            report(path, Path(name))


if __name__ == "__main__":
    main()
