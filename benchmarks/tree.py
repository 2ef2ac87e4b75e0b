"""CPU time of the Model tree and the Properties dock with many parts: `python benchmarks/tree.py MODEL`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from stepmotion.app.posting import Poster
from stepmotion.app.theme import apply_theme
from stepmotion.core.session import Session
from stepmotion.panels.properties import PropertiesPanel
from stepmotion.panels.tree import TreePanel


def main() -> None:
    application, window = QApplication(), QWidget()
    apply_theme()
    session = Session(Poster(window).post)
    tree, properties, marking = TreePanel(session), PropertiesPanel(session, "mm"), session.marking
    column = QVBoxLayout(window)
    column.addWidget(tree)
    column.addWidget(properties)
    window.resize(260, 640)
    window.show()
    session.open(Path(sys.argv[1]))
    while session.loader.path:
        application.processEvents()
        time.sleep(0.01)
    assert session.document
    leaves = session.document.leaves

    def timed(title: str, work: Callable[[], object]) -> None:
        started = time.thread_time()
        work()
        for _ in range(3):
            application.processEvents()
        print(f"{title:28}{1000 * (time.thread_time() - started):7.0f} ms")

    print(f"{len(leaves):,} parts")
    timed("open", lambda: session.document_changed.emit(False))
    for text in (leaves[-1].name[:1], leaves[-1].name[:-3], leaves[-1].name, ""):
        timed(f"filter {text!r}", lambda text=text: tree.filter.setText(text))
    timed("select the last", lambda: marking.select(leaves[-1:]))
    timed("hide it", marking.hide_selection)
    timed("select all in the tree", tree.view.selectAll)
    timed("select all from outside", lambda: marking.select(leaves))
    timed("select every other", lambda: marking.select(leaves[::2]))
    timed("hide those", marking.hide_selection)
    timed("show all", marking.show_all)
    properties.shut_down()
    session.close()


if __name__ == "__main__":
    main()
