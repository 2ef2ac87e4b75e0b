"""Saving, recovering and reloading keep the window and the files on disk in step."""
