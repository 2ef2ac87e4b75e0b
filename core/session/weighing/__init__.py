"""The window's masses and loads are not worked out until a panel asks for them."""

from .weighing import Weighing

__all__ = ["Weighing"]
