"""What a model is and how it moves."""

from typing import TYPE_CHECKING

from ..base.lazy import lazy_exports

if TYPE_CHECKING:
    from ..base.issues import Issue, UserError
    from .assembly import Occurrence
    from .checks.clash.report import clash
    from .checks.connections import check
    from .document import Document
    from .frame import Frame
    from .mechanism.building import Mechanism, cam_law
    from .mechanism.reports import mobility, sweep
    from .opening import open_document
    from .reports import info, pose

__all__ = [
    "Document",
    "Frame",
    "Issue",
    "Mechanism",
    "Occurrence",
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
        "Document": ".document",
        "Frame": ".frame",
        "Issue": "..base.issues",
        "Mechanism": ".mechanism.building",
        "Occurrence": ".assembly",
        "UserError": "..base.issues",
        "check": ".checks.connections",
        "clash": ".checks.clash.report",
        "cam_law": ".mechanism.building",
        "info": ".reports",
        "mobility": ".mechanism.reports",
        "open_document": ".opening",
        "pose": ".reports",
        "sweep": ".mechanism.reports",
    },
)
