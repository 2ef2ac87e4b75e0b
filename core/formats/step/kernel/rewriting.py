"""This call of the geometry worker writes a model anew, as one AP214 file in millimetres."""

import os
from pathlib import Path
from typing import Any

from OCP.STEPCAFControl import STEPCAFControl_Reader, STEPCAFControl_Writer

from ..source import StepFile
from . import jobs, xbf
from .health import DONE
from .restating import restate


def rewrite(source: StepFile, out: Path) -> bool:
    """Return whether the file could be written. The model has been opened before, so its faults are known."""
    writer = STEPCAFControl_Writer()
    for mode in (writer.SetDimTolMode, writer.SetPropsMode, writer.SetLayerMode, writer.SetMaterialMode):
        mode(False)
    try:
        document = xbf.retrieve(source)[0] if source.is_xbf else _read(source)
        return writer.Transfer(document) and writer.Write(os.fsencode(out)) == DONE
    except Exception as error:  # the kernel's exceptions have no common base
        if not type(error).__module__.startswith("OCP"):
            raise
        return False


def _read(source: StepFile) -> Any:
    reader = STEPCAFControl_Reader()
    reader.ReadFile(os.fsencode(source.text))
    reader.Reader().WS().SetLoadedFile(os.fsencode(source.home))
    restate(reader, source.is_by_kernel)
    return jobs.transferred(reader)
