"""countersign import WHAT FILE"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from bot.domain.base import Refusal
from bot.domain.importing import NO_COLUMN, BadRow, ImportReport, Question, Subject
from bot.ledger.formats import bad_rows
from bot.ledger.sheets import LARGEST_FILE
from bot.ledger.source import SETTINGS
from handlers.app import open_record
from handlers.cli.books import books_argument, chosen_books, operator
from handlers.desk import imports
from handlers.settings import Settings

_HELP = {
    "dates": "how to read 03/04/2026",
    "decimals": "the decimal mark, for a figure such as 1.234",
    "rates": "in-home: home currency for one foreign unit; per-home: foreign units for one of the home currency",
    "shares": "whether 0.5 rejected is half a percent or a half",
    "amounts": "whether the file's discounts have been taken off; if not, whatever has one is left out",
    "negatives": "what the negative amounts are, in a file that has mostly those",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subject", type=Subject, choices=list(Subject), help="what the file lists")
    parser.add_argument("file", type=Path, help="a CSV or XLSX file")
    parser.add_argument("--yes", action="store_true", help="import without asking; otherwise the preview comes first")
    parser.add_argument("--attest", action="store_true", help="attest bills as approved, and accounts as confirmed")
    parser.add_argument("--sheet", help="the sheet of a workbook")
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=HEADING",
        help=f"read a field from this column, or from {NO_COLUMN}; may be repeated",
    )
    for key, choices in SETTINGS.items():
        parser.add_argument(f"--{key}", choices=choices, help=_HELP[key])
    parser.add_argument("--left-out", type=Path, metavar="FILE", help="list every row that is left out, as CSV")
    books_argument(parser)


async def run(args: argparse.Namespace) -> int:
    answers = _answers(args)
    with args.file.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    bad: list[BadRow] = []
    request = imports.Request(args.subject, args.file.name, content, operator(), answers, args.attest)
    async with open_record(Settings.from_environment()) as db:
        books = await chosen_books(db, args.books)
        while (source := await imports.open_source(db, books.id, request)).report.questions:
            if not sys.stdin.isatty():
                _show_columns(source.report)
                raise Refusal("\n".join(["Nothing was imported.", *map(_as_options, source.report.questions)]))
            question = source.report.questions[0]
            answers[question.key] = _ask(question)
        _show_columns(source.report)

        async def go(*, writes: bool) -> ImportReport:
            bad.clear()
            with tqdm(total=source.last_row, unit=" rows", leave=False, delay=1, mininterval=0.5) as bar:

                async def progress(row: int, _rows: int) -> None:
                    bar.update(row - bar.n)

                watched = replace(request, progress=progress, left_out=bad.append)
                report = await (imports.write if writes else imports.preview)(db, books.id, watched, source)
            if args.left_out:
                args.left_out.write_bytes(bad_rows(bad))
            return report

        report = await go(writes=args.yes)
        _show_outcome(report)
        if not args.yes and report.would_change:
            if sys.stdin.isatty() and _agrees(books.name):
                print((await go(writes=True)).outcome)
            else:
                print("Nothing was written. Add --yes to import it.")
    return 0 if report.new + report.changed + report.unchanged else 1


def _answers(args: argparse.Namespace) -> dict[str, str]:
    answers = {key: answer for key in (*SETTINGS, "sheet") if (answer := getattr(args, key))}
    for choice in args.column:
        key, _, heading = choice.partition("=")
        if not heading:
            raise Refusal(f"--column {choice} should read like: --column total='Grand Total'")
        answers[key.strip()] = heading.strip()
    return answers


def _as_options(question: Question) -> str:
    flag = f"--{question.key} " if question.key in (*SETTINGS, "sheet") else f"--column {question.key}="
    options = (
        f"  {flag}{answer!r}" + (f"  ({wording})" if wording != answer else "")
        for answer, wording in question.options.items()
    )
    return "\n".join([question.text, *options])


def _ask(question: Question) -> str:
    answers = {str(number): answer for number, answer in enumerate(question.options, 1)}
    print(question.text, *(f"  {number}. {question.options[answer]}" for number, answer in answers.items()), sep="\n")
    while (typed := _typed("Number: ")) not in answers:
        print(f"Type a number from 1 to {len(answers)}.")
    return answers[typed]


def _agrees(books: str) -> bool:
    return _typed(f"Import into {books}? [y/N] ").casefold() in ("y", "yes")


def _typed(prompt: str) -> str:
    try:
        return input(prompt).strip()
    except EOFError:
        raise Refusal("Nothing was imported.") from None


def _show_columns(report: ImportReport) -> None:
    if report.sheet:
        print(f"Sheet: {report.sheet}")
    for column in report.columns:
        if column.heading:
            print(f"  {column.key:<18} from {column.heading:<26} {column.example}".rstrip())
    if report.unused:
        print(f"Not used: {', '.join(report.unused)}")


def _show_outcome(report: ImportReport) -> None:
    lines = [*(f"  {example}" for example in report.examples), *report.notes, *map(str, report.bad_rows)]
    if report.bad > len(report.bad_rows):
        lines.append(f"And {report.bad - len(report.bad_rows):,} more rows; --left-out FILE lists them all.")
    print("", *lines, report.outcome, sep="\n")
    if report.attestable:
        print(report.attestation if report.attested else f"Add --attest to attest {report.attestation_covers}.")
