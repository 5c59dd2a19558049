"""Set-up, roles, tiers and delegation on screen."""

import datetime as dt
from collections.abc import Mapping, Sequence
from decimal import Decimal

from blocks.forms import checkboxes, date_input, modal, people_input, person_input, select, text_input
from blocks.ids import Action, FormId
from blocks.kit import Block, Message, Ref, actions, bold, button, context, header, rich, section, some
from bot.domain.money import Money
from bot.domain.policy import Books, Policy, Tier
from bot.domain.views import LimitPreview
from bot.domain.words import counted, day

MOST_TIERS = 3


def welcome(books: Books, command: str) -> Message:
    text = "Drop an invoice or a quote in this channel and I will check it. I approve; I never pay."
    if books.policy.approvers:
        return Message(f"{text} {command} lists what else I can do.")
    ask = "First, a workspace admin needs to tell me who you are and who approves. It takes a minute."
    return Message(text, [section(f"{text}\n{ask}"), actions(_set_up_button(books))])


def help_message(books: Books, usage: Mapping[str, str]) -> Message:
    lines = [part for name, purpose in usage.items() if purpose for part in (bold(name), f"  {purpose}\n")]
    lead = f"Drop an invoice or a quote in the channel to have it checked. These are the books of {books.name}."
    return Message(lead, [section(lead), rich(*lines), actions(_set_up_button(books))])


def set_up_form(books: Books, admin_id: str, can_share: bool) -> Block:
    policy = books.policy
    names = "One a line. A bill addressed to anyone else goes to a person."
    limit = "The most that I may approve alone. Leave it empty, and I only say what I would have done."
    blocks = [
        text_input("companies", "Company names", "\n".join(policy.companies), lines=True, longest=1000, hint=names),
        text_input("tax_ids", "Tax ids", "\n".join(policy.tax_ids), optional=True, lines=True, longest=1000),
        text_input("currency", "Home currency", policy.currency, hint="Such as: INR, USD or EUR"),
        people_input("approvers", "Approvers", [member.id for member in policy.approvers] or [admin_id]),
        text_input("auto_limit", "Automatic limit", policy.auto_limit, optional=True, hint=limit),
    ]
    if can_share:
        share = button("Share books", Action.SHARE_BOOKS, Ref(books.id))
        blocks.append(section("Or use the vendors, rules and approvers of another channel.", share))
    return modal("Set up Countersign", blocks, form=FormId.SET_UP)


def share_form(others: Sequence[Books]) -> Block:
    choice = select("books", "Books", {books.id: books.name for books in others})
    warning = context("Everyone in this channel will be able to see those books' vendor history.")
    return modal("Share books", [choice, warning], form=FormId.SHARE_BOOKS)


def limit_form(policy: Policy) -> Block:
    hint = "Next you will see what it would have approved so far. Leave it empty to make nothing automatic."
    limit = text_input("auto_limit", "Automatic limit", policy.auto_limit, optional=True, hint=hint)
    return modal("Automatic limit", [limit], form=FormId.LIMIT, submit="Preview")


def limit_preview(preview: LimitPreview) -> Block:
    answered = preview.agreed + preview.disagreed
    would = f"Of the latest {counted(preview.bills, 'bill')}, I would have approved {preview.would_approve:,} alone"
    agreed = f"Of those, people approved {preview.agreed:,}, and held or rejected {preview.disagreed:,}."
    blocks = [
        header(f"With a limit of {preview.limit}"),
        section(f"{would}, worth {preview.value}.\n{agreed if answered else 'People have answered none of those.'}"),
    ]
    return modal("Automatic limit", blocks, form=FormId.CONFIRM_LIMIT, submit="Set the limit")


def no_limit_yet(books_id: str) -> Message:
    text = "I have learnt that, but no automatic limit is set, so I will keep asking. An admin can set one."
    return Message(text, [section(text, button("Set a limit", Action.SET_LIMIT, Ref(books_id), style="primary"))])


def policy_summary(books: Books, today: dt.date, lead: str = "") -> Message:
    policy, ref = books.policy, Ref(books.id)
    limit = f"Automatic limit: {policy.automatic_limit}." if policy.automatic_limit else "No automatic limit is set."
    people = [f"{member.name} is {member.title(policy.currency)}." for member in policy.members]
    lines = [limit + (" Automatic decisions are paused." if policy.paused else ""), *some(people, 25)]
    lines += [_tier(tier, policy) for tier in policy.tiers]
    blocks = [header(f"Who decides for {books.name}"), section("\n".join([*filter(None, [lead]), *lines]))]
    for delegation in policy.delegations[:10]:
        giver = policy.member(delegation.giver)
        if giver and delegation.last_day >= today:
            cap = f", up to {_money(delegation.limit, policy)}" if delegation.limit is not None else ""
            days = f"{day(delegation.first_day, today)} to {day(delegation.last_day, today)}"
            end = button("End it", Action.END_DELEGATION, Ref(books.id, giver.id, extra=delegation.taker))
            blocks.append(section(f"{delegation.taker_name} stands in for {giver.name}, {days}{cap}.", end))
    changes = {
        "Set a limit": Action.SET_LIMIT,
        "Change a role": Action.EDIT_ROLE,
        "Edit tiers": Action.EDIT_TIERS,
        "Delegate": Action.DELEGATE,
        "Enter a rate": Action.ENTER_RATE,
    }
    return Message(
        lead or limit, [*blocks, actions(*(button(label, action, ref) for label, action in changes.items()))]
    )


def role_form(policy: Policy) -> Block:
    roles = {
        "admin": "Admin: sets policy and imports",
        "approver": "Approver: decides and teaches",
        "viewer": "Viewer: sees the queue and figures",
    }
    blocks = [
        person_input("person", "Person"),
        checkboxes("roles", "Roles", roles),
        text_input(
            "limit", "Approval limit", optional=True, hint=f"In {policy.currency}, with tax. Empty means no limit."
        ),
        context("This replaces the person's present roles. Tick none to take them off the books."),
    ]
    return modal("Change a role", blocks, form=FormId.ROLE)


def tiers_form(policy: Policy) -> Block:
    blocks = [context(f"By total with tax, in {policy.currency}. Below the first tier, any one approver decides.")]
    for n in range(MOST_TIERS):
        tier = policy.tiers[n] if n < len(policy.tiers) else None
        counts = {"1": "One approver", "2": "Two different approvers"}
        blocks += [
            text_input(f"above{n}", f"Tier {n + 1}: above", tier and tier.above, optional=True),
            select(f"approvals{n}", f"Tier {n + 1}: needs", counts, str(tier.approvals) if tier else "2"),
            people_input(f"approvers{n}", f"Tier {n + 1}: only from", tier.approvers if tier else (), optional=True),
        ]
    return modal("Tiers", blocks, form=FormId.TIERS)


def delegation_form(giver_id: str, today: dt.date) -> Block:
    blocks = [
        person_input("giver", "Approver who is away", giver_id),
        person_input("taker", "Stand-in", hint="They can never decide an invoice that either of the two submitted."),
        date_input("first_day", "First day", today),
        date_input("last_day", "Last day"),
        text_input("limit", "Limit", optional=True, hint="Empty means the approver's own."),
    ]
    return modal("Delegate", blocks, form=FormId.DELEGATE)


def _set_up_button(books: Books) -> Block:
    return button("Set up", Action.SET_UP, Ref(books.id), style=None if books.policy.approvers else "primary")


def _tier(tier: Tier, policy: Policy) -> str:
    names = ", ".join(member.name for member in policy.members if member.id in tier.approvers)
    return (
        f"Above {_money(tier.above, policy)}: {counted(tier.approvals, 'approver')}{' from ' + names if names else ''}."
    )


def _money(amount: Decimal, policy: Policy) -> object:
    return Money(amount=amount, currency=policy.currency) if policy.currency else amount
