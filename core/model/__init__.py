"""A model as its file has it: the tree of parts, their meshes and their colours. Nothing here moves."""
