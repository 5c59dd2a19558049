"""One real Hindsight server for the whole suite. Tests keep apart by using banks of their own."""

import os
from types import SimpleNamespace

import pytest

from bot.memory.server import EmbeddedHindsight


@pytest.fixture(scope="session")
async def hindsight(tmp_path_factory):
    """Has `url` and `api_key`. Set the two variables below to use a server that is already running."""
    if url := os.environ.get("COUNTERSIGN_TEST_HINDSIGHT_URL"):
        yield SimpleNamespace(url=url, api_key=os.environ.get("COUNTERSIGN_TEST_HINDSIGHT_KEY"))
        return
    async with EmbeddedHindsight(tmp_path_factory.mktemp("hindsight"), scratch=True) as server:
        yield server
