"""A backup is one SQLite file with every table in it, whichever database it came from or goes to."""

import importlib
import pkgutil
from collections.abc import Callable, Sequence

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

import storage
from bot.domain.base import Refusal
from storage import operations, tables
from storage.operations import Attempt
from storage.schema import metadata

Progress = Callable[[int], object]

ROWS_AT_A_TIME = 500
# An original can be 20 MB.
FILES_AT_A_TIME = 4

# Only a backup has this table, and it is written last.
_jobs = sa.Table("unfinished_jobs", sa.MetaData(), sa.Column("body", sa.Text, nullable=False))


def kept_tables() -> list[sa.Table]:
    """All but the heartbeats. A table is known once its module is imported, so none is left to chance."""
    for module in pkgutil.iter_modules(storage.__path__, "storage."):
        importlib.import_module(module.name)
    return [table for table in metadata.sorted_tables if table is not operations.workers]


async def count_rows(connection: AsyncConnection) -> int:
    return sum([await connection.scalar(sa.select(sa.func.count()).select_from(t)) or 0 for t in kept_tables()])


async def copy_rows(source: AsyncConnection, target: AsyncConnection, progress: Progress) -> None:
    for table in kept_tables():
        size = FILES_AT_A_TIME if any(isinstance(c.type, sa.LargeBinary) for c in table.c) else ROWS_AT_A_TIME
        async with source.stream(sa.select(table).execution_options(yield_per=size)) as rows:
            async for page in rows.mappings().partitions(size):
                await target.execute(table.insert(), [dict(row) for row in page])
                progress(len(page))


async def save_jobs(backup: AsyncConnection, jobs: Sequence[Attempt]) -> None:
    await backup.run_sync(_jobs.create)
    if jobs:
        await backup.execute(_jobs.insert(), [{"body": job.model_dump_json()} for job in jobs])


async def saved_jobs(backup: AsyncConnection) -> list[Attempt]:
    return [Attempt.model_validate_json(body) for body in await backup.scalars(sa.select(_jobs.c.body))]


async def is_whole(backup: AsyncConnection) -> bool:
    has_jobs = await backup.run_sync(lambda connection: sa.inspect(connection).has_table(_jobs.name))
    return has_jobs and (await backup.exec_driver_sql("PRAGMA integrity_check")).scalar() == "ok"


async def make_room(target: AsyncConnection) -> None:
    """A bot that was started here by mistake may have left traces, but no books."""
    if await target.scalar(sa.select(tables.books.c.id).limit(1)):
        raise Refusal("This database already holds books. Restore into an empty one: nothing is ever overwritten.")
    for table in kept_tables():
        # PostgreSQL refuses any delete from the audit log, even when it is empty.
        if await target.scalar(sa.select(sa.literal(1)).select_from(table).limit(1)):
            await target.execute(table.delete())


async def mark_memories_unsent(target: AsyncConnection) -> None:
    """So that the bot refills the bank itself, should the restore be cut short."""
    await target.execute(tables.memories.update().values(unsent=tables.memories.c.id))
