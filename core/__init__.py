"""The core knows what a model is and how it moves."""

from typing import TYPE_CHECKING

from ..base.lazy import lazy_exports

if TYPE_CHECKING:
    from ..base.issues import Issue, UserError
    from ..base.progress import Cancelled, Progress
    from .api.clashes import clash
    from .api.efforts import loads
    from .api.mechanism import Mechanism, cam_law
    from .api.poses import info, pose
    from .api.ranges import range
    from .api.rigs import rig
    from .api.sweeps import mobility, sweep
    from .api.weights import parts
    from .checks.connections import check
    from .document import Document
    from .frames.frame import Frame
    from .model.assembly import Occurrence
    from .model.mesh import Tolerance
    from .opening import open_document

__all__ = [
    "Cancelled",
    "Document",
    "Frame",
    "Issue",
    "Mechanism",
    "Occurrence",
    "Progress",
    "Tolerance",
    "UserError",
    "cam_law",
    "check",
    "clash",
    "info",
    "loads",
    "mobility",
    "open_document",
    "parts",
    "pose",
    "range",
    "rig",
    "sweep",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "Cancelled": "..base.progress",
        "Document": ".document",
        "Frame": ".frames.frame",
        "Issue": "..base.issues",
        "Mechanism": ".api.mechanism",
        "Occurrence": ".model.assembly",
        "Progress": "..base.progress",
        "Tolerance": ".model.mesh",
        "UserError": "..base.issues",
        "cam_law": ".api.mechanism",
        "check": ".checks.connections",
        "clash": ".api.clashes",
        "info": ".api.poses",
        "loads": ".api.efforts",
        "mobility": ".api.sweeps",
        "open_document": ".opening",
        "parts": ".api.weights",
        "pose": ".api.poses",
        "range": ".api.ranges",
        "rig": ".api.rigs",
        "sweep": ".api.sweeps",
    },
)
