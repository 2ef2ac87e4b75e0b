"""Sound bounds on how fast a point on a part can move between two times. Every proof rests on these."""
