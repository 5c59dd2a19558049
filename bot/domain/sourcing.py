"""Buying: what suppliers delivered and settled for, their quotes, and the choice between them."""

import datetime as dt
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from bot.domain.base import Value
from bot.domain.bill import Thread
from bot.domain.document import Document
from bot.domain.memory import Memory
from bot.domain.money import LARGEST_AMOUNT, Currency, Money, Rate
from bot.domain.policy import Person

# ISO 4217's code for "no currency".
NO_CURRENCY = "XXX"

Positive = Annotated[Decimal, Field(gt=0, lt=LARGEST_AMOUNT)]
Cost = Annotated[Decimal, Field(ge=0, lt=LARGEST_AMOUNT)]
Percent = Annotated[Decimal, Field(ge=0, le=100)]
Name = Annotated[str, Field(min_length=1, max_length=300, pattern=r"\S")]


class Product(Value):
    """One item name. Names that a person says are one product share a `family`."""

    id: str
    name: str
    family: str
    # Products that a person has said this one is not.
    apart_from: tuple[str, ...] = ()


class Namesake(Value):
    """Two names that may be one product or, if `joined`, that a person has said are."""

    asked: Product
    known: Product
    joined: bool = False


class Delivery(Value):
    """Goods that arrived. Its id is also the id of its memory."""

    id: str
    # The supplier's name as it was given; the two ids are filled in when the delivery is recorded.
    vendor: Name
    item: Name
    vendor_id: str = ""
    product_id: str = ""
    quantity: Positive | None = None
    due: dt.date
    delivered: dt.date
    # None when nobody counted, which is not the same as none rejected.
    rejected_percent: Percent | None = None
    # In the home currency.
    extra_cost: Cost | None = None
    reason: str = ""
    link: str | None = None

    @property
    def days_late(self) -> int:
        return max(0, (self.delivered - self.due).days)


class Deal(Value):
    """How the negotiation over one item ended. Its id is also the id of its memory."""

    id: str
    vendor: Name
    item: Name
    vendor_id: str = ""
    product_id: str = ""
    date: dt.date
    quantity: Positive | None = None
    currency: Currency
    # Won: we bought at the final price. Lost: no deal, and the final price is their last word.
    won: bool = True
    quoted_price: Cost
    final_price: Cost
    quoted_delivery_fee: Cost | None = None
    final_delivery_fee: Cost | None = None
    concession: str = ""
    lesson: str = ""
    link: str | None = None


class QuoteLine(Value):
    item: Name
    product_id: str = ""
    quantity: Positive
    unit_price: Cost


class Basis(StrEnum):
    """What a counter-offer rests on."""

    SUPPLIER = "supplier"
    PRODUCT = "product"
    NONE = "none"


class PriceRange(Value):
    low: Decimal
    high: Decimal
    suppliers: int
    # False when these are only asking prices.
    settled: bool


class Counter(Value):
    """What to ask for on one line, in the quote's currency."""

    line: QuoteLine
    basis: Basis
    unit_price: Decimal | None = None
    deal: Deal | None = None
    across_suppliers: PriceRange | None = None
    # The least that this supplier has asked for it in the last year, with no deal made.
    quoted_before: Decimal | None = None
    # What this product has cost from anyone.
    memories: tuple[Memory, ...] = ()
    # Past prices left out for want of an exchange rate.
    unconverted: int = 0


class Wording(Value):
    """A model's words, which have passed the checks on their sources and figures."""

    text: str = ""
    # Who wrote the text or, when there is none, why not. Empty when no model was asked.
    credit: str = ""
    sources: tuple[Memory, ...] = ()

    @property
    def byline(self) -> str:
        return f"Worded by {self.credit}." if self.text else self.credit


class Plan(Value):
    """How to answer a quote."""

    counters: tuple[Counter, ...]
    delivery_fee: Decimal | None = None
    saving: Decimal = Decimal(0)
    rates: tuple[Rate, ...] = ()
    tactics: tuple[str, ...] = ()
    reply: str = ""
    # What this supplier has done.
    memories: tuple[Memory, ...] = ()
    memory_reachable: bool = True
    strategy: Wording = Wording()
    namesakes: tuple[Namesake, ...] = ()
    # A known vendor whose name this new supplier's resembles.
    lookalike: str | None = None


class Quote(Value):
    id: str
    version: int = 0
    vendor: Name
    # Empty while the supplier's name is unread.
    vendor_id: str = ""
    date: dt.date
    currency: Currency
    lines: tuple[QuoteLine, ...]
    delivery_fee: Cost | None = None
    # All that was read or typed: number, tax, discount, terms, validity, lead time, doubts.
    document: Document = Document()
    # Which of supplier, currency and lines a person must confirm before a price can be agreed.
    unsure: tuple[str, ...] = ()
    submitter: str | None = None
    thread: Thread | None = None
    plan: Plan | None = None
    # One for each line, once the outcome is recorded.
    deals: tuple[Deal, ...] = ()
    recorded_by: Person | None = None
    # Whether invoices are now checked against the deals' prices.
    binding: bool = False

    @property
    def goods(self) -> Decimal:
        return sum((line.quantity * line.unit_price for line in self.lines), Decimal(0))

    @property
    def landed(self) -> Money:
        """Goods and delivery, less any discount, before tax."""
        amount = self.goods + (self.delivery_fee or 0) - (self.document.discount or 0)
        return Money(amount=amount, currency=self.currency)

    def net_price(self, line: QuoteLine) -> Decimal:
        """With its share of any discount on the whole."""
        if not self.document.discount or not self.goods:
            return line.unit_price
        return round(line.unit_price * max(Decimal(0), 1 - self.document.discount / self.goods), 4)


class Settlement(Value):
    """What a buyer reports at the end of a negotiation."""

    won: bool
    # One for each line of the quote.
    prices: tuple[Cost, ...]
    delivery_fee: Cost | None = None
    concession: str = ""
    lesson: str = ""


class Offer(Value):
    vendor: Name
    vendor_id: str = ""
    currency: Currency
    unit_price: Cost
    delivery_fee: Cost = Decimal(0)
    lead_time_days: int | None = None
    quote_id: str | None = None
    # The quote's name for the item, when that is not the name asked for.
    item: str = ""


class Priority(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def daily_percent(self) -> Decimal:
        """What a day's delay is taken to cost, as a percentage of the cheapest offer."""
        return Decimal({"low": "0.1", "normal": "0.5", "high": "1", "critical": "2"}[self])


class Need(Value):
    """What is to be bought, and who offers it. The budget and the cost of delay are in `currency`."""

    item: Name
    product_id: str = ""
    date: dt.date
    quantity: Positive
    needed_by: dt.date
    currency: Currency
    budget: Positive
    priority: Priority = Priority.NORMAL
    delay_cost_per_day: Cost | None = None
    offers: tuple[Offer, ...]
    # What a unit of each other currency is worth in `currency`.
    rates: tuple[Rate, ...] = ()


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    UNKNOWN = "unknown"


class Excuse(Value):
    """One cause, given more than once in whatever words."""

    cause: str
    wordings: tuple[str, ...]
    times: int

    @property
    def words(self) -> str:
        said = ", ".join(f'"{wording}"' for wording in self.wordings[:3])
        return f"The same excuse {self.times} times ({self.cause}): {said}"


class Appraisal(Value):
    """One offer, seen both ways. Amounts are in the need's currency."""

    offer: Offer
    cost: Decimal
    deliveries: int
    mean_days_late: float
    mean_rejected_percent: float
    score: float
    expected_days_late: float
    expected_rejected_percent: float
    delay_cost: Decimal
    reject_cost: Decimal
    risk: Risk
    # Why the expected figures are what they are, in a sentence or two.
    grounds: str
    excuses: tuple[Excuse, ...] = ()
    # The recalled deliveries that say most about this order.
    memories: tuple[Memory, ...] = ()

    @property
    def true_cost(self) -> Decimal:
        return self.cost + self.delay_cost + self.reject_cost


class Comparison(Value):
    # By true cost, best first.
    ranking: tuple[Appraisal, ...]
    delay_cost_per_day: Decimal
    why: str
    memory_reachable: bool = True
    # The supplier that the model recommends, and its reasons.
    advised: str | None = None
    advice: Wording = Wording()
    namesakes: tuple[Namesake, ...] = ()

    @property
    def baseline(self) -> list[Appraisal]:
        return sorted(self.ranking, key=lambda appraisal: (-appraisal.score, appraisal.offer.vendor))


class Pick(Value):
    offer: Offer
    reason: str
    by: str
    name: str
    date: dt.date
    # Invoices are still held to a lower price that someone else agreed, since the picker may not raise it.
    held_lower: bool = False


class Report(Value):
    """What happened to an order."""

    delivered: dt.date
    rejected_percent: Percent | None = None
    extra_cost: Cost | None = None
    reason: str = ""


class Choice(Value):
    """A purchase from comparison to delivery. A person picks; the bot never awards an order."""

    id: str
    version: int = 0
    need: Need
    asked_by: str | None = None
    thread: Thread | None = None
    comparison: Comparison | None = None
    pick: Pick | None = None
    # The day on which the bot asked what happened.
    asked_on: dt.date | None = None
    delivery: Delivery | None = None
