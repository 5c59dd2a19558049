"""Setting up the books, and changing who may decide what."""

from collections.abc import Callable
from decimal import Decimal

from bot import authority
from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.bill import Bill, Status
from bot.domain.finding import FindingKind
from bot.domain.money import Money, Rate, to_home
from bot.domain.outcome import Outcome
from bot.domain.policy import Delegation, Member, Person, Policy, Tier
from bot.domain.views import LimitPreview
from handlers.desk.bills import RECONSIDERED, reconsider
from handlers.desk.parts import SHOW_BILL, Desk, acting
from storage import channels
from storage.transaction import Tx

# The preview of a limit looks at this many of the latest bills.
PREVIEWED = 2000


async def save_policy(tx: Tx, policy: Policy, text: str, by: Person) -> None:
    before = tx.policy
    policy = policy.but(
        version=before.version + 1,
        delegations=tuple(d for d in policy.delegations if d.last_day >= tx.today and policy.is_approver(d.giver)),
    )
    authority.check_policy(policy)
    await tx.save_books(tx.books.but(policy=policy))
    tx.audit.add(Event.POLICY, text, by=by, policy=policy)
    waiting = [bill for bill in await tx.bills.open() if bill.status is Status.REVIEW][-RECONSIDERED:]
    for bill in waiting:
        tx.later(SHOW_BILL, bill.id)
    if before.currency != policy.currency:
        reconsider(tx, waiting)


async def set_up(
    desk: Desk,
    books_id: str,
    by: Person,
    *,
    companies: tuple[str, ...],
    tax_ids: tuple[str, ...],
    currency: str,
    approvers: list[Person],
    auto_limit: Decimal | None,
) -> None:
    async with acting(desk.db, books_id, by, "set up the books") as tx:
        policy = tx.policy
        authority.require_admin(policy, by)
        amounts_stored = policy.tiers or any(m.limit is not None for m in policy.members) or await tx.rates.exists()
        if policy.currency not in (None, currency) and amounts_stored:
            raise Refusal(f"Limits, tiers or rates are stored in {policy.currency}, so it stays.", field="currency")
        members = {member.id: member.but(approver=False) for member in policy.members}
        for person in approvers:
            _require_eligible(person, "approvers")
            members[person.id] = members.get(person.id, Member(id=person.id, name=person.name)).but(approver=True)
        policy = policy.but(
            companies=companies,
            tax_ids=tax_ids,
            currency=currency,
            auto_limit=auto_limit,
            members=tuple(members.values()),
        )
        if companies:
            await tx.save_books(tx.books.but(name=companies[0]))
        names = ", ".join(person.name for person in approvers)
        await save_policy(
            tx, policy, f"Set up the books: approvers {names}; automatic limit {policy.automatic_limit or 'none'}", by
        )


async def set_limit(desk: Desk, books_id: str, limit: Decimal | None, by: Person) -> None:
    def text(policy: Policy) -> str:
        return f"Set the automatic limit to {policy.automatic_limit or 'none'}"

    await _administer(desk, books_id, by, lambda policy: policy.but(auto_limit=limit), text)


async def set_role(desk: Desk, books_id: str, person: Person, role: Member | None, by: Person) -> None:
    """A role of None takes the person off the books."""

    def change(policy: Policy) -> Policy:
        if role:
            _require_eligible(person, "person")
        others = tuple(member for member in policy.members if member.id != person.id)
        return policy.but(members=(*others, role) if role else others)

    def text(policy: Policy) -> str:
        return f"Made {person.name} {role.title(policy.currency)}" if role else f"Removed {person.name}"

    await _administer(desk, books_id, by, change, text)


async def set_tiers(desk: Desk, books_id: str, tiers: tuple[Tier, ...], by: Person) -> None:
    ordered = tuple(sorted(tiers, key=lambda tier: tier.above))
    await _administer(desk, books_id, by, lambda policy: policy.but(tiers=ordered), lambda _policy: "Set the tiers")


async def set_paused(desk: Desk, books_id: str, paused: bool, by: Person) -> None:
    """Any approver can pull the brake. Only an admin releases it."""
    async with acting(desk.db, books_id, by, "pause" if paused else "resume") as tx:
        if not paused:
            authority.require_admin(tx.policy, by)
        elif not authority.is_admin(tx.policy, by):
            authority.require_approver(tx.policy, by, tx.today)
        await save_policy(
            tx, tx.policy.but(paused=paused), f"{'Paused' if paused else 'Resumed'} automatic decisions", by
        )


async def delegate(desk: Desk, books_id: str, taker: Person, delegation: Delegation, by: Person) -> None:
    async with acting(desk.db, books_id, by, "delegate") as tx:
        giver = _delegator(tx, delegation.giver, by)
        _require_eligible(taker, "taker")
        if taker.id == giver.id:
            raise Refusal("Choose someone else.", field="taker")
        if delegation.last_day < max(delegation.first_day, tx.today):
            raise Refusal("The last day is before the first, or already past.", field="last_day")
        if giver.limit is not None and delegation.limit is not None and delegation.limit > giver.limit:
            raise Refusal(
                f"That is above the limit of {giver.name}, who is {giver.title(tx.policy.currency)}.", field="limit"
            )
        kept = tuple(d for d in tx.policy.delegations if (d.giver, d.taker) != (giver.id, taker.id))
        text = f"{taker.name} stands in for {giver.name} from {delegation.first_day} to {delegation.last_day}"
        await save_policy(tx, tx.policy.but(delegations=(*kept, delegation)), text, by)


async def end_delegation(desk: Desk, books_id: str, giver_id: str, taker_id: str, by: Person) -> None:
    async with acting(desk.db, books_id, by, "end a delegation") as tx:
        giver = _delegator(tx, giver_id, by)
        kept = tuple(d for d in tx.policy.delegations if (d.giver, d.taker) != (giver_id, taker_id))
        await save_policy(tx, tx.policy.but(delegations=kept), f"Ended a delegation from {giver.name}", by)


async def share_books(desk: Desk, books_id: str, channel: str, with_books_id: str, by: Person) -> None:
    """Point a channel that has not been used yet at another channel's books."""
    async with desk.db.read(books_id) as tx:
        authority.require_admin(tx.policy, by)
        if tx.policy.version or await tx.vendors.exists() or await tx.bills.exists():
            raise Refusal("This channel already has records of its own, so it keeps its own books.", field="books")
    async with acting(desk.db, with_books_id, by, "add a channel to the books") as tx:
        authority.require_admin(tx.policy, by)
        await channels.move_here(tx, channel, books_id)
        tx.audit.add(Event.POLICY, f"Added channel {channel} to the books", by=by, policy=tx.policy)


async def preview_limit(desk: Desk, books_id: str, limit: Money, by: Person) -> LimitPreview:
    async with desk.db.read(books_id) as tx:
        authority.require_admin(tx.policy, by)
        bills = await tx.bills.latest_submitted(PREVIEWED)
        rates: dict[str | None, Rate | None] = {}
        for currency in {bill.document.currency for bill in bills}:
            rates[currency] = await tx.rates.on(currency, tx.today)
    value, would = limit.but(amount=Decimal(0)), []
    for bill in filter(_approvable_but_for_the_limit, bills):
        gross = bill.document.gross
        home = to_home(gross, limit.currency, rates[gross.currency]) if gross else None
        if home and home.amount <= limit.amount:
            value += home
            would.append(bill)
    answered = [bill.verdicts[-1].outcome is Outcome.APPROVE for bill in would if bill.verdicts]
    return LimitPreview(
        limit=limit,
        bills=len(bills),
        would_approve=len(would),
        value=value,
        agreed=sum(answered),
        disagreed=len(answered) - sum(answered),
    )


def _approvable_but_for_the_limit(bill: Bill) -> bool:
    if bill.decision is None:
        return False
    only_too_large = [finding.kind for finding in bill.findings] == [FindingKind.OVER_LIMIT]
    return only_too_large or Outcome.APPROVE in (bill.decision.outcome, bill.decision.would_have)


async def _administer(
    desk: Desk, books_id: str, by: Person, change: Callable[[Policy], Policy], text: Callable[[Policy], str]
) -> None:
    async with acting(desk.db, books_id, by, "change the policy") as tx:
        authority.require_admin(tx.policy, by)
        policy = change(tx.policy)
        await save_policy(tx, policy, text(policy), by)


def _delegator(tx: Tx, giver_id: str, by: Person) -> Member:
    authority.require_insider(by)
    if giver_id != by.id:
        authority.require_admin(tx.policy, by)
    giver = tx.policy.member(giver_id)
    if giver is None or not giver.approver:
        raise Refusal("Only an approver has authority to delegate.", field="giver")
    return giver


def _require_eligible(person: Person, field: str) -> None:
    if person.outsider:
        raise Refusal(f"{person.name} is not a full member of this workspace.", field=field)
