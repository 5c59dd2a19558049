"""Coverage-guided fuzzing of the parsers. Needs `pip install atheris`.

python -m benchmarks.fuzz {amount,date,layout,command,history} [--minutes 10]

The minutes are of CPU time. A parser may refuse its input; anything else that it raises, a value that does not
survive being stored, or a second spent on one input is printed once for each place, and the run goes on.
"""

import argparse
import datetime as dt
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bot", "handlers"], enable_loader_override=False):
    from bot.domain.base import Refusal, Value
    from bot.domain.document import Document, ReadingHints
    from bot.domain.keys import name_key, number_key, number_stem, order_key
    from bot.domain.masking import mask_accounts
    from bot.domain.views import Field
    from bot.parsing.amounts import currency_in, parse_amount
    from bot.parsing.dates import parse_date, spelt
    from bot.reading.page import Page, Word
    from bot.reading.printed import read_printed
    from bot.reading.splitting import split
    from bot.review.rules import terms_in_note
    from bot.sourcing import typed
    from handlers.desk.fields import typed_lines, with_field
    from handlers.replay.history import parse_history
    from handlers.replay.running import TYPES
    from handlers.replay.sample import sample_history


def stored(*values: Value | None) -> None:
    for value in filter(None, values):
        assert type(value).model_validate_json(value.model_dump_json()) == value


def amount(text: str) -> None:
    currency_in(text)
    for mark in (None, ".", ","):
        with suppress(Refusal):
            value = parse_amount(text, decimal_mark=mark)
            stored(Document(total=value))
            assert parse_amount(f"{value:f}", decimal_mark=".") == value


def date(text: str) -> None:
    for day_first in (None, True, False):
        with suppress(Refusal):
            value = parse_date(text, day_first=day_first)
            assert parse_date(value.isoformat()) == parse_date(spelt(value)) == value


def layout(text: str) -> None:
    """The text is laid out as a typewriter would, a form feed starting a new page."""
    pages = []
    for number, sheet in enumerate(text.split("\f")[:4]):
        words = []
        for row, line in enumerate(sheet.split("\n")):
            column = 0
            for word in line.split(" "):
                if word.isprintable() and word:
                    words.append(Word(word, 5.0 * column, 14.0 * row, 5.0 * (column + len(word)), 14.0 * row + 10))
                column += len(word) + 1
        pages.append(Page(number, 595, 842, words))
    for paper in split(pages):
        document = read_printed(paper, ReadingHints())
        stored(document)
        str((document.due, document.gross, document.unexplained))


def command(text: str) -> None:
    """Everything that is typed after a command, into a form, or as a note."""
    readers: list[Callable[[], object]] = [
        lambda: stored(*typed_lines(text, priced=True)),
        lambda: stored(*typed_lines(text, priced=False)),
        lambda: stored(*typed.offers(text, "INR")),
        lambda: stored(*typed.rates(text, "INR", dt.date(2026, 1, 1))),
        lambda: stored(terms_in_note(text, (), "INR")),
        lambda: (name_key(text), number_key(text), number_stem(text), order_key(text), mask_accounts(text)),
        *(lambda field=field: stored(with_field(Document(), field, text)) for field in Field),
    ]
    for read in readers:
        with suppress(Refusal):
            read()


def history(text: str) -> None:
    parse_history(text.splitlines(), TYPES)


INVOICE = """Kestrel Paper Ltd                         TAX INVOICE
VAT No: GB 980 7806 84                    Invoice No: KP/26/0412
Bill to: Meridian Works                   Date: 14 March 2026
PO Number: 4188                           Due date: 13/04/2026
Description          Qty      Unit price      Amount
Copier paper A4      100           12.00    1,200.00
Toner                  2           85.50      171.00
                                Subtotal    1,371.00
                                Discount      -71.00
                                Shipping       20.00
                                 VAT 20%      264.00
                               Total GBP   £1,584.00
Terms: 2/10 net 30     IBAN GB82 WEST 1234 5698 7654 32"""
GERMAN = """Rechnung Nr. 2026-17     Datum 03.04.2026
Müller GmbH   USt-IdNr. DE136695976
Pos   Menge   Bezeichnung     Einzelpreis     Gesamt
1     3       Schrauben          1.234,50   3.703,50
Netto  3.703,50 €
MwSt. 19 %    703,67 €
Gesamtbetrag   4.407,17 €\fSeite 2   Zahlbar innerhalb 14 Tagen   Angebot gültig bis 1. Mai 2026"""
SEEDS: dict[Callable[[str], None], Callable[[], list[str]]] = {
    amount: lambda: ["₹1,23,456.00", "(1.234,56 €)", "CHF 1'234.50", "Rs. 500/-", "-0.01", "1 234 567,8 CR"],
    date: lambda: ["2026-03-04", "3/10/16", "4th March, 2026", "04.03.2026", "1er août 2026", "Mar-4-2026"],
    layout: lambda: [INVOICE, GERMAN, f"{INVOICE}\f{INVOICE.replace('0412', '0413')}"],
    command: lambda: [
        "Bolts; 100; 12.50\nNuts, 5, 1,200.00",
        "SteelCore; USD 48.50; 2000",
        "JPY 0.54",
        "Freight up to 8% or ₹1.5 lakh is fine; hold anything above 10k.",
        "net 30",
    ],
    history: lambda: list({line[:24]: line for line in sample_history()}.values()),
}


def main() -> None:
    targets = {target.__name__: target for target in SEEDS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parser", choices=targets)
    parser.add_argument("--minutes", type=float, default=10)
    args = parser.parse_args()
    target, faults, runs = targets[args.parser], set(), 0
    corpus = Path(tempfile.mkdtemp(prefix="countersign-fuzz-"))
    for number, seed in enumerate(SEEDS[target]()):
        (corpus / str(number)).write_text(seed)
    end = time.process_time() + args.minutes * 60

    def attempt(data: bytes) -> None:
        nonlocal runs
        text, started, runs = data.decode(errors="ignore"), time.process_time(), runs + 1
        try:
            with suppress(Refusal):
                target(text)
            assert time.process_time() - started < 1, "slow"
        except Exception as error:
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename
            ]
            if (fault := f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}") not in faults:
                faults.add(fault)
                print(f"{fault}: {str(error)[:200]!r}\n  on {text!r}", flush=True)
        if started > end:
            print(f"{args.parser}: {runs:,} inputs, {len(faults)} faults.", flush=True)
            # libFuzzer has no other way to be stopped from inside.
            os._exit(bool(faults))

    options = ["-max_len=2000", "-verbosity=0", "-rss_limit_mb=4096", f"-artifact_prefix={corpus}/"]
    atheris.Setup([sys.argv[0], str(corpus), *options], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
