"""A command is spelt so that a shell hands its words over unchanged."""

import re
import shlex
import sys
from collections.abc import Callable, Sequence

_PLAIN_ON_WINDOWS = re.compile(r"--[a-z-]+|\w[\w\\/:.-]*", re.ASCII)


def _for_cmd(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # Backslashes count double before a quote. A percent sign can be escaped only outside quotes.
    pieces = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", piece).replace('"', '""') for piece in word.split("%"))
    return "^%".join(f'"{piece}"' if piece else "" for piece in pieces) or '""'


def _for_powershell(word: str) -> str:
    """Double quotes are preferred, since cmd.exe takes those too."""
    if re.search(r'["$`%“”„]|\\\Z', word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return _for_cmd(word)


POSIX_SHELLS: dict[str, Callable[[str], str]] = {"the shell": shlex.quote}
WINDOWS_SHELLS: dict[str, Callable[[str], str]] = {"PowerShell": _for_powershell, "Command Prompt": _for_cmd}


def command_lines(words: Sequence[str]) -> dict[str, str]:
    """Return the command for each of this system's shells, by the shell's name. Mostly they are the same."""
    shells = WINDOWS_SHELLS if sys.platform == "win32" else POSIX_SHELLS
    return {name: " ".join(map(quote, words)) for name, quote in shells.items()}
