"""A GLB is binary glTF 2.0. It holds the assembly's tree, its materials, and a clip baked into keys."""
