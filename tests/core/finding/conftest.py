from functools import cache

import pytest

from stepmotion.core import Progress, open_document
from stepmotion.core.finding.proposal import propose
from support.machines import write_machines


@pytest.fixture(scope="session")
def machines(tmp_path_factory):
    return write_machines(tmp_path_factory.mktemp("machines"))


@pytest.fixture(scope="session")
def proposals(machines):
    return cache(lambda name: propose(open_document(machines / f"{name}.step"), Progress()))


@pytest.fixture
def found(proposals, kernel_reads):
    return proposals
