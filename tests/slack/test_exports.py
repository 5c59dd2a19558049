import base64
import csv
import datetime as dt
import io
import re

import pytest

from bot.domain.bill import Status
from bot.domain.document import Line, Tax
from bot.domain.ledger import Format, Standing
from bot.domain.outcome import Outcome
from bot.domain.views import Field
from handlers.demo.papers import invoice_pdf
from handlers.desk import corrections, exports, verdicts
from handlers.desk.cutoff import cut_off
from tests.office import VENDOR, an_invoice


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


async def files_sent(office, count=1):
    def sent():
        files = [file for dm in office.meera.dms for file in dm.files]
        return files if len(files) >= count else None

    return await office.slack.until(sent)


async def previews(office, format="Plain CSV"):
    await office.meera.commands("/countersign export", office.channel)
    form = await office.meera.form()
    assert await form.submit({"Format": format}) == {}
    return form


async def bill_of(office, document):
    async with office.read() as tx:
        return next(bill for bill in await tx.bills.where() if bill.document.number == document.number)


async def answers(office, document, outcome):
    bill, by = await bill_of(office, document), await office.person(office.omar)
    await verdicts.give_verdict(office.desk, office.books, bill.id, bill.version, verdicts.Answer(outcome=outcome), by)


async def exports_all(office):
    return await exports.export(office.desk.db, office.books, Format.CSV, None, await office.person(office.meera))


async def as_of(office, day):
    result = await cut_off(office.desk.db, office.books, day, await office.person(office.meera))
    return result, {standing: [str(one.amount) for one in bills] for standing, bills in result.bills.items() if bills}


async def test_three_exports_make_one_batch_and_fetching_it_gives_the_same_file(office):
    rounded = an_invoice(
        lines=(Line(item="Paper", quantity=1, unit_price="21.23", amount="21.23"),),
        shipping=0,
        taxes=(Tax(name="VAT", amount="4.25"),),
        rounding="-0.01",
        total="25.47",
        date=dt.date(2020, 7, 1),
    )
    await office.approved(rounded)
    await office.submits(an_invoice(vendor="Kestrel Paper"), "Needs review")

    form = await previews(office)
    await form.shows("1 bill, ₹25.47")
    assert await form.submit() == {}
    await office.meera.gets_dm("Batch B-0001", "1 bill, ₹25.47")
    for _ in range(2):
        form = await previews(office)
        await form.shows("No approved bill is ready")
        await form.close()

    await office.meera.commands("/countersign batches", office.channel)
    await office.meera.clicks("Fetch again", on=await office.meera.is_told("B-0001"))
    first, again = await files_sent(office, 2)
    assert first.content == again.content
    (row,) = rows(first.content)
    assert (row["Total"], row["Due date"], row["Approved by"]) == ("25.47", "2020-07-31", "Meera")


async def test_codes_are_remembered_and_a_bill_without_them_waits(office):
    await office.approved(
        an_invoice(1000, 0, taxes=(Tax(name="CGST", amount=90), Tax(name="SGST", amount=90)), total=1180)
    )
    form = await previews(office, "Xero")
    await form.shows("No expense account")
    await office.meera.clicks("Set default codes", on=form)
    form = await office.meera.form("Tax accounts")
    assert list(await form.submit({"Tax accounts": "CGST"})) == ["Tax accounts"]
    assert await form.submit({"Expense account": "400", "Tax accounts": "cgst = 821\nSGST = 822"}) == {}
    assert await office.fills(office.meera, f"/countersign codes {VENDOR}", {"Expense account": "429"}) == {}

    assert await (await previews(office, "Xero")).submit() == {}
    (file,) = await files_sent(office)
    assert [(row["*AccountCode"], row["*UnitAmount"]) for row in rows(file.content)] == [
        ("429", "1000.00"),
        ("821", "90.00"),
        ("822", "90.00"),
    ]


async def test_a_bill_overturned_after_export_is_warned_of_until_it_is_put_right(office):
    await office.approved(first := an_invoice())
    await exports_all(office)
    await answers(office, first, Outcome.REJECT)
    await office.approved(an_invoice(vendor="Kestrel Paper"))

    assert await (await previews(office)).submit() == {}
    batch = await office.meera.gets_dm("B-0002", "Overturned after export", first.number, "now rejected")
    await office.meera.commands("/countersign cutoff today", office.channel)
    await office.meera.gets_dm("Cut-off", "Exported, then overturned", first.number, "The lists add up")

    await office.meera.clicks("Put right", on=batch)
    await office.meera.is_told("Logged")
    assert (await exports_all(office)).overturned == ()

    await answers(office, first, Outcome.APPROVE)
    report = await exports_all(office)
    assert (report.batch, [one.number for one in report.overturned]) == (None, [first.number])


async def test_any_correction_after_export_is_warned_of_until_it_is_put_right(office):
    await office.approved(document := an_invoice())
    await exports_all(office)
    bill, meera = await bill_of(office, document), await office.person(office.meera)
    await corrections.correct(office.desk, office.books, bill.id, bill.version, Field.DUE_DATE, "2031-05-17", meera)
    async with office.write() as tx:
        await tx.bills.put((await tx.bills.require(bill.id)).but(status=Status.APPROVED, version=bill.version + 9))
    assert [one.id for one in (await exports_all(office)).overturned] == [bill.id]

    await exports.put_right(office.desk.db, office.books, bill.id, meera)
    assert (await exports_all(office)).overturned == ()
    assert not (await bill_of(office, document)).differs_from_export


async def test_a_cut_off_shows_each_bill_as_it_stood_on_that_day(office):
    start = office.today
    await office.submits(first := an_invoice(4800, 0), "Needs review")
    await office.submits(second := an_invoice(700, 0, vendor="Kestrel Paper"), "Needs review")
    await answers(office, second, Outcome.HOLD)
    await office.time_passes(days=1)
    await answers(office, first, Outcome.APPROVE)
    await answers(office, second, Outcome.REJECT)
    await office.time_passes(days=1)
    await exports_all(office)
    await office.time_passes(days=1)
    bill, omar = await bill_of(office, first), await office.person(office.omar)
    await corrections.correct(office.desk, office.books, bill.id, bill.version, Field.TOTAL, "8400", omar)
    await office.submits(an_invoice(55, 0, vendor="Brisa Limpieza", date=start), "Needs review")

    days = [await as_of(office, start + dt.timedelta(days=days)) for days in range(-1, 4)]
    assert [lists for _, lists in days] == [
        {},
        {Standing.OPEN: ["₹4,800.00"], Standing.HELD: ["₹700.00"]},
        {Standing.APPROVED: ["₹4,800.00"], Standing.REJECTED: ["₹700.00"]},
        {Standing.EXPORTED: ["₹4,800.00"], Standing.REJECTED: ["₹700.00"]},
        {Standing.OPEN: ["₹55.00"], Standing.OVERTURNED: ["₹8,400.00"], Standing.REJECTED: ["₹700.00"]},
    ]
    assert [result.differences for result, _ in days] == [()] * 5
    assert [one.vendor for one in days[1][0].arrived_later] == ["Brisa Limpieza"]


async def test_a_cut_off_does_not_tie_out_when_the_record_was_changed_behind_the_log(office):
    await office.submits(document := an_invoice(), "Needs review")
    bill = await bill_of(office, document)
    async with office.write() as tx:
        await tx.bills.put(bill.but(status=Status.APPROVED), bill.but(id="slipped-in"))
    await office.meera.commands(f"/countersign cutoff {office.today}", office.channel)
    await office.meera.gets_dm("does not tie out", "2 bills, ₹1,48,000.00 had been received", "record has it approved")


async def test_an_audit_pack_tells_a_bills_story_with_the_rule_and_policy_then_in_force(office):
    account, vendor = "50100234564821", "Smith & Sons <b>Freight</b>"
    await office.make_approver(office.omar, limit=90_000)
    assert await office.fills(office.meera, f"/countersign vendor {VENDOR}", {"Threshold": "50000"}) == {}
    card = await office.submits(an_invoice(bank_account=account), "Needs review")
    await office.teaches(card, f"Agreed with {vendor}; they bank at {account}.")
    await office.submits(second := an_invoice(69_000, bank_account=account), "Approved")
    await office.make_approver(office.omar, limit=10_000)

    await office.meera.commands(f"/countersign audit {second.number}", office.channel)
    (file,) = await files_sent(office)
    page = file.content.decode()
    original = re.search(r"octet-stream;base64,([^\"]+)", page)[1]
    assert base64.b64decode(original) == invoice_pdf(second)
    for words in (
        "are intact",
        "image/png",
        "Checks passed",
        "<b>Applied:</b>",
        "Taught by Meera",
        "₹90,000.00",
        "••4821",
    ):
        assert words in page
    assert "₹10,000.00" not in page

    period = {"From": office.today, "To": office.today}
    assert await office.fills(office.meera, "/countersign audit", period) == {}
    page = (await files_sent(office, 2))[1].content.decode()
    assert (page.count('<section id="bill-'), "₹10,000.00" in page) == (2, True)
    assert "Smith &amp; Sons &lt;b&gt;" in page
    assert account not in page


@pytest.mark.parametrize(
    "command", ["export", "export B-0001", "batches", "codes", "cutoff today", "audit", "audit verify"]
)
async def test_a_clerk_gets_no_vendor_data(office, command):
    await office.priya.commands(f"/countersign {command}", office.channel)
    await office.priya.is_told("Only an admin or an approver")
    assert office.priya.dms == []


async def test_a_workspace_that_forbids_uploads_is_told_where_to_get_the_file(office):
    office.slack.faults.errors["files.getUploadURLExternal"] = "file_uploads_disabled"
    await office.meera.commands("/countersign cutoff today", office.channel)
    await office.meera.gets_dm("does not let me send", "command line")
