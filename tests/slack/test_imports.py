import datetime as dt

from bot.domain.bill import Origin
from tests.office import VENDOR, an_invoice

ACCOUNT = "50100234564821"


def history(today):
    rows = (
        f"{VENDOR},INV-{900 + month},{today - dt.timedelta(days=30 * (7 - month))},{72_000 + 900 * month},{ACCOUNT}\n"
        for month in range(1, 7)
    )
    return "Supplier,Invoice No,Invoice Date,Total,Bank Account\n" + "".join(rows)


async def sends(office, subject, text, *expected, by=None, name="export.csv"):
    by = by or office.meera
    values = {"What the file lists": subject, "File": {name: text.encode()}}
    assert await office.fills(by, "/countersign import", values) == {}
    return await by.gets_dm(name, *expected)


async def imported(office):
    async with office.read() as tx:
        return [bill for bill in await tx.bills.where() if bill.origin is Origin.IMPORT]


async def test_attested_history_lets_the_first_invoice_through_and_catches_an_old_one(office):
    preview = await sends(office, "Past bills", history(office.today) + "Alder,9,soon,5,\n", "6 past bills to add")
    assert preview.has("Invoice Date → Date", "••4821", "Row 8: Invoice Date: “soon” is not a date")
    assert ACCOUNT not in preview.text
    assert await imported(office) == []

    await office.meera.clicks("Import & attest", on=preview)
    await preview.shows("6 past bills added", "Attested 6 past bills")
    assert office.channel.messages == []

    card = await office.submits(an_invoice(74_500, 0, bank_account=ACCOUNT), "Approved")
    assert card.has("Meera attested")
    await office.submits(an_invoice(72_900, 0, number="INV-901", days_ago=180), "Rejected")


async def test_history_that_an_approver_imports_still_leaves_the_first_invoice_to_a_person(office):
    preview = await sends(office, "Past bills", history(office.today), "to add", by=office.omar)
    assert "Import & attest" not in preview.buttons
    await office.omar.clicks("Import", on=preview)
    await preview.shows("6 past bills added")
    await office.submits(an_invoice(74_500, 0), "Needs review")

    again = await sends(office, "Past bills", history(office.today), "change nothing", by=office.omar, name="again.csv")
    assert "Import" not in again.buttons


async def test_what_is_unclear_is_asked_and_a_column_can_be_changed(office):
    text = "Firma,Bill No,Date,Total,Paid\n<!channel>,7,03/04/2020,100,80\n"
    message = await sends(office, "Past bills", text, "Which column holds “Vendor”?", "03/04/2020")
    assert "Import" not in message.buttons
    await office.meera.clicks("Answer", on=message)
    answers = {"Which column holds “Vendor”?": "Firma", "Which day is “03/04/2020”?": "3 April 2020"}
    assert await (await office.meera.form()).submit(answers) == {}
    await message.shows("<!channel> · 7 · 2020-04-03 · ₹100.00")
    assert message.pings == []

    stale = message.snapshot()
    await office.meera.clicks("Change columns", on=message)
    assert await (await office.meera.form()).submit({"Total, with tax": "Paid"}) == {}
    await message.shows("₹80.00")
    await office.meera.clicks("Import", on=stale)
    await office.meera.is_told("moved on")
    await office.meera.clicks("Cancel", on=message)
    await message.shows("Nothing was imported")
    assert await imported(office) == []


async def test_many_bad_rows_come_as_a_file_and_a_bad_file_gets_its_cause(office):
    await sends(
        office, "Receipts", "PO,Date,Item,Qty\n" + "".join(f"{n},2020-01-01,Rod,1\n" for n in range(12)), "2 more"
    )
    (file,) = await office.slack.until(lambda: [file for dm in office.meera.dms for file in dm.files])
    assert file.content.decode().count("There is no order") == 12
    await sends(office, "Vendors", "Name\n", "no vendors under them", name="empty.csv")


async def test_an_imported_receipt_settles_a_bill_that_was_waiting_for_it(office):
    async def imports(subject, text):
        preview = await sends(office, subject, text, "to add", name=f"{subject}.csv")
        await office.meera.clicks("Import", on=preview)
        await preview.shows("added")

    await imports("Orders", f"PO,Vendor,Date,Item,Qty,Price\nPO-41,{VENDOR},{office.today},Hex bolts M10,1,70000\n")
    card = await office.submits(an_invoice(70_000, 0, po_number="PO-41"), "Needs review", "received")
    before = card.text
    await imports("Receipts", f"PO,Date,Item,Qty\nPO-41,{office.today},Hex bolts M10,1\n")
    await office.slack.until(lambda: card.text != before)
    async with office.read() as tx:
        (bill,) = await tx.bills.open()
    assert [finding.kind for finding in bill.findings] == ["new_vendor"]


async def test_a_clerk_cannot_import(office):
    await office.priya.commands("/countersign import", office.channel)
    await office.priya.is_told("Only an admin or an approver")
