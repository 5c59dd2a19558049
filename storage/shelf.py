"""Reading and writing one kind of value, inside one set of books."""

from collections.abc import AsyncIterator, Collection, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.domain.base import Refusal, Value

if TYPE_CHECKING:
    from storage.transaction import Tx

V = TypeVar("V", bound=Value)
Condition = sa.ColumnElement[bool]
PAGE = 500


def insert_new(connection: AsyncConnection, table: sa.Table) -> sa.Insert:
    """An insert that passes over rows whose key is taken."""
    insert = sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
    return insert.on_conflict_do_nothing()


@cache
def _upsert(table: sa.Table, columns: tuple[str, ...]) -> sa.TextClause:
    """As text, which both databases read alike, because SQLAlchemy would compile its own upsert anew at every use."""
    names = ", ".join(f'"{name}"' for name in columns)
    values = ", ".join(f":{name}" for name in columns)
    changes = ", ".join(f'"{name}" = excluded."{name}"' for name in columns if not table.c[name].primary_key)
    sql = f"INSERT INTO {table.name} ({names}) VALUES ({values}) ON CONFLICT (books_id, id) DO UPDATE SET {changes}"
    return sa.text(sql).bindparams(*(sa.bindparam(name, type_=table.c[name].type) for name in columns))


@cache
def _by_ids(table: sa.Table) -> sa.Select[Any]:
    wanted = (table.c.books_id == sa.bindparam("books"), table.c.id.in_(sa.bindparam("ids", expanding=True)))
    return sa.select(table.c.id, table.c.body).where(*wanted)


class Shelf(Generic[V]):
    table: ClassVar[sa.Table]
    model: type[V]
    # What a person calls one of these, for the message when it is not there.
    noun: ClassVar[str] = "record"

    def __init__(self, tx: "Tx") -> None:
        self.tx = tx

    def columns(self, value: V) -> dict[str, Any]:
        """The id and the look-up columns. By default each is the value's attribute of the same name."""
        return {name: getattr(value, name) for name in self.table.c.keys() if name not in ("books_id", "body")}  # noqa: SIM118

    def select(self, *columns: Any) -> sa.Select[Any]:
        return sa.select(*columns).where(self.table.c.books_id == self.tx.books.id)

    async def get(self, id: str | None) -> V | None:
        found = await self.many([id]) if id else ()
        return found[0] if found else None

    async def require(self, id: str | None) -> V:
        value = await self.get(id)
        if value is None:
            raise Refusal(f"That {self.noun} is not in these books.")
        return value

    async def many(self, ids: Collection[str]) -> tuple[V, ...]:
        """In the order asked for, leaving out those that are not there."""
        if not ids:
            return ()
        rows = await self.tx.execute(_by_ids(self.table), [{"books": self.tx.books.id, "ids": list(ids)}])
        bodies = {row.id: row.body for row in rows}
        return tuple(self.model.model_validate_json(bodies[id]) for id in ids if id in bodies)

    async def where(self, *conditions: Condition, by: Iterable[Any] = (), limit: int | None = None) -> tuple[V, ...]:
        query = self.select(self.table.c.body).where(*conditions).order_by(*by).limit(limit)
        return tuple(self.model.model_validate_json(body) for body in (await self.tx.execute(query)).scalars())

    async def pages(self, *conditions: Condition) -> AsyncIterator[tuple[V, ...]]:
        """Any number of values, in order of id, a page in memory at a time."""
        after = ""
        while page := await self.where(*conditions, self.table.c.id > after, by=[self.table.c.id], limit=PAGE):
            after = self.columns(page[-1])["id"]
            yield page

    async def count(self, *conditions: Condition) -> int:
        return int((await self.tx.execute(self.select(sa.func.count()).where(*conditions))).scalar_one())

    async def exists(self, *conditions: Condition) -> bool:
        return (await self.tx.execute(self.select(sa.literal(1)).where(*conditions).limit(1))).first() is not None

    async def put(self, *values: V) -> None:
        """Insert or replace. Decisions in flight for the values' vendors will be made again."""
        rows = [{"books_id": self.tx.books.id, **self.columns(v), "body": v.model_dump_json()} for v in values]
        if not rows:
            return
        await self.tx.execute(_upsert(self.table, tuple(rows[0])), rows)
        self.tx.touch(*(row.get("vendor_id") for value, row in zip(values, rows, strict=True) if self.weighs(value)))

    def weighs(self, value: V) -> bool:
        """Whether this value could change a decision on its vendor's other bills."""
        return True

    async def delete(self, id: str) -> None:
        await self.tx.execute(
            self.table.delete().where(self.table.c.books_id == self.tx.books.id, self.table.c.id == id)
        )

    async def of_vendor(self, vendor_id: str) -> tuple[V, ...]:
        # Sorted here: asked to sort by id, SQLite would walk every vendor's rows to spare itself the sort.
        values = await self.where(self.table.c.vendor_id == vendor_id)
        return tuple(sorted(values, key=lambda value: self.columns(value)["id"]))
