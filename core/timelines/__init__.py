"""Timelines are the clips of a mechanism file, and are made of keys."""
