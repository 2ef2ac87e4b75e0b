"""`deformTube` bends a leaf's mesh from one centreline to another.

Arrays of vectors in this package are (3, n), not (n, 3): numpy is several times faster along a long last axis.
"""
