"""An approved bill as the amounts to post, which always add up to its total."""

import datetime as dt
import re
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from bot.domain.document import Document, DocumentKind
from bot.domain.ledger import Codes
from bot.domain.money import Money

# India's taxes are claimed separately, so even one alone is posted to an account of its own.
_GST = re.compile(r"\b(CGST|SGST|IGST|UTGST|CESS)(?![A-Z])")
_GST_IN_WORDS = {"CENTRAL": "CGST", "STATE": "SGST", "INTEGRATED": "IGST"}


class Part(Enum):
    EXPENSE = auto()
    TAX = auto()
    ROUNDING = auto()


@dataclass(frozen=True)
class Posting:
    part: Part
    description: str
    # Positive on a credit note too, as on the document.
    amount: Decimal
    quantity: Decimal = Decimal(1)
    unit_price: Decimal | None = None


@dataclass(frozen=True)
class Outgoing:
    """An approved bill, with all that a file says about it."""

    id: str
    vendor: str
    document: Document
    total: Money
    date: dt.date
    due: dt.date
    codes: Codes
    approved_by: str
    # The total in the home currency; None when there is no rate.
    at_home: Money | None
    # An import showed that someone has already put it into the accounting system.
    entered: bool = False

    @property
    def name(self) -> str:
        return self.codes.name or self.vendor

    @property
    def number(self) -> str:
        return self.document.number or self.id

    @property
    def sign(self) -> int:
        return -1 if self.document.kind is DocumentKind.CREDIT_NOTE else 1

    def coins(self, amount: Decimal) -> Decimal:
        return self.total.but(amount=amount).rounded().amount

    @property
    def taxes(self) -> dict[str, Decimal]:
        taxes: dict[str, Decimal] = {}
        for tax in self.document.taxes:
            name = tax_name(tax.name)
            taxes[name] = taxes.get(name, 0) + self.coins(tax.amount)
        return {name: amount for name, amount in taxes.items() if amount}

    @property
    def rounding(self) -> Decimal:
        return self.coins(self.document.rounding or Decimal(0))

    @property
    def net(self) -> Decimal:
        """The approved total governs, whatever the lines come to."""
        return self.total.amount - sum(self.taxes.values()) - self.rounding

    @property
    def tax_rides_on_code(self) -> bool:
        """One ordinary tax goes on the expense lines, under the vendor's tax code, and so reaches the tax return."""
        if len(self.taxes) != 1 or not self.codes.tax_code:
            return False
        (name,) = self.taxes
        return name not in self.codes.tax_accounts and not _GST.search(name)

    def account(self, posting: Posting) -> str:
        if posting.part is Part.TAX:
            return self.codes.tax_accounts.get(posting.description, posting.description)
        return (posting.part is Part.ROUNDING and self.codes.rounding_account) or self.codes.account

    def expenses(self) -> list[Posting]:
        """The document's own lines, or one line for them all if they do not come to the net amount."""
        document = self.document
        postings = []
        for line in document.lines:
            amount = self.coins(line.net or Decimal(0))
            # Tools keep two decimals of a unit price, and would multiply out to another amount.
            if line.quantity and line.unit_price and line.quantity * round(line.unit_price, 2) == amount:
                postings.append(Posting(Part.EXPENSE, line.item, amount, line.quantity, round(line.unit_price, 2)))
            elif amount:
                postings.append(Posting(Part.EXPENSE, line.item, amount))
        if document.shipping:
            postings.append(Posting(Part.EXPENSE, "Shipping", self.coins(document.shipping)))
        if document.discount:
            postings.append(Posting(Part.EXPENSE, "Discount", -self.coins(document.discount)))
        if postings and sum(posting.amount for posting in postings) == self.net:
            return postings
        return [Posting(Part.EXPENSE, self.description, self.net)]

    def adjustments(self) -> list[Posting]:
        taxes = [Posting(Part.TAX, name, amount) for name, amount in self.taxes.items()]
        return [*taxes, Posting(Part.ROUNDING, "Rounding", self.rounding)] if self.rounding else taxes

    @property
    def description(self) -> str:
        return "; ".join(line.item for line in self.document.lines)[:500] or f"Bill {self.number}"

    def shared_out(self, amount: Decimal, parts: list[Decimal]) -> list[Decimal]:
        """An amount split in proportion to the parts, with the odd coin on the largest."""
        whole = sum(parts)
        shares = [self.coins(amount * part / whole if whole else Decimal(0)) for part in parts]
        shares[parts.index(max(parts))] += amount - sum(shares)
        return shares


def tax_name(printed: str) -> str:
    """The same for "CGST @ 9%", "C.G.S.T" and "Central Tax"."""
    name = " ".join(re.findall(r"[^\W\d_]+", printed.replace(".", "").upper()))
    if gst := _GST.search(name):
        return gst[1]
    first, _, rest = name.partition(" ")
    is_gst = first in _GST_IN_WORDS and (rest == "GST" or (rest == "TAX" and first != "STATE"))
    return _GST_IN_WORDS[first] if is_gst else name or "TAX"
