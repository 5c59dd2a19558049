"""countersign backup FILE"""

import argparse
import tempfile
from contextlib import AbstractAsyncContextManager
from pathlib import Path

import sqlalchemy as sa
from tqdm import tqdm

from bot.domain.base import Refusal
from handlers.app import open_record
from handlers.jobs.inline import InlineQueue
from handlers.jobs.queue import ABANDONED, UNDER_WAY, DurableQueue
from handlers.settings import Settings
from storage import backup
from storage.database import Database


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="where to write the backup; a file that is there is never replaced")


async def run(args: argparse.Namespace) -> int:
    async with open_record(Settings.from_environment()) as db:
        if not await db.all_books():
            raise Refusal(f"There are no books in {db.url}. Check DATABASE_URL and COUNTERSIGN_HOME.")
        rows, jobs = await back_up(db, args.file)
    print(f"Wrote {rows:,} rows and {jobs:,} unfinished jobs to {args.file}.")
    return 0


async def back_up(db: Database, file: Path) -> tuple[int, int]:
    """One consistent moment, read without stopping any writer. The file appears only once it is whole."""
    assert isinstance(db.queue, DurableQueue)
    _check_place(file)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=f".{file.name}-") as folder:
        draft = Path(folder) / "backup"
        try:
            async with open_backup(draft) as copy, db.reading() as source, copy.writing() as target:
                rows = await backup.count_rows(source)
                with tqdm(total=rows, unit=" rows", disable=None) as bar:
                    await backup.copy_rows(source, target, bar.update)
                jobs = [run.attempt for run in await db.queue.runs(source, (*UNDER_WAY, *ABANDONED))]
                await backup.save_jobs(target, jobs)
        except sa.exc.DBAPIError as error:
            raise Refusal(f"No backup was made: {error.orig}") from None
        _finish(draft, file)
    return rows, len(jobs)


def open_backup(file: Path) -> AbstractAsyncContextManager[Database]:
    """Opening it brings it up to this release's schema."""
    return open_record(Settings(database_url=f"sqlite:///{file}"), queue=InlineQueue())


def _check_place(file: Path) -> None:
    if file.exists():
        raise Refusal(f"{file} is already there. Choose another name.")
    if not file.parent.is_dir():
        raise Refusal(f"There is no folder {file.parent}.")


def _finish(draft: Path, file: Path) -> None:
    # Closing moves the journal into the file, but says nothing if there is no room for that.
    if draft.with_name(f"{draft.name}-wal").exists():
        raise Refusal("No backup was made: it could not be written in full. Is the disk full?")
    draft.rename(file)
