"""countersign restore FILE"""

import argparse
import asyncio
import shutil
import tempfile
from pathlib import Path

import sqlalchemy as sa
from tqdm import tqdm

from bot.domain.base import Refusal
from bot.memory.bank import MemoryDown
from handlers.app import only_server, open_desk, open_record
from handlers.cli.backup import open_backup
from handlers.cli.memory import rebuild
from handlers.jobs.queue import DurableQueue
from handlers.settings import Settings
from storage import backup
from storage.database import Database

_SQLITE = b"SQLite format 3\0"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a file written by `countersign backup`")
    parser.epilog = "It goes into DATABASE_URL, or the SQLite file in COUNTERSIGN_HOME. Stop the bot first."


async def run(args: argparse.Namespace) -> int:
    settings = Settings.from_environment()
    with only_server(settings):
        async with open_record(settings) as db:
            rows, jobs = await restore(db, args.file)
        print(f"Restored {rows:,} rows. {jobs:,} unfinished jobs will run when the bot starts.")
        try:
            async with open_desk(settings) as desk:
                for books in await desk.db.all_books():
                    print(f"{books.name}: {await rebuild(desk, books.id):,} memories refilled.")
        except MemoryDown as error:
            raise Refusal(
                f"The record is restored, but not the bank. {error} Run `countersign memory rebuild`."
            ) from None
    return 0


async def restore(db: Database, file: Path) -> tuple[int, int]:
    """All of it or none. An older backup is migrated on the way, in a copy."""
    assert isinstance(db.queue, DurableQueue)
    damaged = Refusal(f"{file} is not a whole Countersign backup. It may have been cut short.")
    with tempfile.TemporaryDirectory() as folder:
        copy = await asyncio.to_thread(_working_copy, file, Path(folder))
        try:
            async with open_backup(copy) as saved, saved.reading() as source:
                if not await backup.is_whole(source):
                    raise damaged
                rows, jobs = await backup.count_rows(source), await backup.saved_jobs(source)
                async with db.writing() as target:
                    await backup.make_room(target)
                    with tqdm(total=rows, unit=" rows", disable=None) as bar:
                        await backup.copy_rows(source, target, bar.update)
                    await backup.mark_memories_unsent(target)
                    await db.queue.put(target, jobs)
        except sa.exc.DBAPIError as error:
            raise Refusal(f"Nothing was restored: {error.orig}") from None
    return rows, len(jobs)


def _working_copy(file: Path, folder: Path) -> Path:
    with file.open("rb") as opened:
        header = opened.read(100)
    if not header.startswith(_SQLITE):
        raise Refusal(f"{file} is not a Countersign backup.")
    page_size, pages = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
    if file.stat().st_size < max(page_size * pages, 100):
        raise Refusal(f"{file} has been cut short.")
    return shutil.copyfile(file, folder / "backup")
