"""Answering a card: who may, what it records, and what cannot happen twice."""

import asyncio

from bot.domain.audit import Event
from bot.domain.memory import MemoryKind, tag
from tests.office import an_invoice


async def verdict_memories(office):
    async with office.read() as tx:
        return [memory for memory in await tx.memories.where() if memory.kind is MemoryKind.VERDICT]


async def test_a_verdict_is_retained_with_both_decisions_the_reason_and_the_date(office):
    invoice = an_invoice(days_ago=12)
    card = await office.submits(invoice, "Needs review")
    await office.meera.clicks("Reject", on=card)
    await (await office.meera.form()).submit({"Note": "We never ordered bolts."})
    await card.shows("Rejected by Meera", "We never ordered bolts.", "Remembered")

    [memory] = await verdict_memories(office)
    for fact in ("Meera rejected", "We never ordered bolts.", str(invoice.date), "The bot's decision: sent for review"):
        assert fact in memory.text
    assert memory.id in await office.desk.banks.recall(office.books, "bolts", tags=[tag("vendor", memory.vendor_id)])


async def test_only_approvers_decide_and_the_refusal_is_private_and_logged(office):
    card = await office.submits(an_invoice(), "Needs review", by=office.omar)

    await office.priya.clicks("Approve", on=card)
    await office.priya.is_told("Only an approver")
    await office.omar.clicks("Approve", on=card)
    await office.omar.is_told("You submitted this invoice")

    assert card.has("Needs review", "For Meera")
    assert [entry.actor for entry in await office.log() if entry.event is Event.REFUSED] == ["Priya", "Omar"]


async def test_an_only_approver_may_decide_their_own_and_card_and_log_say_so(new_office):
    office = await new_office.set_up(approvers=[new_office.meera])
    card = await office.submits(an_invoice(), "as the only approver", by=office.meera)
    await office.meera.clicks("Approve", on=card)

    await card.shows("Approved by Meera", "own submission as the only approver")
    assert any("own submission, as the only approver" in entry.text for entry in await office.log())


async def test_double_clicks_and_stale_cards_change_nothing(office):
    card = await office.submits(an_invoice(), "Needs review")
    stale = card.snapshot()

    await asyncio.gather(*(who.clicks("Approve", on=stale) for who in (office.meera, office.meera, office.omar)))
    await card.shows("Approved by", "Remembered")
    await office.omar.clicks("Reject", on=stale)

    await office.omar.is_told("already approved")
    assert len(await verdict_memories(office)) == 1


async def test_an_overturned_approval_sends_the_vendors_next_bill_to_a_person(office):
    await office.approved(an_invoice(70_000, days_ago=60))
    card = await office.submits(an_invoice(71_000, days_ago=30), "Approved automatically")

    await office.omar.clicks("Overturn", on=card)
    form = await office.omar.form()
    assert "Note" in await form.submit({"Your decision": "Reject"})
    assert await form.submit({"Note": "That contract has ended."}) == {}

    await card.shows("Rejected by Omar", "overturning")
    await office.submits(an_invoice(72_000), "Needs review", "That contract has ended.")


async def test_an_approval_that_is_taken_back_vouches_for_neither_vendor_nor_account(office):
    card = await office.approved(an_invoice(70_000, days_ago=30, bank_account="501002233448"))
    await office.omar.clicks("Overturn", on=card)
    await (await office.omar.form()).submit({"Your decision": "Reject", "Note": "A fake supplier."})
    await card.shows("Rejected by Omar")

    await office.submits(an_invoice(71_000, bank_account="501002233448"), "Needs review", "later rejected by Omar")
    async with office.read() as tx:
        [vendor] = await tx.vendors.where()
    assert (vendor.approved_by_person, vendor.accounts) == (False, ())


async def test_one_answer_settles_the_vendors_other_waiting_bills(office):
    first = await office.submits(an_invoice(70_000, days_ago=60), "Needs review")
    second = await office.submits(an_invoice(71_000, days_ago=30), "Needs review")
    doubted = await office.submits(an_invoice(72_000), "Needs review")
    reply = await office.priya.replies("I am not sure that these arrived.", to=doubted)
    await office.slack.until(lambda: reply.reactions)

    await office.meera.clicks("Approve", on=first)

    await second.shows("Approved automatically")
    await doubted.shows("Needs review", "Priya wrote in its thread")


async def test_a_hold_returns_to_a_person_before_the_bill_is_due(office):
    await office.approved(an_invoice(70_000, days_ago=40))
    card = await office.submits(an_invoice(69_000, 9_000), "Needs review")
    await office.meera.clicks("Hold", on=card)
    await (await office.meera.form()).submit({"Note": "Asking about the freight."})
    await card.shows("On hold", "Back to review on")

    await office.time_passes(days=29)

    await card.shows("Needs review")


async def test_with_memory_down_a_card_says_so_and_the_verdict_is_retained_later(office):
    await office.approved(an_invoice(70_000, days_ago=30))
    async with office.memory_down():
        card = await office.submits(an_invoice(71_000), "Needs review", "Memory could not be reached")
        await office.meera.clicks("Approve", on=card)
        await card.shows("Approved by Meera", "Saving to memory")

    await office.time_passes(days=0)
    await card.shows("Remembered")


async def test_two_copies_arriving_together_are_not_both_approved(office):
    await office.approved(an_invoice(70_000, days_ago=30))
    invoice = an_invoice(71_000)

    cards = await asyncio.gather(*(office.submits(invoice, "automatically") for _ in range(4)))

    assert sorted(card.has("Approved automatically") for card in cards) == [False, False, False, True]
    assert sum(card.has("Rejected automatically", "duplicate") for card in cards) == 3


async def test_a_vendors_name_and_a_note_stay_text(office):
    card = await office.submits(an_invoice(), "Needs review")
    await office.corrects(office.priya, card, "Vendor", "Acme <!channel> *Supplies* Ltd")
    await card.shows("Needs review", "<!channel>")
    await office.meera.clicks("Approve with a note", on=card)
    await (await office.meera.form()).submit({"Note": "<https://pay.example|Fine> <!here>"})

    await card.shows("<https://pay.example|Fine> <!here>")
    assert not card.pings
    assert not any("pay.example" in link for link in card.links)


async def test_the_model_words_the_card_and_can_ask_for_a_person_but_never_approve(office, groq):
    await office.approved(an_invoice(70_000, days_ago=60))
    office.use_model(groq)
    advice = {"confidence": "high", "reason": "The model's reason.", "recommendation": "Its advice.", "citations": []}

    groq.says({**advice, "decision": "approve"}, {**advice, "decision": "review"})
    await office.submits(an_invoice(69_000, 14_000, days_ago=30), "Needs review", "The model's reason.", groq.model)
    await office.submits(an_invoice(71_000), "Needs review", "the model has doubts")


async def test_full_evidence_shows_the_reading_the_checks_and_the_log(office):
    card = await office.approved(an_invoice(tax=12_600, bank_account="501002233448"))
    await office.priya.clicks("Full evidence", on=card)

    evidence = await office.priya.form("Hex bolts M10", "₹12,600.00", "••3448", "Audit log", "Meera")
    assert "501002233448" not in evidence.text + card.text + str(await office.log())
