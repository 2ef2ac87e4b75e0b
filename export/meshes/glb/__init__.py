"""Binary glTF 2.0: the assembly's tree, its materials, and a clip baked into keys."""
