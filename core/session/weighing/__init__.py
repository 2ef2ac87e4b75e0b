"""Masses and loads as the window shows them. Nothing is worked out until a panel asks for it."""

from .weighing import Weighing

__all__ = ["Weighing"]
