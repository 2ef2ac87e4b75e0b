"""The scene in a Qt widget."""
