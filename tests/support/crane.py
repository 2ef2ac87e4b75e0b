"""A small model whose every measure has a closed form."""

import numpy as np

from support.clashes import round_body
from support.made_steps import Step, mate, write_sidecar

POST, ROLLER = np.array([50.0, 30, 10]), np.array([35.0, 5, 25])  # the feet of two tubes 10 high, of radii 6 and 3
ELBOW = np.array([40.0, 5, 0])


def crane(folder):
    """On a base stands a post. An arm with a roller swings about z; it has a hand, and the hand a sliding finger."""
    step = Step()
    root, tube = step.product("crane"), step.product("tube", round_body(step, 6, 10, bore=3))
    bar = step.product("bar", step.box((40, 10, 5)))
    step.place(step.product("base", step.box((60, 40, 10))), root, "base")
    step.place(tube, root, "post", at=POST)
    step.place(bar, root, "arm", at=(0, 0, 20))
    step.place(tube, root, "roller", at=ROLLER)
    step.place(bar, root, "hand", at=(40, 0, 14))
    step.place(step.product("finger", step.box((6, 6, 6))), root, "finger", at=(74, 2, 19))
    mates = [
        mate("swing", "o1.1", "o1.3", limits=(-90, 90)),
        mate("bolt", "o1.3", "o1.4", "fastened"),
        mate("elbow", "o1.3", "o1.5", origin=ELBOW.tolist(), limits=(-120, 120)),
        mate("reach", "o1.5", "o1.6", "slider", towards=(1, 0, 0), limits=(-20, 15)),
    ]
    return write_sidecar(step.write(folder / "crane.step"), kinematics={"mates": mates})


def swung(point, degrees, about=(0, 0, 0)):
    x, y, z = np.subtract(point, about)
    turned = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    return np.add(about, [turned.real, turned.imag, z])
