"""The fixed parts of the window are its middle, its docks and its status bar."""
