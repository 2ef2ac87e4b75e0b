import json
import shutil

import pytest

from stepmotion.base.worker import Worker
from stepmotion.core.formats.step import loading
from support.models import DATA


class KeptWorker(Worker):
    """Outlives its `with` block, so that many reads pay once for importing the kernel."""

    def __exit__(self, *_):
        pass


@pytest.fixture(scope="session")
def kept_workers():
    workers = []
    yield workers
    for worker in workers:
        worker.close()


@pytest.fixture
def kernel_reads(monkeypatch, kept_workers):
    """Routes reads to one long-lived worker, and gains an entry for each."""
    reads = []

    def lend(module):
        if not kept_workers or not kept_workers[-1].alive:
            kept_workers.append(KeptWorker(module))
        reads.append(module)
        return kept_workers[-1]

    monkeypatch.setattr(loading, "new_worker", lend)
    return reads


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "meshes"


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
