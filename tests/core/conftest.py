import pytest

from stepmotion.base.worker import Worker
from stepmotion.core.step import loading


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

    monkeypatch.setattr(loading, "Worker", lend)
    return reads


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "meshes"
