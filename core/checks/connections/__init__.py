"""These checks say whether points on moving parts stay together: at sampled times, or provably at every instant."""

from .authoring import make_contract, save_contract
from .running import check, run_checks

__all__ = ["check", "make_contract", "run_checks", "save_contract"]
