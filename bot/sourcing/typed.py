"""Offers and exchange rates as people type them into a form, one a line."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from bot.domain.base import Refusal
from bot.domain.money import Rate
from bot.domain.sourcing import Offer
from bot.parsing.amounts import CURRENCY, currency_in, parse_amount

LONGEST_LINE = 300
OFFER_EXAMPLE = "Acme Steel: 52.50, delivery 2,000, 14 days"
RATE_EXAMPLE = "1 USD = 83.20 INR"

# A comma parts fields only before a space: inside a figure it groups digits or marks decimals.
_SEPARATOR = re.compile(r"[:;|\t@+]|,\s|\s[-–—]\s|\s(?:at|plus|with)\s", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•]|\d\d?[.)])\s+")
_LEAD_TIME = re.compile(r"(?:lead(?: time)?|(?:delivery )?in|delivery)? ?(\d{1,3}) ?(day|week)s?(?: lead(?: time)?)?")
_DELIVERY_WORDS = re.compile(r"\b(?:for|delivery|shipping|freight|fee)\b", re.IGNORECASE)
_PER_UNIT = re.compile(r"\s*(?:each|(?:per|a|an) [^\W\d]+|/ ?[^\W\d]+)$", re.IGNORECASE)
_FIGURE = re.compile(r"[\d.,'’ ]*\d[\d.,'’ ]*(?:/-|k|lakhs?|crores?|million)?", re.IGNORECASE)


def offers(text: str, currency: str) -> list[Offer]:
    """An offer that names no currency is in `currency`."""
    found = []
    for number, line in _lines(text):
        with _naming(number, OFFER_EXAMPLE):
            found.append(_offer(line, currency))
    return found


def rates(text: str, into: str, date: dt.date) -> list[Rate]:
    """Rates between `into` and other currencies, written either way round."""
    found = []
    for number, line in _lines(text):
        with _naming(number, RATE_EXAMPLE):
            sides = {currency_in(side): side for side in line.upper().split("=")}
            other = next((currency for currency in sides if currency != into), None)
            if len(sides) != 2 or into not in sides or other is None:
                raise Refusal(f"A rate needs {into} on one side and another currency on the other.")
            ours, theirs = (positive(sides[c]) if re.search(r"\d", sides[c]) else Decimal(1) for c in (into, other))
            found.append(Rate(currency=other, date=date, in_home=ours / theirs))
    return found


def positive(text: str) -> Decimal:
    if not (amount := cost(text)):
        raise Refusal(f"“{text.strip()}” must be more than nothing.")
    return amount


def cost(text: str) -> Decimal:
    if text.strip().casefold() in ("free", "none", "nil", "no", "included", "waived"):
        return Decimal(0)
    amount = parse_amount(text)
    if amount < 0:
        raise Refusal(f"“{text.strip()}” cannot be negative.")
    return amount


def _offer(line: str, currency: str) -> Offer:
    fields = _fields(line)
    if not any(_is_price(field) for field in fields[1:2]):
        fields[:1] = _name_and_price(fields[0])
    first = next((index for index, field in enumerate(fields) if index and _is_price(field)), None)
    if first is None:
        raise Refusal("I cannot find a supplier and then a unit price.")
    named = {currency_in(field) for field in fields[first:]} - {None}
    if len(named) > 1:
        raise Refusal("One offer must be in one currency.")
    offer = Offer(vendor=", ".join(fields[:first]), currency=named.pop() if named else currency, unit_price=1)
    terms: dict[str, Decimal | int] = {"unit_price": _price(fields[first])}
    for field in fields[first + 1 :]:
        if lead := _LEAD_TIME.fullmatch(field.casefold()):
            terms["lead_time_days"] = int(lead[1]) * (7 if lead[2] == "week" else 1)
        elif fee := _DELIVERY_WORDS.sub("", field).strip():
            if "delivery_fee" in terms:
                raise Refusal(f"I do not know what “{field}” is.")
            terms["delivery_fee"] = cost(fee)
    return offer.but(**terms)


def _name_and_price(field: str) -> list[str]:
    """ "Acme Steel ₹52.50" has no separator: the price is the longest ending that reads as one."""
    for gap in re.finditer(r"\s", field):
        # After a bare space, "Unit 7 250" could be 7,250 or 250.
        if _is_price(ending := field[gap.end() :]):
            return [field] if re.search(r"\d \d", ending) else [field[: gap.start()].strip(), ending]
    return [field]


def _is_price(field: str) -> bool:
    return bool(_FIGURE.fullmatch(CURRENCY.sub("", _PER_UNIT.sub("", field)).strip()))


def _price(field: str) -> Decimal:
    return positive(_PER_UNIT.sub("", field))


def _fields(line: str) -> list[str]:
    if len(line) > LONGEST_LINE:
        raise Refusal(f"It is longer than {LONGEST_LINE} characters.")
    fields = [field.strip() for field in _SEPARATOR.split(line) if field.strip()]
    if not fields:
        raise Refusal("Something is missing.")
    return fields


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            yield number, _BULLET.sub("", line.strip())


@contextmanager
def _naming(number: int, example: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"Line {number}: {refusal} A line looks like “{example}”.") from None
