"""Previewing and importing a file. A preview takes the same steps as the import, and writes nothing."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from bot.authority import is_admin, require_admin, require_insider
from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.bill import Status
from bot.domain.finding import FindingKind
from bot.domain.importing import BadRow, ImportReport, Subject
from bot.domain.ledger import Count
from bot.domain.masking import mask_accounts
from bot.domain.policy import Person, Policy
from bot.ledger.records import BillRecord, OrderRecord
from bot.ledger.source import Found, Source
from handlers.desk.bills import reconsider
from handlers.desk.loaders import DeliveryLoader, OrderLoader, RateLoader, ReceiptLoader, VendorLoader
from handlers.desk.loading import Loader, Run
from handlers.desk.parts import acting
from handlers.desk.past_bills import BillLoader
from storage.database import Database
from storage.transaction import Tx

# Records in one transaction: few enough that a click, which waits for it, is still answered in time.
LOT = 400
DELIVERY_LOT = 50
# Another process tries SQLite's lock only ten times a second, and could miss every shorter gap.
SECONDS_BEFORE_A_PAUSE, PAUSE = 0.5, 0.11
EXAMPLES = 3
BAD_ROWS_KEPT = 10

_LOADERS: dict[Subject, type[Loader[Any]]] = {
    Subject.VENDORS: VendorLoader,
    Subject.ORDERS: OrderLoader,
    Subject.RECEIPTS: ReceiptLoader,
    Subject.BILLS: BillLoader,
    Subject.DELIVERIES: DeliveryLoader,
    Subject.RATES: RateLoader,
}
# What a waiting bill may have been waiting for. Orders and receipts reconsider their own bills.
_ANSWERED_BY = {
    Subject.RATES: (FindingKind.NO_RATE,),
    Subject.VENDORS: (FindingKind.FIRST_ACCOUNT,),
    Subject.BILLS: tuple(FindingKind),
}


async def _unwatched(row: int, rows: int) -> None:
    """Nobody is shown the progress."""


@dataclass(frozen=True)
class Request:
    subject: Subject
    file_name: str
    content: bytes
    by: Person
    answers: Mapping[str, str] = field(default_factory=dict)
    attest: bool = False
    # Told the row reached and the last row, after each transaction.
    progress: Callable[[int, int], Awaitable[None]] = _unwatched
    # Told of every row that is left out; the report keeps only the first few.
    left_out: Callable[[BadRow], object] = id


def require_bookkeeper(policy: Policy, person: Person) -> None:
    require_insider(person)
    if not (is_admin(policy, person) or policy.is_approver(person.id)):
        raise Refusal("Only an admin or an approver of these books can do that.")


def require_importer(policy: Policy, person: Person, subject: Subject, *, attest: bool = False) -> str:
    """Returns the home currency. Rates move bills between tiers, and attesting stands in for approvals."""
    require_bookkeeper(policy, person)
    if attest or subject is Subject.RATES:
        require_admin(policy, person)
    if attest and subject not in (Subject.BILLS, Subject.VENDORS):
        raise Refusal("Only past bills, and vendors' bank accounts, can be attested.")
    if policy.currency is None:
        raise Refusal("Set these books up first: an import needs their home currency.")
    return policy.currency


async def open_source(db: Database, books_id: str, request: Request) -> Source:
    async with acting(db, books_id, request.by, f"import {request.subject.plural}") as tx:
        home = require_importer(tx.policy, request.by, request.subject, attest=request.attest)
    return await asyncio.to_thread(Source, request.content, request.subject, request.answers, home)


async def preview(db: Database, books_id: str, request: Request, source: Source) -> ImportReport:
    if source.report.questions:
        return source.report
    return await _Import(db, books_id, request, source, writes=False).run()


async def write(db: Database, books_id: str, request: Request, source: Source) -> ImportReport:
    """An import that is cut short keeps what it has written, and is finished by running it again."""
    if source.report.questions:
        raise Refusal(source.report.questions[0].text)
    return await _Import(db, books_id, request, source, writes=True).run()


class _Import:
    def __init__(self, db: Database, books_id: str, request: Request, source: Source, *, writes: bool) -> None:
        self._db, self._books_id, self._request, self._source, self._writes = db, books_id, request, source, writes
        run = Run(request.by, request.file_name, writes, request.attest, self._leave_out)
        self._loader = _LOADERS[request.subject](run)
        self._bad_rows: list[BadRow] = []
        self._bad = 0
        self._examples: list[str] = []
        self._added = Count()
        self._logged = False
        self._held = 0.0

    async def run(self) -> ImportReport:
        request, loader = self._request, self._loader
        rows = self._source.records()
        size = DELIVERY_LOT if request.subject is Subject.DELIVERIES else LOT
        while lot := await asyncio.to_thread(_next_lot, rows, size):
            for bad in lot:
                if isinstance(bad, BadRow):
                    self._leave_out(bad)
            async with self._transaction() as tx:
                added = await loader.take(tx, [(one.row, one.record) for one in lot if isinstance(one, Found)])
                await self._log_start(tx)
            self._examples += map(str, added[: EXAMPLES - len(self._examples)])
            self._added += Count.of(one.amount for one in added if isinstance(one, BillRecord | OrderRecord))
            await request.progress(max(one.row for one in lot), self._source.last_row)
        vendor_ids = iter(list(loader.accounts))
        while some := list(islice(vendor_ids, LOT // 4)):
            async with self._transaction() as tx:
                await loader.attest(tx, some)
                await self._log_start(tx)
        report = self._report()
        if self._logged:
            async with self._transaction() as tx:
                await self._finish(tx, report)
        return report

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[Tx]:
        started = time.monotonic()
        async with (self._db.write if self._writes else self._db.read)(self._books_id) as tx:
            yield tx
        self._held += time.monotonic() - started
        if self._writes and self._db.is_sqlite and self._held > SECONDS_BEFORE_A_PAUSE:
            self._held = 0.0
            await asyncio.sleep(PAUSE)

    def _leave_out(self, bad: BadRow) -> None:
        # A cause quotes the cell, which may be an account in the wrong column.
        bad = bad.but(cause=mask_accounts(bad.cause))
        self._request.left_out(bad)
        self._bad += 1
        self._bad_rows = sorted([*self._bad_rows, bad], key=lambda one: one.row)[:BAD_ROWS_KEPT]

    async def _log_start(self, tx: Tx) -> None:
        """With the first change, so that the log shows an import that was cut short, and not one that did nothing."""
        counts, request = self._loader.counts, self._request
        changes = counts["new"] or counts["changed"] or (request.attest and counts["attestable"])
        if self._writes and changes and not self._logged:
            self._logged = True
            text = f"Began importing {request.subject.plural} from {request.file_name}"
            sha256 = hashlib.sha256(request.content).hexdigest()
            columns = {column.key: column.heading for column in self._source.report.columns if column.heading}
            tx.audit.add(Event.IMPORT, text, by=request.by, sha256=sha256, columns=columns, attest=request.attest)

    async def _finish(self, tx: Tx, report: ImportReport) -> None:
        request = self._request
        text = f"Imported {request.file_name}{', attested' if request.attest else ''}: {report.outcome}"
        tx.audit.add(Event.IMPORT, text, by=request.by, new=report.new)
        if kinds := _ANSWERED_BY.get(request.subject):
            waiting = [bill for bill in await tx.bills.open() if bill.status is Status.REVIEW and bill.has(*kinds)]
            every_vendor = request.subject is Subject.RATES
            reconsider(tx, [bill for bill in waiting if every_vendor or bill.vendor_id in self._loader.accounts])

    def _report(self) -> ImportReport:
        counts, report = self._loader.counts, self._source.report
        return report.but(
            notes=(*report.notes, *self._loader.notes),
            examples=tuple(self._examples),
            new=counts["new"],
            changed=counts["changed"],
            unchanged=counts["unchanged"],
            new_vendors=self._loader.new_vendors,
            totals=self._added.totals,
            bad_rows=tuple(self._bad_rows),
            bad=self._bad,
            attestable=counts["attestable"],
            attested=self._request.attest,
            written=self._writes,
        )


def _next_lot(rows: Iterator[Found | BadRow], size: int) -> list[Found | BadRow]:
    return list(islice(rows, size))
