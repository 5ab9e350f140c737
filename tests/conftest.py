"""Every test runs in a scratch home, with an environment that names no real history."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

SAMPLES = Path(__file__).parents[2] / "shared" / "samples"
KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP", "PYTEST_CURRENT_TEST")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in os.environ.keys() - set(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("CHAT_HISTORY_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    return folder


@pytest.fixture(scope="session")
def samples():
    """Real files from other projects, which are not part of this one."""
    if not SAMPLES.is_dir():
        pytest.skip("the sample files are not here")
    return SAMPLES


@pytest.fixture
def tools(home):
    from tests.support.product import Tools

    tools = Tools()
    with tools.history:
        yield tools


@pytest.fixture
def goose(home):
    from tests.support.goose_store import GooseStore

    store = GooseStore(home)
    yield store
    store.close()
