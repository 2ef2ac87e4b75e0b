"""The Mechanism dock shows mobility, sweeps and their plots."""

from .panel import MechanismPanel

__all__ = ["MechanismPanel"]
