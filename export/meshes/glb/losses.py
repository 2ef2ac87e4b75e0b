"""Each effect of a clip that glTF cannot animate is refused by name, or given up on request with a warning."""

from ....base.issues import UserError
from ....base.wording import quote
from ....core.model.geometry import Bools
from ..request import Bake
from ..resolving import ResolvedRequest, names
from .recording import Recording


def refuse_losses(resolved: ResolvedRequest, bake: Bake, recording: Recording) -> None:
    """Name every effect that stands in the way, so that one more try is enough."""
    assembly = resolved.document.assembly
    shown = resolved.shown & assembly.has_geometry
    causes, keys = [], []
    used = {"opacity": shown & recording.faded, "visible": shown & recording.vanished}
    needed = [effect for effect, leaves in used.items() if leaves.any()]
    if refused := [effect for effect in needed if effect not in bake.drop]:
        for effect in refused:
            causes.append(f"sets `{effect}` on {names(assembly, used[effect])}, which a GLB cannot animate")
        listed = ", ".join(f'"{effect}"' for effect in needed)
        keys.append(f'"drop": [{listed}] to keep the state at the start')
    if bake.deform == "refuse" and (bent := shown & recording.deformed).any():
        causes.append(f"bends {names(assembly, bent)} with `deformTube`")
        keys.append('"deform": "morph" to bake the bending, or "deform": "rest" to leave it out')
    if causes:
        raise UserError(
            "glb.effect" if refused else "glb.deform",
            f"The clip {quote(bake.clip)} {', and '.join(causes)}.",
            f"In --animation, add {', and '.join(keys)}. A video shows every effect.",
        )


def warn_of_losses(resolved: ResolvedRequest, bake: Bake, recording: Recording, moving: Bools) -> None:
    has_geometry, visible = resolved.document.assembly.has_geometry, recording.first.visible
    shown = resolved.shown & has_geometry
    kept = shown & visible
    warn = resolved.warn_of
    warn(kept & recording.faded, "`opacity` is dropped: the value at the start is kept throughout for {}.")
    warn(kept & recording.vanished, "`visible` is dropped: {} will be shown throughout.")
    warn(shown & ~visible, "`visible` is dropped: the file leaves out {}, hidden at the start.")
    warn(shown & ~visible & moving, "The motion of {} is lost, as the file leaves out what is hidden at the start.")
    warn(resolved.shown & ~has_geometry & moving, "The clip moves {}, but there is no geometry there to export.")
    if bake.deform == "rest":
        warn(kept & recording.deformed, "`deformTube` is dropped: the file holds the rest shape of {}.")
