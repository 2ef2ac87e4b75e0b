"""The solver moves a pose so that loops stay closed, gears stay in mesh and limits hold."""
