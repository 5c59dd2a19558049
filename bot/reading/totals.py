"""The total, and the lines, charges and taxes that make it up. The paper checks itself: they must add up."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import combinations

from bot.domain.document import Document
from bot.reading.breakdown import breakdown
from bot.reading.figures import Figure, decimal_mark, figures_in
from bot.reading.page import Span
from bot.reading.paper import Found, Paper, value_of
from bot.reading.summary import TOTALS, Entry, Part, entries_on, is_worded
from bot.reading.sums import SLACK, Adder, Sum, distinct, signed
from bot.reading.table import Items, Table
from bot.reading.words import amounts_in_words

_STRENGTH = {Part.GRAND_TOTAL: 4.0, Part.DUE: 3.0, Part.TOTAL: 2.5}
_ADDED = (Part.TAX, Part.WITHHELD, Part.SHIPPING, Part.DISCOUNT, Part.ROUNDING, Part.FEE)
CLEAR_LEAD = 1.5


@dataclass(eq=False)
class Candidate:
    entry: Entry
    score: float
    printed: list[Entry] = field(default_factory=list)
    sum: Sum | None = None
    items: Items | None = None
    in_words: bool = False

    @property
    def value(self) -> Decimal:
        return self.entry.value

    def is_only(self, part: Part) -> bool:
        return all(entry.part is part for entry in self.printed)


class Totals:
    def __init__(self, paper: Paper, taught: dict[str, str], mark: str | None = None) -> None:
        self._paper = paper
        self._mark = mark or decimal_mark(paper)
        self._by_phrase = {phrase: figures_in(phrase, self._mark) for phrase in paper.phrases}
        self.figures = [figure for figures in self._by_phrase.values() for figure in figures]
        self._entries = [entry for page in paper.pages for entry in entries_on(page, self._by_phrase)]
        if 2 * sum(entry.figure.decimals == 2 for entry in self._entries if entry.part in TOTALS) > sum(
            entry.part in TOTALS for entry in self._entries
        ):
            # Where the totals show cents, a bare whole number is a count or a reference.
            self._entries = [
                one
                for one in self._entries
                if one.figure.decimals or one.figure.sign or one.part in TOTALS or not one.value
            ]
        self._taught = self._relabel(taught)
        self._table = Table(paper.pages, self._by_phrase, self._entries)
        self._tables = list(self._table.readings())
        self._adders: dict[tuple[int, tuple[Decimal, ...]], Adder] = {}
        self._ranked = self._rank()
        self.best = self._ranked[0] if self._ranked else None

    def _relabel(self, taught: dict[str, str]) -> Figure | None:
        """Apply the labels that corrections taught, and return the figure beside the total's."""
        total = None
        for name, part in (("total", Part.GRAND_TOTAL), ("shipping", Part.SHIPPING), ("tax", Part.TAX)):
            for label in reversed(self._paper.taught(taught.get(name))):
                if figure := value_of(label, self._figure_in):
                    self._entries = [entry for entry in self._entries if entry.figure is not figure]
                    self._entries.append(Entry(part, label.span.text, figure, []))
                    total = figure if name == "total" else total
                    break
        return total

    def _figure_in(self, span: Span) -> Figure | None:
        own = [one for one in self._by_phrase[span.phrase] if one.span.end > span.start and not one.percent]
        after = [one for phrase in span.phrase.after() for one in self._by_phrase[phrase] if one.cell]
        return next(iter(own or after), None)

    def _outside(self, items: Items | None) -> list[Entry]:
        return [entry for entry in self._entries if items is None or entry.figure not in items.figures]

    def _adder(self, items: Items | None) -> Adder:
        key = (len(items.figures), tuple(items.taxes)) if items else (0, ())
        if key not in self._adders:
            entries = self._outside(items)
            known = [entry.figure.phrase.order for entry in entries if entry.part in (*TOTALS, Part.SUBTOTAL)]
            start = items.last.order if items else min(known, default=(0, 0, 0))
            end = max(known, default=start)
            offered = [
                entry
                for entry in entries
                if entry.part in _ADDED or (entry.part is Part.UNKNOWN and start < entry.figure.phrase.order < end)
            ]
            self._adders[key] = Adder(offered, items.taxes if items else [])
        return self._adders[key]

    def explain(self, total: Decimal, figure: Figure | None = None) -> tuple[Sum | None, Items | None]:
        """How the items, or failing them a subtotal, come to this total."""
        inclusive: tuple[Sum | None, Items | None] = (None, None)
        for items in self._tables:
            if figure in items.figures and len(items.lines) > 1:
                continue
            if found := self._adder(items).explain(items.total, total):
                if not found.inclusive and (found.taxes or not items.taxes or items.checked):
                    return found, items
                inclusive = inclusive if inclusive[0] else (found, items)
        if inclusive[0]:
            return inclusive
        adder = self._adder(self._tables[0] if self._tables else None)
        for entry in distinct([one for one in self._entries if one.part in (Part.SUBTOTAL, Part.TOTAL)])[-8:]:
            if entry.figure is not figure and (
                entry.value != total if entry.part is Part.TOTAL else entry.value or not total
            ):
                found = adder.explain(entry.value, total)
                if found and (entry.value != total or not found.inclusive):
                    return found, None
        return None, None

    def _rank(self) -> list[Candidate]:
        in_table = self._tables[0].figures if self._tables else set()
        entries = [entry for entry in self._entries if entry.part in TOTALS and _could_be_total(entry)]
        outside = [entry for entry in entries if entry.figure not in in_table or entry.figure is self._taught]
        printed: dict[Decimal, list[Entry]] = defaultdict(list)
        for entry in outside or [entry for entry in entries if not entry.stacked]:
            printed[abs(entry.value)].append(entry)
        # "Amount" heads all sorts of columns, and under "Total" stands each item's too.
        clear = {value: entries for value, entries in printed.items() if not all(map(_is_vague, entries))}
        candidates = []
        for entries in (clear or printed).values():
            best = max(entries, key=lambda one: (one.figure is self._taught, _strength(one), one.figure.phrase.order))
            score = _strength(best) + 0.5 * (len(entries) > 1) + 20 * (best.figure is self._taught)
            score += 1.5 * ({Part.GRAND_TOTAL, Part.DUE} <= {entry.part for entry in entries})
            candidates.append(Candidate(best, score, entries))
        candidates = sorted(candidates, key=lambda one: (-one.score, -abs(one.value)))[:8]
        words = amounts_in_words(self._paper.ends)
        # With no label, or with its label in a picture, the total is the last figure that the items explain.
        for figure in [] if candidates else [one for one in self.figures if one.like_money and one.cell][-12:]:
            if figure.value and figure.value not in {one.value for one in candidates}:
                candidates.append(Candidate(Entry(Part.UNKNOWN, "", figure, []), -1.0))
        for candidate in candidates:
            candidate.sum, candidate.items = self.explain(candidate.value, candidate.entry.figure)
            candidate.in_words = any(abs(abs(candidate.value) - amount) < 1 for amount in words)
            taxed = (
                candidate.sum is not None and not candidate.sum.inclusive and any(t.amount for t in candidate.sum.taxes)
            )
            candidate.score += 3 * (candidate.sum is not None) + taxed + 1.5 * candidate.in_words
        for one, other in combinations(candidates, 2):
            self._compare(one, other)
            self._compare(other, one)
        return sorted(candidates, key=lambda one: (-one.score, -abs(one.value)))

    def _compare(self, one: Candidate, other: Candidate) -> None:
        """Mark `other` down if it is only a step on the way to `one`, or what is left of `one` after payments."""
        if other.is_only(Part.DUE) and (self._settles(one.value, other.value) or (not other.value and one.value)):
            other.score -= 6
        elif any(entry.part is Part.DUE for entry in other.printed) and self._settles(one.value, other.value):
            other.score -= 4
        elif other.is_only(Part.TOTAL) and len(one.printed) > 2 and one.value > other.value:
            # The total of one section of a long bill.
            other.score -= 3
        elif one.sum and not one.sum.inclusive and one.value != other.value:
            steps = self._adder(one.items).explain(other.value, one.value)
            if steps and abs(one.value - other.value) < 1 and steps.charges:
                # A rounding line works in either direction; the later amount is the one to pay.
                other.score -= 5 * (other.entry.figure.phrase.order < one.entry.figure.phrase.order)
                return
            withheld = steps and any(tax.amount < 0 for tax in steps.taxes) and other.value > 0
            if withheld and one.is_only(Part.DUE):
                one.score -= 6
            elif steps and not steps.inclusive and (steps.charges or steps.taxes or abs(steps.leftover) < 1):
                rounded = one.value == one.value.to_integral() and one.value != other.value
                if (steps.charges or any(tax.amount for tax in steps.taxes) or rounded) and not self._settles(
                    other.value, one.value
                ):
                    other.score -= 5

    def _settles(self, total: Decimal, due: Decimal) -> bool:
        """Whether payments and earlier balances turn the total into the amount due."""
        moves = {Decimal(0)}
        for entry in distinct([one for one in self._entries if one.part in (Part.PAID, Part.EARLIER) and one.value])[
            :6
        ]:
            step = -abs(entry.value) if entry.part is Part.PAID else entry.value
            moves |= {move + step for move in moves}
        unknown = {abs(entry.value) for entry in self._entries if entry.part is Part.UNKNOWN and entry.value < 0}
        return total != due and (due - total in moves or total - due in unknown)

    @property
    def total(self) -> Found[Decimal]:
        best = self.best
        if best is None or (not best.printed and best.sum is None):
            largest = sorted({abs(one.value) for one in self.figures if one.like_money}, reverse=True)
            place = best.entry.figure.span.place() if best else None
            return Found(next(iter(largest), None), place, "No total was found.", [f"{value:f}" for value in largest])
        figure = best.entry.figure
        found = Found(best.value, figure.span.place(best.entry.label), self._unsure(best))
        found.candidates = [f"{abs(one.value):f}" for one in self._ranked if one.score > 0 or one is best]
        if best.sum is None and self._tables:
            taxes = self._adder(self._tables[0]).stated_taxes
            found.candidates.insert(1, f"{abs(self._tables[0].total + sum(tax.amount for tax in taxes)):f}")
        if figure.two_ways and "." in figure.span.text.replace("Rs.", "") and not self._settled_by_sums(best):
            found.unsure = f"“{figure.span.text}” could have a decimal point or a thousands separator."
            found.candidates = [f"{abs(best.value):f}", f"{abs(best.value) / 1000:.4f}"]
        return found

    def accept(self, total: Decimal) -> Figure | None:
        """Take another reader's word for the total, if it is printed, adds up, and is not a step to a larger one."""
        steps = {entry.figure for entry in self._entries if entry.part not in (*TOTALS, Part.UNKNOWN, Part.IGNORED)}
        if any(one.sum and abs(one.value) > total and one.score > 0 for one in self._ranked):
            return None
        for figure in reversed(self.figures):
            if abs(figure.value) == total and figure not in steps and not figure.two_ways:
                found, items = self.explain(figure.value, figure)
                if found and not found.inclusive:
                    entry = Entry(Part.GRAND_TOTAL, "", figure, [])
                    self.best = Candidate(entry, 0, [entry], found, items)
                    self._ranked = [self.best]
                    return figure
        return None

    def _settled_by_sums(self, best: Candidate) -> bool:
        other = Totals(self._paper, {}, ".").best
        return best.sum is not None and (other is None or other.sum is None)

    def _unsure(self, best: Candidate) -> str:
        rivals = [one for one in self._ranked[1:] if one.score > 0]
        if best.entry.figure is self._taught and not self._paper.scanned:
            return ""
        if not best.printed and not (
            best.items
            and best.sum
            and (best.items.checked or best.sum.taxes)
            and best.entry.figure.value >= max(one.value for one in self.figures if one.like_money)
        ):
            return "No amount is labelled as the total."
        if rivals and rivals[0].score > best.score - CLEAR_LEAD:
            return "More than one amount could be the total."
        if (
            best.is_only(Part.DUE)
            and not best.sum
            and any(entry.part in (Part.PAID, Part.EARLIER) and entry.value for entry in self._entries)
        ):
            return "The amount due may include payments or an earlier balance."
        if best.sum:
            larger = [one for one in rivals if abs(one.value) > abs(best.value) and not one.is_only(Part.TOTAL)]
            if larger and not self._settles(best.value, larger[0].value) and larger[0].score >= _STRENGTH[Part.DUE]:
                return "The lines add up to one amount, but a larger one is asked for."
            return ""
        if self._trusted_items() and not self._paper.scanned:
            return ""
        subtotals = {entry.value for entry in self._entries if entry.part is Part.SUBTOTAL and entry.figure.like_money}
        # A long bill has a subtotal for each section, and gives its total several times.
        if (
            subtotals
            and not best.in_words
            and not (len(self._paper.pages) > 2 and len(best.printed) > 2)
            and not (len(subtotals) > 2 and len(best.printed) > 1)
        ):
            return "The subtotal, tax and charges that were read do not add up to the total."
        if self._paper.scanned and not best.in_words and len(best.printed) < 2:
            return "Nothing else in the scan confirms the total."
        if (
            best.is_only(Part.TOTAL)
            and not best.in_words
            and any(
                one.like_money
                and one.cell
                and abs(one.value) > abs(best.value)
                and one.sign in ("", best.entry.figure.sign)
                for one in self.figures
            )
        ):
            return "A larger amount stands on the page than the one labelled as the total."
        return ""

    def _trusted_items(self) -> Items | None:
        """Lines that are surely read rightly, so that if they miss the total it is the paper that is wrong."""
        subtotals = {entry.value for entry in self._entries if entry.part is Part.SUBTOTAL}
        for items in self._tables:
            if items.checked or any(abs(items.total - subtotal) <= SLACK for subtotal in subtotals):
                end = self.best.entry.figure.phrase.order if self.best else items.last.order
                read = {
                    entry.figure.phrase
                    for entry in self._entries
                    if entry.part is not Part.UNKNOWN and not entry.stacked
                }
                between = [
                    one
                    for one in self.figures
                    if one.cell and one.like_money and items.last.order < one.phrase.order < end
                ]
                if end > items.last.order and all(one.phrase in read for one in between):
                    return items
        return None

    def document(self) -> Document:
        """The amounts alone. Lines that cannot be trusted are left out, so they never fail to add up by our fault."""
        best, total = self.best, self.total
        found, items = (best.sum, best.items) if best else (None, None)
        if best and found is None and not total.unsure and not self._paper.scanned:
            items = self._trusted_items()
        if found is None:
            adder = self._adder(items or next(iter(self._tables), None))
            charges = [
                one
                for one in distinct(self._outside(items))
                if one.part in (Part.SHIPPING, Part.DISCOUNT, Part.ROUNDING)
            ]
            first = {entry.part: entry for entry in reversed(charges) if not entry.stacked}
            found = Sum(
                Decimal(0), tuple((one, signed(one)[0]) for one in first.values()), adder.stated_taxes, Decimal(0)
            )
        due = [entry.value for entry in self._entries if entry.part is Part.DUE and _could_be_total(entry)]
        balance = next((abs(value) for value in reversed(due) if total.value and abs(value) != abs(total.value)), None)
        document = breakdown(
            total.value, found, self._table.named(items) if items else [], items.rates if items else []
        )
        return document.but(balance_due=balance)

    def place_of(self, part: Part) -> Entry | None:
        return next((entry for entry in self._entries if entry.part is part and entry.value), None)


def _could_be_total(entry: Entry) -> bool:
    figure = entry.figure
    if figure.like_money or figure.decimals:
        return True
    # A whole number: not a count of days, a year or a reference.
    dated = entry.part is Part.DUE and not re.search(
        r"(?i)amount|total|balance|pay\b|payable|pay[ea]r|betrag", entry.label
    )
    return (
        not dated
        and figure.span.end == len(figure.phrase.text)
        and len(figure.span.text.strip()) < 14
        and figure.value < 10**9
    )


def _is_vague(entry: Entry) -> bool:
    row = entry.figure.phrase.page.rows[entry.figure.phrase.row]
    return entry.stacked and (
        entry.label.lower() in ("amount", "montant")
        or (entry.part is Part.TOTAL and any(is_worded(one.text) for one in row))
    )


def _strength(entry: Entry) -> float:
    label = entry.label.lower()
    strength = _STRENGTH[entry.part] - entry.stacked * 0.5 - (not entry.figure.like_money) * 0.5
    return strength - (len(label.split()) > 5) + 0.5 * (entry.part is Part.DUE and "total" in label)
