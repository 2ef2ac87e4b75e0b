"""pyvistaqt's OpenGL widget alone. The rest of pyvistaqt and pyvista would double the time to start."""

import sys
from importlib.util import find_spec, module_from_spec

# Empty packages stand in while the few modules that it needs are imported. Whoever imports one later gets all of it.
_specs = [spec for name in ("pyvista", "pyvistaqt") if name not in sys.modules and (spec := find_spec(name))]
sys.modules.update({spec.name: module_from_spec(spec) for spec in _specs})
try:
    from pyvistaqt.rwi import QVTKRenderWindowInteractor as VtkWidget
finally:
    for spec in _specs:
        del sys.modules[spec.name]

__all__ = ["VtkWidget"]
