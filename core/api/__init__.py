"""The public functions, each of which returns what its command prints."""
