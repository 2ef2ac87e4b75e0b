"""Lists what stepmotion promises, one fact to a line, so that an addition changes no line that is stored.

`PYTHONPATH=tests python -m support.promises` adds new facts to tests/promises/listings/, and never takes one away.
"""

import dataclasses
import inspect
import re
import shutil
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec.inspect as types

from stepmotion.app.cli.dispatch import COMMANDS, parser_of
from stepmotion.base.issues import Place
from stepmotion.base.progress import Stage
from stepmotion.core.checks.connections.contract import KINDS
from stepmotion.core.clips.protocol import Clip
from stepmotion.core.kinematics.dofs import Dof
from stepmotion.export.meshes.request import Bake
from stepmotion.export.pictures.job import CameraKeys, Job
from stepmotion.sidecar import Material
from stepmotion.sidecar.mech.model import MechFile
from stepmotion.viewer.display import Display
from support.codes import raised_codes
from support.commands import run
from support.models import DATA

PROMISES = Path(__file__).parents[1] / "promises"
SAMPLES = PROMISES / "samples"
MODEL = "slider_crank.step"
STUDY = "studied.mech.json"  # it goes beside a copy of the model, and has timelines, masses, loads and more

# A class has other members for the package's own use. Only these are promised.
MEMBERS = {
    "Document": "path roots occurrences leaves dofs poses clips issues find frame close __enter__",
    "Occurrence": "id label name parent children leaves is_leaf",
    "Frame": "values delta opacity visible",
    "Issue": "severity code message remedy place",
    "Place": "file key line column clip time_s parts",
    "Dof": "name unit limits",
    "Clip": "id label duration loop",
    "Progress": "__init__ cancel",
    "Stage": "title done total",
    "Tolerance": "__init__ chord angle_rad",
    "Mechanism": "__init__ document ground suppress set_drivers set_limits add_mate add_constraint add_coupling "
    "add_point add_pose pose sweep mobility reset save",
    "Sidecar": "mates couplings poses materials assignments animation issues",
    "Mate": "name kind parent child parent_id child_id axis limits",
    "Axis": "origin dir",
    "Coupling": "name gears limits",
    "Material": "name base_color roughness metalness clearcoat clearcoat_roughness opacity",
    "Animation": "source",
}

# Run in this order on the samples. A GLB's clearances need no kernel, and this tolerance is the one in the cache.
MESH = "--mesh-tolerance 0.0006"
RUNS = {
    "info": f"info {MODEL}",
    "info, faulty": "info faulty.step",
    "info, refused": "info absent.step",
    "pose": f'pose {MODEL} --kinematics {{"crank":30}} --animation pull --time 1 --probe #rod=0,5,0',
    "pose, faulty": "pose faulty.step",
    "pose, stopped": f'pose {MODEL} --kinematics {{"slide":9}}',
    "sweep": f"sweep {MODEL} --drive crank=0:90 --frames 2 --rate 90 --swept #piston --out swept.stl",
    "sweep, stopped": f"sweep {MODEL} --drive slide=0:9 --frames 2",
    "mobility": f"mobility {MODEL}",
    "check, short": f"check {MODEL} short.contract.json",
    "check, full": f"check {MODEL} full.contract.json",
    "check, refused": f"check {MODEL} absent.json",
    "snapshot": "snapshot --job pictures.job.json",
    "glb build": f"glb build {MODEL} pull.glb --animation pull {MESH}",
    "stl build": f"stl build {MODEL} {MESH}",
    "stl build, refused": "stl build absent.step",
    "step build": f"step build {MODEL} copy.step",
    "clash": "clash pull.glb --animation pull --frames 3 --clearance 1",
    "rig": "rig bare.step --save",
    "rig, refused": "rig bare.step --save",
    "range": "range studied.step --dof crank",
    "clash, proved": "clash studied.step --animation stroke --frames 3 --prove --report report.html",
    "parts": "parts studied.step",
    "loads": "loads studied.step --kinematics crank=30",
    "loads, moving": "loads studied.step --animation stroke --frames 3",
    "html build": f"html build studied.step {MESH}",
    "urdf build": f"urdf build studied.step {MESH}",
    "mjcf build": f"mjcf build studied.step {MESH}",
}
_KEYED_BY_NAME = re.compile(
    r"\.(parts|values|delta|opacity|visible|points|pressureAngles|transforms|rates|accelerations|bodies|sha256"
    r"|motors|effort|reactions|ranges)\Z"
)
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "object"}


def stored(name):
    path = PROMISES / "listings" / f"{name}.txt"
    return set(path.read_text(encoding="utf-8").splitlines()) if path.exists() else set()


def copy_samples(folder):
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    return Path(shutil.copy(DATA / "mechanisms" / "slider-crank" / MODEL, folder))


def python():
    found = {kind.__name__: kind for kind in (Place, Dof, Clip, Stage)}  # these are reached through the others
    for package in ("core", "export", "sidecar"):
        module = import_module(f"stepmotion.{package}")
        found |= {f"{package}.{name}": getattr(module, name) for name in module.__all__}
    for name, thing in found.items():
        yield name
        if not inspect.isclass(thing):
            yield from _signature(name, thing)
            continue
        fields = [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
        for member in {*fields, *dir(thing)}.intersection(MEMBERS.get(thing.__name__, "").split()):
            yield f"{name}.{member}"
            if member not in fields and inspect.isfunction(method := getattr(thing, member)):
                yield from _signature(f"{name}.{member}", method)


def _signature(name, function):
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    stars = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    needed = [one.name for one in parameters if one.default is one.empty and one.kind not in stars]
    yield f"{name} needs only ({', '.join(needed)})"
    for number, one in enumerate(parameters, 1):
        place = f" as argument {number}" if one.kind < one.VAR_POSITIONAL else ""
        yield f"{name} takes {one.replace(annotation=one.empty)}{place}"


def flags():
    spellings = [(spelling, command) for command in COMMANDS for spelling in command.spellings]
    for spelling, command in [("", COMMANDS[0]), *spellings]:
        parser = parser_of(command, spelling)
        actions = parser._actions  # argparse has no public listing
        yield f"{parser.prog} needs only ({', '.join(one.dest for one in actions if one.required and not one.nargs)})"
        for number, one in enumerate((one for one in actions if not one.option_strings), 1):
            yield f"{parser.prog} takes {one.dest} as argument {number}"
        for one in actions:
            value = "" if one.nargs == 0 else {int: " int", float: " float"}.get(one.type, " text")
            default = f", by default {one.default}" if value and one.default else ""
            repeats = ", repeatable" * ("Append" in type(one).__name__)
            for flag in one.option_strings:
                yield f"{parser.prog} {flag}{value}{default}{repeats}"
                yield from (f"{parser.prog} {flag} {choice}" for choice in one.choices or ())


def keys():
    """What people may type in JSON. The samples cover the rest of the sidecar."""
    formats = {"mech": MechFile, "job": Job, "camera": CameraKeys, "display": Display, "glb-animation": Bake}
    formats |= {"material": Material} | {f"contract({name})": kind for name, kind in KINDS.items()}
    for name, kind in formats.items():
        yield from _keys(name, types.type_info(kind), ())


def _keys(path, kind, within):
    match kind:
        case types.StructType() if kind.cls not in within:
            path += f"({kind.tag})" if kind.tag else ""
            yield f"{path} needs only ({', '.join(sorted(one.encode_name for one in kind.fields if one.required))})"
            for one in kind.fields:
                default = f", by default {one.default!r}" if isinstance(one.default, int | float | str) else ""
                yield f"{path}.{one.encode_name}{default}"
                yield from _keys(f"{path}.{one.encode_name}", one.type, (*within, kind.cls))
        case types.UnionType():
            for option in kind.types:
                yield from _keys(path, option, within)
        case types.ListType() | types.VarTupleType():
            yield from _keys(f"{path}[]", kind.item_type, within)
        case types.DictType():
            yield from _keys(f"{path}.*", kind.value_type, within)
        case types.Metadata():
            yield from _keys(path, kind.type, within)
        case types.LiteralType():
            yield from (f"{path} may be {value!r}" for value in kind.values)


def run_samples(folder):
    shutil.copy(copy_samples(folder), Path(folder, "faulty.step"))
    for name in ("bare.step", "studied.step"):
        shutil.copy(Path(folder, MODEL), Path(folder, name))
    shutil.copy(SAMPLES / f"{MODEL}.json", Path(folder, "studied.step.json"))
    shutil.copy(SAMPLES / STUDY, Path(folder, "studied.step.mech.json"))
    Path(folder, "faulty.step.json").write_text("{")
    with chdir(folder):
        return {name: run(*words.split(), "--json") for name, words in RUNS.items()}


def results(runs):
    for name, ran in runs.items():
        yield f"{name}: exit {ran.code}"
        yield from _shape(f"{name}: $", ran.json)


def _shape(path, value):
    yield f"{path} is {_JSON_TYPES.get(type(value), 'null')}"
    if isinstance(value, list):
        yield from (fact for item in value for fact in _shape(f"{path}[]", item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _shape(f"{path}.{'*' if _KEYED_BY_NAME.search(path) else key}", item)


def codes():
    """All that a script or a command can raise. The window's own modules promise nothing."""
    folders = [PROMISES.parents[1] / name for name in ("base", "sidecar", "core", "export", "app/cli")]
    paths = [path for folder in folders for path in folder.rglob("*.py")]
    reachable = [path for path in paths if path.parent.name not in ("session", "checking", "rigging", "measuring")]
    return raised_codes(path.read_text(encoding="utf-8") for path in reachable)


def _add_to_listings():
    with TemporaryDirectory() as folder:
        runs = run_samples(folder)
    today = {"python": python(), "flags": flags(), "keys": keys(), "codes": codes(), "results": results(runs)}
    for name, facts in today.items():
        lines = sorted(stored(name).union(facts))
        (PROMISES / "listings" / f"{name}.txt").write_bytes("".join(f"{line}\n" for line in lines).encode())


if __name__ == "__main__":
    _add_to_listings()
