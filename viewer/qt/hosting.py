"""pyvistaqt's OpenGL widget, without its plotters: they bring in matplotlib, which doubles the time to start."""

import sys
from importlib.util import find_spec, module_from_spec

# An empty package stands in while the one module is imported. Whoever imports pyvistaqt later gets all of it.
_spec = None if "pyvistaqt" in sys.modules else find_spec("pyvistaqt")
if _spec:
    sys.modules["pyvistaqt"] = module_from_spec(_spec)
try:
    from pyvistaqt.rwi import QVTKRenderWindowInteractor as VtkWidget
finally:
    if _spec:
        del sys.modules["pyvistaqt"]

__all__ = ["VtkWidget"]
