"""Products, deliveries, deals, quotes, choices and briefs, and the sums that a brief needs."""

import datetime as dt
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from bot.domain.bill import Bill, Status
from bot.domain.brief import Brief, Spend
from bot.domain.document import DocumentKind
from bot.domain.memory import Memory, MemoryKind
from bot.domain.money import Money
from bot.domain.sourcing import Choice, Deal, Delivery, Product, Quote
from storage import tables
from storage.schema import shelf_table
from storage.shelf import Condition, Shelf

if TYPE_CHECKING:
    from storage.transaction import Tx


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False)


def _date(name: str) -> sa.Column[dt.date]:
    return sa.Column(name, sa.Date, nullable=False)


products = shelf_table("products", _text("name"), _text("family"), indexes=(("family",),))
deliveries = shelf_table("deliveries", _text("vendor_id"), _date("due"), indexes=(("vendor_id", "due", "id"),))
deals = shelf_table("deals", _text("vendor_id"), indexes=(("vendor_id",),))
quotes = shelf_table(
    "quotes",
    _text("vendor_id"),
    sa.Column("open_since", sa.Date),
    indexes=(("vendor_id", "open_since"), ("open_since",)),
)
choices = shelf_table("choices", sa.Column("awaited_on", sa.Date), indexes=(("awaited_on",),))
briefs = shelf_table("briefs", _date("date"))


class Products(Shelf[Product]):
    table, model, noun = products, Product, "product"

    async def names(self) -> dict[str, str]:
        """Each product's name, by id."""
        return {row.id: row.name for row in await self.tx.execute(self.select(products.c.id, products.c.name))}

    async def family_of(self, product_id: str) -> tuple[Product, ...]:
        """The product under each of its names."""
        return await self.where(products.c.family == (await self.require(product_id)).family)


class Deliveries(Shelf[Delivery]):
    table, model, noun = deliveries, Delivery, "delivery"

    async def latest(self, vendor_id: str, limit: int) -> tuple[Delivery, ...]:
        newest = [deliveries.c.due.desc(), deliveries.c.id.desc()]
        return await self.where(deliveries.c.vendor_id == vendor_id, by=newest, limit=limit)


class Deals(Shelf[Deal]):
    table, model, noun = deals, Deal, "negotiation"


class Quotes(Shelf[Quote]):
    table, model, noun = quotes, Quote, "quote"

    def columns(self, value: Quote) -> dict[str, Any]:
        return {"id": value.id, "vendor_id": value.vendor_id, "open_since": None if value.deals else value.date}

    async def open(self, since: dt.date, vendor_id: str | None = None, limit: int = 100) -> tuple[Quote, ...]:
        """Quotes with no outcome yet, newest first."""
        mine = [quotes.c.vendor_id == vendor_id] if vendor_id else []
        newest = [quotes.c.open_since.desc(), quotes.c.id.desc()]
        return await self.where(*mine, quotes.c.open_since >= since, by=newest, limit=limit)


class Choices(Shelf[Choice]):
    table, model, noun = choices, Choice, "comparison"

    def columns(self, value: Choice) -> dict[str, Any]:
        return {"id": value.id, "awaited_on": value.need.needed_by if value.pick and not value.delivery else None}

    async def awaited(self, before: dt.date = dt.date.max) -> tuple[Choice, ...]:
        """Those with a supplier picked and no delivery recorded."""
        return await self.where(choices.c.awaited_on < before, by=[choices.c.awaited_on])


class Briefs(Shelf[Brief]):
    """Kept for a short while, so that what is shared is exactly what was seen."""

    table, model, noun = briefs, Brief, "brief"

    async def drop_before(self, day: dt.date) -> None:
        await self.tx.execute(briefs.delete().where(briefs.c.books_id == self.tx.books.id, briefs.c.date < day))


class VendorBills:
    """One vendor's bills, summed by the database so that their number hardly matters."""

    def __init__(self, tx: "Tx", vendor_id: str) -> None:
        self._tx, self._c = tx, tables.bills.c
        self._mine = self._c.vendor_id == vendor_id
        self._accepted = self._in(Status.APPROVED, Status.PAST)
        self._open = self._in(Status.REVIEW, Status.HELD)
        self._is_credit = self._c.kind == DocumentKind.CREDIT_NOTE.value
        self._net = sa.type_coerce(
            sa.func.sum(sa.case((self._is_credit, -self._c.total), else_=self._c.total)), self._c.total.type
        )

    async def spend(self) -> tuple[Spend, ...]:
        month = (sa.extract("year", self._c.date), sa.extract("month", self._c.date))
        query = self._sums(self._accepted, *month, sa.func.count().filter(~self._is_credit)).group_by(*month)
        return tuple(
            Spend(month=dt.date(int(year), int(number), 1), total=Money(amount=net, currency=currency), bills=bills)
            for currency, net, year, number, bills in await self._tx.execute(query)
        )

    async def open_totals(self) -> tuple[Money, ...]:
        rows = await self._tx.execute(self._sums(self._open))
        return tuple(Money(amount=net, currency=currency) for currency, net in rows)

    async def open_count(self) -> int:
        return await self._tx.bills.count(self._mine, self._open)

    async def oldest_open(self, limit: int) -> tuple[Bill, ...]:
        return await self._tx.bills.where(self._mine, self._open, by=[self._c.received, self._c.id], limit=limit)

    async def latest_accepted(self, limit: int) -> tuple[Bill, ...]:
        newest = [self._c.date.desc(), self._c.id.desc()]
        return await self._tx.bills.where(self._mine, self._accepted, ~self._is_credit, by=newest, limit=limit)

    def _in(self, *statuses: Status) -> Condition:
        return self._c.status.in_([status.value for status in statuses])

    def _sums(self, which: Condition, *columns: Any) -> sa.Select[Any]:
        known = (self._c.currency.is_not(None), self._c.total.is_not(None))
        query = self._tx.bills.select(self._c.currency, self._net, *columns)
        return query.where(self._mine, which, *known).group_by(self._c.currency)


async def words_on(tx: "Tx", vendor_id: str, days: Collection[dt.date]) -> tuple[Memory, ...]:
    """The verdicts given and the rules made for a vendor on these days."""
    c, kinds = tables.memories.c, [MemoryKind.VERDICT.value, MemoryKind.RULE.value]
    return await tx.memories.where(c.vendor_id == vendor_id, c.kind.in_(kinds), c.date.in_(days)) if days else ()


async def subjects_in(tx: "Tx", channel: str, prefix: str, limit: int) -> list[str]:
    """The subjects of the bot's latest messages of one kind in a channel."""
    c = tables.posts.c
    query = sa.select(c.subject).where(c.channel == channel, c.subject.startswith(prefix, autoescape=True))
    return list((await tx.execute(query.order_by(c.ts.desc()).limit(limit))).scalars())
