"""The Checks dock covers interference, connections and swept volume."""

from .panel import ChecksPanel

__all__ = ["ChecksPanel"]
