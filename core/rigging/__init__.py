"""The window makes these edits to a model's joints. Each gives a new mechanism file, and writes nothing."""
