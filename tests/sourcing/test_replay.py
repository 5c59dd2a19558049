import json

import pytest

from handlers.replay.sourcing import EVENTS, Sourcing
from handlers.replay.stage import open_stage
from handlers.settings import Settings

STEEL = {"type": "delivery", "item": "Steel rods", "quantity": "100", "vendor": "SteelCore"}
CHIPS = {"item": "Microcontroller", "date": "2026-02-01", "quantity": "8000", "currency": "INR"}
HISTORY = [
    STEEL | {"id": "d1", "due": "2025-07-10", "delivered": "2025-08-01", "rejected_percent": "12", "reason": "monsoon"},
    STEEL | {"id": "d2", "due": "2025-08-12", "delivered": "2025-08-30", "rejected_percent": "9", "reason": "rain"},
    STEEL | {"id": "d3", "due": "2025-10-15", "delivered": "2025-10-15", "rejected_percent": "1"},
    STEEL | {"id": "d4", "due": "2025-10-15", "delivered": "2025-10-16", "vendor": "MetalWorks"},
    CHIPS
    | {
        "type": "negotiation",
        "id": "n1",
        "vendor": "TechCore",
        "quoted_price": "192",
        "final_price": "178",
        "final_delivery_fee": "0",
        "lesson": "Naming SteelCore helped.",
    },
    CHIPS | {"type": "quote", "id": "q1", "vendor": "TECHCORE Ltd", "unit_price": "192", "delivery_fee": "4000"},
    CHIPS | {"type": "quote", "id": "q2", "vendor": "SteelCore", "unit_price": "190"},
    CHIPS
    | {
        "type": "request",
        "id": "r1",
        "item": "Steel rods",
        "needed_by": "2026-03-10",
        "budget": "500000",
        "delay_cost_per_day": "2000",
        "offers": [{"vendor": "steelcore", "unit_price": "46"}, {"vendor": "MetalWorks", "unit_price": "50"}],
    },
]


@pytest.fixture
def replayed(hindsight, tmp_path):
    async def replay(has_memory):
        settings = Settings(home=tmp_path, hindsight_url=hindsight.url, hindsight_api_key=hindsight.api_key)
        async with open_stage(settings, has_memory=has_memory) as stage:
            sourcing, lines = Sourcing(stage), []
            for fields in HISTORY:
                event = EVENTS[fields["type"]].model_validate(fields)
                stage.clock.today = event.day
                lines.append(await sourcing.play(event))
        return json.loads(json.dumps([line for line in lines if line]))

    return replay


async def test_quotes_and_requests_are_answered_with_the_events_that_they_rest_on(replayed):
    known, stranger, request = await replayed(True)
    assert (known["basis"], known["counter_unit_price"], float(known["counter_delivery_fee"])) == ("supplier", "178", 0)
    assert (known["supplier_evidence"], known["product_evidence"]) == (["n1"], ["n1"])
    assert (stranger["basis"], stranger["counter_unit_price"]) == ("product", None)
    assert (set(stranger["supplier_evidence"]), stranger["product_evidence"]) == ({"d1", "d2", "d3"}, ["n1", "q1"])
    assert (request["ranking"][0], request["baseline"][0]) == ("steelcore", "MetalWorks")
    assert set(request["evidence"]) == {"d1", "d2", "d3", "d4"}


async def test_without_memory_there_is_no_counter_and_no_season(replayed):
    known, _, request = await replayed(False)
    assert (known["basis"], request["ranking"][0], request["evidence"]) == ("none", "MetalWorks", [])
