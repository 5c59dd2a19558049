"""Choosing a set of books on the command line."""

import argparse
import getpass

from bot.domain.base import Refusal
from bot.domain.policy import Books, Person
from storage.database import Database


def books_argument(parser: argparse.ArgumentParser, otherwise: str = "needed only when there are several") -> None:
    parser.add_argument("--books", metavar="NAME", help=f"the books' name or id; {otherwise}")


async def chosen_books(db: Database, wanted: str | None) -> Books:
    known = await db.all_books()
    if not known:
        raise Refusal("There are no books yet. Run `countersign serve` and invite the bot to a channel.")
    found = [books for books in known if wanted is None or wanted.casefold() in (books.id, books.name.casefold())]
    if len(found) != 1:
        raise Refusal("Choose with --books: " + ", ".join(f"{books.name} ({books.id})" for books in known))
    return found[0]


def operator() -> Person:
    """Whoever can run the command holds the database, and so counts as an admin. The log names their account."""
    user = getpass.getuser()
    return Person(id=f"cli:{user}", name=f"{user} (command line)", workspace_admin=True)
