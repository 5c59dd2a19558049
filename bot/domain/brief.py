"""What the books know of one vendor, told for a manager."""

import datetime as dt
from collections.abc import Mapping
from decimal import Decimal

from bot.domain.base import Value
from bot.domain.bill import Bill
from bot.domain.memory import Memory
from bot.domain.money import Money, Rate
from bot.domain.rule import Rule
from bot.domain.sourcing import Choice, Deal, Delivery, Quote, Wording
from bot.domain.vendor import Vendor

LONGEST_QUESTION = 300
MEMORY_DOWN = "Memory cannot be reached, so nothing was recalled. What follows comes from the record alone."


class Spend(Value):
    """Approved and imported bills of one month in one currency, less credit notes."""

    month: dt.date
    total: Money
    bills: int


class VendorFile(Value):
    """Everything that a brief is made from, gathered so that making it is pure."""

    vendor: Vendor
    today: dt.date
    home_currency: str | None = None
    spend: tuple[Spend, ...] = ()
    rates: tuple[Rate, ...] = ()
    # The latest approved and imported invoices, newest first.
    accepted: tuple[Bill, ...] = ()
    # The oldest few bills that are open, then the number of them all and their sum in each currency.
    open_bills: tuple[Bill, ...] = ()
    open_count: int = 0
    open_totals: tuple[Money, ...] = ()
    open_quotes: tuple[Quote, ...] = ()
    awaited: tuple[Choice, ...] = ()
    rules: tuple[Rule, ...] = ()
    # The verdicts and notes that made, questioned or ended those rules.
    rule_memories: tuple[Memory, ...] = ()
    notes: tuple[Memory, ...] = ()
    deliveries: tuple[Delivery, ...] = ()
    # How near in meaning the excuses for those deliveries are.
    cosines: Mapping[tuple[str, str], float] = {}
    deals: tuple[Deal, ...] = ()


class Fact(Value):
    text: str
    link: str | None = None


class Section(Value):
    title: str
    facts: tuple[Fact, ...]
    # Facts that there was no room for.
    more: int = 0


class Chart(Value):
    title: str
    months: tuple[dt.date, ...]
    amounts: tuple[Decimal, ...]


class Brief(Value):
    id: str
    vendor_id: str
    vendor: str
    date: dt.date
    headlines: tuple[str, str, str]
    question: str = ""
    # What was recalled for the question.
    answers: tuple[Fact, ...] = ()
    narrative: Wording = Wording()
    chart: Chart | None = None
    # Slack's id for the chart's picture, once it has been uploaded.
    picture: str | None = None
    sections: tuple[Section, ...]
    memory_reachable: bool = True
