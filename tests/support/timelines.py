"""Timelines on mechanisms that are built in code."""

import json
import shutil

from stepmotion.base.issues import Place
from stepmotion.core.attaching import with_mech
from stepmotion.core.motion.playing import Motion
from stepmotion.sidecar.mech.reading import mech_from
from stepmotion.sidecar.mech.writing import mech_content
from support.linkages import entry, from_file
from support.models import DATA


def key(time, ease="smooth", **values):
    return {"time": time, "values": values, "ease": ease}


def animated(mechanism, *keys, clips=(), **more):
    """The mechanism's document with the timeline `run`, and any others. `more` are further keys of its file."""
    document = mechanism.document
    content = mech_content(document.mech) | {"clips": [{"id": "run", "keys": list(keys)}, *clips]} | more
    return with_mech(document, mech_from(content, Place()))


def course_of(document, pose=None):
    return Motion(document, document.resolve_pose(pose)[0], document.clip("run")).course


def values_at(document, time_s, pose=None):
    return document.frame(pose, "run", time_s).values


def arm(**keys):
    return from_file(
        [entry("shoulder", "base", "upper", (0, 0, 0)), entry("elbow", "upper", "fore", (100, 0, 0))], **keys
    )


def copy_with(name, folder, **keys):
    """Copy `two-link-arm` or `four-bar` into a folder, with these keys in its mechanism file in place of its own."""
    (source,) = (DATA / "timelines" / name).glob("*.step")
    content = json.loads(source.with_suffix(".step.mech.json").read_bytes())
    path = shutil.copy(source, folder / source.name)
    path.with_suffix(".step.mech.json").write_text(json.dumps(content | keys))
    return path
