"""Gathering what the record holds on one invoice.

Every decision and every click starts here, and a round trip costs far more than a look-up by index. So it is one
statement, built once, whose rows are each a part's name and a stored value. A parameter that is null matches nothing.
"""

from collections import defaultdict
from typing import Any, TypeVar

import sqlalchemy as sa

from bot.domain.base import Value
from bot.domain.bill import Bill, PastBill
from bot.domain.dossier import Dossier
from bot.domain.keys import number_stem, order_key
from bot.domain.memory import Memory, MemoryKind, News
from bot.domain.rule import Rule
from bot.domain.vendor import AgreedPrice, Order, Receipt, Vendor, account_key
from storage import tables
from storage.bills import DECIDED
from storage.shelf import Condition
from storage.transaction import Tx

HISTORY = 60
RELATED = 200
VERDICTS = 40

V = TypeVar("V", bound=Value)


def _equal(table: sa.Table, **parameters: str) -> list[Condition]:
    """Each named column equals the parameter given for it, within the books."""
    return [table.c[column] == sa.bindparam(name) for column, name in {"books_id": "books", **parameters}.items()]


def _bodies(table: sa.Table, **parameters: str) -> sa.Select[Any]:
    return sa.select(table.c.body).where(*_equal(table, **parameters))


def _latest(query: sa.Select[Any], table: sa.Table, limit: int) -> sa.Select[Any]:
    return query.order_by(table.c.date.desc(), table.c.id.desc()).limit(limit)


def _other_bills(limit: int, **parameters: str) -> sa.Select[Any]:
    bills = tables.bills
    others = (*_equal(bills, **parameters), bills.c.id != sa.bindparam("bill"), DECIDED)
    return _latest(sa.select(bills.c.summary).where(*others), bills, limit)


def _statement() -> sa.CompoundSelect[Any]:
    memories, accounts = tables.memories, tables.vendor_accounts
    holders = sa.select(accounts.c.vendor_id).where(*_equal(accounts, account="account"))
    verdicts = _bodies(memories, vendor_id="vendor").where(memories.c.kind == MemoryKind.VERDICT.value)
    parts = [
        ("vendor", _bodies(tables.vendors, id="vendor")),
        ("holders", _bodies(tables.vendors).where(tables.vendors.c.id.in_(holders))),
        ("order", _bodies(tables.orders, id="order")),
        ("any_order", _bodies(tables.orders, vendor_id="vendor").limit(1)),
        ("receipts", _bodies(tables.receipts, order_key="order")),
        ("on_order", _bodies(tables.bills, order_key="order").where(DECIDED)),
        ("prices", _bodies(tables.agreed_prices, vendor_id="vendor")),
        ("rules", _bodies(tables.rules, vendor_id="vendor")),
        ("verdicts", _latest(verdicts, memories, VERDICTS)),
        ("notes", _bodies(memories, vendor_id="vendor").where(memories.c.news == News.OPEN.value)),
        ("history", _other_bills(HISTORY, vendor_id="vendor")),
        # Each likeness is asked for apart, so that each has its index and none crowds out another.
        ("related", _other_bills(RELATED, file_hash="file")),
        ("related", _other_bills(RELATED, vendor_id="vendor", date="date")),
        ("related", _other_bills(RELATED, vendor_id="vendor", number_stem="stem")),
        ("related", _other_bills(RELATED, vendor_id="vendor", total="total")),
    ]
    return sa.union_all(*(sa.select(sa.literal(name), query.subquery()) for name, query in parts))


_GATHER = _statement()


async def gather(tx: Tx, bill: Bill) -> Dossier:
    document = bill.document
    keys = {
        "books": tx.books.id,
        "bill": bill.id,
        "vendor": bill.vendor_id,
        "file": bill.file_hash,
        "date": document.date or bill.received,
        "total": document.total,
        "stem": document.number and number_stem(document.number),
        "order": document.po_number and order_key(document.po_number),
        "account": document.bank_account and account_key(document.bank_account),
    }
    found: dict[str, set[str]] = defaultdict(set)
    for name, body in await tx.execute(_GATHER, [keys]):
        found[name].add(body)

    def part(name: str, model: type[V], *order: str) -> tuple[V, ...]:
        values = map(model.model_validate_json, found[name])
        return tuple(sorted(values, key=lambda value: [getattr(value, field) for field in order]))

    vendor = next(iter(part("vendor", Vendor)), None)
    rules, prices = part("rules", Rule, "id"), part("prices", AgreedPrice, "id")
    since_quotes = await tx.bills.since(vendor.id, min(price.date for price in prices)) if vendor and prices else ()
    lookalike = await tx.vendors.get(vendor.resembles if vendor else None)
    if lookalike:
        # A copy of a known vendor's bill may arrive under a slightly different name.
        theirs = await tx.execute(_GATHER, [{**keys, "vendor": lookalike.id, "date": None}])
        found["related"].update(body for name, body in theirs if name == "related")
    return Dossier(
        bill=bill,
        today=tx.today,
        policy=tx.policy,
        vendor=vendor,
        lookalike=lookalike,
        account_holders=tuple(holder for holder in part("holders", Vendor, "id") if holder.id != bill.vendor_id),
        rate=await tx.rates.on(document.currency, tx.today),
        order=next(iter(part("order", Order)), None),
        orders_on_file=bool(found["any_order"]),
        receipts=part("receipts", Receipt, "date", "id"),
        on_order=tuple(other for other in part("on_order", Bill, "id") if other.id != bill.id),
        agreed_prices=prices,
        since_quotes=tuple(other for other in since_quotes if other.id != bill.id),
        history=part("history", PastBill, "date", "id")[::-1],
        related=part("related", PastBill, "date", "id")[::-1],
        rules=rules,
        verdicts=part("verdicts", Memory, "date", "id")[::-1],
        open_notes=part("notes", Memory, "id"),
        rule_notes=await tx.memories.many({rule.questioned_by for rule in rules if rule.questioned_by}),
    )
