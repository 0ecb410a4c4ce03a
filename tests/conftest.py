"""Fixtures that every test may use. The larger ones live in support/."""

import os
from pathlib import Path

import pytest

pytest_plugins = ["canned_yahoo", "network_guard"]


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real files that cannot be redistributed with the project."""
    folder = os.environ.get("REGIMES_TEST_DATA")
    if not folder:
        pytest.skip("needs real market files: set REGIMES_TEST_DATA to their folder")
    return Path(folder).resolve(strict=True)


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """An empty cache for each test, in place of the user's own."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("REGIMES_CACHE_DIR", str(folder))
    return folder
