"""Each kind of model file has one reader."""
