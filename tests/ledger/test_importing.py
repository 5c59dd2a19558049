import datetime as dt
from dataclasses import replace

import pytest
import sqlalchemy as sa

from bot.domain.base import Refusal
from bot.domain.bill import Origin, Status
from bot.domain.document import Document, Line
from bot.domain.importing import Subject
from bot.domain.ledger import Codes, Format
from bot.domain.memory import MemoryKind, Voice
from bot.domain.outcome import Outcome
from bot.domain.policy import Member, Person, Policy
from bot.domain.submission import Submission
from bot.domain.vendor import Receipt
from handlers.app import open_record
from handlers.desk import cutoff, exports, imports
from handlers.desk.intake import enter_bill
from handlers.jobs.inline import InlineQueue
from handlers.settings import Settings
from storage import ledger
from storage.schema import metadata

NOW = dt.datetime(2026, 9, 30, 12, tzinfo=dt.UTC)
ADMIN = Person(id="U1", name="Meera", workspace_admin=True)
APPROVER = Person(id="U2", name="Omar")

FILES = {
    "vendors": "Name,VAT No,Terms,IBAN,Account Code\nAlder Office Ltd,GB123456789,Net 30,DE89370400440532013000,429\n",
    "orders": "PO,Vendor,Date,Item,Qty,Price\nPO-7,Alder Office,2026-03-01,Paper,25,10\n",
    "receipts": "PO,Date,Item,Qty\n7,2026-03-05,Paper,25\n7,2026-03-09,Paper,-5\n",
    "bills": "Vendor,Invoice No,Date,Total,IBAN\n"
    "Alder Office,A-1,2026-01-05,480.00,DE89370400440532013000\n"
    "ALDER OFFICE LTD,A-2,2026-02-05,520.00,\n"
    "Brisa Limpieza,1,2025-01-10,300.00,\n"
    "Brisa Limpieza,1,2026-01-10,340.00,\n",
    "deliveries": "Supplier,Item,Qty,Due,Delivered,Rejected %\nSteelCore,Rod,500,2026-07-01,2026-07-23,12\n",
    "rates": "From,To,Date,Rate\nEUR,USD,2026-03-01,1.0852\n",
}


class Books:
    def __init__(self, db, id):
        self.db, self.id = db, id

    def read(self):
        return self.db.read(self.id)

    async def imports(self, subject, text=None, *, by=ADMIN, step=imports.write, **options):
        request = replace(
            imports.Request(Subject(subject), "file.csv", (text or FILES[subject]).encode(), by), **options
        )
        return await step(self.db, self.id, request, await imports.open_source(self.db, self.id, request))

    async def everything(self):
        async with self.read() as tx:
            return {name: (await tx.execute(sa.select(table))).all() for name, table in metadata.tables.items()}

    async def vendor(self, name):
        async with self.read() as tx:
            return await tx.vendors.named(name)

    async def bills(self):
        async with self.read() as tx:
            return {bill.document.total: bill for bill in await tx.bills.where()}

    async def log(self):
        async with self.read() as tx:
            await tx.audit.verify()
            return "\n".join([f"{entry.actor}: {entry.text}" async for entry in tx.audit.entries()])


@pytest.fixture(scope="module")
async def db(tmp_path_factory):
    async with open_record(Settings(home=tmp_path_factory.mktemp("record")), lambda: NOW, InlineQueue()) as db:
        yield db


@pytest.fixture
async def books(db):
    created = await db.create_books("Acme")
    async with db.write(created.id) as tx:
        members = (Member(id=APPROVER.id, name=APPROVER.name, approver=True, limit=5000),)
        await tx.save_books(created.but(policy=Policy(currency="USD", members=members)))
    return Books(db, created.id)


@pytest.mark.parametrize("subject", FILES)
async def test_a_preview_writes_nothing_and_a_second_import_changes_nothing(books, subject):
    if subject == "receipts":
        await books.imports("orders")
    attest = subject in ("vendors", "bills")
    before = await books.everything()
    preview = await books.imports(subject, step=imports.preview, attest=attest)
    assert await books.everything() == before

    first = await books.imports(subject, attest=attest)
    assert first == preview.but(written=True)
    assert (first.new, first.bad) == (FILES[subject].count("\n") - 1, 0)

    imported = await books.everything()
    again = await books.imports(subject, attest=attest)
    assert (again.new, again.changed, again.unchanged) == (0, 0, first.new)
    assert await books.everything() == imported


async def test_past_bills_that_nobody_attested_vouch_for_nothing(books):
    report = await books.imports("bills", by=APPROVER)
    assert report.outcome == "4 past bills added ($1,640.00), with 2 new vendors."
    assert {(bill.origin, bill.status) for bill in (await books.bills()).values()} == {(Origin.IMPORT, Status.PAST)}
    alder = await books.vendor("Alder Office")
    assert (alder.approved_by_person, alder.accounts) == (False, ())
    async with books.read() as tx:
        assert await tx.memories.count() == 0


async def test_attesting_later_approves_the_bills_and_leaves_one_memory_a_vendor(books):
    await books.imports("bills")
    assert (await books.imports("bills", attest=True)).changed == 4
    await books.imports("bills", "Vendor,Invoice No,Date,Total\nAlder Office,A-3,2026-03-05,90\n", attest=True)

    assert {bill.status for bill in (await books.bills()).values()} == {Status.APPROVED}
    alder = await books.vendor("Alder Office")
    assert (alder.approved_by_person, alder.accounts) == (True, ("DE89370400440532013000",))
    async with books.read() as tx:
        (memory,) = await tx.memories.of_vendor(alder.id)
        assert await tx.memories.count_unsent() == 2
    assert (memory.kind, memory.voice, memory.outcome) == (MemoryKind.ATTESTATION, Voice.APPROVER, Outcome.APPROVE)
    assert "3 past bills of $90.00 to $520.00, dated 5 January 2026 to 5 March 2026" in memory.summary
    log = await books.log()
    assert "Meera: Attested 2 past bills" in log
    assert "••3000" in log
    assert "0532013000" not in log + memory.text


async def test_a_new_total_is_not_covered_by_the_old_attestation(books):
    await books.imports("bills", attest=True)
    await books.imports("bills", FILES["bills"].replace("480.00", "4800.00"), by=APPROVER)
    bills = await books.bills()
    assert (len(bills), bills[4800].status, bills[520].status) == (4, Status.PAST, Status.APPROVED)


async def test_a_file_confirms_neither_a_changed_account_nor_a_shared_one(books):
    await books.imports("vendors", attest=True)
    report = await books.imports(
        "vendors", "Name,IBAN\nAlder Office,GB29NWBK60161331927719\nKestrel,DE89370400440532013000\n", attest=True
    )
    assert (await books.vendor("Alder Office")).accounts == ("DE89370400440532013000",)
    assert (await books.vendor("Kestrel")).accounts == ()
    assert ["••7719 for Alder" in report.notes[0], "••3000 for Kestrel" in report.notes[1]] == [True, True]


async def test_a_list_of_vendors_gives_terms_and_codes_but_no_precedent(books):
    await books.imports("vendors", attest=True)
    await books.imports("vendors", "Name,Terms,Tax Code\nAlder Office,,INPUT2\n")
    alder = await books.vendor("Alder Office")
    assert (alder.profile.terms_days, alder.approved_by_person) == (30, False)
    async with books.read() as tx:
        codes = await ledger.CodeBook(tx).of(alder.id)
    assert (codes.account, codes.tax_code) == ("429", "INPUT2")


@pytest.mark.parametrize(
    ("subject", "by", "attest"),
    [
        ("bills", Person(id="U3", name="Priya"), False),
        ("bills", ADMIN.but(outsider=True), False),
        ("bills", APPROVER, True),
        ("rates", APPROVER, False),
    ],
)
async def test_an_import_beyond_a_persons_role_is_refused_and_logged(books, subject, by, attest):
    with pytest.raises(Refusal):
        await books.imports(subject, by=by, attest=attest)
    assert f"{by.name}: Refused to import" in await books.log()
    assert await books.bills() == {}


@pytest.mark.parametrize(("status", "new"), [(Status.APPROVED, 3), (Status.REVIEW, 4)])
async def test_a_bill_approved_here_is_not_history_too_but_one_that_waits_gets_its_duplicate(books, status, new):
    document = Document(vendor="Alder Office", number="a 001", date=dt.date(2026, 1, 5), currency="USD", total=480)
    async with books.db.write(books.id) as tx:
        await tx.bills.put((await enter_bill(tx, document, Submission(key="upload"), Origin.FILE)).but(status=status))
    report = await books.imports("bills", attest=True)
    assert (report.new, report.changed) == (new, 4 - new)
    assert (await books.imports("bills", attest=True)).unchanged == 4
    tally = await exports.export(books.db, books.id, Format.TALLY, None, ADMIN)
    assert (tally.batch, ["has it already" in one.remark for one in tally.waiting]) == (None, [True] * (4 - new))


async def test_two_bills_under_one_number_do_not_share_a_file_that_would_merge_them(books):
    await exports.set_codes(books.db, books.id, "", Codes(account="429"), ADMIN)
    async with books.db.write(books.id) as tx:
        for year, total in (2025, 300), (2026, 340):
            document = Document(vendor="Brisa", number="1", date=dt.date(year, 1, 10), currency="USD", total=total)
            bill = await enter_bill(tx, document, Submission(key=str(year)), Origin.FILE)
            await tx.bills.put(bill.but(status=Status.APPROVED))
    batches = [await exports.export(books.db, books.id, Format.XERO, None, ADMIN) for _ in range(2)]
    assert [str(report.batch.count) for report in batches] == ["1 bill, $300.00", "1 bill, $340.00"]


async def test_an_approver_imports_no_history_or_threshold_above_their_own_limit(books):
    history = "Vendor,No,Date,Total\nAlder,1,2026-01-05,5000\nAlder,2,2026-01-05,5001\nAlder,3,2026-01-05,€9\n"
    assert [bad.row for bad in (await books.imports("bills", history, by=APPROVER)).bad_rows] == [3, 4]
    await books.imports("vendors", "Name,Threshold\nAlder,2000\n")
    (bad,) = (await books.imports("vendors", "Name,Threshold\nAlder,90000\n", by=APPROVER)).bad_rows
    assert "your own limit" in bad.cause
    assert (await books.vendor("Alder")).profile.approval_threshold == 2000


async def test_a_vendors_currency_does_not_change_what_its_threshold_is_worth(books):
    await books.imports("vendors", "Name,Threshold\nAlder,2000\n")
    assert (await books.imports("vendors", "Name,Currency\nAlder,KWD\n")).bad == 1
    assert (await books.vendor("Alder")).profile.currency is None


async def test_shipping_is_added_to_an_attested_bill_only_by_attesting_it(books):
    await books.imports("bills", attest=True)
    later = "Vendor,No,Date,Total,Shipping\nAlder Office,A-1,2026-01-05,480,400\n"
    await books.imports("bills", later, by=APPROVER)
    assert (await books.bills())[480].document.shipping is None
    await books.imports("bills", later, attest=True)
    assert (await books.bills())[480].document.shipping == 400


@pytest.mark.parametrize(("heading", "cell"), [("Qty Billed", "4"), ("Status", "Partially Billed")])
async def test_an_order_that_is_billed_in_part_waits_for_those_bills(books, heading, cell):
    order = f"PO,Vendor,Date,Item,Qty,Price,{heading}\nPO-7,Alder,2026-03-01,Paper,25,10,{cell}\n"
    assert "Import those bills first" in (await books.imports("orders", order)).bad_rows[0].cause
    await books.imports("bills", "Vendor,No,Date,PO,Total,VAT\nAlder,1,2026-03-20,PO-7,48,8\n")
    assert (await books.imports("orders", order)).new == 1


@pytest.mark.parametrize(("status", "new"), [("Billed", 0), ("Closed", 0), ("To Bill", 1), ("Not Billed", 1)])
async def test_a_closed_order_is_not_opened_to_be_billed_again(books, status, new):
    order = f"PO,Vendor,Date,Item,Qty,Price,Status\nPO-7,Alder,2026-03-01,Paper,25,10,{status}\n"
    assert (await books.imports("orders", order)).new == new


async def test_rows_that_the_books_contradict_are_named(books):
    await books.imports("orders")
    causes = {
        "bills": ("Vendor,No,Date,Total\nAlder,1,2027-01-01,5\n", "not in the past"),
        "receipts": ("PO,Date,Item,Qty\n8,2026-03-05,Paper,25\n", "no order 8"),
        "orders": ("PO,Vendor,Date,Item,Qty,Price\n7,Brisa,2026-03-01,Soap,1,1\n", "another vendor"),
        "vendors": ("Name\nKestrel Paper\nKestrel Paper Ltd\n", "repeats row 2"),
    }
    for subject, (text, cause) in causes.items():
        (bad,) = (await books.imports(subject, text)).bad_rows
        assert cause in bad.cause


async def test_goods_are_counted_once_whichever_way_they_were_booked(books):
    await books.imports("orders", "PO,Vendor,Date,Item,Qty,Price,Qty Received\nPO-7,Alder,2026-03-01,Paper,25,10,20\n")

    async def unbilled():
        return str((await cutoff.cut_off(books.db, books.id, NOW.date(), ADMIN)).not_invoiced[0].amount)

    assert await unbilled() == "$200.00"
    async with books.db.write(books.id) as tx:
        lines = (Line(item="paper", quantity=25),)
        await tx.receipts.put(Receipt(id="typed", po_number="PO-7", date=dt.date(2026, 3, 5), lines=lines))
    await books.imports("receipts")
    assert await unbilled() == "$200.00"
    await books.imports("bills", "Vendor,No,Date,PO,Total,VAT\nAlder,1,2026-03-20,PO-7,180,30\n")
    assert await unbilled() == "$50.00"


async def test_an_import_that_is_cut_short_is_logged_and_finished_by_running_it_again(books, monkeypatch):
    monkeypatch.setattr(imports, "LOT", 4)
    text = "Vendor,No,Date,Total\n" + "".join(f"Alder,{n},2026-01-05,{n}\n" for n in range(1, 11))
    seen = []

    async def stopping(row, rows):
        seen.append((row, rows))
        if len(seen) == 2:
            raise ConnectionError

    with pytest.raises(ConnectionError):
        await books.imports("bills", text, attest=True, progress=stopping)
    assert (seen, len(await books.bills())) == ([(5, 11), (9, 11)], 8)
    assert "Began importing" in await books.log()

    report = await books.imports("bills", text, attest=True)
    assert (report.new, report.unchanged) == (2, 8)
    assert (await books.vendor("Alder")).approved_by_person
