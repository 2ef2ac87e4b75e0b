"""The Pose dock has a slider for each joint that drives, and a readout for each that follows."""

from .panel import PosePanel

__all__ = ["PosePanel"]
