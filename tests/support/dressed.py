"""A small machine with a bought part, to give colours and finishes to."""

import json

from stepmotion.core.model.appearance import color_text
from support.made_steps import Step


def gantry(folder, **keys):
    """A red `base` carries a `boom` of a `beam` of two bodies and a `servo`, which is a `case` and a `horn`."""
    step = Step()
    top, boom, servo = (step.product(name) for name in ("gantry", "boom", "servo"))
    step.paint((plate := step.box((60, 60, 10))).item, "#FF0000")
    step.place(step.product("base", plate), top, "base", at=(-30, -30, -15))
    beam = step.product("beam", step.box((100, 10, 10), name="tube"), step.box(at=(100, 0, 0), name="cap"))
    step.place(beam, boom, "beam")
    step.place(step.product("case", step.box((20, 20, 20))), servo, "case")
    step.place(step.product("horn", step.box()), servo, "horn", at=(5, 5, 20))
    step.place(servo, boom, "servo", at=(40, 0, 10))
    step.place(boom, top, "boom")
    axis = {"origin": [0, 0, 0], "dir": [0, 0, 1]}
    mates = [{"name": "slew", "kind": "revolute", "parent": "#base", "child": "#boom", "axis": axis}]
    (folder / "gantry.step.mech.json").write_text(json.dumps({"version": 1, "mates": mates} | keys))
    return step.write(folder / "gantry.step")


def look_of(document, name):
    """Return the colour and the metalness of a part's first leaf."""
    row = document.appearance.first_row[document.find(name).leaf_range.start]
    return color_text(document.appearance.colors[row]), document.appearance.finishes[row, 1]
