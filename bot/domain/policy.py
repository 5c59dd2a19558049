"""Who may decide what in one set of books. Amounts are gross, in the home currency."""

import datetime as dt

from bot.domain.base import Value
from bot.domain.money import Amount, Currency, Money


class Person(Value):
    """Someone acting, as the workspace describes them at that moment."""

    id: str
    name: str
    workspace_admin: bool = False
    # A guest, or a member of another workspace.
    outsider: bool = False


class Member(Value):
    """A person's role in the books. One who is neither admin nor approver is a viewer."""

    id: str
    name: str
    admin: bool = False
    approver: bool = False
    limit: Amount | None = None

    def title(self, currency: str | None) -> str:
        reach = (
            f"up to {Money(amount=self.limit, currency=currency)}"
            if self.limit is not None and currency
            else "with no limit"
        )
        roles = [role for role, held in (("an admin", self.admin), (f"an approver {reach}", self.approver)) if held]
        return " and ".join(roles) or "a viewer"


class Tier(Value):
    """Bills above an amount need this many different approvers, from those named if any are."""

    above: Amount
    approvals: int = 1
    approvers: tuple[str, ...] = ()


class Delegation(Value):
    giver: str
    taker: str
    taker_name: str
    first_day: dt.date
    last_day: dt.date
    limit: Amount | None = None


class Authority(Value):
    """The standing on which someone decides: their own, or one lent to them."""

    person_id: str
    name: str
    limit: Amount | None
    on_behalf_of: str | None = None
    sole_approver: bool = False

    @property
    def holder(self) -> str:
        return self.on_behalf_of or self.person_id


class Policy(Value):
    version: int = 0
    companies: tuple[str, ...] = ()
    tax_ids: tuple[str, ...] = ()
    currency: Currency | None = None
    auto_limit: Amount | None = None
    paused: bool = False
    members: tuple[Member, ...] = ()
    tiers: tuple[Tier, ...] = ()
    delegations: tuple[Delegation, ...] = ()

    @property
    def approvers(self) -> tuple[Member, ...]:
        return tuple(member for member in self.members if member.approver)

    @property
    def automatic_limit(self) -> Money | None:
        if self.auto_limit is None or self.currency is None:
            return None
        return Money(amount=self.auto_limit, currency=self.currency)

    def member(self, person_id: str | None) -> Member | None:
        return next((member for member in self.members if member.id == person_id), None)

    def is_approver(self, person_id: str | None) -> bool:
        return any(member.id == person_id for member in self.approvers)

    def tier(self, home_amount: Amount | None) -> Tier | None:
        """An amount that cannot be put in the home currency takes the highest tier."""
        reached = [tier for tier in self.tiers if home_amount is None or home_amount > tier.above]
        return max(reached, key=lambda tier: tier.above, default=None)


class Books(Value):
    """One team's or legal entity's vendors, policy and records. Its id also names its Hindsight bank."""

    id: str
    name: str
    policy: Policy = Policy()
