import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.base import Refusal
from handlers.replay.history import parse_history, read_history
from handlers.replay.running import TYPES
from handlers.replay.sample import sample_history

POLICY = '{"type": "policy", "currency": "USD", "auto_limit": "1000"}'
INVOICE = {
    "type": "invoice",
    "id": "a",
    "received": "2026-03-02",
    "vendor": "Alder Office",
    "number": "1234",
    "date": "2026-03-01",
    "currency": "USD",
    "total": "1480.10",
    "review": {"verdict": "approve"},
}


def invoice(**changes):
    return json.dumps(INVOICE | changes)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{not json", "it is not JSON"),
        ("[]", "it is not an event"),
        ("[" * 100_000, "nested too deeply"),
        ('{"type": "bill"}', "“bill” is not a type of event"),
        (invoice(id="b", total=None), "“total” is missing"),
        (invoice(id="b", total="lots"), "total: “lots” is not an amount"),
        (invoice(id="b", total=float("nan")), "total: "),
        (invoice(id="b", date="03/04/2026"), "date: "),
        (invoice(id="b", po_numbr="7"), "did you mean “po_number”"),
        (invoice(id="b", review={"verdict": "maybe"}), "review.verdict: "),
        (invoice(id="b", vendor="--"), "vendor: "),
        (invoice(), "already used on line 2"),
        (invoice(id="b", received="2026-01-01"), "before the invoice above it"),
        (
            '{"type": "receipt", "po_number": "7", "date": "2026-03-02", "lines": [{"item": "x", "quantity": 1}]}',
            "no pur",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_is_named_by_number_and_cause(line, cause):
    with pytest.raises(Refusal, match=f"Line 4: .*{cause}"):
        parse_history([POLICY, invoice(), "", line], TYPES)


def test_all_bad_lines_are_reported_at_once():
    with pytest.raises(Refusal, match=r"(?s)Line 1: .*Line 20: .*and 5 more"):
        parse_history(["?"] * 25, TYPES)


def test_an_invoice_needs_a_policy_before_it():
    with pytest.raises(Refusal, match="Line 1: no policy"):
        parse_history([invoice()], TYPES)


def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path):
    untidy = invoice(type="Invoice", total=1480.1, number=1234, date="1 March 2026", currency="usd", memo=None, ours=1)
    path = tmp_path / "history.jsonl"
    path.write_bytes(f"\ufeff{POLICY}\r\n{untidy}\r\n\r\n".encode())
    assert read_history(path, TYPES) == parse_history([POLICY, invoice()], TYPES)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from([*INVOICE, "lines", "tax", "terms_days", "kind"]),
    st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=6), st.lists, max_leaves=3),
)
def test_any_value_in_any_field_is_refused_or_makes_a_document(field, value):
    try:
        _, (_, event) = parse_history([POLICY, invoice(**{field: value})], TYPES)
    except Refusal as refusal:
        assert "Line 2: " in str(refusal)
    else:
        assert event.document.gross is not None


def test_the_sample_is_the_same_each_time_and_has_no_bad_line():
    assert sample_history() == sample_history() != sample_history(seed=2)
    assert len(parse_history(sample_history(), TYPES)) == len(sample_history())
