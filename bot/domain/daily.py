"""What waits for whom, in what order, and how the books are doing."""

import datetime as dt
from decimal import Decimal
from typing import NamedTuple

from bot.domain.base import Value
from bot.domain.bill import Bill, Status
from bot.domain.document import Document, DocumentKind
from bot.domain.policy import Books
from bot.domain.rule import Rule

# A discount this near its last day is about to lapse. Three days reach from a Friday to the Monday.
SOON = dt.timedelta(days=3)
# How many bills are named on a page of a queue, in each lesser list, and on a page of such a list opened in full.
PAGE = 8
FEW = 5
LISTED = 40


def pay_by(document: Document) -> dt.date | None:
    """Nobody pays a credit note, so it is never overdue."""
    return document.due if document.kind is DocumentKind.INVOICE else None


def discount_until(document: Document) -> dt.date | None:
    """The last day of an early-payment discount."""
    if document.kind is not DocumentKind.INVOICE or document.early_discount is None or document.date is None:
        return None
    return document.date + dt.timedelta(days=document.early_discount.days)


def people_on(bill: Bill) -> str:
    """The same for two bills if the same people submitted, corrected and signed them."""
    signed = (f"{verdict.by}/{verdict.on_behalf_of}" for verdict in bill.sign_offs)
    return " ".join([bill.submitter or "", *bill.correctors, *signed])


class Slip(NamedTuple):
    """As much of an open bill as sorting a queue needs."""

    id: str
    due: dt.date | None
    discount_until: dt.date | None
    total: Decimal | None
    currency: str | None
    people: str

    def overdue(self, today: dt.date) -> bool:
        return self.due is not None and self.due < today

    def lapsing(self, today: dt.date) -> bool:
        return self.discount_until is not None and today <= self.discount_until <= today + SOON

    def urgency(self, today: dt.date) -> tuple[bool, dt.date, str]:
        """Discounts about to lapse come first, or a backlog of overdue bills would bury them."""
        discount = self.discount_until if self.discount_until and self.discount_until >= today else dt.date.max
        return not self.lapsing(today), min(self.due or dt.date.max, discount), self.id


class Item(Value):
    bill: Bill
    vendor: str


class Pile(Value):
    """Some of a number of bills, from the one at `start` on."""

    count: int = 0
    start: int = 0
    items: tuple[Item, ...] = ()


class Queue(Value):
    books: Books
    today: dt.date
    # False for someone who only looks on. Their `waiting` holds every bill under review.
    decides: bool
    waiting: Pile
    overdue: int
    lapsing: int
    with_others: int
    # Under review, and beyond the authority of every approver.
    stranded: Pile
    held: Pile


class Week(Value):
    monday: dt.date
    automatic: int
    reviewed: int
    overturned: int


class Overview(Value):
    books: Books
    today: dt.date
    weeks: tuple[Week, ...]
    # How many of the decisions overturned were the bot's.
    overturned_automatic: int
    rules: int
    latest_rules: tuple[tuple[str, Rule], ...]
    layouts: int

    @property
    def has_trend(self) -> bool:
        return any(week.automatic or week.reviewed or week.overturned for week in self.weeks)


class Home(Value):
    # Of the books shown, and unlike that of any in `elsewhere`.
    name: str
    queue: Queue
    overview: Overview
    admin: bool
    # The person's other books, and how many bills wait for them in each.
    elsewhere: tuple[tuple[Books, int], ...]
    # The length of the audit log when this was gathered.
    as_of: int


class Digest(Value):
    """One set of books' part of a person's digest."""

    books: Books
    today: dt.date
    lapsing: Pile
    overdue: Pile
    reminders: Pile
    stranded: Pile
    held: Pile
    automatic: Pile
    outcomes: dict[Status, int]
    # The stretch of the audit log that `automatic` covers: after the first entry, through the second.
    span: tuple[int, int]

    @property
    def is_empty(self) -> bool:
        piles = (self.lapsing, self.overdue, self.reminders, self.stranded, self.held, self.automatic)
        return not any(pile.count for pile in piles)
