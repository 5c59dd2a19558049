"""Bank accounts in free text, hidden before the text reaches Slack, a log, a prompt or memory."""

import re
from collections.abc import Collection
from functools import cache

from stdnum import numdb

from bot.domain.vendor import account_key, masked

# Shorter numbers are far more often amounts and references, unless the words before them say "account".
SHORTEST_BARE = 9
SHORTEST_NAMED = 6
LABEL_REACH = 60

_IBAN_START = re.compile(r"(?<![A-Za-z0-9])([A-Za-z]{2})\s?\d\d")
_NUMBER = re.compile(r"\d+(?:(?:[-‐‑–./,\u00ad\u200b-\u200d\u2060]|[^\S\r\n]{1,2})\d+)*")
_FILLER = r"(?:[\W_]|no|nr|num|number|nummer|ref|id){0,12}$"
_ACCOUNT_LABEL = re.compile(
    r"(?<![a-z])(?:account|acct|acc|a/c|a\.c|iban|bban|konto|kto|compte|cuenta|conto|rekening|clabe|card|routing|sort"
    r" code|bsb)(?:[\W_]|no|nr|num|number|nummer|is|was|now|has|changed|to|new|details){0,16}[a-z]{0,4}$",
    re.IGNORECASE,
)
_REFERENCE_LABEL = re.compile(
    rf"(?<![a-z])(?:invoice|inv|bill|order|po|quote|quotation|receipt|grn|credit note|rechnung|facture){_FILLER}",
    re.IGNORECASE,
)
_CURRENCY = re.compile(r"(?:[$€£¥₹]|\b(?:Rs\.?|INR|USD|EUR|GBP|JPY|IDR|VND|KRW))\s?$")
# Long numbers that are plainly something else.
_HEX_ID = r"\b(?=\d*[a-f])(?![a-f]+\d+\b)[0-9a-f]{20,64}\b"
_SLACK_TIME = r"/p\d{16}\b|\b\d{10}\.\d{6}\b"
_YEARLY_SERIAL = r"\b[A-Z]{1,6}[-/](?:20\d\d|\d\d-\d\d)(?:[-/]\d{1,6}){1,2}\b(?![-/]\d)"
_IDENTIFIER = re.compile(f"{_HEX_ID}|{_SLACK_TIME}|{_YEARLY_SERIAL}")
_DATE = r"(?:19|20)\d\d([-./])[01]?\d\1[0-3]?\d|[0-3]?\d([-./])[0-3]?\d\2(?:19|20)\d\d"
_AMOUNT = (
    r"\d{1,3}(?:,\d{2,3}){0,5},\d{3}(?:\.\d+)?|\d{1,3}(?:[.\s]\d{3}){1,4},\d\d?"
    r"|\d{1,3}(?:\.\d{3}){1,4}|\d{1,13}[.,]\d{1,4}"
)
_DATE_OR_AMOUNT = re.compile(rf"(?<![\d.,/-])(?:{_DATE}|{_AMOUNT})(?![-.,/]?\d)")


def mask_accounts(text: str, *, keep: Collection[str | None] = ()) -> str:
    """Cut IBANs and other account-like numbers down to their last four characters.

    Amounts, dates and numbers that are labelled as an invoice's or an order's stay. So do the references in `keep`.
    """
    kept = {digits for reference in keep if reference for digits in _NUMBER.findall(reference)}
    text = _mask_ibans(text)
    named = {place for identifier in _IDENTIFIER.finditer(text) for place in range(*identifier.span())}
    return _NUMBER.sub(lambda number: number[0] if number.end() - 1 in named else _mask_number(number, kept), text)


def _mask_ibans(text: str) -> str:
    pieces, done = [], 0
    for start in _IBAN_START.finditer(text):
        pattern = _iban_pattern(start[1].upper())
        if start.start() >= done and pattern and (iban := pattern.match(text, start.start())):
            pieces += [text[done : iban.start()], masked(iban[0])]
            done = iban.end()
    return "".join([*pieces, text[done:]])


@cache
def _iban_pattern(country: str) -> re.Pattern[str] | None:
    """The country's shape alone, with no checksum: a mistyped IBAN gives away as much as a right one."""
    shape = numdb.get("iban").info(country)[0][1].get("bban")
    if shape is None:
        return None
    characters = {"n": r"\d", "a": "[A-Za-z]", "c": "[A-Za-z0-9]"}
    parts = [rf"(?:[\s.-]{{0,2}}{characters[kind]}){{{size}}}" for size, kind in re.findall(r"(\d+)!([nac])", shape)]
    return re.compile(rf"..\s?\d\d{''.join(parts)}(?![A-Za-z0-9])")


def _mask_number(match: re.Match[str], kept: Collection[str]) -> str:
    number, before = match[0], match.string[max(0, match.start() - LABEL_REACH) : match.start()]
    if len(number) < SHORTEST_NAMED:
        return number
    if _ACCOUNT_LABEL.search(before):
        return number if _DATE_OR_AMOUNT.fullmatch(number) and len(number) <= 12 else _hide(number, SHORTEST_NAMED)
    if number in kept or _REFERENCE_LABEL.search(before) or _CURRENCY.search(before):
        # The label speaks for the first number after it, and not for another that follows.
        first = re.split(r"[\s,](?=\d{4})", number, maxsplit=1)[0]
        return number if number in kept else first + _hide_between_figures(number[len(first) :])
    return _hide_between_figures(number)


def _hide_between_figures(run: str) -> str:
    pieces, done = [], 0
    for figure in _DATE_OR_AMOUNT.finditer(run):
        pieces += [_hide(run[done : figure.start()], SHORTEST_BARE), figure[0]]
        done = figure.end()
    return "".join([*pieces, _hide(run[done:], SHORTEST_BARE)])


def _hide(run: str, shortest: int) -> str:
    return _NUMBER.sub(lambda found: masked(found[0]) if len(account_key(found[0])) >= shortest else found[0], run)
