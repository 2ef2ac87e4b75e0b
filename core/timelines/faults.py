"""These faults say what is wrong with a key."""

from ...base.issues import Place, UserError
from ...base.lengths import joined
from ..solver.stops import Stop


def fault_at(time_s: float, code: str, message: str, remedy: str) -> UserError:
    return UserError(code, message, remedy, Place(time_s=time_s))


def unreachable(time_s: float, stop: Stop) -> UserError:
    remedy = joined(["Change that key.", stop.remedy])
    message = joined([f"The key at {time_s:g} s cannot be reached:", stop.cause])
    return fault_at(time_s, "timeline.unreachable", message, remedy)
