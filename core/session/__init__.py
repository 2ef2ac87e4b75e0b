"""A session holds everything that can change while a model is open. It is observable and knows nothing of Qt."""

from .loader import Start
from .session import Session

__all__ = ["Session", "Start"]
