"""These decorate a function that returns a build123d or CadQuery model. Calling the function writes its files."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, overload
from weakref import WeakKeyDictionary

from ...base import files
from ...base.issues import UserError
from ...sidecar.authored import INVALID
from ..meshes import build_3mf, build_glb, build_stl
from .arguments import Declared, is_inline
from .building import annotate
from .modellers import export_step

Function = TypeVar("Function", bound=Callable[..., Any])

_MESH_WRITERS = {"glb": build_glb, "stl": build_stl, "3mf": build_3mf}


@dataclass(frozen=True, slots=True)
class _Output:
    format: str
    out: files.PathLike | None
    options: Mapping[str, Any]


_outputs_of: WeakKeyDictionary[Callable[..., Any], tuple[_Output, ...]] = WeakKeyDictionary()
_is_modelling = ContextVar("is_modelling", default=False)


@overload
def step(function: Function, /) -> Function: ...
@overload
def step(
    *,
    out: files.PathLike | None = None,
    kinematics: Declared = None,
    materials: Declared = None,
    animation: files.PathLike | None = None,
) -> Callable[[Function], Function]: ...
def step(
    function: Any = None,
    /,
    *,
    out: files.PathLike | None = None,
    kinematics: Declared = None,
    materials: Declared = None,
    animation: files.PathLike | None = None,
) -> Any:
    """Write the model as a STEP file, with the sidecar that `annotate` makes of the other arguments.

    Relative paths start from the script's folder. Without `out`, the file is named after the function.
    """
    options = {"kinematics": kinematics, "materials": materials, "animation": animation}
    return _declare(function, _Output("step", out, options))


def stl(function: Any = None, /, *, out: files.PathLike | None = None, **options: Any) -> Any:
    """Write the model as an STL file, as `step` does. The options are those of `build_stl`."""
    return _declare(function, _Output("stl", out, options))


def glb(function: Any = None, /, *, out: files.PathLike | None = None, **options: Any) -> Any:
    """Write the model as a GLB file, as `step` does. The options are those of `build_glb`."""
    return _declare(function, _Output("glb", out, options))


def threemf(function: Any = None, /, *, out: files.PathLike | None = None, **options: Any) -> Any:
    """Write the model as a 3MF file, as `step` does. The options are those of `build_3mf`."""
    return _declare(function, _Output("3mf", out, options))


def _declare(function: Any, output: _Output) -> Any:
    if function is None:
        return lambda function: _declare(function, output)
    if not callable(function):
        raise UserError(INVALID, "The decorator takes keywords only.", f"Write out={function!r}.")
    # Stacked decorators share one wrapper, so that the model is made once.
    outputs = (output, *_outputs_of.get(function, ()))
    body = vars(function)["__wrapped__"] if len(outputs) > 1 else function

    @wraps(body)
    def build(*arguments: Any, **keywords: Any) -> Any:
        if _is_modelling.get():  # as a part of another model
            return body(*arguments, **keywords)
        token = _is_modelling.set(True)
        try:
            model = body(*arguments, **keywords)
        finally:
            _is_modelling.reset(token)
        _write(model, outputs, _folder_of(body), body.__name__)
        return model

    _outputs_of[build] = outputs
    return build


def _folder_of(function: Callable[..., Any]) -> Path:
    """A notebook or a prompt has no script, so there paths start from the working directory."""
    script = getattr(inspect.unwrap(function), "__globals__", {}).get("__file__")
    return files.absolute(script).parent if script else Path.cwd()


def _write(model: object, outputs: tuple[_Output, ...], folder: Path, name: str) -> None:
    with TemporaryDirectory(prefix="stepmotion-") as scratch:
        source = bare = export_step(model, Path(scratch, f"{name}.step"))
        # STEP files first: a mesh takes its materials, poses and clips from the annotated one.
        for output in sorted(outputs, key=lambda output: output.format != "step"):
            out = _from(folder, output.out or f"{name}.{output.format}")
            if output.format == "step":
                result = annotate(bare, out, **{key: _found_from(folder, one) for key, one in output.options.items()})
                source = Path(result["document"])
            else:
                result = _MESH_WRITERS[output.format](source, out, **output.options)
            for warning in result["warnings"]:
                print(f"warning: {warning}", file=sys.stderr)


def _found_from(folder: Path, argument: Any) -> Any:
    return argument if is_inline(argument) else _from(folder, argument)


def _from(folder: Path, path: files.PathLike) -> Path:
    return files.absolute(path) if str(path).startswith("~") else folder / path
