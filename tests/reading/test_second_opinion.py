import json

import pytest

from bot.advisor.client import Advisor
from bot.reading.reader import Reader
from tests.reading.papers import drawn, invoice, told
from tests.scripted_groq import Failure, ScriptedGroq

BANK = "IBAN: GB29 NWBK 6016 1331 9268 19\nSort code: 60-16-13        Account No        31926819"
UNLABELLED_TOTAL = {"Subtotal": "400.00", "VAT 20%": "80.00", "Yhteensa": "£480.00"}


@pytest.fixture(scope="module")
async def advised():
    async with ScriptedGroq() as groq:
        advisor = Advisor(groq.api_key, base_url=groq.url, deadline=10)
        async with Reader(advisor) as reader:

            async def read(text, *replies):
                groq.requests.clear()
                groq.says(*replies)
                (document,) = await reader.read(drawn(text))
                return document, groq.requests

            yield read
        await advisor.aclose()


async def test_the_model_is_not_asked_about_a_sure_reading(advised):
    document, requests = await advised(invoice())
    assert (document.doubts, requests) == ((), [])


async def test_an_answer_that_is_on_the_page_counts_and_no_bank_details_are_sent(advised):
    document, requests = await advised(invoice(number="Docket: 88-A", foot=BANK), {"number": "88-A"})
    assert (document.number, document.doubts) == ("88-A", ())
    sent = json.dumps(requests)
    assert "Docket" in sent
    assert not any(part in sent for part in ("NWBK", "9268", "6819", "60-16"))


async def test_a_total_counts_if_the_sums_lead_to_it(advised):
    document, _ = await advised(invoice(sums=UNLABELLED_TOTAL | {"Vuosi": "£9,000.00"}), {"total": "480"})
    assert (document.total, document.unexplained, document.doubts) == (480, 0, ())


@pytest.mark.parametrize(
    ("text", "field", "answer"),
    [
        (invoice(number="Docket: 88-A"), "number", "88-B"),
        (invoice(number="Docket: 88-A"), "number", "88"),
        (invoice(seller=""), "vendor", "Kestrel Foods Ltd"),
        (invoice(seller=""), "vendor", "Alder Office Ltd"),
        (invoice(date="Date: 03/04/2026"), "date", "2026-04-03"),
        (invoice(date=""), "date", "soon"),
        (invoice(sums=UNLABELLED_TOTAL | {"Vuosi": "£9,000.00"}), "total", "9000.00"),
        (invoice(sums=UNLABELLED_TOTAL | {"Vuosi": "£9,000.00"}), "total", "400.00"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
async def test_an_answer_that_the_page_does_not_bear_out_leaves_the_doubt(advised, text, field, answer):
    document, requests = await advised(text, {field: answer})
    assert (told(document, "doubts"), len(requests)) == (field, 1)


async def test_the_reading_stands_when_groq_is_down(advised):
    document, _ = await advised(invoice(number=""), Failure(503))
    assert (document.total, told(document, "doubts")) == (480, "number")
