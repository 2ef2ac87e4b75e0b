"""Everything that can change while a model is open. It is observable and knows nothing of Qt."""

from .session import Session, Start

__all__ = ["Session", "Start"]
