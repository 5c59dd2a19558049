"""What a file says of one vendor, order, receipt, bill, delivery or rate."""

import datetime as dt
from dataclasses import dataclass
from decimal import Decimal

from bot.domain.document import Document, Line
from bot.domain.ledger import Codes, payable
from bot.domain.money import Money, Rate
from bot.domain.vendor import Profile, masked
from bot.domain.words import counted


@dataclass(frozen=True)
class VendorRecord:
    vendor: str
    tax_id: str | None
    profile: Profile
    bank_account: str | None
    codes: Codes | None

    def __str__(self) -> str:
        terms = None if self.profile.terms_days is None else f"net {self.profile.terms_days}"
        account = self.bank_account and masked(self.bank_account)
        return _joined(
            self.vendor, self.tax_id, self.profile.currency, terms, account, self.codes and self.codes.account
        )


@dataclass(frozen=True)
class OrderRecord:
    vendor: str
    number: str
    date: dt.date
    currency: str
    lines: tuple[Line, ...]
    shipping: Decimal | None
    received: tuple[Line, ...]
    # What is said to be billed already, at the order's prices. None when some is, but the file does not say how much.
    billed: Decimal | None
    closed: bool

    @property
    def amount(self) -> Money:
        goods = sum((line.net or 0 for line in self.lines), Decimal(0))
        return Money(amount=goods + (self.shipping or 0), currency=self.currency)

    def __str__(self) -> str:
        return _joined(self.number, self.vendor, self.date, counted(len(self.lines), "line"), self.amount)


@dataclass(frozen=True)
class ReceiptRecord:
    po_number: str
    number: str
    date: dt.date
    lines: tuple[Line, ...]

    def __str__(self) -> str:
        return _joined(
            self.number, self.po_number, self.date, *(f"{one.quantity} × {one.item}" for one in self.lines[:3])
        )


@dataclass(frozen=True)
class BillRecord:
    vendor: str
    date: dt.date
    document: Document
    codes: Codes | None

    @property
    def amount(self) -> Money | None:
        return payable(self.document)

    def __str__(self) -> str:
        document = self.document
        account = document.bank_account and masked(document.bank_account)
        return _joined(self.vendor, document.number, document.date, self.amount, document.po_number, account)


@dataclass(frozen=True)
class DeliveryRecord:
    vendor: str
    number: str
    item: str
    quantity: Decimal | None
    due: dt.date
    delivered: dt.date
    rejected_percent: Decimal | None
    extra_cost: Decimal | None
    reason: str

    def __str__(self) -> str:
        rejected = f"{self.rejected_percent.normalize():f}% rejected" if self.rejected_percent else None
        dates = f"due {self.due}, delivered {self.delivered}"
        return _joined(self.vendor, self.item, self.quantity, dates, rejected, self.extra_cost, self.reason)


@dataclass(frozen=True)
class RateRecord:
    rate: Rate
    home: str

    def __str__(self) -> str:
        return f"{self.rate.date} · 1 {self.rate.currency} = {self.rate.in_home.normalize():f} {self.home}"


Record = VendorRecord | OrderRecord | ReceiptRecord | BillRecord | DeliveryRecord | RateRecord


def _joined(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)
