"""Messages that the bot keeps up to date: at most one on a subject in each channel."""

import time
from typing import NamedTuple

import sqlalchemy as sa

from bot.domain.base import new_id
from storage.database import Database
from storage.shelf import insert_new
from storage.tables import posts, reactions, uploads


class Post(NamedTuple):
    subject: str
    channel: str
    # Travels with the message, to find it again when Slack took it but never answered.
    marker: str
    claimed_at: float
    ts: str | None


async def on_subject(db: Database, subject: str) -> dict[str, Post]:
    async with db.reading() as connection:
        rows = await connection.execute(sa.select(posts).where(posts.c.subject == subject))
        return {row.channel: Post(*row) for row in rows}


async def claim(db: Database, subject: str, channel: str) -> Post | None:
    """The right to post first. None when another worker has it."""
    async with db.writing() as connection:
        post = Post(subject, channel, new_id(), time.time(), None)
        won = await connection.scalar(insert_new(connection, posts).returning(posts.c.subject), post._asdict())
    return post if won else None


async def take_over(db: Database, stale: Post) -> Post | None:
    """Renew a claim that its holder abandoned. None when another worker got there first."""
    update = posts.update().filter_by(
        subject=stale.subject, channel=stale.channel, claimed_at=stale.claimed_at, ts=None
    )
    async with db.writing() as connection:
        post = stale._replace(claimed_at=time.time())
        return post if (await connection.execute(update.values(claimed_at=post.claimed_at))).rowcount else None


async def save(db: Database, post: Post) -> None:
    async with db.writing() as connection:
        await connection.execute(
            posts.update().filter_by(subject=post.subject, channel=post.channel).values(post._asdict())
        )


async def reactions_on(db: Database, channel: str, ts: str) -> set[str]:
    async with db.reading() as connection:
        return set(await connection.scalars(sa.select(reactions.c.emoji).filter_by(channel=channel, ts=ts)))


async def save_reactions(db: Database, channel: str, ts: str, emojis: set[str]) -> None:
    async with db.writing() as connection:
        await connection.execute(reactions.delete().filter_by(channel=channel, ts=ts))
        if emojis:
            rows = [{"channel": channel, "ts": ts, "emoji": emoji} for emoji in emojis]
            await connection.execute(insert_new(connection, reactions), rows)


async def upload_of(db: Database, subject: str) -> str | None:
    async with db.reading() as connection:
        file_id: str | None = await connection.scalar(sa.select(uploads.c.file_id).filter_by(subject=subject))
    return file_id


async def save_upload(db: Database, subject: str, file_id: str) -> None:
    async with db.writing() as connection:
        await connection.execute(insert_new(connection, uploads), {"subject": subject, "file_id": file_id})
