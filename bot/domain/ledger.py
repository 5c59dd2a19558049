"""What goes out to the accounting system, and where bills stood on a date."""

import datetime as dt
from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum
from typing import ClassVar

from bot.domain.base import Value
from bot.domain.bill import Bill, PastBill, Status
from bot.domain.document import Document, DocumentKind
from bot.domain.money import Money
from bot.domain.words import counted


class Count(Value):
    """A number of bills, and what they come to in each currency. Credit notes count against it."""

    bills: int = 0
    totals: tuple[Money, ...] = ()

    @classmethod
    def of(cls, amounts: Iterable[Money | None]) -> "Count":
        listed = list(amounts)
        return cls(bills=len(listed), totals=_by_currency(amount for amount in listed if amount))

    def __add__(self, other: "Count") -> "Count":
        return Count(bills=self.bills + other.bills, totals=_by_currency((*self.totals, *other.totals)))

    @property
    def sums(self) -> str:
        return " and ".join(map(str, self.totals))

    def worded(self, noun: str) -> str:
        return counted(self.bills, noun) + (f", {self.sums}" if self.totals else "")

    def __str__(self) -> str:
        return self.worded("bill")


class Codes(Value):
    """How the accounting system files one vendor's bills. What is blank is taken from the books' defaults."""

    # The vendor's name there, when it is spelt differently.
    name: str = ""
    account: str = ""
    tax_code: str = ""
    # The tax code of lines that carry no tax of their own.
    no_tax_code: str = ""
    rounding_account: str = ""
    # The account of each tax that is posted apart, by the tax's name in capitals.
    tax_accounts: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)

    def over(self, defaults: "Codes") -> "Codes":
        stated = {field: value for field, value in self if value}
        return defaults.but(**stated | {"tax_accounts": defaults.tax_accounts | self.tax_accounts})


class VendorCodes(Value):
    # A vendor's id, or DEFAULTS.
    id: str
    codes: Codes


DEFAULTS = "defaults"


class Format(StrEnum):
    CSV = "csv"
    XERO = "xero"
    QUICKBOOKS = "quickbooks"
    TALLY = "tally"

    @property
    def label(self) -> str:
        return {"csv": "Plain CSV", "xero": "Xero", "quickbooks": "QuickBooks Online", "tally": "Tally"}[self]


class Mention(Value):
    """One bill or order in a list, with a remark on it."""

    id: str
    vendor: str
    number: str | None
    date: dt.date | None
    due: dt.date | None = None
    amount: Money | None
    remark: str = ""

    @property
    def title(self) -> str:
        return " · ".join(str(part) for part in (self.vendor, self.number, self.amount) if part)


class Batch(Value):
    """One export. Its file is kept, so fetching it again gives the same bytes."""

    number: int
    format: Format
    at: dt.datetime
    by: str
    count: Count
    file_hash: str = ""

    @property
    def name(self) -> str:
        return f"B-{self.number:04}"

    def __str__(self) -> str:
        return f"{self.name} · {self.format.label} · {self.count} · made by {self.by} on {self.at.date()}"

    @property
    def file_name(self) -> str:
        tool = "" if self.format is Format.CSV else f"-{self.format}"
        return f"{self.name}{tool}.{'xml' if self.format is Format.TALLY else 'csv'}"


class Booked(Value):
    """What an accounting system holds of a bill."""

    vendor: str | None
    number: str | None
    amount: Money | None
    date: dt.date | None
    tax: Decimal | None

    @classmethod
    def stated_in(cls, document: Document) -> "Booked":
        amount = payable(document)
        return cls(vendor=document.vendor, number=document.number, amount=amount, date=document.date, tax=document.tax)

    @classmethod
    def of(cls, bill: Bill) -> "Booked | None":
        """What it ought to hold: nothing, unless the bill is approved."""
        return cls.stated_in(bill.document) if bill.status is Status.APPROVED else None


class Exported(Value):
    """A bill's place in a batch. Its id is the bill's, so it can have only one."""

    id: str
    batch: str
    date: dt.date
    sent: Booked
    # What was sent, until someone says that they have put the accounting system right after an overturn.
    booked: Booked | None
    # The bill when it last agreed with `booked`, so that the unchanged ones need not be looked at.
    agreed: PastBill

    @classmethod
    def of(cls, bill: Bill, batch: Batch) -> "Exported":
        sent, date = Booked.stated_in(bill.document), batch.at.date()
        return cls(id=bill.id, batch=batch.name, date=date, sent=sent, booked=sent, agreed=PastBill.of(bill))

    def agrees_with(self, bill: Bill) -> bool:
        now = Booked.of(bill)
        return self.booked == now and not (now and bill.corrected_since_export)

    def agreeing_with(self, bill: Bill) -> "Exported":
        return self.but(booked=Booked.of(bill), agreed=PastBill.of(bill))

    def change(self, bill: Bill) -> str:
        document, status = bill.document, bill.status
        now = f"corrected and approved as {document.number} of {document.date}, {payable(document)}, {document.vendor}"
        states = {Status.APPROVED: now, Status.REJECTED: "rejected", Status.HELD: "held"}
        return f"Exported in {self.batch} at {self.sent.amount}; now {states.get(status, 'back in review')}."


class ExportReport(Value):
    format: Format
    ready: Count
    # None in a preview, or when no bill was ready.
    batch: Batch | None = None
    # Ready too, but beyond what one batch takes.
    more: int = 0
    # Approved bills that this format cannot take yet.
    waiting: tuple[Mention, ...] = ()
    # Bills of earlier batches that no longer stand as they were exported.
    overturned: tuple[Mention, ...] = ()


class Standing(StrEnum):
    OPEN = "Open"
    HELD = "Held"
    APPROVED = "Approved, not exported"
    EXPORTED = "Exported"
    OVERTURNED = "Exported, then overturned"
    REJECTED = "Rejected"
    SET_ASIDE = "Set aside as no bill"


class CutOff(Value):
    """Where every bill that had been received by the end of `date` stood then."""

    TIES_OUT: ClassVar[str] = "The lists add up to everything received, and the exported bills to their batches."

    date: dt.date
    # Counted from the bills themselves and from the batches, apart from the log that `bills` is worked out from.
    received: Count
    batched: Count
    bills: dict[Standing, tuple[Mention, ...]]
    # Why the lists do not add up to those two. Empty when they tie out.
    differences: tuple[str, ...] = ()
    # Overturned after export, on whatever day, and not yet put right in the accounting system.
    overturned: tuple[Mention, ...] = ()
    not_invoiced: tuple[Mention, ...] = ()
    # Dated on or before the cut-off but received after it, and not rejected.
    arrived_later: tuple[Mention, ...] = ()

    def count(self, standing: Standing) -> Count:
        return Count.of(bill.amount for bill in self.bills[standing])

    @property
    def accruals(self) -> dict[str, tuple[Mention, ...]]:
        """Costs of the period for which no bill had come in."""
        return {"Received, not invoiced": self.not_invoiced, "Dated in the period, arrived later": self.arrived_later}

    @property
    def lines(self) -> dict[str, str]:
        """The whole list in a few lines, for a screen."""
        always = (Standing.OPEN, Standing.HELD, Standing.APPROVED)
        lines = {
            standing.value: str(self.count(standing))
            for standing in Standing
            if standing in always or self.bills[standing]
        }
        lines["All bills received"] = str(self.received)
        for (name, mentions), noun in zip(self.accruals.items(), ("order", "bill"), strict=True):
            lines[name] = Count.of(mention.amount for mention in mentions).worded(noun)
        return lines


def payable(document: Document) -> Money | None:
    """What a document adds to the amount owed: less than nothing for a credit note."""
    gross = document.gross
    if gross is None:
        return None
    return (gross.but(amount=-gross.amount) if document.kind is DocumentKind.CREDIT_NOTE else gross).rounded()


def _by_currency(amounts: Iterable[Money]) -> tuple[Money, ...]:
    totals: dict[str, Money] = {}
    for amount in amounts:
        totals[amount.currency] = totals[amount.currency] + amount if amount.currency in totals else amount
    return tuple(totals[currency] for currency in sorted(totals))
