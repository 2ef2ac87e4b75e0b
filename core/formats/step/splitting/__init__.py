"""A large file is read as many small STEP texts, its shards, side by side. The result is the whole-file reader's."""
