"""Things that play on the playbar."""
