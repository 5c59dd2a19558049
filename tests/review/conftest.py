import pytest

from handlers.app import open_desk
from handlers.jobs.inline import InlineQueue
from handlers.replay.stage import Clock, Stage
from handlers.settings import Settings
from tests.review.ledger import Ledger


@pytest.fixture(scope="package")
async def shared_desk(hindsight, tmp_path_factory):
    home = tmp_path_factory.mktemp("review")
    settings = Settings(home=home, hindsight_url=hindsight.url, hindsight_api_key=hindsight.api_key)
    clock, queue = Clock(), InlineQueue()
    async with open_desk(settings, clock, queue) as desk:
        yield desk, clock, queue


@pytest.fixture
async def ledger(shared_desk):
    """New books, with an automatic limit of ₹5,00,000."""
    desk, clock, queue = shared_desk
    books = Ledger(Stage(desk, await desk.db.create_books("Books"), clock, queue, has_memory=True))
    await books.happens("policy", currency="INR", auto_limit=500_000)
    return books
