"""Draws frames: a scene on a bare VTK renderer, with an off-screen view and a Qt one."""
