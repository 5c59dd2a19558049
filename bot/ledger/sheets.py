"""CSV files and workbooks as rows of cells, which can be gone through more than once without being kept."""

import csv
import datetime as dt
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from bot.domain.base import Refusal

MEGABYTE = 2**20
LARGEST_FILE = 50 * MEGABYTE
LARGEST_UNPACKED = 300 * MEGABYTE
MOST_ROWS = 500_000
MOST_COLUMNS = 500
# How far down the headings may stand.
TOP_ROWS = 40

# A workbook's numbers and dates are exact, and so are kept apart from text, which has a spelling to work out.
Cell = str | Decimal | dt.date
# The number that a spreadsheet shows beside the row, and its cells.
Row = tuple[int, list[Cell]]

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")


@dataclass(frozen=True)
class Sheet:
    name: str
    # Rows with nothing in them are left out.
    rows: Callable[[], Iterator[Row]]


def sheets_of(content: bytes) -> list[Sheet]:
    if len(content) > LARGEST_FILE:
        raise Refusal(f"The file is larger than {LARGEST_FILE // MEGABYTE} MB. Split it and import each part.")
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _workbook(content)
    if content.startswith(b"%PDF"):
        raise Refusal("This is a PDF. An import takes a CSV or XLSX file.")
    return [Sheet("", partial(_csv_rows, content, _separator(content)))]


def text_of(cell: Cell) -> str:
    return f"{cell:f}" if isinstance(cell, Decimal) else str(cell)


def _lines(content: bytes) -> Iterator[str]:
    try:
        yield from io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    except UnicodeDecodeError:
        raise Refusal("The file is not UTF-8 text or a workbook. Save it as “CSV UTF-8” or as XLSX.") from None


def _separator(content: bytes) -> str:
    """The one that cuts the most lines into the same number of cells."""
    lines = [re.sub(r'"[^"]*"', "", line) for line in islice(_lines(content), 2 * TOP_ROWS)]

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(line.count(separator) for line in lines if separator in line)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    return max(",;\t|", key=evenness)


def _csv_rows(content: bytes, separator: str) -> Iterator[Row]:
    # Strict, because a quotation mark that is never closed would otherwise swallow the rows below it.
    reader = csv.reader(_lines(content), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, texts in enumerate(reader, 1):
            _check_size(number, len(texts))
            cells: list[Cell] = [_tidy(text) for text in texts]
            if any(cells):
                yield number, cells
    except csv.Error as error:
        raise Refusal(f"Row {number + 1} is not valid CSV: check its quotation marks ({error}).") from None


def _workbook(content: bytes) -> list[Sheet]:
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
                    raise Refusal(f"The workbook unpacks to over {LARGEST_UNPACKED // MEGABYTE} MB. Save it as CSV.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(f"The workbook cannot be opened: it is damaged or has a password ({error}).") from None
    # The sheet in use is gone through several times, and unpacked once.
    load = lru_cache(maxsize=1)(partial(book.get_sheet_by_name, load_merged_cells=False))
    return [
        Sheet(sheet.name, partial(_workbook_rows, load, sheet.name))
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _workbook_rows(load: Callable[[str], CalamineSheet], name: str) -> Iterator[Row]:
    try:
        sheet = load(name)
    except CalamineError as error:
        raise Refusal(f"The sheet “{name}” cannot be read ({error}).") from None
    if sheet.end is None:
        return
    last_row, last_column = sheet.end
    _check_size(last_row, last_column)
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, 1):
        cells = [_cell(value) for value in values]
        if any(cell != "" for cell in cells):
            yield number, cells


def _cell(value: object) -> Cell:
    match value:
        case CellError():
            return value.value
        case dt.datetime():
            return value.date()
        case dt.date():
            return value
        case int() | float() if not isinstance(value, bool):
            # A spreadsheet keeps fifteen digits; anything beyond them is binary noise.
            return Decimal(f"{value:.15g}")
        case _:
            return _tidy(str(value))


def _tidy(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    text = " ".join(text.split())
    # An apostrophe keeps "=1+1" from being a formula, and is no part of the text.
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def _check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise Refusal(f"The file has more than {MOST_ROWS:,} rows. Split it and import each part.")
    if columns > MOST_COLUMNS:
        raise Refusal(f"The file has more than {MOST_COLUMNS} columns. Keep the ones that matter and try again.")
