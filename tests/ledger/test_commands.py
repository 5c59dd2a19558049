import asyncio
import datetime as dt
import sqlite3

import pytest

from bot.domain.audit import Event
from bot.domain.bill import Origin, Status
from bot.domain.document import Document
from bot.domain.policy import Member, Policy
from bot.domain.submission import Submission
from handlers.app import open_record
from handlers.cli import main
from handlers.desk.intake import enter_bill
from handlers.jobs.inline import InlineQueue
from handlers.settings import Settings
from storage.audit import chained


@pytest.fixture
async def countersign(tmp_path, monkeypatch, capsys):
    """Runs a command on books that hold one approved bill, from a vendor named like a formula."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COUNTERSIGN_HOME", str(tmp_path))
    monkeypatch.delenv("DATABASE_URL", raising=False)
    async with open_record(Settings(home=tmp_path), queue=InlineQueue()) as db:
        books = await db.create_books("Acme")
        async with db.write(books.id) as tx:
            members = (Member(id="U1", name="Meera", approver=True),)
            await tx.save_books(books.but(policy=Policy(currency="USD", members=members)))
            document = Document(vendor="=1+1", number="A-1", date=dt.date(2020, 7, 1), currency="USD", total=480)
            bill = (await enter_bill(tx, document, Submission(key="a"), Origin.TYPED)).but(status=Status.APPROVED)
            await tx.bills.put(bill)
            tx.audit.add(Event.VERDICT, "Approved A-1", by=None, bill=bill)

    async def run(line, status=0):
        assert await asyncio.to_thread(main, line.split()) == status
        return "".join(capsys.readouterr())

    return run


async def test_an_import_asks_then_previews_then_writes(countersign, tmp_path):
    (tmp_path / "bills.csv").write_text("Firma,No,Date,Total\nAlder,1,03/04/2020,10\nAlder,2,03/05/2020,ten\n")
    asked = await countersign("import bills bills.csv --yes", status=1)
    assert "--column vendor='Firma'" in asked
    assert "--dates 'day-first'  (3 April 2020)" in asked

    line = "import bills bills.csv --column vendor=Firma --dates day-first --left-out bad.csv"
    assert "Nothing was written" in await countersign(line)
    assert "“ten” is not an amount" in (tmp_path / "bad.csv").read_text("utf-8")
    assert "1 past bill added ($10.00)" in await countersign(f"{line} --yes --attest")
    assert "1 already on the books" in await countersign(f"{line} --yes")
    assert "Ready to export: 1 bill, $480.00" in await countersign("export csv --preview")


async def test_a_batch_is_written_once_and_can_be_fetched_again(countersign, tmp_path):
    assert "No approved bill" in await countersign("export csv --through 2020-06-30")
    assert "No expense account" in await countersign("export quickbooks")
    await countersign("export codes --account Supplies")
    assert "B-0001 · QuickBooks Online · 1 bill, $480.00" in await countersign("export quickbooks")
    assert "No approved bill" in await countersign("export tally")
    await countersign("export fetch 1 --out again.csv")
    content = (tmp_path / "B-0001-quickbooks.csv").read_bytes()
    assert content == (tmp_path / "again.csv").read_bytes()
    assert b",'=1+1," in content
    assert "The lists add up" in await countersign(f"export cutoff {dt.date.today()}")
    assert "still to come" in await countersign("export cutoff 2099-01-01", status=1)


async def test_an_altered_log_fails_its_check_and_a_rebuilt_one_fails_its_seal(countersign, tmp_path):
    seal = (await countersign("audit verify")).split()[-1]
    await countersign("export csv")
    assert "intact" in await countersign(f"audit verify --seal {seal}")

    record = sqlite3.connect(tmp_path / "countersign.db", isolation_level=None)
    for (trigger,) in record.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
        record.execute(f"DROP TRIGGER {trigger}")
    record.execute("UPDATE audit SET body = replace(body, 'Approved A-1', 'Rejected A-1')")
    assert "entry 2 has been altered" in await countersign("audit verify", status=1)
    await countersign("audit pack --bill a1", status=1)
    assert "Do not rely on this page" in (tmp_path / "audit-pack-bill-a-1.html").read_text("utf-8")

    head = ""
    for seq, body in record.execute("SELECT seq, body FROM audit ORDER BY seq").fetchall():
        record.execute("UPDATE audit SET hash = ? WHERE seq = ?", (head := chained(head, body), seq))
    record.execute("UPDATE books SET audit_head = ?", (head,))
    record.close()
    await countersign("audit verify")
    assert "was rewritten" in await countersign(f"audit verify --seal {seal}", status=1)
