"""Runs this checkout as a Windows program under Wine: Windows CPython, and the Windows wheels in a Windows venv.

python3 packaging/wine.py                      tries the commands and the window, on a display of its own
python3 packaging/wine.py --keep FOLDER        the same, and keeps Wine's prefix and the screen captures there
python3 packaging/wine.py --run [WORD ...]     only runs `stepmotion WORD ...`, on your display

It needs micromamba, uv and Debian's wine64, and for the trial xvfb, openbox, xdotool and imagemagick.
A kept prefix is used again, and only stepmotion is installed anew.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from try_out import CHECKS, FILES, PATIENCE_S, ROOT, SMALL, SNAPSHOT, VIDEO, Trial, virtual_display

PYTHON = "3.12"
FOR_WINDOWS = ("--quiet", "--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON)
UV = shutil.which("uv") or str(ROOT / ".venv/bin/uv")

# What Wine 8 lacks, and the way round each gap.
QT = "pyside6-essentials==6.8.3"  # later ones need icuuc.dll
DLL_OVERRIDES = (
    "mscoree,mshtml=",  # or Wine offers to download them
    "winedbg.exe=d",  # its crash dialog would wait for ever
    "ucrtbase=n,b",  # numpy needs Microsoft's C runtime, which conda-forge's Python brings
)
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}  # Python needs all three
SITE_CUSTOMIZE = 'import sys\nsys.modules["_wmi"] = None  # its query aborts\n'
LAUNCHER = """import sys
from PySide6.QtGui import QGuiApplication
QGuiApplication.setDesktopSettingsAware(False)  # there is no WinRT to ask
from stepmotion.app.cli import main
sys.exit(main())
"""


class Wine:
    def __init__(self, folder: Path) -> None:
        self.folder, self.drive = folder, folder / "prefix/drive_c"
        self._site = self.drive / "venv/Lib/site-packages"
        self.python = ["wine", str(self.drive / "venv/Scripts/python.exe")]
        self.stepmotion = [*self.python, r"C:\launch.py"]
        os.environ.update(WINEPREFIX=str(self.drive.parent), WINEDEBUG="-all", WINEDLLOVERRIDES=";".join(DLL_OVERRIDES))
        os.environ.update(LANG="C.UTF-8", PYTHONDONTWRITEBYTECODE="")

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Wine's own processes start first, or they would inherit a command's pipes and hold them open."""
        self.drive.parent.mkdir(parents=True, exist_ok=True)
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        is_ours = subprocess.call(["wineserver", "-p"], **quiet) == 0  # it fails if this prefix has one already
        try:
            if is_ours:
                subprocess.check_call(["wine", "wineboot", "--init"], **quiet)
            yield
        finally:
            if is_ours:
                subprocess.call(["wineserver", "-k"])  # it ends this prefix's programs only

    def install(self) -> None:
        if not (self.drive / "venv").exists():
            self._make_venv()
        with TemporaryDirectory() as scratch:
            pins, wanted = Path(scratch, "pins.txt"), Path(scratch, "wanted.txt")
            lines = (ROOT / "packaging/constraints.txt").read_text().splitlines()
            pins.write_text("\n".join([*(line for line in lines if not line.startswith("pyside6")), QT]))
            extras = ("--extra", "video", "--extra", "usd", "--only-binary", ":all:")
            _uv("pip", "compile", *FOR_WINDOWS, *extras, "-c", pins, "-o", wanted, ROOT / "pyproject.toml")
            _uv("pip", "install", *FOR_WINDOWS, "--only-binary", ":all:", "--target", self._site, "-r", wanted)
            _uv("build", "--quiet", "--out-dir", scratch, ROOT)
            (wheel,) = Path(scratch).glob("*.whl")
            shutil.rmtree(self._site / "stepmotion", ignore_errors=True)
            _uv("pip", "install", *FOR_WINDOWS, "--no-deps", "--reinstall", "--target", self._site, wheel)
        (self._site / "sitecustomize.py").write_text(SITE_CUSTOMIZE)
        (self.drive / "launch.py").write_text(LAUNCHER)

    def _make_venv(self) -> None:
        """A venv's python.exe is only a launcher for the real one, which matters to workers."""
        print("Setting up Windows CPython", flush=True)
        _output("wine", "winecfg", "-v", "win10")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", self.drive / "python", "--platform", "win-64"]
        create += ["--override-channels", "--channel", "conda-forge", f"python={PYTHON}"]
        subprocess.check_call(create, env=os.environ | {"CONDA_OVERRIDE_WIN": "10"})
        shutil.rmtree(self.drive / "python/lib")  # it differs from Lib only by case, and holds only pip
        _output("wine", r"C:\python\python.exe", "-m", "venv", "--without-pip", r"C:\venv")

    def run(self, words: Sequence[str]) -> int:
        with subprocess.Popen([*self.stepmotion, *words], text=True, **PIPES) as process:
            for line in process.stdout:
                print(line, end="", flush=True)
        return process.returncode


class WineTrial(Trial):
    """Adds the window's exports, and what only Windows does."""

    def __init__(self, wine: Wine) -> None:
        self._wine = wine
        shutil.rmtree(folder := wine.drive / "trial é 连", ignore_errors=True)
        super().__init__(wine.stepmotion, folder)

    def export_from_the_window(self) -> None:
        picture, video = self._folder / "arm.png", self._folder / "arm.mp4"
        picture.write_bytes(b"the picture that was there")
        video.write_bytes(b"the video that was there")
        process = self._start("arm.step --kinematics pick", {})
        try:
            window = self._look_at("arm.step", "window")
            _press(window, "F12")
            with self._holding_open(picture):
                _press(self._look_at("Export Snapshot", "snapshot"), "Return")
                _wait("the snapshot is drawn", self._partials)
                time.sleep(3)
                self._capture("waiting")
                _require(bool(self._partials()), "The export did not wait for its file to be closed.")
            _wait("it is saved, and its dialog closes", lambda: not _window_named("Export Snapshot"))
            _press(window, "alt+f", "e", "v")
            _press(dialog := self._look_at("Export Video", "video"), "Return")
            _wait("the video is begun", lambda: self._partials() and "ffmpeg" in _programs())
            _press(dialog, "Escape")
            _wait("the cancelled video is removed", lambda: not self._partials())
            _wait("ffmpeg ends", lambda: "ffmpeg" not in _programs())
            _press(window, "ctrl+q")
            said = process.communicate(timeout=PATIENCE_S)[0]
        finally:
            self._capture("last")
            process.kill()
        _require(process.returncode == 0 and "Traceback" not in said, f"The window ended badly.\n{said}")
        _require(picture.read_bytes().startswith(b"\x89PNG"), "The snapshot is no PNG.")
        _require(video.read_bytes() == b"the video that was there", "The cancelled video replaced the old one.")
        _wait("every worker ends", lambda: "python" not in _programs())

    def write_over_an_open_file(self) -> None:
        (self._folder / "open.stl").write_bytes(b"old")
        with self._holding_open(self._folder / "open.stl"):
            said = self._run("stl build arm.step open.stl", exit_codes=(1,))
        _require("Close it" in said, f"A locked file:\n{said}")
        _require((self._folder / "open-new.stl").exists(), "The export to a locked file was lost.")
        _require(not self._partials(), "A locked file left a partial one.")

    def lose_pipes(self) -> None:
        process = self._start("info gearbox.step --json", {}, stderr=subprocess.PIPE)
        process.stdout.close()
        said = process.stderr.read()
        _require((process.wait(), said) == (0, ""), f"A reader that left early:\n{said}")
        process = self._start(
            f"snapshot {SMALL} --animation nod --video fps=30 arm.step arm.gif",
            {"STEPMOTION_FFMPEG": r"C:\python\python.exe"},  # it refuses ffmpeg's flags, and says so
        )
        said = process.communicate(timeout=PATIENCE_S)[0]
        _require("ffmpeg failed" in said, f"An encoder that left early:\n{said}")

    def paste_a_copied_command(self) -> None:
        """Wine has a cmd.exe, and no PowerShell."""
        options = {"kinematics": {"yaw": -30}, "hide": ["#o1.1"], "camera": {"direction": [1, -1, 0.5]}, "width": 160}
        for file in self._folder.glob("arm.step*"):  # a batch file could not hold the name of the trial's folder
            shutil.copy(file, self._wine.drive)
        request = f"Request('snapshot', Path('C:/arm.step'), Path('a b&c.png'), {json.dumps(options)})"
        script = f"from stepmotion.export.request import *; print({request}.command_lines['Command Prompt'])"
        line = _output(*self._wine.python, "-c", script).strip()
        print(line, flush=True)
        (self._folder / "pasted.bat").write_text(line.replace("stepmotion", r"C:\venv\Scripts\python C:\launch.py"))
        said = _output("wine", "cmd", "/c", "pasted.bat", cwd=self._folder, env=self._environment)
        _require((self._folder / "a b&c.png").exists(), f"The copied command:\n{said}")

    @contextmanager
    def _holding_open(self, path: Path) -> Iterator[None]:
        """Another Windows program has the file open, as a viewer would."""
        script = "import sys; file = open(sys.argv[1]); print(flush=True); sys.stdin.read()"
        with subprocess.Popen([*self._wine.python, "-c", script, path.name], cwd=path.parent, **PIPES) as holder:
            holder.stdout.readline()
            yield

    def _partials(self) -> list[Path]:
        return list(self._folder.glob(".*.part"))

    def _look_at(self, title: str, name: str) -> str:
        """Wait for a window and for the arm to be drawn in it. Only the arm has that much orange."""
        window = _wait(f"{title} is shown", lambda: _window_named(title))
        _wait("it shows the model", lambda: _orange_pixels(window) > 2000)
        self._capture(name)
        return window

    def _capture(self, name: str) -> None:
        _output("import", "-window", "root", self._wine.folder / f"{name}.png")


def _uv(*words: object) -> None:
    subprocess.check_call([UV, *map(str, words)])


def _output(*words: object, **options: object) -> str:
    pipes = {"input": "", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(
        [*map(str, words)], text=True, errors="replace", timeout=PATIENCE_S, **pipes, **options
    ).stdout


def _programs() -> str:
    return _output("wine", "wmic", "process", "get", "name").replace("\0", "")


def _window_named(title: str) -> str:
    """The search fails, and prints an error, if any window closes meanwhile."""
    return next(filter(str.isdigit, _output("xdotool", "search", "--onlyvisible", "--name", title).splitlines()), "")


def _orange_pixels(window: str) -> int:
    orange = [f"x:{window}", "-fuzz", "12%", "-transparent", "#c8782f", "-alpha", "extract"]
    return int(_output("convert", *orange, "-format", "%[fx:round((1-mean)*w*h)]", "info:"))


def _press(window: str, *keys: str) -> None:
    _output("xdotool", "windowactivate", "--sync", window, "sleep", 1, "key", "--delay", 600, *keys)


def _wait(what: str, condition: Callable[[], object]) -> str:
    print(f"  until {what}", flush=True)
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        _require(time.monotonic() < deadline, "It never happened.")
        time.sleep(0.5)
    return str(value)


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


def try_out(wine: Wine) -> None:
    with virtual_display() as display:
        os.environ["DISPLAY"] = display["DISPLAY"]
        with subprocess.Popen(["openbox"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as manager:
            try:
                with wine.serving():
                    wine.install()
                    trial = WineTrial(wine)
                    trial.write(SNAPSHOT | FILES | VIDEO)
                    trial.check(CHECKS)
                    trial.write_over_an_open_file()
                    trial.lose_pipes()
                    trial.paste_a_copied_command()
                    trial.export_from_the_window()
            finally:
                manager.terminate()
    print("All of it works under Wine.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--run", nargs=argparse.REMAINDER, metavar="WORD")
    arguments = parser.parse_args()
    tools = ["wine", "wineserver", "micromamba", UV]
    tools += ["Xvfb", "openbox", "xdotool", "import"] * (arguments.run is None)
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        parser.error(f"these programs are missing: {', '.join(missing)}")
    with TemporaryDirectory(prefix="stepmotion-wine-") as scratch:
        wine = Wine((arguments.keep or Path(scratch)).absolute())
        if arguments.run is None:
            try_out(wine)
        else:
            with wine.serving():
                wine.install()
                sys.exit(wine.run(arguments.run))
