"""Requests in, files out. Each function takes its command's arguments and returns what `--json` prints."""

from typing import TYPE_CHECKING

from ..base.lazy import lazy_exports

if TYPE_CHECKING:
    from .pictures.running import snapshot

__all__ = ["snapshot"]

__getattr__ = lazy_exports(__name__, {"snapshot": ".pictures.running"})
