"""One row of a file, read field by field. A cell that cannot be read names its row and column."""

import datetime as dt
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from bot.domain.base import Refusal
from bot.domain.ledger import Codes
from bot.ledger import cells
from bot.ledger.sheets import Cell, text_of

T = TypeVar("T")

LONGEST_TEXT = 200
# Among a row's values when any column gives it a discount.
DISCOUNT = "discount"
_NOT_IN_FORCE = re.compile(
    r"void|cancel|delete|reject|declin|denied|draft|disput|hold|held|revers|unapproved|not approved|"
    r"(?:awaiting|pending|needs|for|to)[ _](?:approv|review)",
    re.IGNORECASE,
)
# What tools and people put in a cell that has nothing to say.
_BLANKS = frozenset({"", "-", "--", "–", "—", "n/a", "na", "none", "null"})


class RowFault(Refusal):
    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


@dataclass(frozen=True)
class Conventions:
    """What holds for the whole of one file."""

    home: str
    # For amounts that name no currency of their own.
    currency: str
    spelling: cells.Spelling
    headings: Mapping[str, str]
    rates_in_home: bool = True
    shares_as_fractions: bool = False
    # The currency that the amounts' heading names, as in "Total (USD)".
    headed_currency: str | None = None
    # The amounts come before the discounts that the file gives.
    before_discount: bool = False
    bills_are_negative: bool = False


@dataclass(frozen=True)
class Entry:
    """One row's cells, by field."""

    row: int
    values: Mapping[str, Cell]
    file: Conventions

    def has(self, key: str) -> bool:
        return key in self.values and text_of(self.values[key]).casefold() not in _BLANKS

    def fault(self, key: str, cause: str) -> RowFault:
        return RowFault(self.row, f"{self.file.headings[key]}: {cause}")

    def needed(self, key: str, read: Callable[[Cell], T]) -> T:
        if key not in self.values:
            raise self.fault(key, "The cell is empty.")
        try:
            return read(self.values[key])
        except Refusal as refusal:
            raise self.fault(key, str(refusal)) from None

    def optional(self, key: str, read: Callable[[Cell], T]) -> T | None:
        return self.needed(key, read) if self.has(key) else None

    def text(self, key: str) -> str:
        return self.optional(key, name) or ""

    def number(self, key: str) -> Decimal | None:
        return self.optional(key, self.file.spelling.number)

    def date(self, key: str) -> dt.date:
        return self.needed(key, self.file.spelling.date)

    def currency(self, *amounts: str) -> str:
        if self.has("currency"):
            code = self.needed("currency", self.currency_code)
            if self.file.headed_currency not in (None, code):
                raise self.fault("currency", f"It is {code}, but the amounts are headed {self.file.headed_currency}.")
            return code
        texts = (cell for key in amounts if isinstance(cell := self.values.get(key), str))
        return next(filter(None, (cells.currency_named(text, self.file.home) for text in texts)), self.file.currency)

    def currency_code(self, cell: Cell) -> str:
        if code := cells.currency_named(name(cell), self.file.home):
            return code
        raise Refusal(f"“{text_of(cell)}” is not a currency. Write its code, such as USD.")

    def check_in_force(self) -> None:
        if _NOT_IN_FORCE.search(status := self.text("status")):
            raise RowFault(self.row, f"Its status is “{status}”.")

    def check_undiscounted(self) -> None:
        """Whether a discount is a share or a sum, of a line or the whole, before tax or after, no file says."""
        if self.file.before_discount and DISCOUNT in self.values:
            raise RowFault(self.row, "Its amount is before a discount. Give the amount after it, and import it again.")

    @property
    def codes(self) -> Codes | None:
        account, tax_code = self.text("account_code"), self.text("tax_code")
        return Codes(account=account, tax_code=tax_code) if account or tax_code else None


def name(cell: Cell) -> str:
    text = text_of(cell)
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"The text is longer than {LONGEST_TEXT} characters.")
    if re.fullmatch(r"#(?:N/A|[A-Z/0]+[!?])", text):
        raise Refusal(f"The cell holds the spreadsheet error {text}.")
    if re.fullmatch(r"\d[.,]\d+E\+\d\d", text):
        raise Refusal(f"A spreadsheet has rounded this to {text}. Format the column as text and enter it again.")
    if not re.search(r"[^\W_]|[$€£¥₹]", text):
        raise Refusal(f"“{text}” has no letter or figure in it.")
    return text
