"""Keeps the window and the files on disk in step: saving, recovering and reloading."""
