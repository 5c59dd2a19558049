"""Vendors, with their orders, receipts, prices and rules."""

import datetime as dt
from typing import Any

import sqlalchemy as sa

from bot.domain.document import ReadingLesson
from bot.domain.keys import name_key, order_key
from bot.domain.money import Money, Rate, to_home
from bot.domain.rule import Rule
from bot.domain.submission import Misreading
from bot.domain.vendor import AgreedPrice, Order, Receipt, Vendor, account_key
from storage import tables
from storage.shelf import Shelf, insert_new


class Vendors(Shelf[Vendor]):
    table, model, noun = tables.vendors, Vendor, "vendor"

    def columns(self, value: Vendor) -> dict[str, Any]:
        return {"id": value.id, "name": value.name, "tax_id": value.tax_id and account_key(value.tax_id)}

    async def put(self, *values: Vendor) -> None:
        if not values:
            return
        await super().put(*values)
        tx, accounts = self.tx, tables.vendor_accounts
        ids = [vendor.id for vendor in values]
        tx.touch(*ids)
        spellings = [
            {"books_id": tx.books.id, "key": name_key(name), "vendor_id": vendor.id}
            for vendor in values
            for name in (vendor.name, *vendor.aliases)
        ]
        await tx.execute(insert_new(tx.connection, tables.vendor_names), spellings)
        await tx.execute(accounts.delete().where(accounts.c.books_id == tx.books.id, accounts.c.vendor_id.in_(ids)))
        held = [{"books_id": tx.books.id, "account": a, "vendor_id": v.id} for v in values for a in v.accounts]
        if held:
            await tx.execute(insert_new(tx.connection, accounts), held)

    async def named(self, name: str) -> Vendor | None:
        names = tables.vendor_names
        owner = sa.select(names.c.vendor_id).where(names.c.books_id == self.tx.books.id, names.c.key == name_key(name))
        return next(iter(await self.where(self.table.c.id == owner.scalar_subquery())), None)

    async def with_tax_id(self, tax_id: str) -> Vendor | None:
        return next(iter(await self.where(self.table.c.tax_id == account_key(tax_id), limit=1)), None)

    async def names(self) -> dict[str, str]:
        """Each vendor's name, by id."""
        return {row.id: row.name for row in await self.tx.execute(self.select(self.table.c.id, self.table.c.name))}

    async def version(self, vendor_id: str | None) -> int | None:
        """Rises with every write that could change a decision on this vendor."""
        query = self.select(self.table.c.version).where(self.table.c.id == vendor_id)
        version: int | None = (await self.tx.execute(query)).scalar()
        return version

    async def merge(self, spelling: Vendor, into: Vendor) -> None:
        """Everything filed under one vendor moves to another, whose name it then is a spelling of."""
        tx, names = self.tx, tables.vendor_names
        for shelf in Shelf.__subclasses__():
            if "vendor_id" in shelf.table.c:
                records: Shelf[Any] = shelf(tx)
                await records.put(*(value.but(vendor_id=into.id) for value in await records.of_vendor(spelling.id)))
        await self.put(spelling.but(accounts=()))
        await self.delete(spelling.id)
        mine = (names.c.books_id == tx.books.id, names.c.vendor_id == spelling.id)
        await tx.execute(names.update().where(*mine).values(vendor_id=into.id))
        await self.put(into.but(aliases=(*into.aliases, spelling.name, *spelling.aliases)))


class Orders(Shelf[Order]):
    table, model, noun = tables.orders, Order, "order"

    def columns(self, value: Order) -> dict[str, Any]:
        return {"id": order_key(value.number), "vendor_id": value.vendor_id}

    async def numbered(self, number: str) -> Order | None:
        return await self.get(order_key(number))


class Receipts(Shelf[Receipt]):
    table, model, noun = tables.receipts, Receipt, "receipt"

    def columns(self, value: Receipt) -> dict[str, Any]:
        return {"id": value.id, "order_key": order_key(value.po_number)}


class AgreedPrices(Shelf[AgreedPrice]):
    table, model = tables.agreed_prices, AgreedPrice


class Rates(Shelf[Rate]):
    table, model = tables.rates, Rate

    def columns(self, value: Rate) -> dict[str, Any]:
        return {"id": f"{value.currency}{value.date:%Y%m%d}"}

    async def on(self, currency: str | None, day: dt.date) -> Rate | None:
        """The latest rate dated on or before a day."""
        if currency is None or currency == self.tx.policy.currency:
            return None
        id = self.table.c.id
        found = await self.where(id.between(f"{currency}0", f"{currency}{day:%Y%m%d}"), by=[id.desc()], limit=1)
        return next(iter(found), None)

    async def in_home(self, money: Money | None, day: dt.date) -> Money | None:
        home = self.tx.policy.currency
        if money is None or home is None:
            return None
        return to_home(money, home, await self.on(money.currency, day))


class Rules(Shelf[Rule]):
    table, model, noun = tables.rules, Rule, "rule"

    async def record_use(self, rule_ids: tuple[str, ...], bill_id: str) -> None:
        if rule_ids:
            uses = [{"books_id": self.tx.books.id, "rule_id": id, "bill_id": bill_id} for id in rule_ids]
            await self.tx.execute(insert_new(self.tx.connection, tables.rule_uses), uses)

    async def use_counts(self) -> dict[str, int]:
        uses = tables.rule_uses.c
        query = sa.select(uses.rule_id, sa.func.count()).where(uses.books_id == self.tx.books.id).group_by(uses.rule_id)
        return {rule_id: count for rule_id, count in await self.tx.execute(query)}  # noqa: C416 (a result has keys)

    async def uses(self, rule_id: str) -> list[str]:
        """The bills that a rule decided, newest first."""
        uses = tables.rule_uses.c
        query = sa.select(uses.bill_id).where(uses.books_id == self.tx.books.id, uses.rule_id == rule_id)
        return list((await self.tx.execute(query.order_by(uses.bill_id.desc()))).scalars())


class Misreadings(Shelf[Misreading]):
    table, model = tables.misreadings, Misreading


class Lessons(Shelf[ReadingLesson]):
    table, model = tables.lessons, ReadingLesson

    def columns(self, value: ReadingLesson) -> dict[str, Any]:
        return {"id": name_key(value.vendor)}
