from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.base import Refusal
from bot.parsing.amounts import currency_in, decimal_mark_of, parse_amount

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("27,80", "27.80"), ("1.234,56", "1234.56"), ("1,234.56", "1234.56"), ("1'234.50", "1234.50"),
        ("1,23,456.00", "123456.00"), ("1,23,456", "123456"), ("1 234,56 €", "1234.56"), ("1.234.567", "1234567"),
        ("-45.00", "-45"), ("(45.00)", "-45"), ("45.00-", "-45"), ("−$45", "-45"), ("$-45", "-45"), ("($45)", "-45"),
        ("Rs.500/-", "500"), ("Rs. 1,00,000", "100000"), ("$.50", "0.50"), ("CHF 120.–", "120"), ("0,125", "0.125"),
        ("2.5 lakh", "250000"), ("₹1.2 crore", "12000000"), ("5k", "5000"), ("USD $12.00", "12"), ("1.2340", "1.234"),
        ("8,000", "8000"), ("₹1,250", "1250"), ("1,250 USD", "1250"),
    ],
)  # fmt: skip
def test_an_amount_is_read_however_it_is_spelt(text, amount):
    assert parse_amount(text) == Decimal(amount)


@pytest.mark.parametrize(
    "text", ["abc", "1e5", "NaN", "1,2,3", "12,34.56", "1.234.56", "(45", "-45-", "5%", "1 2", "12 € 500", "€5 USD"]
)
def test_what_is_not_an_amount_is_refused(text):
    with pytest.raises(Refusal, match="not an amount"):
        parse_amount(text)


def test_blank_is_not_zero_and_huge_is_not_an_amount():
    with pytest.raises(Refusal, match="empty"):
        parse_amount("  ")
    with pytest.raises(Refusal, match="too large"):
        parse_amount("9" * 20)


def test_a_lone_separator_before_three_digits_needs_the_decimal_mark():
    with pytest.raises(Refusal, match=r"could be 1234 or 1\.234"):
        parse_amount("1.234")
    assert parse_amount("1.234", decimal_mark=",") == 1234
    assert parse_amount("KWD 12.500", decimal_mark=".") == Decimal("12.5")
    assert parse_amount("27,80", decimal_mark=".") == Decimal("27.80")


def test_a_column_shows_its_decimal_mark_unless_it_disagrees():
    assert decimal_mark_of(["1.234", "", "27,80", "n/a"]) == ","
    assert decimal_mark_of(["1.234", "500"]) is None
    assert decimal_mark_of(["27.80", "27,80"]) is None


@pytest.mark.parametrize(
    ("text", "code"),
    [("₹500", "INR"), ("Rs. 5", "INR"), ("$5 CAD", "CAD"), ("A$5", "AUD"), ("5 eur", "EUR"), ("all 5 hours", None)],
)
def test_the_currency_is_named_by_code_or_sign(text, code):
    assert currency_in(text) == code


@quick
@given(
    st.decimals(-(10**6) + 1, 10**6 - 1, places=2),
    st.sampled_from(["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "nl_NL", "es_ES", "it_IT"]),
    st.sampled_from(["EUR", "INR", "GBP", "CHF"]),
    st.sampled_from(["standard", "accounting"]),
)
def test_whatever_a_locale_prints_reads_back(amount, locale, currency, style):
    text = format_currency(amount, currency, locale=locale, format_type=style)
    assert (parse_amount(text), currency_in(text)) == (amount, currency)


@quick
@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["en_US", "en_IN", "de_DE", "fr_FR"]))
def test_large_amounts_read_back_in_every_grouping(amount, locale):
    assert parse_amount(format_currency(amount, "INR", locale=locale)) == amount


@quick
@given(st.text("0123456789.,' -()€k", max_size=12) | st.text(max_size=12))
def test_any_text_is_refused_or_keeps_its_digits(text):
    try:
        amount = parse_amount(text)
    except Refusal:
        return
    if text.isascii():
        assert "".join(filter(str.isdigit, text)).strip("0") == "".join(map(str, amount.as_tuple().digits)).strip("0")
