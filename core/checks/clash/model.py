"""What the clash tests need to know of a document."""

from ...document import Document
from .joints import Jointed
from .layout import Arranger


def arranger_for(document: Document) -> Arranger:
    return Arranger(document.assembly, has_true_normals=document.shapes is not None)


def jointed_in(document: Document, arranger: Arranger) -> Jointed:
    """What touches is judged as assembled, and not at a saved state, where parts may have run into each other."""
    mates = [(joint.parent, joint.child) for joint in document.graph.joints if joint.parent]
    assembled = document.frame(document.linkage.home)
    return Jointed(document.leaves, mates, arranger.arrange(assembled))


def angle_dofs(document: Document) -> list[str]:
    return [dof.name for dof in document.dofs.values() if dof.unit == "deg"]
