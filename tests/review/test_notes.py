from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.finding import Finding, FindingKind
from bot.domain.money import Money
from bot.domain.outcome import Outcome
from bot.review.notes import stated_limit, unchecked
from bot.review.rules import terms_in_note, validate

FREIGHT, PRICE = FindingKind.FREIGHT, FindingKind.PRICE


def limit(note, kind=FREIGHT, currency="INR"):
    stated = stated_limit(note, kind, currency)
    return stated.percent, stated.amount and stated.amount.amount


@pytest.mark.parametrize(
    "note",
    [
        "Fine up to 8%.",
        "freight upto 8 % ok",
        "We tolerate eight percent on carriage",
        "No more than 8 per cent, please",
        "Their freight should never exceed 8%",
        "8% max",
        "8% is the ceiling for shipping",
        "Freight is capped at 8% of the order value",
        "Agreed tolerance: 8%",
        "They wanted 15% but we settled on a cap of 8%.",
        "They wanted 15% and we agreed a cap of 8%.",
        "Up to 8% is fine and they gave us a 12% discount",
        "Anything over 8% comes to me.",
        "Above 8%, hold it.",
        "Raised their limit from 5% to 8%.",
        "Price up to 2% and freight up to 8%.",
        "8% or less on freight and 2% or less on price",
        "This one is 6.5%, and we allow 8%",
        "OK <= 8%",
        "Within the 8% we agreed",
        "Under the contract they may charge 8% for transport",
        "Don't pay more than 8%",
        "It used to be up to 12%; now up to 8%.",
        "Limit 8%, not 10%",
        "Up to 8% is fine but not more",
        "Our ceiling for freight is 8%",
        "As long as it stays at or below 8% it's fine",
        "Contract says freight not to exceed 8%",
        "We accept up to 8% on their invoices",
    ],
)
def test_a_percentage_stated_as_a_limit_is_taken(note):
    assert limit(note) == (8, None)


@pytest.mark.parametrize(
    ("note", "currency", "amount"),
    [
        ("Express delivery, fine up to ₹10,000.", "INR", 10_000),
        ("ok upto Rs. 10,000/-", "INR", 10_000),
        ("Fine up to 10k", "INR", 10_000),
        ("max INR 1.5 lakh", "INR", 150_000),
        ("up to 2L is fine", "INR", 200_000),
        ("Not more than ₹1,20,000", "INR", 120_000),
        ("Flat fee, $45.50 at most.", "USD", "45.50"),
        ("Up to $75 per delivery", "CAD", 75),
        ("Fine up to 1.500 €", "EUR", 1500),
        ("Up to 1.234,50 EUR", "EUR", "1234.50"),
        ("cap is CHF 1'200", "CHF", 1200),
        ("up to 2 500 kr", "SEK", 2500),
        ("£60 tops", "GBP", 60),
        ("Below 200 dollars is fine", "USD", 200),
        ("Delivery is fine up to ¥3,000.", "JPY", 3000),
        ("Delivery is fine up to AED 150 on any order.", "AED", 150),
    ],
)
def test_an_amount_stated_as_a_limit_is_taken(note, currency, amount):
    assert limit(note, currency=currency) == (None, Decimal(amount))


@pytest.mark.parametrize(
    "note",
    [
        "",
        "Fine, freight was 7% this month.",
        "They asked for up to 15%.",
        "We got a 9% rebate from them.",
        "They give us up to 20% discount",
        "Diesel went up to 14% higher",
        "Other carriers charge up to 12%",
        "The old cap was 12%",
        "Up to 12% just this once",
        "Is up to 12% OK?",
        "We do not allow 12%",
        "12% is over the limit",
        "12% is more than we allow",
        "Pay within 30 days",
        "Valid up to 31 March",
        "Fine up to 31/03/2027",
        "Good up to 2027",
        "Up to 500 kg is normal",
        "Up to ₹5 per kg",
        "Up to ₹40,000 a month",
        "Fine on orders up to ₹5,00,000",
        "GST up to 18% is extra",
        "Price variance up to 3% is fine",
        "Fine up to $100",
        "Approved under PO 4188",
        "Approved under 4188",
        "Covered under clause 12",
        "Late fee is capped at 18%",
        "My approval limit is ₹2,00,000",
        "Their margin is under 10%",
        "Up to 400%",
    ],
)
def test_a_figure_that_is_not_this_limit_is_never_taken(note):
    assert limit(note) == (None, None)


def test_both_bounds_hold_when_a_note_states_both():
    assert limit("Up to 5%, and never above ₹3,000") == (5, 3000)


@pytest.mark.parametrize(
    ("note", "conditions"),
    [
        ("Up to 8%, only during the monsoon.", ("only during the monsoon",)),
        ("Fine if Ravi signed the docket", ("if Ravi signed the docket",)),
        ("Up to ₹5 per kg", ("Up to ₹5 per kg",)),
        ("Express delivery, fine up to ₹10,000.", ("Express delivery",)),
        ("Fine as long as it is under 8%", ()),
        ("Large orders are fine when the PO matches.", ()),
    ],
)
def test_conditions_that_no_check_can_verify_are_named(note, conditions):
    assert unchecked(note, FREIGHT) == conditions


@pytest.mark.parametrize(
    ("note", "words"),
    [
        ("Freight up to 8% is fine.", "Approve invoices with freight or fees of up to 8% outside the order."),
        ("We no longer accept price increases from them.", "Hold invoices with prices above those agreed."),
        ("From now on no freight; hold for a credit note.", "Hold invoices with freight or fees outside the order."),
        ("Hold any freight above 8%", "Hold invoices with freight or fees of more than 8% outside the order."),
        ("Always reject their re-issued invoices", "Reject invoices with the marks of a re-issue."),
        (
            "Large invoices are not fine even when the PO matches",
            "Hold invoices with a total above the vendor's threshold and a matching order.",
        ),
        ("Their receipts are always late, just hold", "Hold invoices with goods not yet received."),
        (
            "Large invoices are fine when the PO matches",
            "Approve invoices with a total above the vendor's threshold and a matching order, "
            "up to the automatic limit.",
        ),
    ],
)
def test_a_note_that_states_a_rule_gives_its_terms(note, words):
    assert terms_in_note(note, (), "INR").words == words


@pytest.mark.parametrize(
    "note",
    [
        "Their new account manager is Ravi.",
        "Freight is fine.",
        "Should we hold freight?",
        "Hold this one until I ring them about the freight",
        "Don't hold them for freight",
        "Freight up to 12%, just this once",
        "Re-issues are fine up to ₹5,000",
        "Up to 8% is fine.",
    ],
)
def test_a_note_that_states_no_rule_gives_none(note):
    assert terms_in_note(note, (), "INR") is None


def test_a_note_under_a_bill_is_about_that_bills_exception():
    shipping = Finding(kind=FindingKind.UNUSUAL_SHIPPING, text="", amount=Money(amount=9000, currency="INR"))
    terms = terms_in_note("Express delivery, fine up to ₹10,000.", [shipping], "INR")
    assert (terms.kind, terms.outcome, terms.max_amount.amount) == (shipping.kind, Outcome.APPROVE, 10_000)


WORDS = [
    "up to",
    "hold",
    "freight",
    "price",
    "8%",
    "0%",
    "₹",
    "1,2,3",
    "9" * 20,
    "lakh",
    "not",
    ".",
    "max",
    "above",
    "5",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=10).map(" ".join))
def test_whatever_a_note_says_its_terms_are_a_possible_rule(note):
    if terms := terms_in_note(note, (), "INR"):
        validate(terms)
