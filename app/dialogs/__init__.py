"""The export dialogs and the help pages."""

from .annotate import AnnotateDialog
from .meshes import GlbDialog, MeshDialog
from .pictures import SnapshotDialog, VideoDialog

EXPORT_DIALOGS = {
    "snapshot": SnapshotDialog,
    "video": VideoDialog,
    "glb": GlbDialog,
    "mesh": MeshDialog,
    "step": AnnotateDialog,
}
