"""Timelines: the clips of a mechanism file, which are made of keys."""
