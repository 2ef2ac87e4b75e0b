"""The results as lines of a Markdown table. In a cell, ours comes first and then the peer's."""

from collections.abc import Callable, Sequence

from meter import Cost
from rows import Row

HEADER = (
    "| Job | Model | Triangles | Wall s | CPU s | Peak PSS MiB | Speed (target) | Memory (target) | Notes |\n"
    "|---|---|---|---|---|---|---|---|---|"
)


def line(row: Row, model: str, costs: Sequence[Cost]) -> str:
    def cell(text: Callable[[Cost], str]) -> str:
        return " / ".join(map(text, costs))

    ours, *peers = costs
    plays, speed, memory, notes = row.job == "play", "", "", []
    if plays:
        notes.append(f"{cell(lambda cost: format(cost.facts['fps'], '.1f'))} frames/s")
    if "stall_ms" in ours.facts:
        notes.append(f"longest stall {ours.facts['stall_ms']:.0f} ms")
    for peer in peers:
        ratio = ours.facts["fps"] / peer.facts["fps"] if plays else peer.wall_s / ours.wall_s
        least, share, most = row.targets.get(model), ours.pss_mib / peer.pss_mib, row.most_memory
        speed = _judged(f"{ratio:.2f}×" if ratio < 3 else f"{ratio:.1f}×", least, ratio >= (least or 0))
        memory = _judged(f"{share:.2f}", most, share <= (most or share))
    cells = [
        row.title,
        f"`{model}`",
        cell(lambda cost: f"{cost.facts['triangles']:,.0f}"),
        cell(lambda cost: f"{cost.wall_s:.2f}"),
        cell(lambda cost: f"{cost.cpu_s:.1f}"),
        cell(lambda cost: f"{cost.pss_mib:,.0f}"),
        *(speed, memory, "; ".join(notes)),
    ]
    return f"| {' | '.join(cells)} |"


def _judged(figure: str, target: float | None, is_met: bool) -> str:
    if target is None:
        return figure
    return f"{figure} ({target:.2g})" if is_met else f"**{figure}** ({target:.2g}, missed)"
