"""Files of bare triangles, STL and 3MF, and what makes such triangles look like a CAD part."""
