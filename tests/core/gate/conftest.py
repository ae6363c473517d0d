from dataclasses import replace

import pytest

from tests.support.market import NODE_MARKET
from tests.support.programs import need
from tests.support.shop import gate


@pytest.fixture
def judge(clone, monkeypatch):
    """Commit a project with the edits of `base`, make the other edits, and return the gate's report."""

    def run(project, *edits, base=(), args=(), code=0, **config):
        if project.name == NODE_MARKET.name:
            need("node")
            monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)  # which each Node process would read
        project = replace(project, originals=project.originals | project.edited(*base))
        clone.commit(project.originals | project.config(**{"untested_seconds": 0} | config))
        clone.write(project.edited(*edits))
        return gate(clone, *args, code=code)

    return run
