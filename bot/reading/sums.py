"""Finding which taxes and charges lead from the items to a total."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from bot.domain.document import Tax
from bot.parsing.text import fold
from bot.reading.summary import TAXES, Entry, Part

ZERO = Decimal(0)
# What rounding each tax or line separately can leave over.
SLACK = Decimal("0.025")
MOST_CHARGES = 7
MOST_TAXES = 7

Charge = tuple[Entry, Decimal]


@dataclass
class Sum:
    """base + charges + taxes + leftover = total, or without the taxes where prices include them."""

    base: Decimal
    charges: tuple[Charge, ...]
    taxes: tuple[Tax, ...]
    leftover: Decimal
    inclusive: bool = False


def tax_of(entry: Entry) -> Tax:
    """A row of a tax table may show the base and the gross too: the tax is the figure that the rate explains."""
    printed = re.search(r"(\d{1,2}(?:[.,]\d{1,3})?) ?%|@ ?(\d{1,2}(?:\.\d+)?)", entry.label)
    percent = Decimal((printed[1] or printed[2]).replace(",", ".")) if printed else None
    percent = next((one.value for one in entry.others if one.percent), percent)
    amount = entry.value
    values = [one.value for one in (*entry.others, entry.figure) if not one.percent]
    if len(values) >= 3 and values[-3] + values[-2] == values[-1]:
        amount = min(values[-3:-1], key=abs)
    named = re.search(rf"(?:sales |state |county |city |central |integrated |\w+(?=steuer))?{TAXES}", fold(entry.label))
    name = entry.label[named.start() : named.end()] if named else entry.label[:30]
    return Tax(name=name or "Tax", percent=percent, amount=-abs(amount) if entry.part is Part.WITHHELD else amount)


def signed(entry: Entry) -> tuple[Decimal, ...]:
    """What an entry may add. Discounts and rounding are often printed without their sign."""
    if entry.part is Part.DISCOUNT:
        return (-abs(entry.value),)
    if entry.part is Part.ROUNDING or (entry.part is Part.UNKNOWN and entry.label.lower().startswith("less")):
        return (entry.value, -entry.value)
    return (entry.value,)


def distinct(entries: list[Entry]) -> list[Entry]:
    """Without the repeats of a summary that is printed twice."""
    seen: dict[tuple[str, Decimal], Entry] = {}
    for entry in entries:
        first = seen.setdefault((entry.label.lower(), entry.value), entry)
        if (
            entry.stacked
            and first.stacked
            and first.figure.phrase.row == entry.figure.phrase.row
            and first is not entry
        ):
            seen[f"{entry.label} {entry.figure.left}", entry.value] = entry
    return list(seen.values())


class Adder:
    def __init__(self, entries: list[Entry], from_table: list[Decimal]) -> None:
        """`entries` are the taxes and charges on offer; `from_table` the sums of the items' own tax columns."""
        self._entries = entries = distinct(entries)
        self._tax_sets = list(self._possible_taxes(from_table))
        charges = [entry for entry in entries if entry.part not in (Part.TAX, Part.WITHHELD) and entry.value]
        charges = sorted(charges, key=lambda entry: (entry.part is Part.UNKNOWN, entry.stacked))[:MOST_CHARGES]
        self._charges: dict[Decimal, tuple[Charge, ...]] = {ZERO: ()}
        for entry in charges:
            for total, taken in list(self._charges.items()):
                for value in signed(entry):
                    self._charges.setdefault(total + value, (*taken, (entry, value)))
        self._totals = sorted(self._charges)

    @property
    def stated_taxes(self) -> tuple[Tax, ...]:
        """The taxes as far as labels alone tell: the parts, without a total of them or a second table of them."""
        entries = [entry for entry in self._entries if entry.part is Part.TAX]
        taxes = [tax_of(entry) for entry in [one for one in entries if not one.stacked] or entries]
        for tax in taxes:
            rest = [other for other in taxes if other is not tax]
            if rest and tax.amount and tax.amount == sum(other.amount for other in rest):
                if len(rest) > 1 or tax.name == rest[0].name or tax.percent is None:
                    return tuple(rest)
        return tuple(taxes[:MOST_TAXES])

    def _possible_taxes(self, from_table: list[Decimal]) -> Iterator[tuple[Tax, ...]]:
        entries = sorted(
            (one for one in self._entries if one.part is Part.TAX and one.value), key=lambda one: one.stacked
        )
        taxes = [tax_of(entry) for entry in entries[:MOST_TAXES]]
        withheld = tuple(tax_of(entry) for entry in self._entries if entry.part is Part.WITHHELD and entry.value)[:1]
        for pool in (taxes, [Tax(amount=amount) for amount in from_table[:6]]):
            for size in range(len(pool), 0, -1):
                for chosen in combinations(pool, size):
                    yield chosen
                    if withheld:
                        yield chosen + withheld
        if len(entries) > MOST_TAXES:
            yield self.stated_taxes
        if withheld:
            yield withheld

    def explain(self, base: Decimal, total: Decimal) -> Sum | None:
        # A total in whole units may have been rounded without a word.
        for slack in (ZERO, SLACK, *([Decimal("0.99")] if total == total.to_integral() and abs(total) > 50 else [])):
            for taxes in self._tax_sets:
                if found := self._reach(base, total, taxes, slack):
                    return found
            if found := self._reach(base, total, (), slack):
                stated = self.stated_taxes
                found.taxes, found.inclusive = stated, any(tax.amount for tax in stated)
                return found
        return None

    def _reach(self, base: Decimal, total: Decimal, taxes: tuple[Tax, ...], slack: Decimal) -> Sum | None:
        wanted = total - base - sum(tax.amount for tax in taxes)
        index = bisect_left(self._totals, wanted - slack)
        if index == len(self._totals) or self._totals[index] > wanted + slack:
            return None
        return Sum(base, self._charges[self._totals[index]], taxes, wanted - self._totals[index])
