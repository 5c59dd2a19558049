"""Listing, accepting, editing and revoking rules."""

from decimal import Decimal

from blocks import rules
from blocks.ids import Action, FormId
from blocks.policy import no_limit_yet
from bot.authority import require_approver
from bot.domain.base import Refusal
from bot.domain.money import Money
from bot.domain.outcome import Outcome
from bot.domain.rule import Rule, Terms
from handlers.desk import learning, notes, vendors
from handlers.desk.fields import positive_amount
from handlers.slack.asks import Ask, Form
from handlers.slack.hub import Hub


def register(hub: Hub) -> None:
    desk = hub.desk

    @hub.command("/countersign rules [VENDOR]", "list, edit and revoke what has been taught")
    async def list_rules(ask: Ask) -> None:
        async with desk.db.read(ask.books) as tx:
            named = await tx.vendors.named(ask.text) if ask.text else None
            wanted = [named.id] if named else list(await vendors.suggestions(tx, ask.text, 5)) if ask.text else None
            unanswered, today = await tx.memories.open_notes(), tx.today
        views = await learning.standing_rules(desk, ask.books, ask.person, wanted)
        theirs = [note for note in unanswered if wanted is None or note.vendor_id in wanted]
        await ask.say(rules.rule_list(ask.books, views, theirs, today, f"{hub.name_of('/countersign')} rules"))

    @hub.action(Action.ACCEPT_RULE)
    async def accept(ask: Ask) -> None:
        revision, stated = ask.ref.extra.split(" ", 1)
        await _made(
            hub,
            ask,
            await notes.accept_offer(
                desk, ask.books, ask.ref.id, revision, Terms.model_validate_json(stated), ask.person
            ),
        )

    @hub.action(Action.EDIT_RULE)
    async def open_form(ask: Ask) -> None:
        async with desk.db.read(ask.books) as tx:
            require_approver(tx.policy, ask.person, tx.today)
            rule = await tx.rules.require(ask.ref.id)
            vendor = await tx.vendors.require(rule.vendor_id)
            currency = vendor.profile.currency or tx.policy.currency
        await ask.open(rules.rule_form(rule, vendor.name), terms=rule.terms.model_dump(mode="json"), currency=currency)

    @hub.form(FormId.RULE)
    async def saved(form: Form) -> None:
        terms = edited(Terms.model_validate(form.data["terms"]), form, form.data["currency"])
        await _made(hub, form, await learning.edit_rule(desk, form.books, form.ref.id, terms, form.person))

    @hub.action(Action.REVOKE_RULE)
    async def revoke(ask: Ask) -> None:
        rule, bills = await learning.revoke_rule(desk, ask.books, ask.ref.id, ask.person)
        await ask.say(rules.revoked(rule, bills))
        if len(bills) > rules.MOST_BILLS:
            listing = "\n".join(
                f"{bill.received}  {bill.title}  {bill.document.gross}  {bill.batch or ''}" for bill in bills
            )
            await hub.poster.upload(
                "decided-by-the-rule.txt", listing.encode(), await hub.directory.direct_channel(ask.person.id)
            )


def edited(terms: Terms, form: Form, currency: str | None, number: int = 0) -> Terms:
    """The terms with the bounds that are in the form."""
    approving = terms.outcome is Outcome.APPROVE
    earlier = terms.max_amount if approving else terms.above_amount
    currency = earlier.currency if earlier else currency
    percent, amount = form.parsed(f"percent{number}", _percent), form.amount(f"amount{number}")
    if amount is not None and currency is None:
        raise Refusal("The invoice's currency is not known, so an amount would mean nothing.", field=f"amount{number}")
    money = Money(amount=amount, currency=currency) if amount is not None and currency else None
    return (
        terms.but(max_percent=percent, max_amount=money)
        if approving
        else terms.but(above_percent=percent, above_amount=money)
    )


def _percent(typed: str) -> Decimal:
    return positive_amount(typed.removesuffix("%"))


async def _made(hub: Hub, ask: Ask, rule: Rule) -> None:
    await ask.say(f"The rule is in force: {rule.terms.words}")
    async with hub.desk.db.read(ask.books) as tx:
        unlimited = tx.policy.auto_limit is None
    if unlimited:
        await ask.say(no_limit_yet(ask.books))
