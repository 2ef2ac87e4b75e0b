"""The fixed parts of the window: its middle, its docks and its status bar."""
