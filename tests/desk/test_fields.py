"""What people type into forms."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.base import Refusal
from bot.domain.document import Document, Tax
from bot.domain.money import Money
from bot.domain.views import Field
from handlers.desk.fields import terms_in_days, typed_lines, with_field


@pytest.mark.parametrize(
    ("amount", "currency", "written"),
    [
        ("126260", "INR", "₹1,26,260.00"),
        ("126260", "USD", "$126,260.00"),
        ("1000.4", "JPY", "¥1,000"),
        ("2.345", "EUR", "€2.35"),
    ],
)
def test_money_is_written_the_local_way(amount, currency, written):
    assert str(Money(amount=Decimal(amount), currency=currency)) == written


@pytest.mark.parametrize(("typed", "days"), [("30", 30), ("NET30", 30), ("45 days net", 45), ("Due on receipt", 0)])
def test_terms_are_read_as_people_write_them(typed, days):
    assert terms_in_days(typed) == days


@pytest.mark.parametrize(
    "row",
    [
        "Bolts, M10; 100; 1,200.50",
        "Bolts, M10, 100, 1,200.50",
        "Bolts, M10\t100\t1200,50",
        " Bolts, M10 | 100 | ₹1200.50\n\n",
    ],
)
def test_an_order_line_is_read_with_any_separator(row):
    [line] = typed_lines(row, priced=True)
    assert (line.item, line.quantity, line.unit_price) == ("Bolts, M10", 100, Decimal("1200.50"))


def test_a_return_has_a_negative_quantity_and_an_order_cannot():
    assert typed_lines("Bolts; -5", priced=False)[0].quantity == -5
    with pytest.raises(Refusal, match="Line 2"):
        typed_lines("Nuts; 1; 2\nBolts; -5; 10", priced=True)


def test_confirming_the_tax_keeps_its_parts():
    document = Document(taxes=(Tax(name="CGST", amount=9), Tax(name="SGST", amount=9)))
    assert with_field(document, Field.TAX, "18.00").taxes == document.taxes


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(Field), st.text() | st.from_regex(r"[-0-9.,/ ]{1,24}", fullmatch=True))
def test_any_typing_gives_a_document_that_can_be_stored_or_a_refusal(field, typed):
    try:
        document = with_field(Document(), field, typed)
    except Refusal:
        return
    assert Document.model_validate_json(document.model_dump_json()) == document
