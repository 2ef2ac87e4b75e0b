"""Given how a mechanism moves, inverse dynamics finds what each motor must give and each joint must carry.

A wrench is six numbers that pair with a twist of `kinematics/chain.py`: a moment about the origin in N mm, then a
force in N. Results are in N m.
"""
