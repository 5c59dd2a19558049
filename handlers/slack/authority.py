"""Roles, tiers, delegation and the pause switch."""

from blocks import policy as screens
from blocks.ids import Action, FormId
from bot.authority import require_insider
from bot.domain.policy import Delegation, Member, Tier
from handlers.desk import policies
from handlers.slack.asks import Ask, Form
from handlers.slack.hub import Hub
from handlers.slack.setup import administered, show_policy


def register(hub: Hub) -> None:
    desk = hub.desk

    @hub.command("/countersign roles", "see and change who decides what: roles, limits and tiers")
    async def show_roles(ask: Ask) -> None:
        require_insider(ask.person)
        await show_policy(hub, ask)

    @hub.action(Action.EDIT_ROLE)
    async def open_role(ask: Ask) -> None:
        await ask.open(screens.role_form((await administered(hub, ask)).policy))

    @hub.form(FormId.ROLE)
    async def save_role(form: Form) -> None:
        person, roles = await hub.directory.person(form.choice("person")), form.choices("roles")
        role = Member(
            id=person.id,
            name=person.name,
            admin="admin" in roles,
            approver="approver" in roles,
            limit=form.amount("limit"),
        )
        await policies.set_role(desk, form.books, person, role if roles else None, form.person)
        await show_policy(hub, form)

    @hub.action(Action.EDIT_TIERS)
    async def open_tiers(ask: Ask) -> None:
        await ask.open(screens.tiers_form((await administered(hub, ask)).policy))

    @hub.form(FormId.TIERS)
    async def save_tiers(form: Form) -> None:
        tiers = tuple(
            Tier(
                above=above, approvals=int(form.choice(f"approvals{n}")), approvers=tuple(form.choices(f"approvers{n}"))
            )
            for n in range(screens.MOST_TIERS)
            if (above := form.amount(f"above{n}")) is not None
        )
        await policies.set_tiers(desk, form.books, tiers, form.person)
        await show_policy(hub, form)

    @hub.action(Action.DELEGATE)
    @hub.command("/countersign delegate", "name a stand-in while you are away")
    async def open_delegation(ask: Ask) -> None:
        require_insider(ask.person)
        await ask.open(screens.delegation_form(ask.person.id, desk.db.clock().date()))

    @hub.form(FormId.DELEGATE)
    async def save_delegation(form: Form) -> None:
        taker = await hub.directory.person(form.choice("taker"))
        delegation = Delegation(
            giver=form.choice("giver"),
            taker=taker.id,
            taker_name=taker.name,
            first_day=form.required_date("first_day"),
            last_day=form.required_date("last_day"),
            limit=form.amount("limit"),
        )
        await policies.delegate(desk, form.books, taker, delegation, form.person)
        await show_policy(hub, form)

    @hub.action(Action.END_DELEGATION)
    async def end_delegation(ask: Ask) -> None:
        await policies.end_delegation(desk, ask.books, ask.ref.id, ask.ref.extra, ask.person)
        await show_policy(hub, ask)

    @hub.command("/countersign pause", "stop all automatic decisions")
    async def pause(ask: Ask) -> None:
        await policies.set_paused(desk, ask.books, True, ask.person)
        await ask.say(
            f"Paused: every invoice goes to a person, until an admin runs {hub.name_of('/countersign')} resume."
        )

    @hub.command("/countersign resume", "start them again")
    async def resume(ask: Ask) -> None:
        await policies.set_paused(desk, ask.books, False, ask.person)
        await ask.say("Automatic decisions have resumed.")
