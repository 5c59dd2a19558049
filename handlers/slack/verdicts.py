"""The buttons that answer a card."""

from blocks import policy, rules
from blocks import verdicts as forms
from blocks.ids import Action, FormId
from blocks.kit import Block
from bot.domain.outcome import Outcome
from handlers.desk import learning, vendors, verdicts
from handlers.desk.verdicts import Answer
from handlers.slack.asks import Ask, Form
from handlers.slack.cards import current_view
from handlers.slack.hub import Hub, Listener
from handlers.slack.rules import edited


def register(hub: Hub) -> None:
    desk = hub.desk

    def opens_form(outcome: Outcome | None, *, teach: bool = False) -> Listener:
        async def open_form(ask: Ask) -> None:
            await verdicts.check_may_answer(desk, ask.books, ask.ref.id, ask.ref.version, outcome, ask.person)
            view = await current_view(hub, ask.books, ask.ref.id)
            await ask.open(forms.verdict_form(view, outcome, teach=teach), outcome=outcome, teach=teach)

        return open_form

    hub.action(Action.APPROVE_WITH_NOTE)(opens_form(Outcome.APPROVE))
    hub.action(Action.APPROVE_AND_TEACH)(opens_form(Outcome.APPROVE, teach=True))
    hub.action(Action.HOLD)(opens_form(Outcome.HOLD))
    hub.action(Action.REJECT)(opens_form(Outcome.REJECT))
    hub.action(Action.OVERTURN)(opens_form(None))

    @hub.action(Action.APPROVE)
    async def approve(ask: Ask) -> None:
        await _give(hub, ask, Answer(outcome=Outcome.APPROVE))

    @hub.form(FormId.VERDICT)
    async def answered(form: Form) -> Block | None:
        answer = Answer(
            outcome=Outcome(form.data["outcome"] or form.choice("outcome")),
            note=form.typed("note"),
            teach=form.data["teach"] or form.choice("scope") == forms.TEACH,
            hold_until=form.date("hold_until"),
        )
        if answer.teach:
            await verdicts.check_may_answer(
                desk, form.books, form.ref.id, form.ref.version, answer.outcome, form.person
            )
            if proposed := await learning.proposal(desk, form.books, form.ref.id, answer.outcome, answer.note):
                view = await current_view(hub, form.books, form.ref.id)
                # Slack carries 3,000 characters between forms, and the note may need a third of them.
                terms = tuple(each.but(unchecked=tuple(c[:100] for c in each.unchecked[:1])) for each in proposed)
                carried = answer.but(terms=terms).model_dump(mode="json", exclude_defaults=True)
                return form.carrying(forms.teach_form(view, answer.outcome, answer.note, proposed), answer=carried)
        await _give(hub, form, answer)
        return None

    @hub.form(FormId.TEACH)
    async def taught(form: Form) -> None:
        answer = Answer.model_validate(form.data["answer"])
        currency = (await current_view(hub, form.books, form.ref.id)).bill.document.currency
        terms = tuple(edited(each, form, currency, number) for number, each in enumerate(answer.terms))
        await _give(hub, form, answer.but(terms=terms))

    @hub.action(Action.CALL_BACK)
    async def open_call_back(ask: Ask) -> None:
        await verdicts.check_may_answer(desk, ask.books, ask.ref.id, ask.ref.version, None, ask.person)
        await ask.open(forms.call_back_form(await current_view(hub, ask.books, ask.ref.id)))

    @hub.form(FormId.CALL_BACK)
    async def called_back(form: Form) -> None:
        await verdicts.record_call_back(
            desk, form.books, form.ref.id, form.ref.version, form.typed("spoke_to"), form.person
        )

    @hub.action(Action.SAME_VENDOR)
    async def same_vendor(ask: Ask) -> None:
        await vendors.settle_lookalike(desk, ask.books, ask.ref.id, ask.ref.version, ask.person, same=True)

    @hub.action(Action.SEPARATE_VENDOR)
    async def separate_vendor(ask: Ask) -> None:
        await vendors.settle_lookalike(desk, ask.books, ask.ref.id, ask.ref.version, ask.person, same=False)


async def _give(hub: Hub, ask: Ask, answer: Answer) -> None:
    answered = await verdicts.give_verdict(hub.desk, ask.books, ask.ref.id, ask.ref.version, answer, ask.person)
    bill = answered.bill
    if answered.verdict.overturned and bill.batch:
        await ask.say(
            f"🚨 {bill.title} was already exported in batch {bill.batch}. Stop or reverse it in your accounting tool."
        )
    if answer.teach and not answered.limit_is_set:
        await ask.say(policy.no_limit_yet(ask.books))
    elif answer.teach and not answer.terms:
        await ask.say(
            "Your answer is remembered, but makes no rule: nothing here is an exception that a rule may cover."
        )
    if answered.offer:
        await ask.say(
            rules.rule_offer(ask.books, answered.verdict.id, bill.document.vendor or "This vendor", answered.offer)
        )
