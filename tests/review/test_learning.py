"""What people teach, through the real desk and a real Hindsight."""

import dataclasses
from decimal import Decimal

from bot.advisor.client import Advisor
from bot.domain.base import new_id
from bot.domain.bill import Origin
from bot.domain.outcome import Outcome
from bot.domain.submission import Submission
from handlers.cli.memory import rebuild
from handlers.desk import intake, learning, notes, verdicts
from handlers.desk.remembering import remember
from tests.review.builders import bill
from tests.review.ledger import says

ABC, SUNRISE, DECCAN = "ABC Industrial Supplies", "Sunrise Logistics", "Deccan Office Supplies"


async def shown_notes(ledger, result):
    return [memory.note for memory in (await ledger.now(result)).decision.memories]


async def teach_freight(ledger):
    return await ledger.ordered_invoice(
        SUNRISE, says("approve", "Freight is fine up to 8%.", teach=True), shipping=5000
    )


async def teach_price(ledger):
    await ledger.ordered_invoice(DECCAN, says("approve", "We allow 2% on price.", teach=True), price=1015)
    assert (await ledger.ordered_invoice(DECCAN, price=1020)).decision == "approve"


async def test_shipping_is_learnt_with_no_profile_and_no_orders(ledger):
    note = "Express delivery, fine up to ₹10,000."
    first = await ledger.invoice(ABC, price=700, shipping=4000)
    second = await ledger.invoice(ABC, price=700, shipping=4000, after=30)
    assert (first.decision, first.findings) == ("review", ("new_vendor",))
    assert (second.decision, second.cites) == ("approve", (first.id,))

    express = await ledger.invoice(ABC, says("approve", note, teach=True), price=700, shipping=9000)
    within = await ledger.invoice(ABC, price=720, shipping=9500)
    assert (express.decision, express.findings) == ("review", ("unusual_shipping",))
    assert (within.decision, within.cites) == ("approve", (express.id,))
    assert note in await shown_notes(ledger, within)

    assert (await ledger.invoice(ABC, price=700, shipping=14_000)).findings == ("unusual_shipping",)
    assert "over_limit" in (await ledger.invoice(ABC, price=6000, shipping=4000)).findings


async def test_a_large_invoice_is_approved_with_a_matching_order_and_asked_about_without(ledger):
    note = "Checked against the order. Large ones are fine when it matches."
    await ledger.happens("vendor", name=ABC, approval_threshold=75_000)
    await ledger.invoice(ABC, price=700)
    order = await ledger.order(ABC, price=1200)
    taught = await ledger.invoice(ABC, says("approve", note, teach=True), price=1200, po_number=order)
    matched = await ledger.invoice(ABC, price=3000, po_number=await ledger.order(ABC, price=3000))
    unordered = await ledger.invoice(ABC, says("hold"), price=1250)
    assert [result.decision for result in (taught, matched, unordered)] == ["review", "approve", "review"]
    assert note in await shown_notes(ledger, unordered)


async def test_freight_is_approved_up_to_its_limit_and_for_that_vendor_only(ledger):
    await teach_freight(ledger)
    await ledger.ordered_invoice("Konkan Haulage")
    assert (await ledger.ordered_invoice("M/s SUNRISE LOGISTICS Pvt Ltd", shipping=8000)).decision == "approve"
    assert (await ledger.ordered_invoice(SUNRISE, says("hold"), shipping=12_000)).decision == "review"
    assert (await ledger.ordered_invoice(SUNRISE, shipping=3000)).decision == "approve"
    assert (await ledger.ordered_invoice("Konkan Haulage", shipping=3000)).decision == "review"


async def test_reissues_are_rejected_once_taught(ledger):
    nizam, decisions = "Nizam Facility Services", []
    for number, price in (("NF/671", 400), ("NF/688", 450)):
        original = await ledger.invoice(nizam, number=number, price=price)
        again = await ledger.invoice(nizam, says("reject", teach=True), number=f"{number}-R", price=price)
        decisions.append(again.decision)
    assert decisions == ["review", "reject"]
    assert original.id in again.cites


async def test_a_late_receipt_is_waited_for_and_nobody_is_asked(ledger):
    charminar, wait = "Charminar Print & Pack", says("hold", "Stores book these late.", teach=True)
    await ledger.ordered_invoice(charminar)
    await ledger.invoice(charminar, wait, po_number=await ledger.order(charminar, received=False))
    order = await ledger.order(charminar, received=False)
    held = await ledger.invoice(charminar, wait, po_number=order)
    assert (await ledger.now(held)).hold.awaits == "receipt"

    await ledger.receipt(order, 60)
    assert (await ledger.now(held)).status == "held"
    await ledger.receipt(order, 40)
    released = await ledger.now(held)
    assert (held.decision, released.status, released.automatic) == ("hold", "approved", True)


async def test_one_correction_ends_the_old_rule(ledger):
    await teach_price(ledger)
    correction = says("hold", "New contract: prices are fixed.", teach=True)
    assert (await ledger.ordered_invoice(DECCAN, correction, price=1018)).overturned
    held = await ledger.ordered_invoice(DECCAN, correction, price=1005)
    assert held.decision == "hold"
    assert "credit note for ₹500.00" in (await ledger.now(held)).hold.draft


async def test_a_plain_correction_is_enough_to_stop_the_approvals(ledger):
    await teach_price(ledger)
    await ledger.ordered_invoice(DECCAN, says("hold"), price=1018)
    asked = await ledger.ordered_invoice(DECCAN, says("hold"), price=1005)
    assert (asked.decision, "was suspended" in asked.reason) == ("review", True)


async def test_one_note_beforehand_ends_the_old_rule(ledger):
    await teach_price(ledger)
    noted = await ledger.note(DECCAN, "Under the new contract no price increase is accepted. Hold for a credit note.")
    await notes.accept_offer(ledger.desk, ledger.books, noted.note.id, "0", noted.offer, ledger.reviewer)
    held = await ledger.ordered_invoice(DECCAN, says("hold"), price=1010)
    assert held.decision == "hold"
    assert "credit note for ₹1,000.00" in (await ledger.now(held)).hold.draft


async def test_a_note_that_is_made_no_rule_still_sends_the_old_rules_next_use_to_a_person(ledger):
    news = "We signed something new with them today."
    await teach_price(ledger)
    await ledger.note(DECCAN, news)
    assert (await ledger.ordered_invoice(DECCAN)).findings == ("open_note",)
    assert (await ledger.ordered_invoice(DECCAN)).decision == "approve"
    next_use = await ledger.ordered_invoice(DECCAN, price=1010)
    assert (next_use.decision, (await shown_notes(ledger, next_use))[0]) == ("review", news)
    assert (await ledger.ordered_invoice(DECCAN, price=1010)).decision == "approve"


async def test_memory_is_what_acts(ledger):
    await teach_freight(ledger)
    await ledger.stage.remember()
    await ledger.desk.banks.empty(ledger.books)
    # The reviewer leaves this one alone, since an answer would itself be remembered.
    order = await ledger.order(SUNRISE)
    document = bill(("Pallets", 100, 1000), shipping=6000, vendor=SUNRISE, currency="INR", po_number=order).document
    async with ledger.desk.db.write(ledger.books) as tx:
        entered = await intake.enter_bill(tx, document.but(date=ledger.today), Submission(key="k"), Origin.FILE)
    await ledger.stage.work()
    async with ledger.desk.db.read(ledger.books) as tx:
        forgotten = (await tx.bills.require(entered.id)).decision
    assert (forgotten.outcome, forgotten.memories) == ("review", ())

    await rebuild(ledger.desk, ledger.books)
    assert (await ledger.ordered_invoice(SUNRISE, shipping=7000)).decision == "approve"


async def test_a_lesson_comes_back_from_under_a_long_history(ledger):
    taught = await teach_freight(ledger)
    (lesson,) = (await ledger.now(taught)).verdicts
    async with ledger.desk.db.write(ledger.books) as tx:
        like = await tx.memories.require(lesson.id)
        await remember(tx, *(like.but(id=new_id(), rule_ids=(), bill_id=None, note="") for _ in range(40)))
    await ledger.stage.remember()
    assert (await ledger.ordered_invoice(SUNRISE, shipping=7000)).cites == (taught.id,)


async def test_an_edited_rule_acts_and_a_revoked_one_lists_what_it_approved(ledger):
    desk, books, reviewer = ledger.desk, ledger.books, ledger.reviewer
    await teach_freight(ledger)
    (view,) = await learning.standing_rules(desk, books, reviewer, None)
    edited = await learning.edit_rule(desk, books, view.rule.id, view.rule.terms.but(max_percent=Decimal(10)), reviewer)
    approved = await ledger.ordered_invoice(SUNRISE, shipping=9500)
    _, decided = await learning.revoke_rule(desk, books, edited.id, reviewer)
    assert [bill.title for bill in decided] == [approved.number]
    assert (await ledger.ordered_invoice(SUNRISE, shipping=1000)).decision == "review"


async def test_an_approval_that_was_overturned_is_no_precedent(ledger):
    first = await ledger.now(await teach_freight(ledger))
    answer = verdicts.Answer(outcome=Outcome.REJECT)
    await verdicts.give_verdict(ledger.desk, ledger.books, first.id, first.version, answer, ledger.reviewer)
    assert (await ledger.ordered_invoice(SUNRISE, says("hold"), shipping=1000)).decision == "review"


async def test_the_model_may_read_a_limit_that_we_could_not_but_not_a_figure_that_is_none(ledger, groq):
    asked = await ledger.now(await ledger.ordered_invoice(SUNRISE, says("hold"), shipping=5000))
    advisor = Advisor(groq.api_key, model=groq.model, base_url=groq.url, deadline=20)
    desk, limits = dataclasses.replace(ledger.desk, advisor=advisor), []
    for note in ("Fracht bis 9% geht in Ordnung.", "They gave us a 9% rebate."):
        groq.says({"exception": "freight", "verdict": "approve", "percent": "9%", "amount": None, "conditions": []})
        (terms,) = await learning.proposal(desk, ledger.books, asked.id, Outcome.APPROVE, note)
        limits.append(terms.max_percent)
    await advisor.aclose()
    assert limits == [9, 5]
