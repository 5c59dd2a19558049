"""Typing in vendor profiles, orders, receipts and rates."""

from decimal import Decimal

from blocks import records
from blocks.ids import Action, FormId
from bot.authority import require_approver, require_insider
from bot.domain.base import Refusal
from bot.domain.money import Rate
from bot.domain.vendor import Order, Profile, Receipt
from bot.parsing.amounts import parse_amount
from handlers.desk import orders, vendors
from handlers.desk.fields import currency_code, terms_in_days, typed_lines
from handlers.slack.asks import Ask, Form
from handlers.slack.hub import Hub


def register(hub: Hub) -> None:
    desk = hub.desk

    @hub.command("/countersign vendor [NAME]", "set a vendor's usual amounts, terms and threshold")
    async def open_profile(ask: Ask) -> None:
        async with desk.db.read(ask.books) as tx:
            require_approver(tx.policy, ask.person, tx.today)
            known = await tx.vendors.named(ask.text)
            form = records.profile_form(
                known.name if known else ask.text, known.profile if known else Profile(), tx.policy.currency
            )
        await ask.open(form)

    @hub.form(FormId.PROFILE)
    async def save_profile(form: Form) -> None:
        profile = Profile(
            currency=form.required("currency", currency_code),
            typical_total=_range(form, "typical_total"),
            typical_shipping=_range(form, "typical_shipping"),
            terms_days=form.parsed("terms_days", terms_in_days),
            approval_threshold=form.amount("threshold"),
        )
        vendor = await vendors.edit_profile(desk, form.books, form.typed("vendor"), profile, form.person)
        await form.say(f"Saved the profile of {vendor.name}.")

    @hub.command("/countersign order [NUMBER]", "enter a purchase order")
    async def open_order(ask: Ask) -> None:
        require_insider(ask.person)
        async with desk.db.read(ask.books) as tx:
            form = records.order_form(ask.text, tx.policy.currency, tx.today)
        await ask.open(form)

    @hub.form(FormId.ORDER)
    async def save_order(form: Form) -> None:
        order = Order(
            number=form.typed("number"),
            vendor_id="",
            date=form.required_date("date"),
            currency=form.required("currency", currency_code),
            lines=form.required("lines", lambda typed: typed_lines(typed, priced=True)),
            shipping=form.amount("shipping"),
        )
        await orders.enter_order(desk, form.books, form.typed("vendor"), order, form.person)
        await form.say(f"Entered order {order.number}.")

    @hub.command("/countersign receipt [ORDER]", "book goods received, or returned")
    async def open_receipt(ask: Ask) -> None:
        require_insider(ask.person)
        async with desk.db.read(ask.books) as tx:
            form = records.receipt_form(ask.text, await tx.orders.numbered(ask.text), tx.today)
        await ask.open(form)

    @hub.form(FormId.RECEIPT)
    async def save_receipt(form: Form) -> None:
        lines = form.required("lines", lambda typed: typed_lines(typed, priced=False))
        receipt = Receipt(id=form.id, po_number=form.typed("po_number"), date=form.required_date("date"), lines=lines)
        await orders.enter_receipt(desk, form.books, receipt, form.person)
        await form.say(f"Booked the receipt on {receipt.po_number}.")

    @hub.action(Action.ENTER_RATE)
    @hub.command("/countersign rate", "enter an exchange rate")
    async def open_rate(ask: Ask) -> None:
        require_insider(ask.person)
        async with desk.db.read(ask.books) as tx:
            form = records.rate_form(tx.policy.currency, tx.today)
        await ask.open(form)

    @hub.form(FormId.RATE)
    async def save_rate(form: Form) -> None:
        rate = Rate(
            currency=form.required("currency", currency_code),
            date=form.required_date("date"),
            in_home=form.required("rate", _rate),
        )
        await orders.enter_rate(desk, form.books, rate, form.person)
        await form.say(f"Saved the rate for {rate.currency}: {rate.in_home}.")


def _range(form: Form, name: str) -> tuple[Decimal, Decimal] | None:
    low, high = form.amount(name), form.amount(f"{name}_high")
    if low is not None and high is None:
        raise Refusal("Give the high end too.", field=f"{name}_high")
    return None if high is None else (low or Decimal(0), high)


def _rate(typed: str) -> Decimal:
    rate = parse_amount(typed, decimal_mark="." if "." in typed else None)
    if rate <= 0:
        raise Refusal("A rate is above zero.")
    return rate
