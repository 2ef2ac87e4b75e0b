"""Questions about a model in motion: whether its parts collide, and whether its connections hold."""
