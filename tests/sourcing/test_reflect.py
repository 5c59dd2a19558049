"""A real Hindsight server, with a scripted model behind it."""

import json
import re

import pytest

from bot.memory.bank import Banks
from bot.memory.server import EmbeddedHindsight, GroqAccess
from tests.scripted_groq import ScriptedGroq, ToolCall
from tests.sourcing.builders import a_deal
from tests.sourcing.stories import TECHCORE, past_deals, typed_quote

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def a_model(request):
    """It observes a pattern in whatever is new. Asked to reflect, it searches for the rival too, and cites all."""
    said = request["messages"]
    if "tools" not in request:
        facts = list(dict.fromkeys(re.findall(UUID, said[-1]["content"])))
        text = "Lumen never budges." if "Lumen" in said[-1]["content"] else "TechCore rewards volume."
        return {"creates": [{"text": text, "source_fact_ids": facts, "reason": "new"}], "updates": [], "deletes": []}
    used = {call["function"]["name"] for message in said for call in message.get("tool_calls") or ()}
    for tool in ("search_observations", "recall"):
        if tool not in used:
            return ToolCall(tool, {"query": "every supplier's price for microcontrollers", "reason": "to answer"})
    seen = re.findall(r'"id":\s*"([^"]+)"', " ".join(m["content"] for m in said if m["role"] == "tool"))
    answer = "**Open at ₹178** and mention the volume. They would even take ₹140."
    return ToolCall("done", {"answer": answer, "memory_ids": seen, "answer_found": True})


@pytest.fixture
async def model(office, tmp_path):
    async with ScriptedGroq() as groq:
        groq.always = a_model
        access = GroqAccess(groq.api_key, groq.model, groq.url)
        async with (
            EmbeddedHindsight(tmp_path / "hindsight", groq=access, scratch=True) as server,
            Banks(server.url, server.api_key) as banks,
        ):
            keyless, office.desk.banks = office.desk.banks, banks
            yield groq
            office.desk.banks = keyless


async def test_reflect_words_a_strategy_and_a_brief_and_sees_no_other_vendor(office, model):
    await past_deals(office, a_deal(TECHCORE), a_deal("Lumen Components", final_price=185, lesson="Stubborn."))
    card = await typed_quote(office, "Open at ₹178 and mention the volume.", "Worded by Hindsight")

    async def observed():
        async with office.read() as tx:
            vendor = await tx.vendors.named(TECHCORE)
        return await office.desk.banks.observations(office.books, "volume", tags=[f"vendor:{vendor.id}"])

    await office.slack.until(observed)
    await office.omar.commands("/vendor-brief TechCore how do we bargain with them?", office.channel)
    brief = await office.omar.is_told("Open at ₹178", "TechCore rewards volume.", "Worded by Hindsight")

    reflecting = json.dumps([request for request in model.requests if "tools" in request], ensure_ascii=False)
    assert "settled at ₹178.00" in reflecting and "how do we bargain" in reflecting
    assert not re.search("Lumen|Stubborn|₹185", reflecting + brief.text)
    assert "₹140" not in card.text + brief.text
