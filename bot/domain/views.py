"""What a screen needs to know, gathered so that drawing it needs no query."""

import datetime as dt
from enum import StrEnum

from bot.domain.base import Value
from bot.domain.bill import Bill
from bot.domain.decision import Verdict
from bot.domain.document import Document, Doubt
from bot.domain.memory import Memory
from bot.domain.money import Money
from bot.domain.policy import Authority, Books
from bot.domain.rule import Rule
from bot.domain.vendor import masked


class BillView(Value):
    books: Books
    bill: Bill
    today: dt.date
    vendor: str
    # The vendor that this one's name resembles, while nobody has said whether they are the same.
    lookalike: str | None
    # Earlier bills that the findings name.
    earlier: tuple[Bill, ...]
    # Rules that the last verdict taught, or that the bot acted on.
    rules: tuple[Rule, ...]
    # What people have written in its thread, for copies of the card that are shown elsewhere.
    notes: tuple[Memory, ...]
    remembered: bool
    approvals_needed: int
    sign_offs: tuple[Verdict, ...]
    signers: tuple[Authority, ...]
    ask: Authority | None


class RuleView(Value):
    rule: Rule
    vendor: str
    source: Memory | None
    uses: int


class LimitPreview(Value):
    """What an automatic limit would have done with the bills seen so far."""

    limit: Money
    bills: int
    would_approve: int
    value: Money
    agreed: int
    disagreed: int


class Field(StrEnum):
    """The parts of a document that a person can correct."""

    VENDOR = "vendor"
    NUMBER = "number"
    DATE = "date"
    DUE_DATE = "due_date"
    TERMS_DAYS = "terms_days"
    CURRENCY = "currency"
    TOTAL = "total"
    TAX = "tax"
    SHIPPING = "shipping"
    DISCOUNT = "discount"
    PO_NUMBER = "po_number"
    BANK_ACCOUNT = "bank_account"
    TAX_ID = "tax_id"
    KIND = "kind"

    @property
    def label(self) -> str:
        return {"terms_days": "terms, in days", "po_number": "order number"}.get(self, self.replace("_", " "))

    def of(self, document: Document) -> str:
        """The field's value as a person would type it."""
        value = getattr(document, self)
        return "" if value is None else str(value)

    def shown(self, document: Document) -> str:
        value = self.of(document)
        return masked(value) if value and self is Field.BANK_ACCOUNT else value or "none"


def offered_readings(document: Document, doubt: Doubt) -> tuple[str, ...]:
    """The values that a person may confirm with one click."""
    if doubt.field not in set(Field):
        return ()
    return doubt.candidates[:4] or tuple(filter(None, [Field(doubt.field).of(document)]))
