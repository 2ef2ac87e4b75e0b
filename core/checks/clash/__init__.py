"""Interference, clearance and swept volume."""
