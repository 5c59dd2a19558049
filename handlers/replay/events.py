"""The events of a history, one for each line of the file."""

import datetime as dt
from decimal import Decimal
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from bot.domain.base import Refusal
from bot.domain.document import Document, DocumentKind, Line, Tax
from bot.domain.money import LARGEST_AMOUNT
from bot.parsing.amounts import CURRENCY_CODES, parse_amount
from bot.parsing.dates import parse_date


def _amount(value: Any) -> Any:
    """A point is always the decimal mark, as the format says. Other spellings are read where they are plain."""
    if not isinstance(value, str):
        return value
    try:
        return parse_amount(value, decimal_mark=None if "," in value else ".")
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None


def _date(value: Any) -> Any:
    if isinstance(value, dt.date):
        return value
    try:
        return parse_date(str(value))
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None


def _currency(code: str) -> str:
    if code.upper() not in CURRENCY_CODES:
        raise ValueError(f"“{code[:20]}” is not a currency code, such as USD or INR")
    return code.upper()


def _named(name: str) -> str:
    if not any(map(str.isalnum, name)):
        raise ValueError("it needs a letter or a digit")
    return name


def _word(value: Any) -> Any:
    return value.strip().lower().replace(" ", "_") if isinstance(value, str) else value


Figure = Annotated[Decimal, BeforeValidator(_amount), Field(gt=-LARGEST_AMOUNT, lt=LARGEST_AMOUNT)]
Positive = Annotated[Figure, Field(ge=0)]
Day = Annotated[dt.date, BeforeValidator(_date)]
Days = Annotated[int, Field(ge=0, le=3650)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=300), AfterValidator(_named)]
Code = Annotated[str, AfterValidator(_currency)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, fields: Any) -> Any:
        """Keys of the user's own are welcome, but a misspelt key of ours would silently drop its value."""
        if not isinstance(fields, dict):
            return fields
        given = {_word(key): value for key, value in fields.items() if value not in (None, "")}
        absent = [name for name in cls.model_fields if name not in given]
        for key in given.keys() - cls.model_fields.keys() - {"type"}:
            if meant := get_close_matches(key, absent, n=1, cutoff=0.85):
                raise ValueError(f"“{key}” is not a field; did you mean “{meant[0]}”?")
        return given


class Event(Part):
    @property
    def day(self) -> dt.date | None:
        """Where the clock stands when it happens."""
        return getattr(self, "date", None)


class PolicyEvent(Event):
    currency: Code
    auto_limit: Positive


class VendorEvent(Event):
    name: Name
    currency: Code | None = None
    typical_total: tuple[Positive, Positive] | None = None
    typical_shipping: tuple[Positive, Positive] | None = None
    terms_days: Days | None = None
    approval_threshold: Positive | None = None


class BilledLine(Part):
    item: Name
    quantity: Figure | None = None
    unit_price: Figure | None = None
    amount: Figure | None = None

    @property
    def line(self) -> Line:
        return Line(item=self.item, quantity=self.quantity, unit_price=self.unit_price, amount=self.amount)


class ReceivedLine(BilledLine):
    quantity: Figure


class OrderedLine(BilledLine):
    quantity: Positive
    unit_price: Positive


class OrderEvent(Event):
    number: Name
    vendor: Name
    date: Day
    currency: Code
    lines: Annotated[tuple[OrderedLine, ...], Field(min_length=1)]
    shipping: Positive | None = None


class ReceiptEvent(Event):
    po_number: Name
    date: Day
    lines: Annotated[tuple[ReceivedLine, ...], Field(min_length=1)]


class NoteEvent(Event):
    vendor: Name
    date: Day
    text: Annotated[str, StringConstraints(min_length=1)]


class Review(Part):
    """What the person would do. The bot decides without seeing it."""

    verdict: Annotated[Literal["approve", "reject", "hold"], BeforeValidator(_word)]
    note: str = ""
    teach: bool = False


class InvoiceEvent(Event):
    id: Name
    received: Day
    vendor: Name
    number: Name
    date: Day
    currency: Code
    total: Figure
    kind: Annotated[Literal["invoice", "credit_note"], BeforeValidator(_word)] = "invoice"
    po_number: Name | None = None
    lines: tuple[BilledLine, ...] = ()
    shipping: Figure | None = None
    tax: Figure | None = None
    terms_days: Days | None = None
    bank_account: Name | None = None
    memo: str = ""
    review: Review

    @property
    def day(self) -> dt.date:
        return self.received

    @property
    def document(self) -> Document:
        return Document(
            kind=DocumentKind(self.kind),
            lines=tuple(line.line for line in self.lines),
            taxes=() if self.tax is None else (Tax(amount=self.tax),),
            **self.model_dump(exclude={"id", "received", "kind", "lines", "tax", "review"}),
        )


EVENTS: dict[str, type[Event]] = {
    "policy": PolicyEvent,
    "vendor": VendorEvent,
    "purchase_order": OrderEvent,
    "receipt": ReceiptEvent,
    "invoice": InvoiceEvent,
    "note": NoteEvent,
}
