"""Joining a channel, setting up its books, and the automatic limit."""

from decimal import Decimal
from functools import partial

from blocks import policy as screens
from blocks.ids import Action, FormId
from blocks.kit import Block
from bot.authority import require_admin
from bot.domain.money import Money
from bot.domain.policy import Books
from handlers.desk import policies
from handlers.desk.daily import books_open_to
from handlers.desk.fields import currency_code
from handlers.desk.parts import SHOW_BILL
from handlers.slack.asks import Ask, Form
from handlers.slack.events import TAKE_JOIN, Payload, from_inbox
from handlers.slack.histories import hide_from_guests
from handlers.slack.hub import Hub

# Cards queued for redrawing in one transaction, so that clicks get their turn in between.
CARDS_AT_A_TIME = 100


def register(hub: Hub) -> None:
    desk = hub.desk
    from_inbox(hub, TAKE_JOIN, partial(_joined, hub))

    @hub.command("/countersign", "")
    async def show_help(ask: Ask) -> None:
        async with desk.db.read(ask.books) as tx:
            books = tx.books
        await ask.say(screens.help_message(books, hub.purposes))

    @hub.action(Action.SET_UP)
    @hub.command("/countersign setup", "company, home currency, approvers and automatic limit")
    async def open_set_up(ask: Ask) -> None:
        books = await administered(hub, ask)
        can_share = not books.policy.version and ask.channel is not None and bool(await _other_books(hub, ask))
        await ask.open(screens.set_up_form(books, ask.person.id, can_share))

    @hub.form(FormId.SET_UP)
    async def set_up(form: Form) -> Block | None:
        books, currency, limit = (
            await administered(hub, form),
            form.required("currency", currency_code),
            form.amount("auto_limit"),
        )
        preview = None
        if limit is not None and limit != books.policy.auto_limit:
            preview = await policies.preview_limit(
                desk, form.books, Money(amount=limit, currency=currency), form.person
            )
        # With bills to judge it by, a new limit is seen before it is set.
        deferred = preview if preview and preview.bills else None
        await policies.set_up(
            desk,
            form.books,
            form.person,
            companies=_rows(form.typed("companies")),
            tax_ids=_rows(form.typed("tax_ids").replace(",", "\n")),
            currency=currency,
            approvers=[await hub.directory.person(user_id) for user_id in form.choices("approvers")],
            auto_limit=books.policy.auto_limit if deferred else limit,
        )
        if deferred:
            return form.carrying(screens.limit_preview(deferred), limit=str(limit))
        await show_policy(hub, form, "The books are set up. Drop an invoice in the channel to begin.")
        return None

    @hub.action(Action.SHARE_BOOKS)
    async def open_sharing(ask: Ask) -> None:
        await ask.open(screens.share_form(await _other_books(hub, ask)))

    @hub.form(FormId.SHARE_BOOKS)
    async def share(form: Form) -> None:
        await policies.share_books(desk, form.books, str(form.channel), form.choice("books"), form.person)
        await form.say("This channel now shares those books.")

    @hub.action(Action.SET_LIMIT)
    @hub.command("/countersign limit", "preview and set the automatic limit")
    async def open_limit(ask: Ask) -> None:
        books = await administered(hub, ask)
        await ask.open(
            screens.limit_form(books.policy)
            if books.policy.currency
            else screens.set_up_form(books, ask.person.id, False)
        )

    @hub.form(FormId.LIMIT)
    async def preview(form: Form) -> Block | None:
        currency, limit = (await administered(hub, form)).policy.currency, form.amount("auto_limit")
        if limit is None or currency is None:
            await policies.set_limit(desk, form.books, None, form.person)
            await show_policy(hub, form)
            return None
        seen = await policies.preview_limit(desk, form.books, Money(amount=limit, currency=currency), form.person)
        return form.carrying(screens.limit_preview(seen), limit=str(limit))

    @hub.form(FormId.CONFIRM_LIMIT)
    async def set_limit(form: Form) -> None:
        await policies.set_limit(desk, form.books, Decimal(form.data["limit"]), form.person)
        await show_policy(hub, form)


async def administered(hub: Hub, ask: Ask) -> Books:
    """The books, if the person is one of their admins."""
    async with hub.desk.db.read(ask.books) as tx:
        require_admin(tx.policy, ask.person)
        return tx.books


async def show_policy(hub: Hub, ask: Ask, lead: str = "") -> None:
    async with hub.desk.db.read(ask.books) as tx:
        summary = screens.policy_summary(tx.books, tx.today, lead)
    await ask.say(summary)


async def _joined(hub: Hub, key: str, event: Payload) -> None:
    channel = event["channel"]
    books_id = await hub.books_of(channel)
    if books_id is None:
        return
    if event["user"] == hub.directory.bot_user_id:
        async with hub.desk.db.read(books_id) as tx:
            greeting = screens.welcome(tx.books, hub.name_of("/countersign"))
        await hub.poster.show(key, channel, greeting)
    elif await hub.directory.reads_as_outsider(event["user"], max_age=0):
        async with hub.desk.db.write(books_id) as tx:
            bill_ids = await tx.bills.ids_in(channel)
            await hide_from_guests(tx, channel)
        for start in range(0, len(bill_ids), CARDS_AT_A_TIME):
            async with hub.desk.db.write(books_id) as tx:
                for bill_id in bill_ids[start : start + CARDS_AT_A_TIME]:
                    tx.later(SHOW_BILL, bill_id)


async def _other_books(hub: Hub, ask: Ask) -> list[Books]:
    theirs = await books_open_to(hub.desk.db, ask.person)
    return [books for books in theirs if books.id != ask.books and books.policy.version]


def _rows(typed: str) -> tuple[str, ...]:
    return tuple(row.strip() for row in typed.splitlines() if row.strip())
