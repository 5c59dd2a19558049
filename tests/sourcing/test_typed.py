import datetime as dt
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.base import Refusal
from bot.sourcing import typed

TODAY = dt.date(2026, 6, 1)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("SteelCore: 48", ("SteelCore", "INR", "48", "0", None)),
        ("- SteelCore ₹48.50", ("SteelCore", "INR", "48.50", "0", None)),
        ("Acme, Inc.: $48/kg, free delivery, 2 weeks", ("Acme, Inc.", "USD", "48", "0", 14)),
        ("3M\t12,50 EUR\t40\t10 days", ("3M", "EUR", "12.50", "40", 10)),
        ("Studio 54 at Rs. 1,250 each + 2,000 shipping", ("Studio 54", "INR", "1250", "2000", None)),
        ("Osaka Seiki - JPY 1,000,000", ("Osaka Seiki", "JPY", "1000000", "0", None)),
    ],
)
def test_an_offer_is_read_however_it_is_punctuated(line, expected):
    (offer,) = typed.offers(f"\n{line}\n\n", "INR")
    assert (
        offer.vendor,
        offer.currency,
        f"{offer.unit_price}",
        f"{offer.delivery_fee}",
        offer.lead_time_days,
    ) == expected


@pytest.mark.parametrize(
    "line", ["SteelCore", "48", "A,48,200", "Unit 7 250", "A: 0", "A: EUR 1,250", "A: $4, €2", "A: 4, 5, 6"]
)
def test_an_unclear_offer_is_refused_by_its_line_number(line):
    with pytest.raises(Refusal, match="Line 2"):
        typed.offers(f"MetalWorks: 52\n{line}", "INR")


@pytest.mark.parametrize("line", ["1 USD = 80 INR", "usd = ₹80", "100 INR = 1.25 USD"])
def test_a_rate_may_be_written_either_way_round(line):
    assert typed.rates(line, "INR", TODAY)[0].in_home == 80


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"A1 09,.:;-+=$\n", "USD", "INR", "days", "free", " at ", "delivery"])).map("".join))
def test_any_text_is_read_or_refused(text):
    with suppress(Refusal):
        assert all(offer.unit_price > 0 and offer.vendor for offer in typed.offers(text, "INR"))
    with suppress(Refusal):
        assert all(rate.currency != "INR" for rate in typed.rates(text, "INR", TODAY))
