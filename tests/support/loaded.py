"""Masses and loads on mechanisms that are built in code."""

import numpy as np

from stepmotion.base.issues import Place
from stepmotion.core import Mechanism
from stepmotion.core.attaching import with_mech
from stepmotion.core.model.geometry import rotation
from stepmotion.sidecar.mech.reading import mech_from
from stepmotion.sidecar.mech.writing import mech_content


def loaded(model, *loads, **keys):
    """The document with these loads. Unless `keys` say otherwise, nothing has any mass."""
    document = model.document if isinstance(model, Mechanism) else model
    named = [{"name": f"load{number}"} | load for number, load in enumerate(loads)]
    content = (mech_content(document.mech) if document.mech else {"version": 1}) | {"density": 0, "loads": named}
    return with_mech(document, mech_from(content | keys, Place()))


def effort(dof, size):
    return {"kind": "effort", "dof": dof, "effort": size}


def force(part, point, vector):
    return {"kind": "force", "part": f"#{part}", "point": list(point), "force": list(vector)}


def payload(part, point, kg):
    return {"kind": "payload", "part": f"#{part}", "point": list(point), "kg": kg}


def random_masses(document, random):
    """Every moving body gets any mass, any centre among the joints and any tensor that is possible."""
    origins = np.array([joint.axis.origin for joint in document.graph.joints])
    size_mm, masses = np.linalg.norm(np.ptp(origins, axis=0)) or 50, []
    for body in document.graph.bodies.moving:
        kg, turn = random.uniform(0.1, 2), rotation(random.normal(size=3), random.uniform(0, 360))
        second = turn @ np.diag(kg * (random.uniform(0.05, 0.3, 3) * size_mm / 1000) ** 2) @ turn.T
        center = origins.mean(axis=0) + random.normal(size=3) * size_mm / 3
        inertia = np.trace(second) * np.eye(3) - second
        masses.append({"part": f"#{body.id}", "kg": kg, "center": center.tolist(), "inertia": inertia.tolist()})
    return masses


def warned(report):
    return {
        warning["code"]: warning["message"] for warning in report["warnings"] if warning["code"] != "mass.from_mesh"
    }
