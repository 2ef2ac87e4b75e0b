"""Section mode makes a flat drawing of the cut through the posed model."""

from .saving import save_section

__all__ = ["save_section"]
