"""STEP files become assemblies here. Only `kernel`, which runs in the geometry worker, touches Open CASCADE."""

STEP_SUFFIXES = (".step", ".stp", ".stpz", ".p21")
READER = f"{__name__}.kernel.shards"  # the geometry worker's module
