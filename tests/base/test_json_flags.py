import json
import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepmotion.base.issues import UserError
from stepmotion.base.json_flags import as_pairs, read_flag
from stepmotion.base.shells import POSIX_SHELLS, WINDOWS_SHELLS

TEXTS = st.text(st.sampled_from("a1-e .,=\\u\"'$`%!{[#连\n"), min_size=1) | st.sampled_from(["true", "a.json", "{}"])
SCALARS = TEXTS | st.booleans() | st.none() | st.integers(-999, 999) | st.floats(-1e99, 1e99)
KEYS = st.sampled_from("abc")
OBJECTS = st.dictionaries(KEYS, st.recursive(SCALARS | st.lists(SCALARS), lambda own: st.dictionaries(KEYS, own)))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("yaw=30, wrist = -.5e1", {"yaw": 30, "wrist": -5}),
        ("direction=1,-1,0.5,zoom=2", {"direction": [1, -1, 0.5], "zoom": 2}),
        ("floor.color=#fff,floor.enabled=False", {"floor": {"color": "#fff", "enabled": False}}),
        ('{"a": "b=c"}', {"a": "b=c"}),
        ("30:20", "30:20"),
    ],
)
def test_what_people_type(text, value):
    assert read_flag(text, "--flag") == value


def test_a_file_and_a_name_that_only_looks_like_pairs(tmp_path):
    (path := tmp_path / "a=1.JSON").write_text('{"yaw": 30}', encoding="utf-16")  # as PowerShell's > writes it
    assert read_flag(str(path), "--flag") == read_flag(path, "--flag") == {"yaw": 30}
    assert read_flag("speed=2", "--flag", keys=["clip"]) == "speed=2"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a=1 b=2", "Put commas between"),
        ("a=", "not NAME=VALUE"),
        ("a=1,a=2", "given twice"),
        ("a=1,a.b=2", "given twice"),
        ("a=\\ud800", "half of a Unicode"),
        ("absent.json", "There is no file"),
        ("{yaw: 30}", "PowerShell and cmd.exe remove them"),
        ("'{yaw:30}'", "does not take single quotes"),
    ],
)
def test_slips_are_named(text, said):
    with pytest.raises(UserError, match=said):
        read_flag(text, "--flag")


@given(OBJECTS, st.dictionaries(TEXTS.filter(lambda name: name[0] != "'"), st.floats(-1e9, 1e9)))
def test_pairs_spell_any_object_with_nothing_that_a_shell_acts_on(settings, pose):
    assert read_flag(as_pairs(settings), "--flag") == settings
    assert read_flag(as_pairs(pose), "--flag", nested=False) == pose
    assert not re.search('["$`%!\n]', as_pairs(settings) + as_pairs(pose))


WORDS = ["3mf", "--hide", "#o1.1,#o1.2", "--camera=-30:20", "a=1,-2,b={}", "1e-05", r"C:\my parts\a&b (1);'x'@.step"]
AWKWARD = ["\\\\host\\c$\\$a`n", "50%PATH%", "it’s “$x”"]
SHELLS = {"the shell": ["sh", "-c"], "PowerShell": ["pwsh", "-NoProfile", "-Command"], "Command Prompt": ["cmd", "/c"]}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_real_shell_hands_the_words_over_unchanged(shell, tmp_path):
    if not shutil.which(SHELLS[shell][0]):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / "show.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    quote = (POSIX_SHELLS | WINDOWS_SHELLS)[shell]
    line = "& " * (shell == "PowerShell") + " ".join(map(quote, [sys.executable, "show.py", *WORDS, *AWKWARD]))
    command = f'cmd /s /c "{line}"' if shell == "Command Prompt" else [*SHELLS[shell], line]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path)) == WORDS + AWKWARD


def test_windows_has_one_spelling_for_both_its_shells_unless_a_word_is_awkward():
    powershell, cmd = ([*map(quote, WORDS + AWKWARD)] for quote in WINDOWS_SHELLS.values())
    assert powershell[: len(WORDS)] == cmd[: len(WORDS)] and cmd[2] == '"#o1.1,#o1.2"'
    assert (powershell[-2], cmd[-2]) == ("'50%PATH%'", '"50"^%"PATH"^%')
