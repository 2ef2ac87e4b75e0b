"""Only the geometry worker runs this. Open CASCADE holds the GIL, cannot be cancelled and crashes on damaged files."""
