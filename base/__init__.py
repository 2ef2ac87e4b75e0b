"""What every layer shares: issues and errors, limits, files, progress and workers."""
