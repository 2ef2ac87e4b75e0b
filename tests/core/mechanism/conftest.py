import json
import shutil

import pytest

from support.models import DATA


@pytest.fixture
def copy(tmp_path, kernel_reads):
    """Copies a model of the corpus. `edit` changes its mechanism file's dict in place."""

    def make(name, edit=None):
        for source in DATA.glob(f"mechanisms/*/{name}.step*"):
            shutil.copy(source, tmp_path)
        if edit:
            file = tmp_path / f"{name}.step.mech.json"
            content = json.loads(file.read_bytes())
            edit(content)
            file.write_text(json.dumps(content))
        return tmp_path / f"{name}.step"

    return make
