"""The checks ask of a model in motion whether its parts collide, and whether its connections hold."""
