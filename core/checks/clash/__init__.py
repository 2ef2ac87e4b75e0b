"""These checks find interference, clearance and swept volume."""
