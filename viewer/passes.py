"""One picture is split into several renders, so that a window can answer between them, and Mesa holds less at once."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

from vtkmodules.vtkRenderingCore import vtkActor, vtkRenderer

from . import software


def passes(renderer: vtkRenderer) -> Generator[int]:
    """Render the window, with a pause at each item, which counts the cells just drawn.

    Only the last render shows. Actors are hidden meanwhile, so close it before changing the scene. The former picture
    then stays.
    """
    window, groups = renderer.GetRenderWindow(), _groups(renderer)
    actors = [actor for group in groups for actor in group]
    try:
        _show(actors, False)
        for group in groups:
            renderer.SetErase(group is groups[0])
            window.SetSwapBuffers(group is groups[-1])
            _show(group, True)
            window.Render()
            _show(group, False)
            if group is not groups[-1]:
                yield sum(map(_cell_count, group))
    finally:
        _show(actors, True)
        renderer.EraseOn()
        window.SwapBuffersOn()


@contextmanager
def last_picture_kept(renderer: vtkRenderer) -> Iterator[None]:
    """A render in the block draws nothing, so it disturbs neither the picture that shows nor the passes under way."""
    window = renderer.GetRenderWindow()
    swaps = window.GetSwapBuffers()
    window.SwapBuffersOff()
    renderer.DrawOff()
    try:
        yield
    finally:
        renderer.DrawOn()
        window.SetSwapBuffers(swaps)


def _groups(renderer: vtkRenderer) -> list[list[vtkActor]]:
    """Group the actors in VTK's order: the opaque ones as they were added, then the translucent ones all at once."""
    groups: list[list[vtkActor]] = [[]]  # the first pass only makes the buffers, and clears them
    translucent, cell_count = [], software.CELLS_A_PASS
    for actor in filter(vtkActor.GetVisibility, renderer.GetActors()):  # pyright: ignore
        if actor.HasTranslucentPolygonalGeometry():
            translucent.append(actor)
            continue
        if cell_count >= software.CELLS_A_PASS / 2:
            groups, cell_count = [*groups, []], 0
        groups[-1].append(actor)
        cell_count += _cell_count(actor)
    return [*groups, translucent]  # the last pass also has multisampling to resolve


def _cell_count(actor: vtkActor) -> int:
    return actor.GetMapper().GetInput().GetNumberOfCells()


def _show(actors: list[vtkActor], is_shown: bool) -> None:
    for actor in actors:
        actor.SetVisibility(is_shown)
