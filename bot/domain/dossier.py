"""Everything that the record holds on one invoice, gathered so that the checks can be pure."""

import datetime as dt

from bot.domain.base import Value
from bot.domain.bill import Bill, PastBill
from bot.domain.memory import Memory
from bot.domain.money import Rate
from bot.domain.policy import Policy
from bot.domain.rule import Rule
from bot.domain.vendor import AgreedPrice, Order, Receipt, Vendor


class Dossier(Value):
    """No list here holds the bill itself, or a later arrival that the bot has not yet decided."""

    bill: Bill
    today: dt.date
    policy: Policy
    # None when no vendor's name could be read.
    vendor: Vendor | None = None
    lookalike: Vendor | None = None
    # Other vendors for whom the invoice's account is confirmed.
    account_holders: tuple[Vendor, ...] = ()
    rate: Rate | None = None
    order: Order | None = None
    # Whether this vendor has any order on file. If not, an order number that is not found means nothing.
    orders_on_file: bool = False
    receipts: tuple[Receipt, ...] = ()
    # Every other bill and credit note that names the same order.
    on_order: tuple[Bill, ...] = ()
    agreed_prices: tuple[AgreedPrice, ...] = ()
    # The vendor's other bills since the earliest of those prices was agreed.
    since_quotes: tuple[Bill, ...] = ()
    # The vendor's latest bills in any state, newest first.
    history: tuple[PastBill, ...] = ()
    # However old: the same file, or this vendor's with the same number stem, total or date.
    related: tuple[PastBill, ...] = ()
    # The vendor's rules in every state, oldest first.
    rules: tuple[Rule, ...] = ()
    # Approvers' notes that nobody has answered yet, and those that rules are questioned by.
    open_notes: tuple[Memory, ...] = ()
    rule_notes: tuple[Memory, ...] = ()
    # Approvers' latest verdicts on this vendor's bills.
    verdicts: tuple[Memory, ...] = ()
