"""countersign jobs [retry | dismiss] [ID]"""

import argparse

from bot.domain.base import Refusal
from handlers.app import open_record
from handlers.cli.books import operator
from handlers.jobs import failures
from handlers.jobs.queue import DurableQueue
from handlers.settings import Settings
from storage import operations
from storage.database import Database
from storage.operations import Failure


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["list", "retry", "dismiss"], default="list")
    parser.add_argument("ids", nargs="*", metavar="ID", help="as listed; with none, retry takes all that are set aside")


async def run(args: argparse.Namespace) -> int:
    async with open_record(Settings.from_environment()) as db:
        failing = {failure.job.id: failure for failure in await operations.all_failures(db)}
        if unknown := [id for id in args.ids if id not in failing]:
            raise Refusal(f"No failing job has the id {unknown[0]}. `countersign jobs` lists them.")
        chosen = [failing[id] for id in args.ids]
        if args.action == "list":
            await _list(db, chosen or list(failing.values()))
        elif args.action == "retry":
            chosen = chosen or [failure for failure in failing.values() if failure.stopped]
            for failure in chosen:
                await failures.retry(db, failure)
            print(f"Queued {len(chosen)} again. A running bot takes them up at once.")
        else:
            if not chosen:
                raise Refusal("Name the job to dismiss: it will never be done.")
            for failure in chosen:
                await failures.dismiss(db, failure, operator())
            print(f"Dismissed {len(chosen)}.")
    return 0


async def _list(db: Database, failing: list[Failure]) -> None:
    assert isinstance(db.queue, DurableQueue)
    async with db.reading() as connection:
        lengths = await db.queue.lengths(connection)
    print("Waiting or running:", ", ".join(f"{count:,} in {queue}" for queue, count in lengths.items()) or "none")
    names = {books.id: books.name for books in await db.all_books()}
    for failure in failing:
        state = "set aside" if failure.stopped else "still trying"
        books = names.get(failure.books_id or "", "no books")
        print(f"\n{failure.job.id}  {state}  {failure.at:%Y-%m-%d %H:%M}  {books}")
        print(*(f"  {_printable(line)}" for line in (failures.described(failure), failure.error)), sep="\n")
    if not failing:
        print("No job is failing.")


def _printable(text: str) -> str:
    """A file's name is a stranger's text, and could hold a terminal's control codes."""
    return "".join(character if character.isprintable() else " " for character in text)
