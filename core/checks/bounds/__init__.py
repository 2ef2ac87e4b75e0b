"""Every proof rests on these sound bounds on how fast a point on a part can move between two times."""
