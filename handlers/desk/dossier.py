"""Gathering what the record holds on one invoice."""

from typing import Any, TypeVar

from bot.domain.bill import Bill, PastBill, Status
from bot.domain.dossier import Dossier
from bot.domain.memory import MemoryKind
from bot.domain.vendor import Vendor
from storage.transaction import Tx

VERDICTS = 40

B = TypeVar("B", Bill, PastBill)


async def gather(tx: Tx, bill: Bill) -> Dossier:
    document = bill.document
    vendor = await tx.vendors.get(bill.vendor_id)
    holders = await tx.vendors.holding(document.bank_account) if document.bank_account else ()
    return Dossier(
        bill=bill,
        today=tx.today,
        policy=tx.policy,
        vendor=vendor,
        account_holders=tuple(holder for holder in holders if holder.id != bill.vendor_id),
        rate=await tx.rates.on(document.currency, tx.today),
        related=_others(bill, await tx.bills.related(bill)),
        **(await _order(tx, bill, document.po_number) if document.po_number else {}),
        **(await _experience(tx, bill, vendor) if vendor else {}),
    )


async def _order(tx: Tx, bill: Bill, number: str) -> dict[str, Any]:
    return {
        "order": await tx.orders.numbered(number),
        "receipts": await tx.receipts.on_order(number),
        "on_order": _others(bill, await tx.bills.on_order(number)),
    }


async def _experience(tx: Tx, bill: Bill, vendor: Vendor) -> dict[str, Any]:
    rules = await tx.rules.of_vendor(vendor.id)
    prices = await tx.agreed_prices.of_vendor(vendor.id)
    since_quotes = await tx.bills.since(vendor.id, min(price.date for price in prices)) if prices else ()
    return {
        "lookalike": await tx.vendors.get(vendor.resembles),
        "orders_on_file": await tx.orders.any_from(vendor.id),
        "agreed_prices": prices,
        "since_quotes": _others(bill, since_quotes),
        "history": _others(bill, await tx.bills.history(bill)),
        "rules": rules,
        "verdicts": await tx.memories.latest(vendor.id, MemoryKind.VERDICT, VERDICTS),
        "open_notes": await tx.memories.open_notes(vendor.id),
        "rule_notes": await tx.memories.many({rule.questioned_by for rule in rules if rule.questioned_by}),
    }


def _others(bill: Bill, bills: tuple[B, ...]) -> tuple[B, ...]:
    """What a person set aside as no bill at all counts for nothing."""
    return tuple(other for other in bills if other.id != bill.id and other.status is not Status.SET_ASIDE)
