"""Each format has one module, which finds points in a model, follows them, and says how they are carried."""
