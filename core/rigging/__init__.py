"""Edits to a model's joints, as the window makes them. Each gives a new mechanism file, and writes nothing."""
