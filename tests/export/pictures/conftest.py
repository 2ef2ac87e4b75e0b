import pytest

from stepmotion.core import open_document
from stepmotion.export import snapshot
from support.made_steps import Step, write_sidecar
from support.pictures import pixels

CLIPS = """export const clips = {
  slide: { duration: 2, update(t, m) { m.get("red").translate([0, 0, 10 * t]); } },
  once: { duration: 1, loop: false, update(t, m) { m.get("red").translate([0, 0, 20 * t]).opacity(1 - t / 2); } },
};"""


@pytest.fixture(scope="session")
def blocks(tmp_path_factory):
    """A red cube from x = 0 to 10 and a blue one from 30 to 40, both from 0 to 10 in y and z. `lift` raises blue."""
    step = Step()
    pair = step.product("pair")
    for name, x, color in (("red", 0, "#FF0000"), ("blue", 30, "#0000FF")):
        box = step.box()
        step.paint(box.item, color)
        step.place(step.product(name, box), pair, name, at=(x, 0, 0))
    path = step.write(tmp_path_factory.mktemp("blocks") / "blocks.step")
    lift = {"name": "lift", "kind": "slider", "parent": "#red", "child": "#blue", "limits": {"value": [0, 30]}}
    lift["axis"] = {"origin": [0, 0, 0], "dir": [0, 0, 1]}
    kinematics = {"mates": [lift], "poses": {"up": {"lift": 20}}}
    write_sidecar(path, kinematics=kinematics, animation={"language": "javascript", "source": CLIPS})
    return path


@pytest.fixture(scope="session")
def blocks_document(blocks):
    with open_document(blocks) as document:
        yield document


@pytest.fixture
def draw(blocks_document, tmp_path):
    """Draws the blocks at 200 × 100, flat and from the front unless told otherwise, and returns the pixels."""

    def draw_blocks(groups=(), **options):
        display = {"surfaces": {"style": "flat"}, "edges": {"enabled": False}, **dict(groups)}
        options = {"camera": "front", "display": display, "width": 200, "height": 100} | options
        if "output" in options:
            job = {"input": str(blocks_document.path), "outputs": [str(tmp_path / "a.png")]}
            snapshot(job=job | {"output": options.pop("output")}, **options)
        else:
            snapshot(blocks_document, tmp_path / "a.png", **options)
        return pixels(tmp_path / "a.png")

    return draw_blocks
