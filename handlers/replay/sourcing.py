"""Deliveries, negotiations, quotes and requests in a history."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from bot.domain.base import new_id
from bot.domain.document import Document, DocumentKind, Line
from bot.domain.memory import Memory
from bot.domain.sourcing import Deal, Delivery, Need, Offer
from bot.domain.submission import Submission
from handlers.desk.choices import ask_to_compare, compare_offers
from handlers.desk.deliveries import save_deals, save_deliveries
from handlers.desk.quotes import plan_quote, receive_quote
from handlers.desk.remembering import BATCH
from handlers.replay.events import Code, Day, Days, Event, Figure, Name, Part, Positive
from handlers.replay.stage import Stage
from storage.sourcing import Choices, Quotes

AboveZero = Annotated[Figure, Field(gt=0)]


class DeliveryEvent(Event):
    id: Name
    vendor: Name
    item: Name
    quantity: AboveZero
    due: Day
    delivered: Day
    rejected_percent: Annotated[Positive, Field(le=100)] | None = None
    extra_cost: Positive | None = None
    reason: str = ""

    @property
    def day(self) -> dt.date:
        return self.delivered


class NegotiationEvent(Event):
    id: Name
    vendor: Name
    item: Name
    date: Day
    quantity: AboveZero
    currency: Code
    quoted_price: Positive
    final_price: Positive
    quoted_delivery_fee: Positive | None = None
    final_delivery_fee: Positive | None = None
    concession: str = ""
    lesson: str = ""


class QuoteEvent(Event):
    id: Name
    vendor: Name
    item: Name
    date: Day
    quantity: AboveZero
    currency: Code
    unit_price: AboveZero
    delivery_fee: Positive | None = None
    terms_days: Days | None = None


class Offered(Part):
    vendor: Name
    unit_price: Positive
    delivery_fee: Positive = Decimal(0)


class RequestEvent(Event):
    id: Name
    item: Name
    date: Day
    quantity: AboveZero
    needed_by: Day
    currency: Code
    budget: AboveZero
    delay_cost_per_day: Positive
    offers: Annotated[tuple[Offered, ...], Field(min_length=1)]


EVENTS: dict[str, type[Event]] = {
    "delivery": DeliveryEvent,
    "negotiation": NegotiationEvent,
    "quote": QuoteEvent,
    "request": RequestEvent,
}


class Sourcing:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._db, self._books = stage, stage.desk.db, stage.books.id
        # The history's id for each of our records.
        self._events: dict[str, str] = {}

    async def play(self, event: Event) -> dict[str, Any] | None:
        """The line to print, for a quote or a request."""
        if isinstance(event, QuoteEvent):
            return await self._quote(event)
        if isinstance(event, RequestEvent):
            return await self._request(event)
        fields, author = event.model_dump() | {"id": new_id()}, self._stage.reviewer.name
        self._events[fields["id"]] = event.model_dump()["id"]
        async with self._db.write(self._books) as tx:
            if isinstance(event, DeliveryEvent):
                await save_deliveries(tx, [Delivery(**fields)], author)
            else:
                await save_deals(tx, [Deal(**fields)], author)
        return None

    async def _quote(self, event: QuoteEvent) -> dict[str, Any]:
        document = Document(
            kind=DocumentKind.QUOTE,
            lines=(Line(item=event.item, quantity=event.quantity, unit_price=event.unit_price),),
            shipping=event.delivery_fee,
            **event.model_dump(include={"vendor", "date", "currency", "terms_days"}),
        )
        async with self._db.write(self._books) as tx:
            quote = await receive_quote(tx, document, self._submission())
        self._events[quote.id] = event.id
        await self._remember()
        await plan_quote(self._stage.desk, self._books, quote.id, quote.version)
        async with self._db.read(self._books) as tx:
            plan = (await Quotes(tx).require(quote.id)).plan
        assert plan is not None
        counter = plan.counters[0]
        return {
            "id": event.id,
            "basis": counter.basis.value,
            "counter_unit_price": _text(counter.unit_price),
            "counter_delivery_fee": _text(plan.delivery_fee),
            "supplier_evidence": self._evidence(plan.memories),
            "product_evidence": self._evidence(counter.memories),
            "product_range": counter.across_suppliers and counter.across_suppliers.model_dump(mode="json"),
            "strategy": plan.tactics,
        }

    async def _request(self, event: RequestEvent) -> dict[str, Any]:
        offers = [Offer(currency=event.currency, **offer.model_dump()) for offer in event.offers]
        need = Need(offers=offers, **event.model_dump(exclude={"id", "offers"}))
        choice_id = await ask_to_compare(self._stage.desk, self._books, self._submission(), need)
        assert choice_id is not None
        await self._remember()
        await compare_offers(self._stage.desk, self._books, choice_id, 0)
        async with self._db.read(self._books) as tx:
            choice = await Choices(tx).require(choice_id)
        comparison = choice.comparison
        assert comparison is not None
        # Suppliers are named as this event spells them.
        names = {ours.vendor_id: theirs.vendor for ours, theirs in zip(choice.need.offers, offers, strict=True)}
        return {
            "id": event.id,
            "ranking": [names[appraisal.offer.vendor_id] for appraisal in comparison.ranking],
            "baseline": [names[appraisal.offer.vendor_id] for appraisal in comparison.baseline],
            "evidence": [id for appraisal in comparison.ranking for id in self._evidence(appraisal.memories)],
            "true_cost": {names[a.offer.vendor_id]: _text(a.true_cost) for a in comparison.ranking},
            "reason": comparison.why,
        }

    def _submission(self) -> Submission:
        return Submission(key=new_id(), by=self._stage.reviewer)

    async def _remember(self) -> None:
        await self._stage.remember()
        if not self._stage.has_memory:
            # Or else a recall would first send what is waiting, and fill the bank after all.
            async with self._db.write(self._books) as tx:
                while unsent := await tx.memories.unsent(BATCH):
                    await tx.memories.sent(unsent)

    def _evidence(self, memories: tuple[Memory, ...]) -> list[str]:
        return [self._events[memory.id] for memory in memories if memory.id in self._events]


def _text(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:f}"
