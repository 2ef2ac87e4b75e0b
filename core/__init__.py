"""What a model is and how it moves."""

from typing import TYPE_CHECKING

from ..base.lazy import lazy_exports

if TYPE_CHECKING:
    from ..base.issues import Issue, UserError
    from ..base.progress import Cancelled, Progress
    from .assembly import Occurrence
    from .checks.clash.report import clash
    from .checks.connections import check
    from .document import Document
    from .frame import Frame
    from .mechanism.building import Mechanism, cam_law
    from .mechanism.reports import mobility, sweep
    from .mesh import Tolerance
    from .opening import open_document
    from .reports import info, pose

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
    "mobility",
    "open_document",
    "pose",
    "sweep",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "Cancelled": "..base.progress",
        "Document": ".document",
        "Frame": ".frame",
        "Issue": "..base.issues",
        "Mechanism": ".mechanism.building",
        "Occurrence": ".assembly",
        "Progress": "..base.progress",
        "Tolerance": ".mesh",
        "UserError": "..base.issues",
        "cam_law": ".mechanism.building",
        "check": ".checks.connections",
        "clash": ".checks.clash.report",
        "info": ".reports",
        "mobility": ".mechanism.reports",
        "open_document": ".opening",
        "pose": ".reports",
        "sweep": ".mechanism.reports",
    },
)
