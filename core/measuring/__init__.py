"""This package picks the vertices, edges and faces of parts, and finds the sizes of and between them."""
