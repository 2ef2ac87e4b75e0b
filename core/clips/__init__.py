"""Clips are the things that play on the playbar."""

ENGINE = f"{__name__}.engine"  # the clip worker's module
