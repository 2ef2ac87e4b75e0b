"""The mechanism file, `a.step.mech.json`, has the loops, gears and cams that a sidecar cannot describe."""
