"""How each tool is asked to do each job, with a cache of its own that starts empty."""

import json
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

from meter import Cost, Failed, measure

_HERE = Path(__file__).parent
_PLAY_S = 5
_HEADLESS = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
# Both tools take the same words: a command, the file that it writes, and its flags.
_WORDS = {
    "snapshot": ("step snapshot", "out.png", ""),
    "video": ("step snapshot", "out.mp4", '--animation run --video {"fps":30,"seconds":4}'),
    "glb": ("glb build", "out.glb", "--animation run --force"),
    "static": ("glb build", "out.glb", "--force"),
}
_WARMED_BY = {"video": "snapshot", "play": "window"}


class Tool:
    def __init__(self, home: Path, program: list[object], environment: dict[str, str]) -> None:
        self._home, self._program, self._environment = home, program, environment
        self._warm: set[tuple[str, Path]] = set()
        self._drawn_triangles: dict[Path, int] = {}
        home.mkdir()

    def run_cold(self, job: str, model: Path) -> Cost:
        shutil.rmtree(self._home / "run", ignore_errors=True)
        self._warm = {(job, model)}
        return self._run(job, model, cold=True)

    def run_warm(self, job: str, model: Path) -> Cost:
        if (first := _WARMED_BY.get(job, job), model) not in self._warm:
            self.run_cold(first, model)
        return self._run(job, model, cold=False)

    def triangles(self, job: str, model: Path) -> int:
        """After the job has run."""
        if job in ("glb", "static"):
            return _triangles_in((self._home / "out.glb").read_bytes())
        if model not in self._drawn_triangles:
            words = map(str, [*self._program, "step", "snapshot", model, "--mode", "list", "--json"])
            listed = subprocess.run(list(words), env=_HEADLESS | self._environment, capture_output=True, text=True)
            if listed.returncode:
                raise Failed(listed.stderr)
            self._drawn_triangles[model] = sum(part["triangleCount"] for part in json.loads(listed.stdout)["parts"])
        return self._drawn_triangles[model]

    def _run(self, job: str, model: Path, cold: bool) -> Cost:
        if job not in _WORDS:
            return self._show(model, _PLAY_S if job == "play" else 0, cold)
        command, out, flags = _WORDS[job]
        words = [*self._program, *command.split(), model, self._home / out, *flags.split()]
        return measure(words, _HEADLESS | self._environment)

    def _show(self, model: Path, play_s: float, cold: bool) -> Cost:
        raise NotImplementedError


class Stepmotion(Tool):
    def __init__(self, home: Path, python: Path) -> None:
        self._python = python
        folders = {"STEPMOTION_CACHE_DIR": str(home / "run"), "XDG_CONFIG_HOME": str(home / "config")}
        super().__init__(home, [python.with_name("stepmotion")], folders)

    def _show(self, model: Path, play_s: float, cold: bool) -> Cost:
        return self._window(model, play_s, "all")

    def _run(self, job: str, model: Path, cold: bool) -> Cost:
        if job == "half":
            return self._window(model, 0, "half")
        if job not in ("open", "changed"):
            return super()._run(job, model, cold)
        cost = measure([*self._program, "info", model], _HEADLESS | self._environment)
        return self._run("open", _exported_anew(model, self._home), cold) if job == "changed" else cost

    def _window(self, model: Path, play_s: float, parts: str) -> Cost:
        return measure([self._python, _HERE / "our_window.py", model, play_s, parts], os.environ | self._environment)


class Cadgen(Tool):
    def __init__(self, home: Path, launcher: Path) -> None:
        """The launcher keeps its cache beside itself, so it is run through links and the user's cache is spared."""
        super().__init__(home, [home / launcher.name], {})
        for name in (launcher.name, "venv", "browsers"):
            (home / name).symlink_to(launcher.with_name(name))

    def _show(self, model: Path, play_s: float, cold: bool) -> Cost:
        """Its daemon helps with a new file. With a cached one, starting it would only cost time and memory."""
        words = [*self._program, "python", _HERE / "cadgen_window.py", *self._program, model, play_s]
        return measure(words, _HEADLESS | {"CADGEN_DAEMON": str(int(cold))})


class Cascadio(Tool):
    def __init__(self, home: Path, python: Path) -> None:
        code = "import cascadio, sys; cascadio.step_to_glb(*sys.argv[1:], 0.05, 0.35)"
        super().__init__(home, [python, "-c", code], {})

    def _run(self, job: str, model: Path, cold: bool) -> Cost:
        return measure([*self._program, model, self._home / "out.glb"], _HEADLESS)


def _exported_anew(model: Path, folder: Path) -> Path:
    """Every entity gets another number. The face in the middle gets a name, so that its part is read anew."""
    text = re.sub(rb"('[^']*')|#(?=[0-9])", lambda found: found[1] or b"#1", model.read_bytes())
    faces = list(re.finditer(rb"ADVANCED_FACE\s*\(\s*'", text))
    at = faces[len(faces) // 2].end()
    (copy := folder / model.name).write_bytes(text[:at] + b"changed" + text[at:])
    return copy


def _triangles_in(glb: bytes) -> int:
    gltf = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])
    meshes = (gltf["meshes"][node["mesh"]] for node in gltf["nodes"] if "mesh" in node)
    primitives = (primitive for mesh in meshes for primitive in mesh["primitives"] if primitive.get("mode", 4) == 4)
    return sum(gltf["accessors"][one.get("indices", one["attributes"]["POSITION"])]["count"] for one in primitives) // 3
