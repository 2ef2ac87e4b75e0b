"""`stepmotion snapshot` makes stills, sections, part lists and video."""
