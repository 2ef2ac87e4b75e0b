"""An exception that nothing caught becomes an issue, so that the window lives on and the fault can be reported."""

import sys
import threading
from collections.abc import Callable
from types import TracebackType

from psygnal import EmitLoopError

from ..base.issues import Issue


def catch_faults(report: Callable[[Issue], object]) -> None:
    """From now on, give every such exception to `report`, on whichever thread it was raised."""
    printed: set[str] = set()

    def catch(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        while isinstance(error, EmitLoopError) and error.__cause__:  # it only wraps what a listener raised
            error = error.__cause__
        issue = Issue.internal(error)
        if str(issue.place) not in printed:  # one in a paint comes with every frame
            printed.add(str(issue.place))
            sys.__excepthook__(type(error), error, error.__traceback__)
        report(issue)

    sys.excepthook = catch
    threading.excepthook = lambda raised: raised.exc_value and catch(raised.exc_type, raised.exc_value, None)
