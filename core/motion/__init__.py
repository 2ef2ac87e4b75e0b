"""Joints moved over time, and what can be read off the motion."""
