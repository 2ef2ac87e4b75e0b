"""Counting teeth, and what becomes of a mesh as its joints are edited."""

import numpy as np
import pytest
from msgspec.structs import replace

from stepmotion.core import open_document
from stepmotion.core.resolving.carriers import Carriers
from stepmotion.core.rigging.draft import Draft
from stepmotion.core.rigging.listing import items_of, without
from stepmotion.core.rigging.teeth import teeth_of
from support.gear_trains import planetary
from support.linkages import from_file
from support.models import model


def counted(document, a, b):
    carriers = Carriers(document.graph)
    one, other = carriers.wheels(document.find(a), document.find(b))
    return teeth_of(one, other, carriers), teeth_of(other, one, carriers)


def deleted(document, name):
    return without(document, [item for item in items_of(document) if item.name == name])


def test_teeth_are_counted_and_a_ring_is_recognised():
    gearbox = open_document(model("gearbox"))
    assert counted(gearbox, "sun", "planet_b") == ((15, False), (12, False))
    assert counted(gearbox, "ring", "planet_c") == ((39, True), (12, False))
    assert counted(gearbox, "input", "planet_a")[0] == (15, False)
    assert counted(gearbox, "shaft", "planet_a")[0] == (None, False)


def test_a_mesh_outlasts_the_renaming_of_itself_and_of_its_joints():
    document = from_file(**planetary()).document
    draft = Draft(document)
    draft.put_mate(replace(document.mech.mates[0], name="input"), "sun")
    draft.put_coupling(replace(document.mech.couplings[0], name="first"), "sun_planet0")
    after = draft.finish()
    assert after.frame({"input": 54}).values["carrier"] == pytest.approx(15)
    (item,) = (item for item in items_of(after) if item.name == "first")
    assert (item.kind, item.detail) == ("mesh", "the sun (15 teeth) meshes with the planet0 (12)")


def test_a_mesh_goes_with_the_hinge_of_a_planet_and_stays_when_a_ring_becomes_fixed():
    content = planetary()
    content["mates"][-1] = content["mates"][0] | {"name": "ring", "child": "ring"}
    document = deleted(from_file(**content).document, "planet1")
    assert [one.name for one in document.mech.couplings] == [
        *("sun_planet0", "planet0_ring", "sun_planet2", "planet2_ring")
    ]
    document = deleted(document, "ring")
    assert (len(document.mech.couplings), document.issues) == (4, ())
    np.testing.assert_allclose(document.frame({"sun": 54}).values["carrier"], 15)
