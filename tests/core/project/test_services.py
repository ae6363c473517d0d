import pytest

PYTHON = {"requirements.txt": "", "tests/test_shop.py": "def test_a(): ..."}
REDIS = {
    "services": {"cache": {"image": "redis:7", "ports": ["6380:6379"]}},
    "env": {"REDIS_URL": "redis://cache:6380/0"},
    "steps": ["pytest"],
}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    def install(*programs):
        for program in programs:
            (tmp_path / program).touch(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))

    return install


def test_a_server_of_the_main_job_is_started_where_the_tests_look_for_it(lines, installed):
    installed("redis-server")
    found = lines(PYTHON, REDIS)
    assert found["services"].startswith("redis-server --port 6380 ")
    assert found["test"] == "REDIS_URL=redis://localhost:6380/0 pytest"


def test_postgresql_gets_the_user_and_the_database_of_its_container(lines, installed):
    installed("pg_config")
    service = {"image": "postgres:16", "env": {"POSTGRES_USER": "shop", "POSTGRES_DB": "orders"}}
    line = lines(PYTHON, {"services": {"db": service}, "steps": ["pytest"]})["services"]
    assert line.endswith('createdb" -h localhost -p 5432 -U shop orders')


def test_a_server_that_the_machine_lacks_is_only_suggested(surveyed, installed):
    installed()
    found = surveyed(PYTHON, REDIS)
    assert "services" not in found.commands and "REDIS_URL" not in found.commands["test"].line
    assert found.services.source == "redis:7" and found.services.line.startswith("redis-server")
