"""A model is held as its file has it: the tree of parts, their meshes and their colours. Nothing here moves."""
