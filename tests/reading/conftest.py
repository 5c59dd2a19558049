import pytest

from bot.reading.reader import Reader


@pytest.fixture(scope="package")
async def reader():
    async with Reader() as reader:
        yield reader
