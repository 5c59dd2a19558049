"""A backup taken while the bot runs, and the bot that is restored from it."""

import argparse

import pytest
import sqlalchemy as sa

from benchmarks.rig import open_rig
from bot.domain.base import Refusal
from bot.domain.bill import Origin, Thread
from bot.domain.submission import Submission
from bot.memory.bank import Banks
from handlers.app import open_record
from handlers.cli import restore
from handlers.cli.backup import back_up
from handlers.demo.papers import invoice_pdf
from handlers.desk.intake import enter_bill
from handlers.settings import Settings
from handlers.slack.events import TAKE_FILE
from storage import backup, inbox
from tests.databases import empty_database
from tests.office import an_invoice


async def contents(db):
    async with db.reading() as connection:
        return {t.name: sorted(map(repr, await connection.execute(sa.select(t)))) for t in backup.kept_tables()}


async def restored(file, settings, monkeypatch):
    monkeypatch.setattr(Settings, "from_environment", lambda: settings)
    assert await restore.run(argparse.Namespace(file=file)) == 0


async def decisions(rig):
    """What the bot makes of a usual bill, of one with high shipping, and of a copy of the first that it saw."""
    bills = [
        an_invoice(70_500, number="INV-2", days_ago=30),
        an_invoice(69_000, 19_000, number="INV-3"),
        an_invoice(number="INV-1", days_ago=60),
    ]
    return [(await (await rig.upload(bill)).answer()).text for bill in bills]


async def test_a_restored_bot_decides_as_the_old_one_did_and_finishes_its_work(hindsight, tmp_path, monkeypatch):
    async with open_rig(hindsight=hindsight, patience=15, timeout=40) as rig:
        server = await rig.serve()
        await rig.set_up()
        await rig.approve(an_invoice(number="INV-1", days_ago=60))
        await back_up(rig.db, tmp_path / "running")
        before = await decisions(rig)
        await server.stop()
        assert [text.split(" · ")[0] for text in before] == [
            "Approved automatically",
            "Needs review",
            "Rejected automatically",
        ]

        async with Banks(hindsight.url, hindsight.api_key) as banks:
            await banks.empty(rig.books)
        with empty_database(tmp_path) as halfway, empty_database(tmp_path) as final:
            # A copy with work in hand: an event that was acknowledged and no more, and a bill that is undecided.
            rig.slack.faults.lose_events = True
            rig.channel.messages.clear()
            unread = await rig.upload(an_invoice(vendor="Kestrel Paper"))
            undecided = await rig.priya.says(rig.channel, "From Lantern Freight")
            rig.channel.messages.clear()
            rig.slack.faults.lose_events = False
            async with open_record(Settings(database_url=halfway)) as db:
                await restore.restore(db, tmp_path / "running")
                place = {"channel": rig.channel.id, "thread": unread.ts}
                event = place | {"ts": unread.ts, "user": rig.priya.id, "file": unread.payload()["files"][0]}
                await inbox.store(db, "unread", event, TAKE_FILE, **place)
                async with db.write(rig.books) as tx:
                    sent = Submission(key="undecided", thread=Thread(channel=rig.channel.id, ts=undecided.ts))
                    await enter_bill(tx, an_invoice(vendor="Lantern Freight"), sent, Origin.FILE)
                await back_up(db, tmp_path / "busy")

            rig.settings = rig.settings.model_copy(update={"database_url": final})
            await restored(tmp_path / "busy", rig.settings, monkeypatch)
            server = await rig.serve()
            await unread.answer("Needs review", "Kestrel Paper")
            await undecided.answer("Needs review", "Lantern Freight")
            assert await decisions(rig) == before
            await server.stop()


@pytest.fixture
async def record(database_url):
    async with open_record(Settings(database_url=database_url)) as db:
        books = await db.create_books("Meridian")
        async with db.write(books.id) as tx:
            sent = Submission(key="key", file_hash=await tx.files.keep(invoice_pdf(an_invoice())))
            await enter_bill(tx, an_invoice(), sent, Origin.FILE)
        yield db


async def test_every_table_comes_back_as_it_was_from_a_private_file(record, tmp_path):
    await back_up(record, tmp_path / "backup")

    with empty_database(tmp_path) as url:
        async with open_record(Settings(database_url=url)) as db:
            await restore.restore(db, tmp_path / "backup")
            assert await contents(db) == await contents(record)
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600


async def test_a_backup_leaves_out_no_table_that_the_migrations_make(db):
    async with db.reading() as connection:
        made = await connection.run_sync(lambda sync: sa.inspect(sync).get_table_names())

    assert {table.name for table in backup.kept_tables()} == set(made) - {"alembic_version", "workers"}


async def test_nothing_is_overwritten_and_a_damaged_backup_restores_nothing(record, tmp_path):
    file = tmp_path / "backup"
    await back_up(record, file)
    with pytest.raises(Refusal, match="already there"):
        await back_up(record, file)
    with pytest.raises(Refusal, match="already holds books"):
        await restore.restore(record, file)

    whole = file.read_bytes()
    damaged = {
        whole[: len(whole) // 2]: "cut short",
        whole[:8192] + bytes(len(whole) - 8192): "damaged|malformed",
        b"vendor,total\n": "not a Countersign backup",
    }
    async with open_record(Settings(home=tmp_path / "new")) as db:
        for data, cause in damaged.items():
            file.write_bytes(data)
            with pytest.raises(Refusal, match=cause):
                await restore.restore(db, file)
        assert await db.all_books() == []
