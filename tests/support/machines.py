"""Writes the machines of `machine_designs.py`, and says what a rig of one is like."""

import os
import subprocess
import sys
from pathlib import Path

from stepmotion.core.kinematics.chain import GROUND
from stepmotion.core.model.geometry import groups


def write_machines(folder, *names):
    """With no names, all are written. The kernel stays out of this process."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-m", "support.machine_designs", folder, *names]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return folder


def links_by_name(document):
    """Return the names of the parts on the ground, and a set of those on each other link."""
    links = {
        link: frozenset(document.leaves[leaf].name for leaf in own) for link, own in groups(document.graph.link_of_leaf)
    }
    return links.pop(GROUND, frozenset()), set(links.values())


def joint_named(document, name):
    return next(joint for joint in document.graph.joints if joint.name == name)
