"""The documents of cadgen 0.8 are binary XCAF files that hold their own joints, states and sequences."""

XBF_SUFFIX = ".xbf"
