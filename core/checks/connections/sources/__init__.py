"""One module for each format: it finds points in a model, follows them, and says how they are carried."""
