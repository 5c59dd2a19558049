"""The table of items. Headings hint at what each column is; arithmetic decides."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import islice, permutations
from typing import NamedTuple

from bot.domain.document import Line
from bot.domain.money import LARGEST_AMOUNT
from bot.reading.figures import Figure
from bot.reading.page import Page, Phrase
from bot.reading.summary import DISCOUNT, TAXES, TOTALS, Entry, Part, is_worded

_HEADINGS = re.compile(
    rf"(?P<discount>{DISCOUNT}|reduc)"
    r"|(?P<price>unit ?(?:price|cost|rate)|price (?:each|per)|\brate\b|\bansatz|\bp\.? ?u\b|\bu\.p\b|einzel|stuckpreis|e-preis|unitaire"
    r"|unitario|tarief|\btarif|\bmrp\b|\beach\b|(?<!total )(?<!gesamt)(?<!g-)(?:price|preis|prix|prijs|precio|prezzo|cost)\b)"
    r"|(?P<quantity>\bqty|quantit|\bqnty|\bqte\b|\bq\.?ta\b|hours|\bhrs\b|\bunits\b|menge|anzahl|\banz\b|stunden|nombre|aantal"
    r"|hoeveelheid|\buren\b|\bcant(?:idad)?\b|unidades|\buds\b|\bhoras\b|\bore\b|shipped|\bdays\b)"
    r"|(?P<amount>amount|\bamt\b|tota+l|\bvalue\b|extension|extended|\bnet\b|betrag|gesamt|summe|wert\b|netto|g-preis|montant"
    r"|bedrag|importe|importo|imponibile|\bfees?\b|\bcharges?\b)"
    rf"|(?P<tax>{TAXES})"
    r"|(?P<code>\bhsn|\bsac\b|\bsku\b|\bcod(?:e|ice|igo)\b|\bpos\b|\bs[lr]?\.? ?no\b|^#$|^n[or]\.?$|art\w*[.-]* ?nr|\b(?:item|part|product) ?(?:#|no\b|code)|\bref\b)"
    r"|(?P<item>descri|\bitems?\b|particulars|produ[ck]t|prodott|\bservices?\b|activity|details|goods|bezeichnung|beschreibung|beschrijving"
    r"|artikel|leistung|designation|libelle|article|prestation|omschrijving|concepto|articul|articol|\btask)"
)
CENT = Decimal("0.01")
_CLOSING = (*TOTALS, Part.SUBTOTAL)
_ADJUSTING = (Part.TAX, Part.ROUNDING, Part.WITHHELD, Part.DISCOUNT, Part.SHIPPING, Part.PAID, Part.EARLIER)


@dataclass(eq=False)
class Column:
    left: float
    right: float
    heading: str = ""
    cells: dict[int, Figure] = field(default_factory=dict)


class Priced(NamedTuple):
    """A line before its name is read, which is done only for the reading that wins."""

    phrase: Phrase
    quantity: Decimal | None
    unit_price: Decimal | None
    amount: Decimal


@dataclass
class Items:
    """One way to read the table: its rows up to some point, with one column taken for their amounts."""

    lines: list[Priced]
    rates: list[Decimal | None]
    # What each column of tax amounts adds up to.
    taxes: list[Decimal]
    # Every figure on the lines' rows.
    figures: set[Figure]
    # Every row multiplies out, under a row of headings.
    checked: bool
    last: Phrase
    column: Column

    @property
    def total(self) -> Decimal:
        return sum((line.amount for line in self.lines), Decimal(0))


@lru_cache(maxsize=4096)
def _headings_in(folded: str) -> tuple[tuple[str, int, int], ...]:
    return tuple((match.lastgroup or "", *match.span()) for match in _HEADINGS.finditer(folded))


def heads_items(row: list[Phrase]) -> bool:
    """Whether a row reads like the headings of a table of items, whose "No." and "Date" are not the paper's."""
    named = {heading for phrase in row if len(phrase.words) < 6 for heading, _, _ in _headings_in(phrase.folded)}
    return "item" in named and bool(named & {"amount", "price", "quantity"}) or {"quantity", "price"} <= named


def _header(page: Page, index: int, figures: dict[Phrase, list[Figure]]) -> list[Column]:
    """The headings on this row and on those that crowd it, if together they head a table of items."""
    row = page.rows[index]
    if len(row) < 2 and len(row[0].words) < 3:
        return []
    if any(one.like_money for phrase in row for one in figures[phrase]) or max(len(one.words) for one in row) > 8:
        return []
    if not any(_headings_in(phrase.folded) for phrase in row):
        return []
    band = [
        phrase
        for near in page.rows[max(index - 2, 0) : index + 3]
        if near is row or not any(one.cell and not one.percent for phrase in near for one in figures[phrase])
        for phrase in near
        if abs(phrase.middle - row[0].middle) < 1.4 * row[0].height and len(phrase.words) <= 8
    ]
    columns = []
    for phrase in band:
        for heading, start, end in _headings_in(phrase.folded):
            words = phrase.words_in(start, end) if len(_headings_in(phrase.folded)) > 1 else phrase.words
            columns.append(Column(words[0].left, words[-1].right, heading))
    named = {column.heading for column in columns}
    apart = max(column.left for column in columns) - min(column.left for column in columns) > page.width / 6
    return columns if apart and named & {"amount", "price"} and named & {"item", "quantity"} else []


class Table:
    def __init__(self, pages: list[Page], figures: dict[Phrase, list[Figure]], entries: list[Entry]) -> None:
        self._figures = figures
        self._entries = {entry.figure: entry for entry in entries if entry.stacked or entry.part is not Part.UNKNOWN}
        self._headings: list[Column] = []
        self._rows: list[list[Figure]] = []
        # How many rows there were each time that a total came.
        self._stops: list[int] = []
        self._header_rows: set[tuple[Page, int]] = set()
        self._gather(pages)
        if not self._rows:
            self._gather_unheaded(pages)
        self._columns = self._line_up()

    def _cells(self, row: list[Phrase]) -> list[Figure]:
        return [
            figure for phrase in row for figure in self._figures[phrase] if figure.cell or self._is_quantity(figure)
        ]

    def _is_quantity(self, figure: Figure) -> bool:
        """A quantity that runs together with the item's name is known by the heading over it."""
        at_an_end = figure.span.start == 0 or figure.span.end == len(figure.phrase.text)
        return (
            at_an_end
            and len(figure.phrase.page.rows[figure.phrase.row]) > 1
            and any(one.heading == "quantity" and _overlap(one, figure) > 0 for one in self._headings)
        )

    def _gather(self, pages: list[Page]) -> None:
        taking, running = False, Decimal(0)
        for page in pages:
            for index, row in enumerate(page.rows):
                cells = self._cells(row)
                if not any(not cell.percent for cell in cells):
                    header = _header(page, index, self._figures)
                    if header and (not self._rows or _alike(header, self._headings)):
                        taking = True
                        if not self._rows:
                            # Headings may run over several rows.
                            joins = any((page, index - back) in self._header_rows for back in (1, 2))
                            self._headings = self._headings * joins + header
                        self._header_rows.add((page, index))
                    continue
                if not self._headings:
                    continue
                part, priced = self._part(row, cells), _multiplies(cells)
                # Whatever it is called, a lone figure that equals the rows above it is their sum.
                bare = (
                    cells[-1].value == running
                    and not priced
                    and sum(map(len, self._rows[:2])) > sum(one.like_money for one in cells) == 1
                )
                if part is Part.CARRIED or (row[0].top > 0.93 * page.height and not priced):
                    continue
                if (part in _CLOSING and not self._is_named_item(cells, part)) or (bare and self._rows):
                    taking = False
                    self._stop()
                elif part in _ADJUSTING and self._rows and not self._is_named_item(cells, part):
                    self._stop()
                elif taking or (priced and part is not Part.TAX and self._fills_row(cells, part)):
                    self._rows.append(cells)
                    running += cells[-1].value
        self._stop()

    def _part(self, row: list[Phrase], cells: list[Figure]) -> Part:
        """What a row's label, or the headings over a row of bare figures, make it."""
        entries = [self._entries[cell] for cell in reversed(cells) if cell in self._entries]
        if self._rows and not any(is_worded(phrase.text) for phrase in row):
            above = next((one for one in cells[-1].phrase.above(2.2) if is_worded(one.text)), None)
            if (
                above
                and (above.page, above.row) not in self._header_rows
                and above.order > self._rows[-1][-1].phrase.order
            ):
                if any(entry.stacked and entry.part in (*_CLOSING, Part.TAX) for entry in entries):
                    return Part.SUBTOTAL
        return next((entry.part for entry in entries if not entry.stacked), Part.UNKNOWN)

    def _stop(self) -> None:
        if self._rows and len(self._rows) not in self._stops:
            self._stops.append(len(self._rows))

    def _is_named_item(self, cells: list[Figure], part: Part) -> bool:
        """An item may be called "Total Care plan" or "Tax return", but then it has a quantity and a price."""
        entry = next((self._entries[cell] for cell in reversed(cells) if cell in self._entries), None)
        if entry is None or entry.stacked or (part in _CLOSING and len(entry.label.split()) < 3):
            return False
        if not self._rows:
            return _multiplies(cells)
        return (
            self._fills_row(cells, part)
            and (part not in _CLOSING or _multiplies(cells))
            or (part in _ADJUSTING and _multiplies(cells))
        )

    def _fills_row(self, cells: list[Figure], part: Part) -> bool:
        """Whether it has figures under those of the item before it, and is more than an amount and a rate."""
        last = [one for one in self._rows[-1] if not one.percent] if self._rows else []
        under = sum(any(_overlap(cell, other) > 0 for other in last) for cell in cells if not cell.percent)
        return under >= max(len(last) - 1, 2) and (part is not Part.TAX or under >= len(last))

    def _gather_unheaded(self, pages: list[Page]) -> None:
        """With no headings, the items are the rows of words and an amount that come before the first total."""
        self._headings = []
        for row in (row for page in pages for row in page.rows):
            cells = self._cells(row)
            part = self._part(row, cells)
            if part in _CLOSING and self._rows:
                break
            if cells and cells[-1].like_money and part in (Part.UNKNOWN, Part.IGNORED, Part.FEE):
                self._rows.append(cells)
        self._stop()

    def _line_up(self) -> list[Column]:
        columns: list[Column] = []
        # The fullest rows lay out the columns.
        for index in sorted(range(len(self._rows)), key=lambda index: -len(self._rows[index])):
            for cell in self._rows[index]:
                free = [one for one in columns if index not in one.cells and _overlap(one, cell) > 0]
                column = max(free, key=lambda one: _overlap(one, cell), default=None)
                if column is None:
                    if len(columns) > 40:
                        continue
                    columns.append(column := Column(cell.left, cell.right))
                column.cells[index] = cell
        for column in columns:
            near = [one for one in self._headings if _overlap(one, column) > -12 * self._unit]
            over = {one.heading for one in near if _overlap(one, column) > 0}
            nearest = max(near, key=lambda one: _overlap(one, column), default=None)
            column.heading = nearest.heading if nearest else ""
            # "VAT amount" and "Discount rate" are the tax's and the discount's; "Amount excl. VAT" is not.
            if "discount" in over and column.heading in ("amount", "price"):
                column.heading = "discount"
        return sorted(columns, key=lambda column: column.left)

    @property
    def _unit(self) -> float:
        return self._rows[0][0].phrase.height / 10

    def readings(self) -> Iterator[Items]:
        """Likeliest first: the longest run of rows, and the column that quantity times price gives."""
        for stop in sorted(self._stops[:3] + self._stops[3:][-2:], reverse=True):
            columns = [
                column
                for column in self._columns
                if column.heading not in ("code", "quantity", "discount", "item") or column is self._columns[-1]
                if any(index < stop and not cell.percent for index, cell in column.cells.items())
            ]
            columns = columns[::-1][:7]
            # Unit prices are the amounts only in a table that has no others.
            columns = [
                one for one in columns if one.heading != "price" or one is columns[0] or columns[0].heading != "amount"
            ]
            options = [self._items(column, stop) for column in columns]
            # A column of much smaller figures than the others is a tax, a rate or a unit price.
            worth = max((abs(one.total) for one in options if one.checked), default=0)
            worth = worth or (abs(options[0].total) if options and columns[0].heading == "amount" else 0)
            options = [one for one in options if one.lines and 2 * abs(one.total) >= worth]
            yield from sorted(options, key=lambda one: not one.checked)
            if options and not options[0].checked:
                yield from self._before_tax(options[0], stop)

    def _amount_rows(self, amounts: Column, stop: int) -> list[int]:
        rows = [index for index in sorted(amounts.cells) if index < stop and not amounts.cells[index].percent]
        money = sum(amounts.cells[index].like_money for index in rows)
        return [i for i in rows if amounts.cells[i].like_money or 2 * money <= len(rows) or len(self._rows[i]) > 2]

    def _cell(self, column: Column | None, index: int, amounts: Column) -> Figure | None:
        """A column's figure for a row, which may be set a line higher or lower than the row's amount."""
        if column is None:
            return None
        if index in column.cells:
            return column.cells[index]
        anchor = amounts.cells[index].phrase
        for near in (index - 1, index + 1):
            cell = column.cells.get(near)
            if cell and near not in amounts.cells and abs(cell.phrase.middle - anchor.middle) < 1.6 * anchor.height:
                return cell
        return None

    def _factors(self, amounts: Column, rows: list[int]) -> tuple[Column | None, Column | None]:
        """The columns of quantity and unit price."""
        others = [one for one in self._columns if one is not amounts and one.heading != "code"][-10:]
        best, best_score = None, 0.0
        for quantity, price in permutations([one for one in others if one.left < amounts.left], 2):
            fits = 0
            for index in rows[:8]:
                q, p = self._cell(quantity, index, amounts), self._cell(price, index, amounts)
                fits += bool(q and p and not p.percent and self._explains(q.value * p.value, index, amounts, q))
            named = (quantity.heading == "quantity") + (price.heading == "price")
            priced = sum(cell.like_money for cell in islice(price.cells.values(), 3)) - sum(
                cell.like_money for cell in islice(quantity.cells.values(), 3)
            )
            score = fits + 0.45 * named + 0.01 * priced + 0.001 * (quantity.left < price.left) + quantity.left / 1e8
            if (fits or named == 2) and score > best_score:
                best, best_score = (quantity, price), score
        if best:
            return best
        return next((one for one in others if one.heading == "quantity"), None), None

    def _explains(self, product: Decimal, index: int, amounts: Column, quantity: Figure) -> bool:
        """Whether the row's amount is this product, perhaps less a discount shown on the row."""
        amount = abs(amounts.cells[index].value)
        product, slack = abs(product), CENT + abs(quantity.value) * CENT / 2
        if quantity.percent:
            return False
        if abs(product - amount) <= min(slack, CENT + amount / 200):
            return True
        return 0 < product / 10 <= amount < product and any(
            abs(product - off - amount) <= min(slack, CENT + amount / 200)
            for cell in self._rows[index]
            if cell is not quantity and cell is not amounts.cells[index]
            for off in (product * abs(cell.value) / 100, abs(cell.value))
        )

    def _items(self, amounts: Column, stop: int) -> Items:
        rows = self._amount_rows(amounts, stop)
        quantities, prices = self._factors(amounts, rows)
        lines, checked = [], bool(self._headings)
        for index in rows:
            amount = amounts.cells[index].value
            q, p = self._cell(quantities, index, amounts), self._cell(prices, index, amounts)
            quantity, price = q.value if q else None, p.value if p else None
            if q and p and self._explains(q.value * p.value, index, amounts, q):
                if abs(abs(q.value * p.value) - abs(amount)) > CENT + abs(q.value) * CENT / 2:
                    price = unit_price(amount, q.value)
            else:
                checked = checked and prices is not None and not (q or p) and index != rows[-1]
                if q and (not p or q.phrase.page.scanned):
                    # OCR often loses or misreads a lone digit, and the amount is the better witness.
                    quantity, price = (None, None) if p else (quantity, unit_price(amount, q.value))
                if p and p.value and quantity is None and amount % p.value == 0:
                    quantity, price = Decimal(int(amount / p.value)), p.value
            lines.append(Priced(amounts.cells[index].phrase, quantity, price, amount))
        rates = [next((cell.value for cell in reversed(self._rows[index]) if cell.percent), None) for index in rows]
        taxes = [
            sum((cell.value for index, cell in column.cells.items() if index < stop and not cell.percent), Decimal(0))
            for column in self._columns
            if column not in (amounts, quantities, prices) and self._is_under_tax(column)
            if any(cell.decimals for cell in column.cells.values())
        ]
        worth = abs(sum(amounts.cells[index].value for index in rows))
        taxes = [tax for tax in taxes if 0 < abs(tax) < worth / 2]
        figures = {cell for row in self._rows[:stop] for cell in row}
        return Items(lines, rates, taxes, figures, checked, self._rows[stop - 1][-1].phrase, amounts)

    def _is_under_tax(self, column: Column) -> bool:
        """One heading, "IGST", may span a column of rates and one of amounts."""
        reach = (60 if column.heading in ("amount", "") else 10) * self._unit
        return any(one.heading == "tax" and _overlap(one, column) > -reach for one in self._headings)

    def _before_tax(self, gross: Items, stop: int) -> Iterator[Items]:
        """Where the only amounts include tax: each less the tax on its row, or quantity times price."""
        taxed = [column for column in self._columns if self._is_under_tax(column)]
        nets = []
        for index, line in zip(self._amount_rows(gross.column, stop), gross.lines, strict=True):
            cells = [cell for column in taxed if (cell := column.cells.get(index)) and cell.like_money]
            cells = [cell for cell in cells if 2 * abs(cell.value) < abs(line.amount)]
            nets.append((line.amount) - sum((cell.value for cell in cells), Decimal(0)))
        products = [
            (line.quantity * line.unit_price if line.quantity and line.unit_price else line.amount).quantize(CENT)
            for line in gross.lines
        ]
        for amounts in (products, nets):
            if sum(amounts) != gross.total and max(map(abs, amounts)) < LARGEST_AMOUNT:
                lines = [
                    line._replace(amount=amount, unit_price=unit_price(amount, line.quantity or Decimal(0)))
                    if amounts is nets
                    else line._replace(amount=amount)
                    for line, amount in zip(gross.lines, amounts, strict=True)
                ]
                yield replace(gross, lines=lines)

    def named(self, items: Items) -> list[Line]:
        return [
            Line(
                item=self._read_name(phrase)[:200] or f"Line {count}",
                quantity=quantity,
                unit_price=price,
                amount=amount,
            )
            for count, (phrase, quantity, price, amount) in enumerate(items.lines, 1)
        ]

    def _words(self, phrase: Phrase) -> str:
        start, end = 0, len(phrase.text)
        for figure in self._figures[phrase]:
            if figure.span.start == 0 and not figure.cell and self._is_quantity(figure):
                start = figure.span.end
            elif figure.span.start == 0 and figure.cell:
                # "12 Ltr." is a quantity, but "2 Chairs" in the column of items is a name.
                start = (figure.span.end if self._is_quantity(figure) else 0) if self._under_items(phrase) else end
            elif figure.cell or self._is_quantity(figure):
                end = min(end, figure.span.start)
        text = phrase.text[start:end].strip()
        return text if is_worded(text) else ""

    def _under_items(self, phrase: Phrase) -> bool:
        return any(one.heading == "item" and _overlap(one, phrase) > 0 for one in self._headings)

    def _read_name(self, anchor: Phrase) -> str:
        page = anchor.page

        def weight(phrase: Phrase) -> float:
            distance = abs(phrase.middle - anchor.middle) / anchor.height
            letters = sum(map(str.isalpha, self._words(phrase)))
            return (
                min(letters, 30) * (1 + self._under_items(phrase)) / (1 + 4 * distance) + (phrase.top < anchor.top) / 99
            )

        near = [
            phrase
            for index in range(max(anchor.row - 2, 0), min(anchor.row + 2, len(page.rows)))
            if index == anchor.row or self._is_continuation(page, index)
            for phrase in page.rows[index]
            if phrase.left <= anchor.left and abs(phrase.middle - anchor.middle) < 2 * anchor.height
        ]
        named = [one for one in near if self._under_items(one) and self._words(one)]
        level = [one for one in named if abs(one.middle - anchor.middle) < 0.9 * anchor.height]
        first = (
            min(level, key=lambda one: (one.row != anchor.row, one.row, -weight(one)))
            if level
            else max(near, key=weight)
        )
        if not self._words(first):
            return ""
        # A name that is centred on its row starts above it.
        upper = next(first.above(0.5), None)
        if upper and first.middle > anchor.middle + anchor.height / 4 and self._is_continuation(page, upper.row):
            first = upper
        lines = [first]
        edges = sorted(column.left for column in self._columns + self._headings if column.heading != "item")
        room = edges[min(bisect_left(edges, first.right), len(edges) - 1)] - first.left
        for lower in islice(first.below(0.55), 2):
            wraps = lines[-1].right - first.left + lower.words[0].right - lower.left > 0.8 * room
            same_type = abs(lower.height - first.height) < 0.08 * first.height or page.scanned
            if not (wraps and same_type and (lower.row == anchor.row or self._is_continuation(page, lower.row))):
                break
            lines.append(lower)
        name = " ".join(self._words(line) or line.text for line in lines)
        return re.sub(r"^\d{1,3}[.)] ", "", name)

    def _is_continuation(self, page: Page, index: int) -> bool:
        row = page.rows[index]
        return (page, index) not in self._header_rows and not any(cell.like_money for cell in self._cells(row))


def unit_price(amount: Decimal, quantity: Decimal) -> Decimal | None:
    if abs(quantity) < CENT:
        return None
    price = amount / quantity
    return price.quantize(CENT) if abs(price.quantize(CENT) * quantity - amount) <= CENT else price.quantize(CENT / 100)


def _overlap(one: Column | Figure, other: Column | Figure | Phrase) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


def _alike(header: list[Column], first: list[Column]) -> bool:
    named = {column.heading for column in header}
    return named <= {column.heading for column in first} and any(_overlap(header[-1], one) > 0 for one in first)


def _multiplies(cells: list[Figure]) -> bool:
    """Whether one figure on a row is the product of two before it, perhaps less a percentage."""
    values = [abs(cell.value) for cell in cells if not cell.percent][-8:]
    shares = [1, *(1 - cell.value / 100 for cell in cells if cell.percent and 0 < cell.value < 100)]
    return any(
        amount and abs(values[first] * values[second] * share - amount) <= CENT
        for third, amount in enumerate(values)
        for second in range(third)
        for first in range(second)
        for share in shares
    )
