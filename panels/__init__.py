"""Each module is one dock or bar. It binds widgets to the `Session`, and knows no other panel."""
