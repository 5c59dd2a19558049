from bot.domain.base import new_id
from bot.domain.document import Line
from bot.domain.money import Money
from bot.domain.vendor import AgreedPrice
from handlers.demo.papers import invoice_pdf
from handlers.desk.agreed import agree
from handlers.desk.remembering import send_all, start_rebuild
from handlers.desk.vendors import identify
from tests.scripted_groq import Failure
from tests.sourcing.builders import a_deal
from tests.sourcing.stories import TECHCORE, WON, a_paper, agreed_prices, answers, past_deals, posted, typed_quote


def part(card, title, until):
    return card.text.partition(title)[2].partition(until)[0]


async def test_a_settled_quote_sets_the_next_counter_and_the_price_that_the_invoice_is_held_to(office):
    first = await office.submits(a_paper(quantity=8000), f"Quote · {TECHCORE} · ₹15,40,000.00", "no past price")
    outcome = {"Result": WON, "Final price": "178", "Delivery fee": "0", "Lesson": "Firm volume moves them."}
    assert await answers(office.omar, "Record outcome", first, outcome) == {}
    await first.shows("Quote accepted", "₹14,24,000.00", "Recorded by Omar")

    second = await office.submits(a_paper(), "counter at ₹178.00", "Ask for free delivery", "Firm volume moves them.")
    assert "10,000 × Microcontroller at ₹178.00 each" in part(second, "Reply, ready to copy", "Kind regards")
    assert first.upload.permalink in second.links

    await office.submits(a_paper("invoice", quantity=2000, shipping=0), "Needs review", "agreed at ₹178.00")


async def test_a_rival_named_in_a_lesson_inherits_nothing(office):
    await past_deals(office, a_deal(TECHCORE, lesson="Mentioning Lumen Components moved them."))
    card = await typed_quote(office, "Range across suppliers: ₹178.00", supplier="Lumen Components", price="189")
    assert "Nothing yet" in part(card, "What this supplier has done", "What this product")
    assert TECHCORE in part(card, "What this product has cost from anyone", "Reply")
    assert "counter at" not in card.text and "free delivery" not in part(card, "Reply, ready", "Kind regards")


async def test_two_names_are_one_product_only_once_a_person_says_so(office):
    await past_deals(office, a_deal(TECHCORE, item="Industrial Motor"))
    oil = await typed_quote(office, "no past price", "the same product as", item="Industrial Motor Oil")
    await office.priya.clicks("Different", on=oil)
    await office.slack.until(lambda: not oil.has("the same product as"))
    again = await typed_quote(office, "no past price", item="industrial motor oils")
    assert not again.has("the same product as")

    short = await typed_quote(office, "no past price", item="Ind. Motor")
    await office.priya.clicks("Same product", on=short, near="“Industrial Motor”?")
    await short.shows("counter at ₹178.00")
    await office.priya.clicks("Not the same", on=short)
    await short.shows("no past price")


async def test_the_counter_comes_from_memory_and_an_outage_is_said_plainly(office):
    await past_deals(office)
    async with office.memory_down():
        card = await typed_quote(office, "Memory cannot be reached", "₹19,24,000.00")
        assert "₹178" not in card.text
    await office.priya.clicks("Try again", on=card)
    await card.shows("counter at ₹178.00")

    await office.desk.banks.empty(office.books)
    await office.priya.clicks("Recall again", on=card)
    await card.shows("no past price")
    await start_rebuild(office.desk, office.books)
    await send_all(office.desk, office.books)
    await office.priya.clicks("Recall again", on=card)
    await card.shows("counter at ₹178.00")


async def test_changing_an_outcome_to_lost_withdraws_the_agreed_price(office):
    card = await typed_quote(office)
    errors = await answers(office.omar, "Record outcome", card, {"Result": WON, "Final price": "17,80,000"})
    assert "price of one unit" in errors["Final price"]
    assert await (await office.omar.form()).submit({"Final price": "178"}) == {}
    assert await answers(office.omar, "Change outcome", card, {"Result": "Lost: no deal"}) == {}
    await card.shows("No deal", "last word ₹178.00")
    assert await agreed_prices(office) == []


async def test_of_two_people_recording_one_outcome_the_second_changes_nothing(office):
    card = await typed_quote(office)
    await office.priya.clicks("Record outcome", on=card)
    late = await office.priya.form()
    assert await answers(office.omar, "Record outcome", card, {"Result": WON, "Final price": "178"}) == {}
    assert "changed nothing" in str(await late.submit({"Result": WON}))
    assert await agreed_prices(office) == [178]


async def test_a_shortened_name_is_queried_and_a_quote_can_be_corrected(office):
    await past_deals(office)
    values = {"Supplier": "TechCore", "Item": "Microcontroller", "Quantity": "100", "Unit price": "192"}
    assert TECHCORE in (await office.fills(office.priya, "/quote", values))["Supplier"]
    form = await office.priya.form()
    card = await posted(office, form.submit({"Supplier": "TechCore (new)"}), "no past deal with this supplier")
    assert await answers(office.priya, "Correct", card, {"Supplier": TECHCORE}) == {}
    await card.shows("counter at ₹178.00", "expect resistance on a smaller order")


async def test_a_long_quote_fits_its_card_and_shows_every_line_on_request(office):
    lines = tuple(Line(item=f"Resistor {n} ohm", quantity=100, unit_price=5, amount=500) for n in range(1, 25))
    await past_deals(office, *(a_deal(TECHCORE, item=line.item, quoted_price=5, final_price=4) for line in lines))
    card = await office.submits(a_paper(lines=lines), "more lines", "That would save ₹6,400.00")
    await office.priya.clicks("Every line", on=card)
    await office.priya.form("Resistor 24 ohm at ₹4.00 each")


async def test_guests_see_no_history_even_on_a_card_posted_before_they_came(office):
    await past_deals(office)
    earlier = await office.submits(a_paper(), "counter at ₹178.00")
    guest = office.slack.user("Gita", guest=True)
    await guest.joins(office.channel)
    await earlier.shows("This channel has guests")

    upload = await office.priya.uploads(office.channel, {"quote.pdf": invoice_pdf(a_paper(number="TC-7"))})
    card = await upload.answer("This channel has guests")
    assert "178" not in card.text + earlier.text
    await office.priya.gets_dm("TC-7", "counter at ₹178.00")
    await guest.clicks("Send it to me", on=card)
    await guest.is_told("Guests")
    assert guest.dms == []


async def test_groq_words_the_strategy_but_adds_no_figure(office, groq):
    await past_deals(office, a_deal(TECHCORE), a_deal("Lumen Components", final_price=185))
    office.use_model(groq)
    groq.says(
        {"text": "Hold firm at ₹178. They will surely take ₹151.", "sources": ["M1"]},
        {"text": "They always fold.", "sources": ["M9"]},
        Failure(429),
    )
    card = await typed_quote(office, "Hold firm at ₹178.", "Worded by Groq")
    assert "₹151" not in card.text and "Lumen" not in str(groq.material)
    for complaint in ("cited a memory that it was not given", "rate limit"):
        await office.priya.clicks("Recall again", on=card)
        await card.shows(complaint, "counter at ₹178.00")
        assert "always fold" not in card.text


async def test_only_an_approver_can_raise_a_price_that_someone_else_agreed(office):
    first = await typed_quote(office)
    assert await answers(office.omar, "Record outcome", first, {"Result": WON, "Final price": "178"}) == {}
    assert "only they or an approver" in str(
        await answers(office.priya, "Change outcome", first, {"Final price": "192"})
    )
    await (await office.priya.form()).close()

    second = await typed_quote(office)
    assert await answers(office.priya, "Record outcome", second, {"Result": WON}) == {}
    await second.shows("until an approver records this one")
    assert await agreed_prices(office) == [178]
    assert await answers(office.meera, "Change outcome", second, {}) == {}
    assert await agreed_prices(office) == [178, 192]


async def test_the_form_takes_a_file_or_typed_fields_but_not_neither(office):
    assert "Either add a file" in str(await office.fills(office.priya, "/quote", {}))
    submitted = (await office.priya.form()).submit({"The quote, as a file": {"quote.pdf": invoice_pdf(a_paper())}})
    anchor = await posted(office, submitted, "Priya submitted quote.pdf")
    await anchor.answer(f"Quote · {TECHCORE}")


async def test_a_dearer_namesake_or_a_higher_fee_is_no_way_round_an_agreed_price(office):
    async def binds(who, item, price, fee=0):
        person, money = await office.person(who), Money(amount=price, currency="INR")
        async with office.write() as tx:
            terms = {"item": item, "unit_price": money, "delivery_fee": fee, "date": tx.today, "entered_by": person.id}
            return await agree(
                tx, [AgreedPrice(id=new_id(), vendor_id=(await identify(tx, TECHCORE)).id, **terms)], person
            )

    assert await binds(office.meera, "Motor oil", 100) and await binds(office.meera, "Motor", 5000)
    assert not await binds(office.priya, "Motor oil", 400)
    assert not await binds(office.priya, "Motor oil", 100, fee=40_000)
    assert await binds(office.priya, "Motor", 4900)
