"""Each public function returns what its command prints."""
