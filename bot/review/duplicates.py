"""Whether an invoice has been here before: exactly, in disguise, or only by its number or amount."""

import datetime as dt

from bot.domain.bill import PastBill, Status
from bot.domain.dossier import Dossier
from bot.domain.finding import Examination, FindingKind
from bot.domain.keys import number_key, number_parts, order_key, same_number
from bot.review.matching import Match, usable_order
from bot.review.wording import found, named, not_checked, passed

_NUMBER_REUSE = dt.timedelta(days=183)
_REPEAT = dt.timedelta(days=14)
# A vendor who counts from 1 each year comes round to the same short number, and a flat fee to the same total.
_NEXT_YEAR = dt.timedelta(days=330)
_RESTARTED_DIGITS = 3
_LONGEST_SUFFIX = 3
_IDENTIFYING_DIGITS = 3
_IDENTITY = frozenset({"kind", "vendor", "number", "total", "currency"})


def without_its_copies(dossier: Dossier) -> Dossier:
    """A later arrival that was taken for a copy says nothing against the original, unless a person approved it."""
    copies = {
        other.id
        for other in dossier.related
        if other.id > dossier.bill.id
        and other.status is not Status.APPROVED
        and (
            not {FindingKind.DUPLICATE, FindingKind.REISSUE}.isdisjoint(other.findings)
            or (other.status is Status.REJECTED and FindingKind.NUMBER_REUSED in other.findings)
        )
    }
    return dossier.but(
        related=tuple(other for other in dossier.related if other.id not in copies),
        on_order=tuple(other for other in dossier.on_order if other.id not in copies),
    )


def check_duplicates(dossier: Dossier, match: Match | None) -> Examination:
    """The gravest likeness only: one cause is one finding."""
    this = PastBill.of(dossier.bill)
    others = sorted(dossier.related, key=lambda other: (other.date, other.id))
    same_file = [
        other for other in others if this.file_hash and (other.file_hash, other.part) == (this.file_hash, this.part)
    ]
    kin = [other for other in others if other.vendor_id == this.vendor_id and other.kind is this.kind]
    namesakes = [other for other in kin if this.number and other.number and same_number(this.number, other.number)]
    twins = [other for other in kin if this.total is not None and other.total == this.total]
    sure = not any(doubt.field in _IDENTITY for doubt in dossier.bill.document.doubts)

    for other in _standing(same_file):
        return _finding(FindingKind.DUPLICATE, "This file was already submitted as {}.", this, other)
    for other in _standing(namesakes):
        if other in twins and sure and not _numbering_restarted(this, other):
            return _finding(FindingKind.DUPLICATE, "It has the number and total of {}.", this, other)
    result = _reissue(dossier, match, this, kin, twins)
    for other in reversed(same_file + namesakes):
        # A re-issue that is sent yet again is still just a re-issue, and no rule can approve one.
        again = other in twins and FindingKind.REISSUE in other.findings and result.has(FindingKind.REISSUE)
        if other.status is Status.REJECTED and not again:
            what = "file" if other in same_file else "number"
            return _finding(FindingKind.REJECTED_BEFORE, f"It has the {what} of {{}}.", this, other)
    for other in reversed(_standing(namesakes)):
        if other in twins or abs(this.date - other.date) <= _NUMBER_REUSE:
            return _finding(FindingKind.NUMBER_REUSED, "Its number was already used by {}.", this, other)
    for other in _standing(others) if dossier.lookalike else ():
        alike = (this.number and other.number and same_number(this.number, other.number)) or other.total == this.total
        if other.vendor_id != this.vendor_id and alike:
            return _finding(FindingKind.NUMBER_REUSED, "It may repeat {}, billed under the similar name.", this, other)
    if not result.findings:
        result = _repeated_amount(dossier, this, twins)
    if result.findings:
        return result
    if this.number is None or this.total is None:
        return not_checked("Duplicates", "the number or the total is missing")
    if namesakes:
        return passed(f"No duplicate; the number was last used by {named(namesakes[-1])}")
    return passed("No duplicate")


def _reissue(
    dossier: Dossier, match: Match | None, this: PastBill, kin: list[PastBill], twins: list[PastBill]
) -> Examination:
    variants = [other for other in kin if this.number and other.number and _is_variant(this.number, other.number)]
    for other in _standing(variants):
        if other in twins and not on_different_orders(dossier, this, other):
            return _finding(FindingKind.REISSUE, "It repeats {} under an altered number.", this, other)
    on_order = {other.id for other in dossier.on_order}
    for other in _standing(twins):
        if match and other.id in on_order and match.fully_billed_before():
            return _finding(FindingKind.REISSUE, "It repeats {}, and their order is fully billed.", this, other)
    for other in variants:
        if other in twins and other.status is Status.REJECTED:
            return _finding(FindingKind.REJECTED_BEFORE, "It repeats {} under an altered number.", this, other)
    # With an order, the match shows whether a revised bill is paid on top of the first. Without one nothing would.
    for other in _standing(variants) if match is None else ():
        if abs(this.date - other.date) <= _NUMBER_REUSE and _extends(this.number or "", other.number or ""):
            return _finding(FindingKind.NUMBER_REUSED, "It may revise {}, whose number it extends.", this, other)
    return Examination()


def _repeated_amount(dossier: Dossier, this: PastBill, twins: list[PastBill]) -> Examination:
    on_order = {other.id for other in dossier.on_order}
    deliveries = sum(any((line.quantity or 0) > 0 for line in receipt.lines) for receipt in dossier.receipts)
    # Equal part-deliveries, each with a receipt of its own, explain equal bills.
    delivered_apart = deliveries > sum(other.id in on_order for other in _standing(twins))
    for other in reversed(_standing(twins)):
        explained = delivered_apart if other.id in on_order else on_different_orders(dossier, this, other)
        if abs(this.date - other.date) <= _REPEAT and not explained:
            return _finding(FindingKind.REPEATED_AMOUNT, "It has the same total as {}.", this, other)
    return Examination()


def _finding(kind: FindingKind, sentence: str, this: PastBill, other: PastBill) -> Examination:
    return found(kind, sentence.format(named(other)), amount=this.total, bills=[other.id])


def _standing(bills: list[PastBill]) -> list[PastBill]:
    return [bill for bill in bills if bill.status is not Status.REJECTED]


def _numbering_restarted(this: PastBill, other: PastBill) -> bool:
    return abs(this.date - other.date) >= _NEXT_YEAR and len(_digits(this.number or "")) <= _RESTARTED_DIGITS


def on_different_orders(dossier: Dossier, this: PastBill, other: PastBill) -> bool:
    if usable_order(dossier) is None or not this.po_number or not other.po_number:
        return False
    return order_key(this.po_number) != order_key(other.po_number) and FindingKind.NO_ORDER not in other.findings


def _digits(number: str) -> str:
    return "".join(filter(str.isdigit, number_key(number)))


def _extends(number: str, base: str) -> bool:
    parts, start = number_parts(number), number_parts(base)
    return bool(start) and parts[: len(start)] == start and 0 < len(parts) - len(start) <= _LONGEST_SUFFIX


def _is_variant(one: str, other: str) -> bool:
    """One is the other with a suffix, or they differ in their letters alone."""
    if same_number(one, other):
        return False
    digits = _digits(one)
    return (
        _extends(one, other)
        or _extends(other, one)
        or (digits == _digits(other) and len(digits) >= _IDENTIFYING_DIGITS)
    )
