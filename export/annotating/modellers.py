"""build123d or CadQuery writes a model as STEP. Neither is imported: the model's own library is loaded already."""

import os
import sys
from pathlib import Path
from typing import Any

from ...base import files
from ...base.issues import UserError
from ...base.worker import PYTHON_VARIABLE
from .reproducible import steadied


def export_step(model: Any, path: Path) -> Path:
    """Write the same bytes for the same model, and return `path`."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    _check_kernel()
    if "build123d" in libraries:
        sys.modules["build123d"].export_step(_built(model), str(path))
    elif "cadquery" in libraries and hasattr(model, "exportStep"):  # a shape
        model.exportStep(str(path))
    elif "cadquery" in libraries and hasattr(model, "export"):  # an assembly, a workplane or a sketch
        model.export(str(path))
    else:
        what = "nothing" if model is None else f"a {type(model).__name__}"
        remedy = "Return one build123d shape, or one CadQuery assembly, workplane or shape."
        raise UserError("annotate.no_model", f"{path.stem}() returned {what}, which is not a model.", remedy)
    if not path.is_file():
        raise UserError(
            "annotate.no_model", f"The model of {path.stem}() could not be written.", "Check that it has shapes."
        )
    files.write_bytes(path, steadied(path.read_bytes()))
    return path


def _check_kernel() -> None:
    """The workers would start in the script's own environment, and find the Open CASCADE that CadQuery needs."""
    version = getattr(sys.modules.get("OCP"), "__version__", "")
    if version.startswith("7.") and not os.environ.get(PYTHON_VARIABLE):
        remedy = f"Install stepmotion in an environment of its own too, and set {PYTHON_VARIABLE} to that one's Python."
        raise UserError(
            "annotate.kernel", f"This script runs on Open CASCADE {version}, and stepmotion needs 8.", remedy
        )


def _built(model: Any) -> Any:
    """A builder, such as `BuildPart`, stands for what it has built."""
    if hasattr(model, "wrapped") and hasattr(model, "label"):
        return model
    return next((built for name in ("part", "sketch", "line") if (built := getattr(model, name, None))), model)
