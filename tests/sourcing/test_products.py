import datetime as dt

import pytest

from bot.domain.document import Document, Doubt, Line
from bot.sourcing.products import may_be_one, product_named
from bot.sourcing.quoted import as_quote


@pytest.mark.parametrize(
    ("one", "other", "relation"),
    [
        ("Hex Bolts, M8", "m8 hex bolt", "same"),
        ("Industrial Motor", "Industrial Motor Oil", "ask"),
        ("Micro-controller", "Microcontroller", "ask"),
        ("Microcontroler", "Microcontroller", "ask"),
        ("Bolt M8x20", "Bolt M20x8", "ask"),
        ("Bolt M8", "Bolt M10", "apart"),
        ("Steel pipe", "Copper pipe", "apart"),
    ],
)
def test_only_spelling_makes_two_names_one_product(one, other, relation):
    same = product_named(one).id == product_named(other).id
    assert relation == ("same" if same else "ask" if may_be_one(one, other) else "apart")


def read(**fields):
    return as_quote(Document(**{"vendor": "Acme", "currency": "EUR"} | fields), "q", dt.date(2026, 6, 1), "INR")


def test_freight_and_rebates_among_the_lines_are_not_products():
    lines = [
        Line(item="Valve", quantity=10, unit_price=100, amount=900),
        Line(item="Commissioning", amount=300),
        Line(item="Freight charges", amount=50),
        Line(item="Loyalty rebate", amount=-20),
    ]
    quote = read(lines=lines, total=1230)
    assert [(line.item, line.unit_price) for line in quote.lines] == [("Valve", 90), ("Commissioning", 300)]
    assert (quote.delivery_fee, quote.landed.amount, quote.unsure) == (50, 1230, ())


def test_what_could_not_be_read_is_named():
    assert read(vendor=None, currency=None).unsure == ("supplier", "currency", "lines")
    valve = [Line(item="Valve", amount=900)]
    assert read(lines=valve, total=5000).unsure == ("lines",)
    assert read(lines=valve, doubts=[Doubt(field="vendor", reason="Two names")]).unsure == ("supplier",)
