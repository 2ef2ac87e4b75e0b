"""Whether points on moving parts stay together: at sampled times, or provably at every instant."""

from .authoring import Pick, make_contract, save_contract
from .results import CheckFinding, CheckResult, GapReading, Proof, Report, Samples, Status, Verdict
from .running import check, run_checks

__all__ = [
    "CheckFinding",
    "CheckResult",
    "GapReading",
    "Pick",
    "Proof",
    "Report",
    "Samples",
    "Status",
    "Verdict",
    "check",
    "make_contract",
    "run_checks",
    "save_contract",
]
