"""Uses an installed stepmotion as a person would, away from the checkout and with an empty cache.

python3 packaging/try_out.py COMMAND            the window, and a snapshot
python3 packaging/try_out.py COMMAND --fully    also finding joints, loads, the checks and every export
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = (ROOT / "resources/examples", ROOT / "tests/data/connections/crank-slider")
PATIENCE_S = 120
DRAWING_S = 2.5  # how long the window is watched once its model is read

# Each command, and how the file that it names last must begin.
SMALL = "--width 160 --height 120"
SNAPSHOT = {f"snapshot {SMALL} --animation nod --time 0.5 --view-labels arm.step arm.png": b"\x89PNG"}
VIDEO = {f"snapshot {SMALL} --animation nod --video fps=4 arm.step arm.gif": b"GIF89a"}
FILES = {
    "glb build --animation nod arm.step arm.glb": b"glTF",
    "html build arm.step arm.html": b"<!doctype html>",
    "mjcf build arm.step arm.xml": b"<?xml",
    "3mf build arm.step arm.3mf": b"PK",
    "step build arm.step copy.step": b"ISO-10303-21",
    "clash arm.step --animation nod --frames 3 --swept palm --out swept.glb": b"glTF",
}
# Each command, and what it must say.
CHECKS = {
    "rig desk-arm.step --save --force": "Found 9 joints",
    "sweep desk-arm.step --drive upper_arm=0:30 --frames 3 --prove --report report.html": "Every instant: proved",
    "loads walker.step --animation walk --frames 5": "N m",
    "urdf build arm.step": "wrote URDF",
    "clash arm.step --include-jointed --clearance 1": "0.5 mm apart (exact)",
    "check delivered.usda rod_ends.contract.json": "ACCEPT_FOR_USE",
}


class Trial:
    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self._command, self._folder = command, folder
        for samples in SAMPLES:
            shutil.copytree(samples, folder, dirs_exist_ok=True)
        self._cache = folder / "cache"
        folders = {"STEPMOTION_CACHE_DIR": str(self._cache), "STEPMOTION_SETTINGS_DIR": str(folder)}
        self._environment = os.environ | folders

    def write(self, commands: dict[str, bytes]) -> None:
        for line, signature in commands.items():
            self._run(line)
            if not (self._folder / line.split()[-1]).read_bytes().startswith(signature):
                sys.exit("It wrote the wrong kind of file.")

    def check(self, commands: dict[str, str]) -> None:
        for line, finding in commands.items():
            if finding not in (said := self._run(line, exit_codes=(0, 1))):
                sys.exit(f"It should have said {finding!r}.\n{said}")

    def open_window(self) -> None:
        with virtual_display() as display:
            process = self._start("--example arm", display)
            deadline = time.monotonic() + PATIENCE_S
            while not self._has_read_a_model() and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.1)
            time.sleep(DRAWING_S)
            is_open = process.poll() is None and self._has_read_a_model()
            process.terminate()
            said = process.communicate(timeout=PATIENCE_S)[0]
        if not is_open or "Traceback" in said:
            sys.exit(f"The window did not show the example.\n{said}")

    def _has_read_a_model(self) -> bool:
        return any(self._cache.glob("meshes/*"))

    def _run(self, line: str, exit_codes: tuple[int, ...] = (0,)) -> str:
        process = self._start(line, {})
        said = process.communicate(timeout=PATIENCE_S)[0]
        if process.returncode not in exit_codes or "Traceback" in said:
            sys.exit(f"It failed with exit code {process.returncode}.\n{said}")
        return said

    def _start(self, line: str, variables: dict[str, str], stderr: int = subprocess.STDOUT) -> subprocess.Popen[str]:
        print(f"stepmotion {line}", flush=True)
        words, environment = [*self._command, *shlex.split(line)], self._environment | variables
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
        return subprocess.Popen(words, cwd=self._folder, env=environment, text=True, errors="replace", **pipes)


@contextmanager
def virtual_display() -> Iterator[dict[str, str]]:
    if sys.platform != "linux":
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command")
    parser.add_argument("--fully", action="store_true")
    arguments = parser.parse_args()
    # Before Python 3.12, `which` adds no suffix to a name that has a folder.
    if not (found := shutil.which(arguments.command) or shutil.which(f"{arguments.command}.exe")):
        parser.error(f"{arguments.command} is not a program")
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        trial = Trial([str(Path(found).absolute())], Path(scratch))
        trial.open_window()
        trial.write(SNAPSHOT)
        if arguments.fully:
            trial.write(FILES)
            trial.check(CHECKS)
            if shutil.which("ffmpeg"):
                trial.write(VIDEO)
            else:
                print("No video was tried: there is no ffmpeg on PATH.")
