"""What every kind of import does alike: keeping count, finding vendors, and confirming their accounts."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

from bot.authority import is_admin, require_approver
from bot.domain.base import new_id
from bot.domain.importing import BadRow
from bot.domain.keys import name_key
from bot.domain.ledger import Codes, VendorCodes
from bot.domain.money import Money
from bot.domain.policy import Person
from bot.domain.vendor import Vendor, account_key, masked
from bot.domain.words import counted
from bot.review.vendors import resembling
from storage import ledger
from storage.transaction import Tx

R = TypeVar("R")
NAMED_IN_A_NOTE = 5

_name_key = lru_cache(maxsize=16_384)(name_key)


@dataclass(frozen=True)
class Run:
    by: Person
    file_name: str
    # False in a preview, which goes through every step but the writing.
    writes: bool
    attests: bool
    left_out: Callable[[BadRow], None]


class Loader(Generic[R]):
    """Takes a file's records a few hundred at a time, each lot in a transaction of its own."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.counts: Counter[str] = Counter()
        # The bank accounts that the file gives for each vendor.
        self.accounts: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._remarks: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._first_rows: dict[int, int] = {}
        self._new_vendors: dict[str, Vendor] = {}
        self._claimed: dict[str, str] = {}

    async def take(self, tx: Tx, records: Sequence[tuple[int, R]]) -> list[R]:
        """Returns the records that are new to the books."""
        raise NotImplementedError

    async def attest(self, tx: Tx, vendor_ids: Sequence[str]) -> None:
        """Called once all the records are in, for the vendors in `accounts`."""

    def own_limit(self, tx: Tx) -> Money | None:
        """A file is no way round the limit of the approver who brings it."""
        if is_admin(tx.policy, self.run.by) or tx.policy.currency is None:
            return None
        limit = require_approver(tx.policy, self.run.by, tx.today).limit
        return None if limit is None else Money(amount=limit, currency=tx.policy.currency)

    @property
    def new_vendors(self) -> int:
        return len(self._new_vendors)

    @property
    def notes(self) -> list[str]:
        notes = []
        for text, names in self._remarks.items():
            rest = len(names) - NAMED_IN_A_NOTE
            listed = ", ".join(list(names)[:NAMED_IN_A_NOTE])
            notes.append(f"{text}: {listed}{f' and {rest:,} more' if rest > 0 else ''}.")
        return notes

    def remark(self, text: str, name: str) -> None:
        self._remarks[text][name] = None

    def leave_out(self, row: int, cause: str) -> None:
        self.run.left_out(BadRow(row=row, cause=cause))

    def repeats(self, row: int, identity: Hashable) -> bool:
        first = self._first_rows.setdefault(hash(identity), row)
        if first != row:
            self.leave_out(row, f"It repeats row {first}.")
        return first != row

    def differs(self, old: Any, new: Any) -> bool:
        """Count one record, and say whether it has to be written."""
        self.counts["new" if old is None else "unchanged" if old == new else "changed"] += 1
        return bool(old != new)

    async def vendor_ids(self, tx: Tx, tax_ids: Mapping[str, str | None]) -> dict[str, str]:
        """Each name's vendor, added if new. An accounting system tells its vendors apart, so none is a look-alike."""
        ids = await ledger.vendor_ids_named(tx, {_name_key(name) for name in tax_ids})
        unknown = {name: tax_id for name, tax_id in tax_ids.items() if _name_key(name) not in ids}
        holders = await ledger.vendors_with_tax_ids(tx, {account_key(one) for one in unknown.values() if one})
        registered = {account_key(vendor.tax_id or ""): vendor for vendor in holders}
        added: dict[str, Vendor] = {}
        for name, tax_id in unknown.items():
            key, holder = _name_key(name), account_key(tax_id or "")
            if key in ids:
                continue
            if holder in registered and resembling(name, {registered[holder].id: registered[holder].name}):
                vendor = registered[holder] = registered[holder].but(aliases=(*registered[holder].aliases, name))
            else:
                vendor = self._new_vendors.setdefault(key, Vendor(id=new_id(), name=name, tax_id=tax_id))
            ids[key], added[vendor.id] = vendor.id, vendor
        if self.run.writes:
            await tx.vendors.put(*added.values())
        return {name: ids[_name_key(name)] for name in tax_ids}

    def is_new(self, name: str) -> bool:
        return _name_key(name) in self._new_vendors

    async def vendors(self, tx: Tx, ids: Iterable[str]) -> dict[str, Vendor]:
        """In a preview, the new ones are in no table."""
        wanted = set(ids)
        new = {vendor.id: vendor for vendor in self._new_vendors.values() if vendor.id in wanted}
        return new | {vendor.id: vendor for vendor in await tx.vendors.many(wanted)}

    async def confirmable(self, tx: Tx, vendors: Iterable[Vendor]) -> dict[str, tuple[str, ...]]:
        """The accounts that attesting confirms for each vendor. A file is no way round a call-back."""
        offered = [(vendor, account) for vendor in vendors for account in self.accounts[vendor.id]]
        holders = await ledger.account_holders(tx, {account for _, account in offered})
        confirmed: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for vendor, account in offered:
            if account in vendor.accounts:
                continue
            which = f"{masked(account)} for {vendor.name}"
            if vendor.accounts:
                self.remark("Not confirmed without a call-back, as another account is on file", which)
            elif account in holders or self._claimed.setdefault(account, vendor.id) != vendor.id:
                self.remark("Not confirmed without a call-back, as another vendor has it too", which)
            else:
                confirmed[vendor.id] += (account,)
        return confirmed

    async def merged_codes(self, tx: Tx, stated: Mapping[str, Codes], *, overwrite: bool) -> set[str]:
        """Remember the vendors' codes. Returns those whose codes this changes."""
        book = ledger.CodeBook(tx)
        known = {found.id: found.codes for found in await book.many(stated)}
        changed = []
        for id, codes in stated.items():
            old = known.get(id, Codes())
            if (new := codes.over(old) if overwrite else old.over(codes)) != old:
                changed.append(VendorCodes(id=id, codes=new))
        if self.run.writes:
            await book.put(*changed)
        return {one.id for one in changed}


def stable_id(*parts: object) -> str:
    """The same each time that a record is imported."""
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:20]


def confirming(accounts: Sequence[str]) -> str:
    return f"{counted(len(accounts), 'bank account')} ({', '.join(map(masked, accounts))})"
