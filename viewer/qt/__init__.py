"""This package shows the scene in a Qt widget."""
