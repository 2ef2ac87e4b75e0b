"""Closed loops, gears and cams.

A mechanism file is resolved against the model (`layout`), spanned by a tree (`skeleton`) and split into groups of
equations (`groups`). A `Linkage` holds all of that and moves a pose along a `Journey`. A pose has a value for every
joint, so drawing it is plain forward kinematics: nothing is solved on the way to a frame.
"""
