"""Runs in the geometry worker only. Open CASCADE holds the GIL, cannot be cancelled and crashes on damaged files."""
