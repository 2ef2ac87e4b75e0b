"""The Mechanism dock: mobility, sweeps and their plots."""

from .panel import MechanismPanel

__all__ = ["MechanismPanel"]
