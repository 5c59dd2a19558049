"""countersign export FORMAT | batches | fetch | cutoff | codes | put-right"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from bot.domain.ledger import Codes, Format, Mention
from bot.ledger import cutoff
from bot.parsing.dates import parse_date
from handlers.app import open_record
from handlers.cli.books import books_argument, chosen_books, operator
from handlers.desk import exports
from handlers.desk.cutoff import cut_off
from handlers.settings import Settings
from storage.database import Database

_CODES = {
    "account": "the expense account",
    "tax_code": "the tax code of lines with VAT or a like tax",
    "no_tax_code": "the tax code of lines that carry none",
    "rounding_account": "the account for rounding",
    "name": "the vendor's name in the accounting system",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="what to export", metavar="WHAT", required=True)

    def action(name: str, purpose: str, act: object, *, writes: bool = False) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(act=act)
        books_argument(command)
        if writes:
            out_argument(command)
        return command

    for format in Format:
        command = action(format, f"a new batch of approved bills, for {format.label}", _batch, writes=True)
        command.set_defaults(format=format)
        command.add_argument("--through", metavar="DATE", help="only bills dated on or before this day")
        command.add_argument("--preview", action="store_true", help="say what the batch would hold, and make none")
    action("batches", "list the batches so far", _batches)
    action("fetch", "an earlier batch's file, as it was made", _fetch, writes=True).add_argument("batch")
    action("cutoff", "where every bill stood at the end of a day", _cut_off, writes=True).add_argument("date")
    codes = action("codes", "show or set a vendor's codes, or the defaults", _codes)
    codes.add_argument("vendor", nargs="?", default="", help="leave out for the defaults")
    for field, meaning in _CODES.items():
        codes.add_argument(f"--{field.replace('_', '-')}", help=meaning)
    codes.add_argument("--tax-account", action="append", default=[], metavar="TAX=ACCOUNT", help="may be repeated")
    put_right = action("put-right", "say that an overturned bill is corrected in the accounting system", _put_right)
    put_right.add_argument("bill_id")


def out_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path(), metavar="PATH", help="a file or folder; here by default")


def save(content: bytes, out: Path, name: str) -> None:
    path = out / name if out.is_dir() else out
    # It names vendors and amounts, so a new file is for its owner alone.
    path.touch(mode=0o600)
    path.write_bytes(content)
    print(f"Wrote {path}")


async def run(args: argparse.Namespace) -> int:
    async with open_record(Settings.from_environment()) as db:
        return int(await args.act(db, (await chosen_books(db, args.books)).id, args) or 0)


async def _batch(db: Database, books_id: str, args: argparse.Namespace) -> None:
    through = parse_date(args.through) if args.through else None
    make = exports.preview if args.preview else exports.export
    report = await make(db, books_id, args.format, through, operator())
    if report.batch:
        print(f"{report.batch}. `countersign export fetch {report.batch.name}` gives it again.")
        batch, content, _ = await exports.fetch(db, books_id, report.batch.name, operator())
        save(content, args.out, batch.file_name)
    else:
        print(f"Ready to export: {report.ready}." if report.ready.bills else "No approved bill is ready to export.")
    if report.more:
        print(f"{report.more:,} more are left for the next batch.")
    _list("Approved, but left out", report.waiting)
    _warn(report.overturned)


async def _batches(db: Database, books_id: str, _args: argparse.Namespace) -> None:
    print("\n".join(map(str, await exports.batches(db, books_id, operator()))) or "Nothing has been exported yet.")


async def _fetch(db: Database, books_id: str, args: argparse.Namespace) -> None:
    batch, content, overturned = await exports.fetch(db, books_id, args.batch, operator())
    print(batch)
    save(content, args.out, batch.file_name)
    _warn(overturned)


async def _cut_off(db: Database, books_id: str, args: argparse.Namespace) -> int:
    result = await cut_off(db, books_id, parse_date(args.date), operator())
    print(f"At the end of {result.date}", *(f"  {name:<36} {count}" for name, count in result.lines.items()), sep="\n")
    print("\n".join(f"DOES NOT TIE OUT. {text}" for text in result.differences) or result.TIES_OUT)
    _warn(result.overturned)
    save(cutoff.written(result), args.out, cutoff.file_name(result.date))
    return 1 if result.differences else 0


async def _codes(db: Database, books_id: str, args: argparse.Namespace) -> None:
    name, old = await exports.codes_of(db, books_id, args.vendor, operator())
    given = {field: value.strip() for field in _CODES if (value := getattr(args, field)) is not None}
    codes = Codes(tax_accounts=exports.tax_accounts(args.tax_account)).over(old).but(**given)
    if codes != old:
        await exports.set_codes(db, books_id, name, codes, operator())
    print(name or "Defaults")
    for field, value in {**codes.model_dump(exclude={"tax_accounts"}), **codes.tax_accounts}.items():
        print(f"  {field.replace('_', ' '):<17} {value or '-'}")


async def _put_right(db: Database, books_id: str, args: argparse.Namespace) -> None:
    bill = await exports.put_right(db, books_id, args.bill_id, operator())
    print(f"Logged. Later batches will not warn of {bill.title} unless it changes again.")


def _warn(overturned: Sequence[Mention]) -> None:
    _list(
        "OVERTURNED AFTER EXPORT. Correct the accounting system, then run `countersign export put-right ID`", overturned
    )


def _list(heading: str, mentions: Sequence[Mention]) -> None:
    if mentions:
        print(f"{heading}:", *(f"  {one.title} ({one.id}): {one.remark}" for one in mentions), sep="\n")
