"""A GLB is read with numpy.

`hierarchy` and `keyframes` are the file's own nodes and channels, in its metres with Y up, and `posing` evaluates
them. The rest turns them into what a `Document` holds.
"""
