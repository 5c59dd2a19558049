"""Faults that payables tools are known for, through the real desk."""

import datetime as dt
from decimal import Decimal

from bot.domain.bill import Origin
from bot.domain.document import Tax
from bot.domain.submission import Submission
from handlers.desk import intake
from tests.review.builders import bill
from tests.review.ledger import says


async def submit(ledger, *documents):
    """Enter documents that nobody answers, and return the bills as the bot leaves them."""
    async with ledger.desk.db.write(ledger.books) as tx:
        ids = [(await intake.enter_bill(tx, each, Submission(key="k"), Origin.FILE)).id for each in documents]
    await ledger.stage.work()
    async with ledger.desk.db.read(ledger.books) as tx:
        return await tx.bills.many(ids)


async def test_a_pending_invoice_sent_again_with_another_date_is_a_duplicate(ledger):
    ledger.days_pass(80)
    first = bill(total="480.00", currency="INR", number="1234", date=dt.date(2026, 3, 24)).document
    pending, again = await submit(ledger, first, first.but(date=dt.date(2026, 3, 25)))
    assert (pending.status, again.status, again.decision.cited_bills) == ("review", "rejected", (pending.id,))
    assert "1234 of 24 Mar 2026 (₹480.00, still pending)" in again.findings[0].text


async def test_a_duplicate_is_caught_years_later_under_another_spelling(ledger):
    first = await ledger.invoice("Alder Office", number="INV-004412")
    again = await ledger.invoice("ALDER OFFICE LTD", says("reject"), number="#44-12", after=800)
    assert (again.decision, again.cites) == ("reject", (first.id,))


async def test_a_vendor_who_restarts_its_numbers_is_approved_with_the_earlier_bill_mentioned(ledger):
    await ledger.invoice("Brisa Limpieza", number="1", price=3)
    restarted = await ledger.now(await ledger.invoice("Brisa Limpieza", number="1", price="3.4", after=365))
    assert (restarted.status, restarted.automatic, restarted.title) == ("approved", True, "1")
    assert any("last used by 1 of 25 Jan 2026 (₹300.00" in check.text for check in restarted.decision.checks)


async def test_returned_goods_are_over_billed_until_the_credit_note(ledger):
    await ledger.ordered_invoice("Alder Office")
    order = await ledger.order("Alder Office", 25, 10)
    await ledger.receipt(order, -5)
    billed = {"vendor": "Alder Office", "currency": "INR", "po_number": order, "date": ledger.today}
    (invoice,) = await submit(ledger, bill(("Pallets", 25, 10), **billed).document)
    assert [(finding.kind, str(finding.amount)) for finding in invoice.findings] == [("quantity", "₹50.00")]

    await ledger.invoice("Alder Office", kind="credit_note", quantity=5, price=10, po_number=order)
    async with ledger.desk.db.read(ledger.books) as tx:
        settled = await tx.bills.require(invoice.id)
    assert (settled.status, settled.findings) == ("approved", ())


async def test_a_cent_of_rounding_is_no_finding(ledger):
    await ledger.invoice("Alder Office", price="0.25", tax=5, total=30)
    sums = {"taxes": [Tax(amount="4.25")], "total": "25.47", "currency": "INR", "date": ledger.today}
    printed = bill(("Pens", 1, "21.23"), rounding="-0.01", **sums).document
    ledger.days_pass(20)
    unprinted = printed.but(rounding=None, number="N-77", date=ledger.today)
    for rounded in await submit(ledger, printed, unprinted):
        assert (rounded.status, rounded.document.total) == ("approved", Decimal("25.47"))


async def test_a_changed_account_shows_both_masked_and_changes_nothing(ledger):
    await ledger.invoice("Alder Office", bank_account="5100 2000 3000")
    changed = await ledger.invoice("Alder Office", says("reject"), bank_account="6200 4000 7719")
    assert "••3000 is on file, and this invoice shows ••7719" in changed.reason
    assert (await ledger.invoice("Alder Office", says("reject"), bank_account="620040007719")).decision == "review"
    assert (await ledger.invoice("Alder Office", bank_account="510020003000")).decision == "approve"


async def test_a_similar_name_is_never_merged_without_a_person(ledger):
    await ledger.invoice("Alder Office")
    impostor = await ledger.invoice("Alder Offlce", says("reject"))
    assert impostor.findings[:2] == ("lookalike", "new_vendor")


async def test_equal_bills_on_different_orders_are_not_taken_for_duplicates(ledger):
    await ledger.ordered_invoice("Alder Office")
    assert (await ledger.ordered_invoice("Alder Office", after=0)).decision == "approve"
