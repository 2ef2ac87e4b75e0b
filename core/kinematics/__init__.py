"""Joint values in, motion of the leaves out."""
