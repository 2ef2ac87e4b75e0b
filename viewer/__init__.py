"""The viewer draws frames as a scene on a bare VTK renderer, with an off-screen view and a Qt one."""
