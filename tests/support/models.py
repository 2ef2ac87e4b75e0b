"""Where the test models are, and copies of them with other sidecars."""

import json
import shutil
from pathlib import Path

import pytest

from stepmotion.resources import EXAMPLES

DATA = Path(__file__).parents[1] / "data"
# Other people's files, which may not be copied into the repository.
REAL = Path(__file__).parents[3] / "shared" / "corpus" / "real"
needs_real_files = pytest.mark.skipif(not REAL.is_dir(), reason="the corpus of real files is not beside the checkout")


def model(name):
    return EXAMPLES[name].path if name in EXAMPLES else DATA / name / f"{name}.step"


def sidecar_of(path):
    return path.with_name(path.name + ".json")


def expected(name):
    return json.loads((DATA / name / "expected.json").read_bytes())


def copy_of(name, folder, edit=None, *, script=None):
    """Copy a model into `folder`. `edit` changes its sidecar's dict in place; `script` replaces its clips."""
    path = Path(shutil.copy(model(name), folder))
    sidecar = json.loads(sidecar_of(model(name)).read_bytes())
    if script is not None:
        sidecar["animation"] = {"language": "javascript", "source": script}
    if edit:
        edit(sidecar)
    sidecar_of(path).write_text(json.dumps(sidecar, indent=2))
    return path


def clip_script(body, fields="duration: 4"):
    """A module with the one clip `run`, whose `update(t, m)` is `body`."""
    return f"export const clips = {{ run: {{ {fields}, update(t, m) {{ {body} }} }} }};"


def codes(document):
    return [issue.code for issue in document.issues]
