"""The joint graph, and its forward kinematics: joint values in, motion of the leaves out. Nothing here solves."""
