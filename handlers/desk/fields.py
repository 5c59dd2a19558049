"""Turning what a person typed into a document's fields."""

import re
from decimal import Decimal
from typing import Any

from bot.domain.base import Refusal
from bot.domain.document import Document, DocumentKind, Line, Tax
from bot.domain.views import Field
from bot.parsing.amounts import currency_in, parse_amount
from bot.parsing.dates import parse_date

LONGEST_TEXT = 200
MOST_LINES = 200
_REQUIRED = (Field.VENDOR, Field.NUMBER, Field.DATE, Field.CURRENCY, Field.TOTAL, Field.KIND)


def with_field(document: Document, field: Field, typed: str) -> Document:
    """The document with one field set, and no longer in doubt. Empty text clears a field that may be absent."""
    typed = " ".join(typed.split())
    if not typed and field in _REQUIRED:
        raise Refusal(f"The {field.label} cannot be empty.")
    value = _parse(field, typed) if typed else None
    doubts = tuple(doubt for doubt in document.doubts if doubt.field != field)
    if field is Field.TAX:
        taxes = document.taxes if value == document.tax else (Tax(amount=value),) if value is not None else ()
        return document.but(taxes=taxes, doubts=doubts)
    return document.but(**{field.value: value}, doubts=doubts)


def positive_amount(typed: str) -> Decimal:
    amount = parse_amount(typed)
    if amount < 0:
        raise Refusal(f"{typed} is negative. Give the amount without a sign.")
    return amount


def currency_code(typed: str) -> str:
    if code := currency_in(typed.upper()):
        return code
    raise Refusal(f"{typed} is not a currency that I know. Use a three-letter code, such as INR, USD or EUR.")


def terms_in_days(typed: str) -> int:
    if re.search(r"receipt|immediate|cash", typed, re.IGNORECASE):
        return 0
    if days := re.fullmatch(r"(?:net\s*)?(\d{1,3})\s*(?:days?|d)?(?:\s*net)?", typed.strip(), re.IGNORECASE):
        return int(days[1])
    raise Refusal(f'I cannot read "{typed}" as terms. Give a number of days, such as 30 or net 30.')


def typed_lines(typed: str, *, priced: bool) -> tuple[Line, ...]:
    """One a row: item, quantity and, if priced, unit price, parted by ; | a tab, or a comma and a space."""
    rows = [row.strip() for row in typed.splitlines() if row.strip()]
    if not 0 < len(rows) <= MOST_LINES:
        raise Refusal(f"Give between 1 and {MOST_LINES} lines.")
    figures, lines = 2 if priced else 1, []
    for number, row in enumerate(rows, 1):
        cells = [cell.strip() for cell in re.split(r"[;|\t]" if re.search(r"[;|\t]", row) else r",\s", row)]
        if len(cells) <= figures or not cells[0]:
            raise Refusal(f"Line {number} should read: item; quantity{'; unit price' * priced}")
        try:
            price = positive_amount(cells[-1]) if priced else None
            quantity = positive_amount(cells[-2]) if priced else parse_amount(cells[-1])
        except Refusal as refusal:
            raise Refusal(f"Line {number}: {refusal}") from None
        lines.append(Line(item=", ".join(cells[:-figures]), quantity=quantity, unit_price=price))
    return tuple(lines)


def _parse(field: Field, typed: str) -> Any:
    match field:
        case Field.TOTAL | Field.TAX | Field.SHIPPING | Field.DISCOUNT:
            return positive_amount(typed)
        case Field.DATE | Field.DUE_DATE:
            return parse_date(typed)
        case Field.TERMS_DAYS:
            return terms_in_days(typed)
        case Field.CURRENCY:
            return currency_code(typed)
        case Field.KIND:
            kind = typed.casefold().replace(" ", "_")
            if kind not in set(DocumentKind):
                raise Refusal("The kind is one of: invoice, credit note, quote, other.")
            return DocumentKind(kind)
    if len(typed) > LONGEST_TEXT or not re.search(r"[^\W_]", typed):
        raise Refusal(f"The {field.label} needs a letter or a digit, and at most {LONGEST_TEXT} characters.")
    return typed
