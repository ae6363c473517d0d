import pytest


@pytest.fixture
def repo(job):
    """A clone whose suite takes no time, and says which config ran it."""
    job.configure(commands={"test": "echo default"})
    return job.clone
