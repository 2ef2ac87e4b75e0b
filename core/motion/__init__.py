"""This package moves joints over time, and takes readings off the motion."""
