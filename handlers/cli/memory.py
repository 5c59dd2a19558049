"""countersign memory rebuild"""

import argparse

from tqdm import tqdm

from handlers.app import open_desk
from handlers.cli.books import books_argument, chosen_books
from handlers.desk.parts import Desk
from handlers.desk.remembering import send_all, start_rebuild
from handlers.settings import Settings


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["rebuild"], help="empty the bank, then refill it from the database")
    books_argument(parser, "all of them unless given")


async def run(args: argparse.Namespace) -> int:
    async with open_desk(Settings.from_environment()) as desk:
        for books in [await chosen_books(desk.db, args.books)] if args.books else await desk.db.all_books():
            print(f"{books.name}: {await rebuild(desk, books.id)} memories refilled.")
    return 0


async def rebuild(desk: Desk, books_id: str) -> int:
    count = await start_rebuild(desk, books_id)
    with tqdm(total=count, unit=" memories", disable=None) as bar:
        await send_all(desk, books_id, progress=bar.update)
    return count
