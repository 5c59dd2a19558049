"""Which set of books each channel belongs to."""

import sqlalchemy as sa

from storage.database import Database, add_books
from storage.shelf import insert_new
from storage.tables import books, channels
from storage.transaction import Tx


async def books_of(db: Database, channel: str) -> str | None:
    async with db.reading() as connection:
        return await connection.scalar(sa.select(channels.c.books_id).where(channels.c.id == channel))


async def open_books(db: Database, channel: str, name: str) -> str:
    """The channel's books, new ones if it has none."""
    async with db.writing() as connection:
        fresh = await add_books(connection, name)
        await connection.execute(insert_new(connection, channels), {"id": channel, "books_id": fresh.id})
        owner: str = (await connection.scalars(sa.select(channels.c.books_id).where(channels.c.id == channel))).one()
        if owner != fresh.id:
            await connection.execute(books.delete().where(books.c.id == fresh.id))
        return owner


async def channels_of(tx: Tx) -> list[str]:
    query = sa.select(channels.c.id).where(channels.c.books_id == tx.books.id).order_by(channels.c.id)
    return list((await tx.execute(query)).scalars())


async def move_here(tx: Tx, channel: str, unused_books_id: str) -> None:
    await tx.execute(channels.update().where(channels.c.id == channel).values(books_id=tx.books.id))
    await tx.execute(books.delete().where(books.c.id == unused_books_id))
