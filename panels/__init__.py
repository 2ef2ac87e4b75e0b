"""One dock or bar a module. Each binds widgets to the `Session`, and knows no other panel."""
