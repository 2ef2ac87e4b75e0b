"""This package reads files of bare triangles, STL and 3MF, and makes such triangles look like a CAD part."""
