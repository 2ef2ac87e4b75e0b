"""The main window is a workspace with its menus, toolbar and keys."""

from collections.abc import Callable

from .menus.building import Menus
from .workspace import Workspace


class MainWindow(Workspace):
    def __init__(self, wait_until_ready: Callable[[], object] = lambda: None) -> None:
        super().__init__(wait_until_ready)
        self.menus = Menus(self)
        for panel in (self.pane, self.tree):
            panel.menu_requested.connect(self.menus.part_menu.popup)
