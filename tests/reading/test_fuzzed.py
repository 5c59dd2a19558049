"""Kinds of input on which the fuzzer found the reader at fault."""

import pytest

from bot.reading.numbers import number_in
from bot.reading.page import Phrase, Span, Word


@pytest.mark.parametrize(
    ("text", "number"),
    [(":" * 60 + "%", None), ("No:: " * 30 + "%", None), ("A-17 " + "12345678 " * 20 + "%", "A-17")],
    ids=["colons", "labels", "groups of digits"],
)
def test_a_long_run_after_a_numbers_label_does_not_hang_the_reader(text, number):
    phrase = Phrase([Word(word, 50.0 * n, 0, 50.0 * n + 47, 10) for n, word in enumerate(text.split())])
    found = number_in(Span.of(phrase))
    assert (found and found.text) == number
