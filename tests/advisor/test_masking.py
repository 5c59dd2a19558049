import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.masking import mask_accounts


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Pay DE89370400440532013000.", "Pay ••3000."),
        ("IBAN: GB29 NWBK 6016 1331 9268 19 from May", "IBAN: ••6819 from May"),
        ("be68 5390 0754 7034 from now on", "••7034 from now on"),
        ("FR14-2004-1010-0505-0001-3M02-606", "••2606"),
        ("NL91\u00a0ABNA\u00a00417\u00a01643\u00a000", "••4300"),
        ("mistyped DE89 3704 0044 0532 0130 0", "mistyped DE••1300"),
        ("HDFC 50100234567821, Kukatpally", "HDFC ••7821, Kukatpally"),
        ("now 5010 0234 5678 21", "now ••7821"),
        ("021-4455667-01", "••6701"),
        ("A/c No. 31926819", "A/c No. ••6819"),
        ("account number is 12.34.56.789", "account number is ••6789"),
        ("Acct#7654321 and sort code 60-16-13", "Acct#••4321 and sort code ••1613"),
        ("order 4188 50100234567821", "order 4188 ••7821"),
        ("₹1,200.00 50100234567821", "₹1,200.00 ••7821"),
        ("2026-03-14 50100234567821", "2026-03-14 ••7821"),
        ("50100234567821,50100234567899", "••7899"),
        ("acct_50100234567821", "acct_••7821"),
    ],
)
def test_an_account_is_cut_to_its_last_four(text, masked):
    assert mask_accounts(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "₹1,26,26,260.00 and $123,456,789.10 and 1.234.567.890,12 €",
        "1 234 567,89 EUR",
        "IDR 1250000000",
        "123456789.00",
        "2026-03-14, 14/03/2026 and 14.03.2026",
        "2026-03-14 10:32:05",
        "on account 14/03/2026, and on account 12,500.00",
        "Invoice no. 2026000123 on PO 4500012345",
        "INV-2026-000123 and PO-4500012345",
        "SL/2025-26/04412",
        "message 1700000000.000100",
        "GSTIN 36AABCS1234F1Z5",
        "Freight ₹7,000.00 (7.0%), account ••4821 as before",
        "bill 019b7c2e4f1a2345678901 failed",
        "https://example.slack.com/archives/C012/p1700000000000100",
    ],
)
def test_amounts_dates_and_references_stay(text):
    assert mask_accounts(text) == text


def test_a_reference_that_the_caller_knows_stays():
    text = "Meera approved 2026000123; they bank at 50100234567821."
    assert mask_accounts(text, keep=["2026000123", None]) == "Meera approved 2026000123; they bank at ••7821."


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    digits=st.text(string.digits, min_size=9, max_size=20),
    group=st.integers(4, 20),
    gap=st.sampled_from([" ", "-", "\u00a0", "\u200b"]),
    before=st.sampled_from(["", "Pay to ", "a/c ", "(", "₹500 to ", "Bank:\n"]),
    after=st.sampled_from(["", ".", " from May", ")", ", 5%"]),
)
def test_no_more_than_four_digits_of_an_account_survive(digits, group, gap, before, after):
    account = gap.join(re.findall(rf".{{1,{group}}}", digits))
    masked = mask_accounts(before + account + after)
    assert masked.count("••") == 1
    assert sum(map(str.isdigit, masked)) <= sum(map(str.isdigit, before + after)) + 4


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(string.ascii_letters + " .,-/₹•\n"))
def test_words_are_left_alone(text):
    assert mask_accounts(text) == text
