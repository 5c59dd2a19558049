"""countersign audit verify | pack"""

import argparse

from bot.domain.base import Refusal
from bot.parsing.dates import parse_date
from bot.reading.reader import Reader
from handlers.app import open_record
from handlers.audit_pack.page import file_name, page
from handlers.cli.books import books_argument, chosen_books, operator
from handlers.cli.export import out_argument, save
from handlers.desk import audits
from handlers.settings import Settings
from storage.database import Database


def arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    verify = actions.add_parser("verify", help="check that no entry is missing or altered, and print the log's seal")
    verify.add_argument("--seal", default="", help="a seal printed earlier, which the log must still match")
    verify.set_defaults(act=_verify)
    books_argument(verify, "all of them unless given")

    pack = actions.add_parser("pack", help="write a page for an auditor, on one bill or a period")
    scope = pack.add_mutually_exclusive_group(required=True)
    scope.add_argument("--bill", metavar="NUMBER", help="a bill's number or id")
    scope.add_argument("--period", nargs=2, metavar=("FIRST", "LAST"), help="the first day and the last")
    pack.add_argument("--vendor", default="", help="needed when several vendors use the bill's number")
    pack.set_defaults(act=_pack)
    out_argument(pack)
    books_argument(pack)


async def run(args: argparse.Namespace) -> int:
    async with open_record(Settings.from_environment()) as db:
        return int(await args.act(db, args))


async def _verify(db: Database, args: argparse.Namespace) -> int:
    every = [] if args.books or args.seal else await db.all_books()
    failed = False
    for books in every or [await chosen_books(db, args.books)]:
        try:
            seal = await audits.verify(db, books.id, operator(), args.seal)
            print(f"{books.name}: all {seal.length:,} entries are intact. Seal: {seal}")
        except Refusal as refusal:
            print(f"{books.name}: FAILED. {refusal}")
            failed = True
    return int(failed)


async def _pack(db: Database, args: argparse.Namespace) -> int:
    books = await chosen_books(db, args.books)
    if args.bill:
        pack = await audits.for_bill(db, books.id, args.bill, operator(), args.vendor)
    else:
        first, last = map(parse_date, args.period)
        pack = await audits.for_period(db, books.id, first, last, operator())
    async with Reader(None) as reader:
        save(await page(pack, reader), args.out, file_name(pack))
    if pack.fault:
        print(f"The audit log FAILED its check, and the pack says so. {pack.fault}")
    return int(bool(pack.fault))
