"""This package has the window's dialogs and its help pages."""

from .annotate import AnnotateDialog
from .meshes import GlbDialog, MeshDialog
from .pictures import SnapshotDialog, VideoDialog
from .rigs import MjcfDialog, PageDialog, UrdfDialog

EXPORT_DIALOGS = {
    "snapshot": SnapshotDialog,
    "video": VideoDialog,
    "glb": GlbDialog,
    "mesh": MeshDialog,
    "html": PageDialog,
    "urdf": UrdfDialog,
    "mjcf": MjcfDialog,
    "step": AnnotateDialog,
}
