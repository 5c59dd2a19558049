"""Finding bills by whatever a person has to hand: a number, an order, an amount or a vendor."""

from collections.abc import Iterable

from bot.domain.base import Refusal
from bot.domain.bill import PastBill
from bot.domain.daily import Pile
from bot.domain.keys import number_parts, same_number
from bot.domain.money import LARGEST_AMOUNT
from bot.domain.policy import Person
from bot.parsing.amounts import currency_in, parse_amount
from handlers.desk.daily import pile, require_role
from handlers.desk.fields import LONGEST_TEXT
from handlers.desk.vendors import suggestions
from storage import daily
from storage.transaction import Tx

MOST_FOUND = 10
MOST_VENDORS = 5
# One more than is shown, to know whether there are more.
_ENOUGH = MOST_FOUND + 1


async def find(tx: Tx, person: Person, typed: str) -> Pile:
    """Numbers come first, then orders, amounts and vendors; within each, the latest bills."""
    require_role(tx, person)
    typed = " ".join(typed.split()).strip("\"'“”‘’`*_ ")
    if not any(map(str.isalnum, typed)):
        raise Refusal("Say what to find: a vendor, an invoice number, an order or an amount.")
    if len(typed) > LONGEST_TEXT:
        raise Refusal(f"That is too long to look for. Give at most {LONGEST_TEXT} characters.")
    found = await _by_figure(tx, typed) or await _by_vendor(tx, await daily.vendors_called(tx, typed, MOST_VENDORS))
    found = found or await _by_vendor_and_figure(tx, typed)
    if not found and not any(map(str.isdigit, typed)):
        found = await _by_vendor(tx, await suggestions(tx, typed, 1))
    return await pile(tx, list(dict.fromkeys(bill.id for bill in found)), MOST_FOUND)


async def _by_figure(tx: Tx, typed: str, vendor_id: str | None = None) -> list[PastBill]:
    alike = _latest_first(await daily.numbered_like(tx, typed))
    found = [
        *(bill for bill in alike if same_number(typed, bill.number or "")),
        *(bill for bill in alike if _is_part_of(typed, bill.number or "")),
        *await daily.on_order(tx, typed, _ENOUGH),
        *await _by_amount(tx, typed, vendor_id),
    ]
    return [bill for bill in found if vendor_id in (None, bill.vendor_id)]


async def _by_amount(tx: Tx, typed: str, vendor_id: str | None) -> list[PastBill]:
    """A figure such as 1.234 is looked for under both of its readings."""
    try:
        amounts = {abs(parse_amount(typed, decimal_mark=mark)) for mark in ".,"}
    except Refusal:
        return []
    # Many currencies share the dollar sign, so it rules nothing out.
    currency = None if "$" in typed else currency_in(typed.upper())
    found = [await daily.totalling(tx, a, currency, vendor_id, _ENOUGH) for a in amounts if a < LARGEST_AMOUNT]
    return _latest_first(*found)


async def _by_vendor(tx: Tx, vendor_ids: Iterable[str]) -> list[PastBill]:
    return [bill for id in vendor_ids for bill in await daily.of_vendor(tx, id, _ENOUGH)]


async def _by_vendor_and_figure(tx: Tx, typed: str) -> list[PastBill]:
    name, _, figure = typed.rpartition(" ")
    vendor_ids = await daily.vendors_called(tx, name, MOST_VENDORS) if name else []
    return [bill for id in vendor_ids for bill in await _by_figure(tx, figure, id)]


def _is_part_of(typed: str, number: str) -> bool:
    """As 4412 is of SL-04412, and INV-42 of its re-issue, INV-42-R."""
    wanted, parts = number_parts(typed), number_parts(number)
    return any(parts[start : start + len(wanted)] == wanted for start in range(len(parts)))


def _latest_first(*found: list[PastBill]) -> list[PastBill]:
    return sorted((bill for bills in found for bill in bills), key=lambda bill: (bill.date, bill.id), reverse=True)
