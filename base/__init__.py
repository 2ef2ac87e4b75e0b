"""Every layer shares these: issues and errors, limits, files, progress and workers."""
