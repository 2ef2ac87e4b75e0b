"""These helpers format what the commands print for people."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

_MOST_ROWS = 200


def section_lines(sections: dict[str, list[str]]) -> list[str]:
    lines = []
    for title, rows in sections.items():
        more = [f"and {len(rows) - _MOST_ROWS:,} more lines; --json lists all"] if len(rows) > _MOST_ROWS else []
        lines += ["", title, *(f"  {row}" for row in rows[:_MOST_ROWS] + more)] if rows else []
    return lines


def table_lines(rows: Sequence[Sequence[str]], numbers: Container[int]) -> list[str]:
    """Line up the columns: those of `numbers` to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            (cell.rjust if index in numbers else cell.ljust)(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def warning_lines(result: dict[str, Any]) -> list[str]:
    """The warnings of cadgen's commands are bare texts."""
    return [f"warning: {one if isinstance(one, str) else one['message']}" for one in result["warnings"]]


def shown_path(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
