from decimal import Decimal

from bot.domain.document import Line
from bot.domain.vendor import Order, Receipt
from bot.domain.words import day
from handlers.desk.briefs import share
from handlers.desk.deliveries import record_deliveries
from handlers.desk.orders import enter_order, enter_receipt
from storage.sourcing import Briefs
from tests.office import VENDOR, an_invoice
from tests.sourcing.builders import a_deal, a_delivery
from tests.sourcing.stories import a_paper, answers, compared, past_deals, past_steel, posted

DECCAN = "Deccan Office Supplies"


async def briefed(office, typed, *expected):
    await office.omar.commands(f"/vendor-brief {typed}", office.channel)
    return await office.omar.is_told(*expected)


async def deccan_bills(office, number, quantity, unit_price, *expected):
    lines = (Line(item="Copier paper", quantity=quantity, unit_price=200),)
    order = Order(number=number, vendor_id="", date=office.today, currency="INR", lines=lines)
    await enter_order(office.desk, office.books, DECCAN, order, await office.person(office.omar))
    receipt = Receipt(id=number, po_number=number, date=office.today, lines=lines)
    await enter_receipt(office.desk, office.books, receipt, await office.person(office.omar))
    bill = a_paper(
        "invoice", DECCAN, quantity, Decimal(unit_price), "Copier paper", 0, po_number=number, date=office.today
    )
    return await office.submits(bill, *expected)


async def test_a_brief_tells_how_a_rule_changed_and_who_said_so(office):
    first = await deccan_bills(office, "PO-71", 100, "203", "Needs review")
    await office.teaches(first, "Their contract allows up to 2% on price.")
    await office.time_passes(150)
    second = await deccan_bills(office, "PO-72", 110, "203", "Approved automatically")
    correction = {"Your decision": "Hold", "Note": "The new contract fixes prices."}
    assert await answers(office.meera, "Overturn", second, correction) == {}
    await second.shows("On hold")

    brief = await briefed(office, "deccan do we still allow price rises?", DECCAN, "Open:")
    assert brief.text.splitlines()[1:4] == [
        "₹20,300.00 on 1 bill in the last 12 months.",
        "Open: 1 bill for ₹22,330.00.",
        f"Prices above those agreed: up to 2% allowed until {day(office.today)}, nothing since (Meera).",
    ]
    history = brief.text.partition("How the rules changed")[2].partition("Reviewers' notes")[0]
    assert "Meera suspended the rule" in history and "The new contract fixes prices." in history
    assert "Their contract allows up to 2% on price." in history
    assert {first.upload.permalink, second.upload.permalink} <= set(brief.links)
    assert not brief.images and len((await office.omar.is_told(f"Spend with {DECCAN}")).images) == 1

    shared = await posted(office, office.omar.clicks("Share in channel", on=brief), "Shared by Omar", "nothing since")
    await office.omar.clicks("Share in channel", on=brief)
    await office.slack.until(lambda: shared.images)
    await office.slack.user("Gita", guest=True).joins(office.channel)
    await shared.shows("hidden")
    assert DECCAN not in shared.text


async def test_an_unclear_or_missing_name_gets_a_picker(office):
    await past_steel(office)
    await past_deals(office, a_deal("SteelCore", item="Steel rods"))
    await office.omar.commands("/vendor-brief", office.channel)
    await (await office.omar.form("Vendor")).close()
    assert await office.fills(office.omar, "/vendor-brief Steelcor", {"Vendor": "SteelCore"}) == {}
    brief = await office.omar.is_told("In Jul, Aug: 2 deliveries", "The same excuse 2 times", "settled at ₹178.00")
    assert "MetalWorks" not in brief.text


async def test_guests_get_no_brief_and_none_is_shared_with_them(office):
    await past_steel(office)
    guest = office.slack.user("Gita", guest=True)
    await guest.joins(office.channel)
    await guest.commands("/vendor-brief SteelCore", office.channel)
    await guest.is_told("Guests")
    await office.omar.clicks("Share in channel", on=await briefed(office, "SteelCore", "monsoon"))
    await office.omar.is_told("has guests")
    assert not any(message.has("monsoon") for message in (*office.channel.messages, *guest.private))


async def test_a_brief_comes_without_its_chart_or_its_memories_if_it_must(office):
    await office.approved(an_invoice())
    office.slack.faults.errors["files.getUploadURLExternal"] = "file_uploads_disabled"
    async with office.memory_down():
        brief = await briefed(office, VENDOR, "₹74,000.00 on 1 bill", "Memory cannot be reached")
    assert not any(message.images for message in (brief, *office.omar.private))


async def test_groq_answers_the_question_from_this_vendors_memories_alone(office, groq):
    await past_steel(office)
    office.use_model(groq)
    groq.says({"text": "Avoid them in the rains. They are late ninety percent of the time.", "sources": ["M1"]})
    brief = await briefed(office, "SteelCore can we rely on them?", "Avoid them in the rains.", "Worded by Groq")
    assert "ninety" not in brief.text
    assert groq.material["question"] == "can we rely on them?" and "MetalWorks" not in str(groq.material)


async def test_a_brief_shared_twice_is_logged_once(office):
    await past_steel(office)
    await briefed(office, "SteelCore", "monsoon")
    async with office.read() as tx:
        (brief,), before = await Briefs(tx).where(), tx.audit.length
    for _ in range(2):
        await share(office.desk, office.books, brief.id, office.channel.id, await office.person(office.omar))
    async with office.read() as tx:
        assert tx.audit.length == before + 1


async def test_excuses_outside_the_word_list_are_grouped_in_a_brief_and_a_comparison(office):
    reasons = {"2025-03-10": "our software was down", "2025-09-10": "computer system outage"}
    late = [a_delivery("SteelCore", due, 9, 0).but(reason=reason) for due, reason in reasons.items()]
    async with office.write() as tx:
        await record_deliveries(tx, late, "Omar")
    await briefed(office, "SteelCore", "The same excuse 2 times")
    await compared(office, "The same excuse 2 times")
