"""This package keeps the measurements on screen, and does their work in the background."""
