"""The Checks dock: interference, connections and swept volume."""

from .panel import ChecksPanel

__all__ = ["ChecksPanel"]
