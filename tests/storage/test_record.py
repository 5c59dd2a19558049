"""The schema, the walls between books, and the audit chain."""

import asyncio
import datetime as dt
from decimal import Decimal

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import handlers.slack.features  # noqa: F401 (loads every module that defines a table)
from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.bill import Bill
from bot.domain.document import Document
from bot.domain.dossier import Dossier
from bot.domain.money import Money, Rate
from bot.domain.policy import Policy
from bot.domain.vendor import Vendor
from storage import tables
from storage.dossiers import gather
from storage.schema import metadata
from storage.transaction import Job


async def test_the_migrations_build_exactly_the_tables_that_the_code_describes(db):
    async with db.reading() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    assert differences == []


async def test_books_see_nothing_of_each_other(db):
    ours, theirs = await db.create_books("Ours"), await db.create_books("Theirs")
    async with db.write(ours.id) as tx:
        await tx.vendors.put(Vendor(id="v", name="Kestrel Paper", tax_id="GB1", accounts=("12345678",)))
        digest = await tx.files.keep(b"an invoice")

    async with db.read(theirs.id) as tx:
        assert await tx.vendors.get("v") is None
        assert await tx.vendors.named("Kestrel Paper") is None
        assert await tx.vendors.with_tax_id("GB1") is None
        bill = Bill(id="b", vendor_id="v", document=Document(bank_account="12345678"), received=tx.today)
        assert await gather(tx, bill) == Dossier(bill=bill, today=tx.today, policy=tx.policy)
        with pytest.raises(sa.exc.NoResultFound):
            await tx.files.get(digest)


async def test_concurrent_writers_lose_no_update(db):
    books = await db.create_books("Ours")

    async def add_one():
        async with db.write(books.id) as tx:
            await tx.save_books(tx.books.but(policy=Policy(version=tx.policy.version + 1)))
            tx.audit.add(Event.POLICY, "Changed", by=None)

    await asyncio.gather(*(add_one() for _ in range(40)))

    async with db.read(books.id) as tx:
        assert (tx.policy.version, tx.audit.length) == (40, 40)
        await tx.audit.verify()


async def test_a_failed_transaction_leaves_no_record_log_or_job(db):
    books, queued = await db.create_books("Ours"), []
    db.queue.committed = queued.extend

    async def fail():
        async with db.write(books.id) as tx:
            await tx.vendors.put(Vendor(id="v", name="Kestrel Paper"))
            tx.audit.add(Event.VENDOR, "Added", by=None)
            tx.later(Job("anything"))
            raise Refusal("No.")

    with pytest.raises(Refusal):
        await fail()
    async with db.read(books.id) as tx:
        assert (await tx.vendors.count(), tx.audit.length, queued) == (0, 0, [])


async def test_the_rate_of_a_day_is_the_latest_before_it(db):
    books = await db.create_books("Ours")
    async with db.write(books.id) as tx:
        await tx.save_books(books.but(policy=Policy(currency="INR")))
        for month, rate in ((1, "80"), (3, "82.5"), (12, "90")):
            await tx.rates.put(Rate(currency="USD", date=dt.date(2026, month, 1), in_home=Decimal(rate)))
        dollars = Money(amount=Decimal(10), currency="USD")

        assert str(await tx.rates.in_home(dollars, dt.date(2026, 6, 1))) == "₹825.00"
        assert await tx.rates.in_home(dollars, dt.date(2025, 6, 1)) is None
        assert await tx.rates.in_home(dollars.but(currency="EUR"), dt.date(2026, 6, 1)) is None


async def logged(db):
    books = await db.create_books("Ours")
    async with db.write(books.id) as tx:
        for number in range(3):
            tx.audit.add(Event.NOTE, f"Entry {number}", by=None)
    return books


@pytest.mark.parametrize(
    "change", [tables.audit.update().values(body="{}"), tables.audit.delete()], ids=["update", "delete"]
)
async def test_the_database_itself_refuses_to_change_the_log(db, change):
    await logged(db)
    with pytest.raises(sa.exc.DBAPIError, match="append-only"):
        async with db.writing() as connection:
            await connection.execute(change)


@pytest.mark.parametrize(
    ("tampering", "complaint"),
    [
        ("UPDATE audit SET body = replace(body, 'Entry 1', 'Entry X')", "entry 2 has been altered"),
        ("UPDATE audit SET bill_id = 'another' WHERE seq = 3", "entry 3 has been altered"),
        ("DELETE FROM audit WHERE seq = 2", "entry 2 is missing"),
        ("DELETE FROM audit WHERE seq = 3", "does not end as recorded"),
    ],
)
async def test_someone_who_removes_that_guard_is_still_found_out(db, tampering, complaint):
    books = await logged(db)
    guards = ["audit_no_update", "audit_no_delete"] if db.is_sqlite else ["audit_kept ON audit"]
    async with db.writing() as connection:
        for statement in (*(f"DROP TRIGGER {guard}" for guard in guards), tampering):
            await connection.exec_driver_sql(statement)

    async with db.read(books.id) as tx:
        with pytest.raises(Refusal, match=complaint):
            await tx.audit.verify()
