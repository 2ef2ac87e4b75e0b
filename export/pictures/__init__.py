"""`stepmotion snapshot`: stills, sections, part lists and video."""
