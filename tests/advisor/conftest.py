import pytest

from bot.advisor.client import Advisor


@pytest.fixture
async def advisor(groq):
    advisor = Advisor(groq.api_key, model=groq.model, base_url=groq.url, deadline=20)
    yield advisor
    await advisor.aclose()
