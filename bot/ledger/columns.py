"""Finding the table in a file and the column of each field, and asking about whatever is unclear."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from bot.domain.base import Refusal
from bot.domain.importing import NO_COLUMN, Column, Question, Subject
from bot.domain.vendor import masked
from bot.ledger.cells import Spelling
from bot.ledger.fields import FIELDS, Field, Holds, heading_key, heading_keys
from bot.ledger.sheets import TOP_ROWS, Cell, Row, Sheet, text_of
from bot.parsing.amounts import CURRENCY

SAMPLES = 20
LONGEST_HEADING = 60
# In brackets, these make it another figure: "VAT (%)" is no amount of tax, nor "Total (net)" the total.
_QUALIFIER = re.compile(r"%|\b(?:rate|net|netto|ex|exc|excl|pre|before|due|paid)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    header_row: int
    # No two alike.
    headings: list[str]

    def rows(self) -> Iterator[Row]:
        return (row for row in self.sheet.rows() if row[0] > self.header_row)


@dataclass
class Layout:
    """Which column each field is read from."""

    subject: Subject
    table: Table
    # The first values in each column, wherever they stand.
    samples: list[list[Cell]]
    # How many cells most rows have.
    width: int
    places: dict[str, int] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)

    def heading(self, key: str) -> str:
        return self.table.headings[self.places[key]]

    def filled(self, *keys: str) -> bool:
        return any(key in self.places and self.samples[self.places[key]] for key in keys)

    @property
    def free(self) -> list[int]:
        return [place for place, sample in enumerate(self.samples) if sample and place not in self.places.values()]

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(
            Column(key=one.key, label=one.label, heading=self.heading(one.key), example=self.example(one))
            if one.key in self.places
            else Column(key=one.key, label=one.label)
            for one in FIELDS[self.subject]
        )

    def example(self, wanted: Field) -> str:
        sample = self.samples[self.places[wanted.key]]
        text = text_of(sample[0]) if sample else ""
        return masked(text) if text and wanted.holds is Holds.BANK_ACCOUNT else text[:LONGEST_HEADING]


def table_in(sheets: list[Sheet], subject: Subject, name: str | None) -> Table | Question:
    """The sheet and the row whose headings say most about the subject."""
    if name is not None:
        named = [sheet for sheet in sheets if sheet.name.casefold() == name.casefold()]
        if not named:
            raise Refusal(f"There is no sheet named “{name}”.")
        sheets = named
    found = [scored for sheet in sheets if (scored := _scored_table(sheet, subject))]
    if not found:
        raise Refusal("The file is empty.")
    best = max(score for score, _ in found)
    tables = [table for score, table in found if score == best]
    tables = [table for table in tables if subject in table.sheet.name.casefold()] or tables
    if len(tables) > 1:
        options = {table.sheet.name: table.sheet.name for table in tables}
        return Question(key="sheet", text=f"Which sheet holds the {subject.plural}?", options=options)
    return tables[0]


def _scored_table(sheet: Sheet, subject: Subject) -> tuple[tuple[int, int], Table] | None:
    top = list(islice(sheet.rows(), TOP_ROWS))
    if not top:
        return None

    def known(row: Row) -> tuple[int, int]:
        keys = {key for cell in row[1] for key in _keys(text_of(cell))}
        fields = [one for one in FIELDS[subject] if keys.intersection(heading_keys(f"{one.headings},{one.perhaps}"))]
        return sum(one.required for one in fields), len(fields)

    def width(row: Row) -> int:
        return sum(cell != "" for cell in row[1])

    # A title such as "Supplier" is one known word too, but it stands alone.
    widest = max(map(width, top))
    candidates = [row for row in top if 2 * width(row) > widest] or top
    header = max(candidates, key=known)
    seen: Counter[str] = Counter()
    headings = []
    for place, cell in enumerate(header[1], 1):
        heading = text_of(cell)[:LONGEST_HEADING] or f"Column {place}"
        seen[heading.casefold()] += 1
        headings.append(heading if seen[heading.casefold()] == 1 else f"{heading} ({seen[heading.casefold()]})")
    return known(header), Table(sheet, header[0], headings)


def _keys(heading: str) -> set[str]:
    """A heading as it stands, and without a unit: "Total (INR)", "Amount USD", "Terms (days)"."""
    heading = heading[:LONGEST_HEADING]
    bare, _, bracketed = heading.partition("(")
    is_unit = len(bracketed) <= len("dd/mm/yyyy)") and not _QUALIFIER.search(bracketed)
    return {heading_key(heading), heading_key(CURRENCY.sub("", bare if is_unit else heading))}


def lay_out(table: Table, subject: Subject, answers: Mapping[str, str]) -> Layout:
    layout = Layout(subject, table, *_sampled(table))
    fields = FIELDS[subject]
    for one in fields:
        if one.key in answers:
            _place_as_answered(layout, one, answers[one.key])
    unanswered = [one for one in fields if one.key not in answers]
    repeated = {one.key: places for one in unanswered if len(places := _place_by_heading(layout, one)) > 1}
    for one in unanswered:
        if one.key in repeated:
            _ask(layout, one, repeated[one.key])
        elif one.key not in layout.places:
            _place_in_doubt(layout, one)
    if subject in (Subject.BILLS, Subject.ORDERS) and not layout.questions:
        _require_amounts(layout, answers)
    return layout


def _sampled(table: Table) -> tuple[list[list[Cell]], int]:
    samples: list[list[Cell]] = [[] for _ in table.headings]
    widths = Counter([len(samples)])
    for _, cells in table.rows():
        widths[len(cells)] += 1
        for sample, cell in zip(samples, cells, strict=False):
            if cell != "" and len(sample) < SAMPLES:
                sample.append(cell)
    return samples, max(len(samples), widths.most_common(1)[0][0])


def _place_as_answered(layout: Layout, wanted: Field, answer: str) -> None:
    headings = [heading.casefold() for heading in layout.table.headings]
    if answer.casefold() in headings:
        place = headings.index(answer.casefold())
        if place in layout.places.values():
            raise Refusal(f"The column “{answer}” is chosen for two fields.", field=wanted.key)
        layout.places[wanted.key] = place
    elif answer != NO_COLUMN:
        raise Refusal(f"There is no column headed “{answer}”.", field=wanted.key)
    elif wanted.required:
        raise Refusal(f"{layout.subject.plural.capitalize()} need a column for: {wanted.label}.", field=wanted.key)


def _matches(layout: Layout, wanted: Field, headings: str) -> Iterator[list[int]]:
    """The unused columns under each of the headings in turn."""
    keys = [_keys(heading) for heading in layout.table.headings]
    for key in heading_keys(headings):
        places = [place for place, own in enumerate(keys) if key in own and place not in layout.places.values()]
        if fitting := [place for place in places if wanted.required or _fits(wanted, layout.samples[place])]:
            yield fitting


def _fits(wanted: Field, sample: list[Cell]) -> bool:
    """False for a column headed "Tax" that names rates, say, instead of giving amounts."""
    spelling = Spelling(decimal_mark=".", day_first=True)
    read = {Holds.NUMBER: spelling.number, Holds.SHARE: spelling.share, Holds.DATE: spelling.date}.get(wanted.holds)
    if read is None or not sample or wanted.key == "total":
        return True
    for cell in sample:
        try:
            read(cell)
        except Refusal:
            continue
        return True
    return False


def _place_by_heading(layout: Layout, wanted: Field) -> list[int]:
    """Take the best heading that has values under it. Several columns are returned when they share that heading."""
    matches = list(_matches(layout, wanted, wanted.headings))
    with_values = ([place for place in places if layout.samples[place]] for places in matches)
    places = next(filter(None, with_values), matches[0][:1] if matches else [])
    if places and all(layout.samples[place] == layout.samples[places[0]] for place in places):
        layout.places[wanted.key] = places[0]
        return places[:1]
    return places


def _place_in_doubt(layout: Layout, wanted: Field) -> None:
    places = [place for found in _matches(layout, wanted, wanted.perhaps) for place in found if layout.samples[place]]
    if wanted.key == "line_amount" and layout.filled("unit_price"):
        return
    if wanted.key == "total" and len(places) == 1:
        # With nothing beside it to say otherwise, "Amount" is all that the bill came to.
        parts = ("item", "quantity", "unit_price", "tax", "line_tax", "cgst", "sgst", "igst")
        is_amount = "amount" in _keys(layout.table.headings[places[0]])
        if is_amount and (layout.filled("line_amount") or not layout.filled(*parts)):
            layout.places[wanted.key] = places[0]
            return
    if wanted.key == "number" and layout.subject is Subject.BILLS:
        # Without their numbers, past bills would catch no duplicates.
        places = places or layout.free
    if places or wanted.required:
        _ask(layout, wanted, places)


def _require_amounts(layout: Layout, answers: Mapping[str, str]) -> None:
    if layout.filled("total", "line_amount", "unit_price") or not any(layout.samples):
        return
    for one in FIELDS[layout.subject]:
        if one.key in ("total", "line_amount") and one.key not in answers and layout.free:
            _ask(layout, one, [])
            return
    raise Refusal(
        f"No column holds the amounts of the {layout.subject.plural}: a total, a line amount or a unit price."
    )


def _ask(layout: Layout, wanted: Field, likely: list[int]) -> None:
    headings = layout.table.headings
    options = {headings[place]: headings[place] for place in (*likely, *layout.free)}
    if not options:
        raise Refusal(f"No column is left to hold: {wanted.label}. The headings are: {', '.join(headings)}.")
    if not wanted.required:
        options[NO_COLUMN] = "None of them"
    text = f"Which column holds “{wanted.label}”?"
    if 0 < len(likely) <= 3:
        text += f" It might be {' or '.join(f'“{headings[place]}”' for place in likely)}."
    layout.questions.append(Question(key=wanted.key, text=text, options=options))
