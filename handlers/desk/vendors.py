"""Telling vendors apart, and what approvers say about them."""

from rapidfuzz import fuzz, process

from bot.authority import may_decide, require_approver
from bot.domain.audit import Event
from bot.domain.base import Refusal, new_id
from bot.domain.bill import Status
from bot.domain.keys import name_key
from bot.domain.money import Money
from bot.domain.policy import Person
from bot.domain.vendor import Profile, Vendor, account_key
from bot.review.vendors import resembling
from handlers.desk.bills import advance, reconsider_waiting, require_version
from handlers.desk.parts import REMEMBER, Desk, acting
from storage.transaction import Tx

LONGEST_NAME = 200


async def identify(tx: Tx, name: str, tax_id: str | None = None) -> Vendor:
    """The vendor of that name, added if it is new. A similar name is the same vendor only if its tax id is."""
    name = " ".join(name.split())[:LONGEST_NAME]
    if not name_key(name):
        raise Refusal("A vendor's name needs a letter or a digit.", field="vendor")
    if known := await tx.vendors.named(name):
        return known
    ours = {account_key(own) for own in tx.policy.tax_ids}
    registered = await tx.vendors.with_tax_id(tax_id) if tax_id and account_key(tax_id) not in ours else None
    similar = resembling(name, await tx.vendors.names())
    if registered and registered.id == similar:
        vendor = registered.but(aliases=(*registered.aliases, name))
    else:
        vendor = Vendor(id=new_id(), name=name, resembles=registered.id if registered else similar)
    await tx.vendors.put(vendor)
    return vendor


async def suggestions(tx: Tx, typed: str, limit: int = 100) -> dict[str, str]:
    """Names by id, those most like what was typed first, for a person to pick from."""
    names = await tx.vendors.names()
    if not typed.strip():
        return dict(sorted(names.items(), key=lambda item: item[1].casefold())[:limit])
    found = process.extract(typed, names, scorer=fuzz.WRatio, processor=str.casefold, limit=limit, score_cutoff=60)
    return {id: name for name, _score, id in found}


async def known_vendor(tx: Tx, name: str) -> Vendor:
    if vendor := await tx.vendors.named(name):
        return vendor
    close = " or ".join((await suggestions(tx, name, 3)).values())
    raise Refusal(f"No vendor here is called {name}." + (f" Did you mean {close}?" if close else ""), field="vendor")


async def set_profile(tx: Tx, name: str, profile: Profile, by: Person) -> Vendor:
    for field in ("typical_total", "typical_shipping"):
        if (band := getattr(profile, field)) and band[0] > band[1]:
            raise Refusal("The low end of the range is above the high end.", field=field)
    vendor = (await identify(tx, name)).but(profile=profile)
    await tx.vendors.put(vendor)
    tx.audit.add(Event.VENDOR, f"Set the profile of {vendor.name}", by=by, vendor_id=vendor.id, profile=profile)
    await reconsider_waiting(tx, vendor.id, by)
    return vendor


async def edit_profile(desk: Desk, books_id: str, name: str, profile: Profile, by: Person) -> Vendor:
    async with acting(desk.db, books_id, by, "edit a vendor's profile") as tx:
        limit = require_approver(tx.policy, by, tx.today).limit
        if limit is not None and tx.policy.currency:
            await require_within(tx, name, profile, Money(amount=limit, currency=tx.policy.currency))
        return await set_profile(tx, name, profile, by)


async def settle_lookalike(desk: Desk, books_id: str, bill_id: str, shown: int, by: Person, *, same: bool) -> None:
    async with acting(desk.db, books_id, by, "settle a look-alike name", bill_id) as tx:
        bill = await tx.bills.require(bill_id)
        may_decide(tx.policy, by, bill, tx.today)
        require_version(bill, shown)
        vendor = await tx.vendors.require(bill.vendor_id)
        other = await tx.vendors.get(vendor.resembles)
        if other is None:
            raise Refusal(f"Someone has already said who {vendor.name} is.")
        waiting = [open_bill.id for open_bill in await tx.bills.open(vendor.id) if open_bill.status is Status.REVIEW]
        if same:
            await tx.vendors.merge(vendor, into=other)
            tx.later(REMEMBER, other.id)
        else:
            await tx.vendors.put(vendor.but(resembles=None))
        relation = "another name for" if same else "a separate vendor from"
        tx.audit.add(Event.VENDOR, f"{vendor.name} is {relation} {other.name}", by=by, bill=bill)
        for open_bill in await tx.bills.many(waiting):
            await advance(tx, open_bill, status=Status.RECEIVED, verdicts=())


async def require_within(tx: Tx, name: str, profile: Profile, limit: Money) -> None:
    """Calling an amount usual lets it through, so nobody raises a band above what they could approve themselves."""
    known = await tx.vendors.named(name)
    before = known.profile if known else Profile()
    currency = profile.currency or limit.currency
    for field in ("typical_total", "typical_shipping"):
        band = getattr(profile, field)
        if band and (band, currency) != (getattr(before, field), before.currency or limit.currency):
            high = await tx.rates.in_home(Money(amount=band[1], currency=currency), tx.today)
            if high is None or high.amount > limit.amount:
                raise Refusal(f"That may be above your own limit of {limit}.", field=f"{field}_high")
    threshold, earlier = profile.approval_threshold, before.approval_threshold
    if earlier is not None and (threshold is None or threshold > max(earlier, limit.amount)):
        raise Refusal(f"That lifts the threshold above your own limit of {limit}.", field="threshold")
