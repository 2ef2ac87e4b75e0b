"""The mechanism file, `a.step.mech.json`: loops, gears and cams, which a sidecar cannot describe."""
