"""Picking the vertices, edges and faces of parts, and the sizes of and between them."""
