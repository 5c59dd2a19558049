"""The Home tab, the queue, figures, search, the digest, and the approver's direct message."""

import asyncio
import datetime as dt
import itertools
import random
from decimal import Decimal

import pytest

from bot.domain.audit import Event
from bot.domain.base import new_id
from bot.domain.bill import Bill, Origin, Status, Thread
from bot.domain.daily import PAGE
from bot.domain.decision import Awaited, Confidence, Decision, Hold, Verdict
from bot.domain.document import DocumentKind, EarlyDiscount
from bot.domain.finding import Finding, FindingKind
from bot.domain.money import Rate
from bot.domain.outcome import Outcome
from bot.domain.policy import Delegation, Member, Person, Policy, Tier
from bot.domain.rule import Terms
from handlers.desk import daily, policies, search
from handlers.desk.vendors import identify
from handlers.desk.verdicts import Answer, give_verdict
from handlers.desk.viewing import view_of
from storage.daily import digest_marks
from tests.office import COMPANY, VENDOR, Office, an_invoice

FREIGHT = Finding(kind=FindingKind.FREIGHT, text="Freight is 7% of the order, and was not ordered.")
TWO_IN_TEN = EarlyDiscount(percent=2, days=10)


async def put(tx, document, status=Status.REVIEW, findings=(FREIGHT,), **fields):
    """A bill as the bot would have left it. With no verdict, one that is settled was settled automatically."""
    decision = Decision(
        outcome=Outcome.REVIEW, confidence=Confidence.LOW, reason="Why.", recommendation="Look.", findings=findings
    )
    id = new_id()
    usual = {"received": tx.today, "thread": Thread(channel="C0", link=f"https://example.com/{document.number}")}
    vendor = await identify(tx, document.vendor, None)
    if not vendor.approved_by_person:
        await tx.vendors.put(vendor.but(approved_by_person=True))
    bill = Bill(id=id, vendor_id=vendor.id, document=document, status=status, decision=decision, **usual | fields)
    await tx.bills.put(bill)
    tx.audit.add(Event.DECIDED, "Decided", by=None, bill=bill)
    return bill


async def seed(office, *documents, **fields):
    async with office.write() as tx:
        return [await put(tx, document, **fields) for document in documents]


async def give_role(office, who, **role):
    member = Member(id=who.id, name=who.name, **role)
    await policies.set_role(
        office.desk, office.books, await office.person(who), member, await office.person(office.meera)
    )


async def told(office, who, command, *phrases):
    await who.commands(f"/countersign {command}", office.channel)
    return await who.is_told(*phrases)


async def eventually(office, condition):
    """Brings the Home's chore round without waiting for the clock."""
    [keep_up] = [chore.run for chore in office.hub.jobs.chores if getattr(chore.run, "__name__", "") == "keep_up"]

    async def met():
        await keep_up(office.books)
        return condition()

    await office.slack.until(met)


def set_clock(office, days, hour):
    now = dt.datetime.now()
    wanted = now.replace(hour=hour, minute=10) + dt.timedelta(days=days)
    office.workplace.days_ahead = (wanted - now) / dt.timedelta(days=1)


def digests(who):
    return [message for message in who.dms if message.has("Your digest")]


def in_order(screen, *phrases):
    places = [screen.text.index(phrase) for phrase in phrases]
    return places == sorted(places)


async def test_the_home_puts_lapsing_discounts_first_then_goes_by_the_nearest_date_and_shows_holds(office):
    await seed(
        office,
        an_invoice(number="UNDATED", terms_days=None),
        an_invoice(number="LATER", days_ago=5),
        an_invoice(number="LAPSED", days_ago=11, early_discount=TWO_IN_TEN),
        an_invoice(number="NEXT-WEEK", days_ago=2, early_discount=TWO_IN_TEN),
        an_invoice(number="LATE", days_ago=33),
        an_invoice(number="LAPSING", days_ago=9, early_discount=TWO_IN_TEN),
    )
    hold = Hold(awaits=Awaited.RECEIPT, who_acts="stores", until=office.today + dt.timedelta(days=1))
    await seed(office, an_invoice(number="HELD"), status=Status.HELD, hold=hold)

    for screen in (await office.omar.opens_home(), await told(office, office.omar, "queue")):
        assert screen.has("Waiting for you (6)", "1 discount about to lapse", "1 overdue", "Overdue by 3 days")
        assert in_order(screen, "LAPSING", "LATE\n", "NEXT-WEEK", "LAPSED", "LATER", "UNDATED", "HELD")
        assert screen.has("2% off (about ₹1,480.00) if paid by tomorrow", "Awaits a receipt", "who acts: stores")
        assert screen.text.count("2% off") == 2
        assert "https://example.com/LAPSING" in screen.links


async def test_the_right_approver_gets_a_working_card_and_the_home_follows_decisions_made_from_it(office):
    await office.make_approver(office.omar, limit=100_000)
    documents = [an_invoice(vendor="Kestrel Paper"), an_invoice(vendor="Lantern Freight"), an_invoice(200_000)]
    small, other, large = await asyncio.gather(*(office.submits(each, "Needs review") for each in documents))

    await office.meera.clicks("Approve", on=await office.meera.gets_dm("Needs review", VENDOR))
    await large.shows("Approved by Meera")
    copy = await office.omar.gets_dm("Needs review", "Kestrel Paper")
    assert not any(message.has(VENDOR) for message in office.omar.dms)
    assert not any(message.has("Needs review", "Kestrel") for message in office.meera.dms)

    home = await office.omar.opens_home()
    assert home.has("Waiting for you (2)", "⚠")
    await office.omar.clicks("Approve", on=home, near="Kestrel Paper")
    await asyncio.gather(small.shows("Approved by Omar"), copy.shows("Approved by Omar"))
    await home.shows("Waiting for you (1)")

    await office.omar.clicks("Reject", on=home)
    assert await (await office.omar.form()).submit({"Note": "Not ours."}) == {}
    await other.shows("Rejected by Omar")
    await home.shows("Nothing waits for you", "Reviewed by people\n3")


async def test_a_bill_with_more_to_see_than_its_row_holds_is_approved_only_from_its_card(office):
    many = tuple(FREIGHT.but(text=f"Finding {number}.") for number in range(4))
    await seed(office, an_invoice(), findings=many, thread=None)
    home = await office.omar.opens_home()
    assert "Approve" not in home.buttons

    await office.omar.clicks("Open card", on=home)
    card = await office.omar.form("Needs review", "Finding 3.")
    await office.omar.clicks("Approve", on=card)
    await card.shows("Approved by Omar")
    await home.shows("Nothing waits for you")


async def test_a_held_bill_is_decided_from_the_list_of_holds(office):
    hold = Hold(awaits=Awaited.CREDIT_NOTE, who_acts="the vendor", until=dt.date.max)
    await seed(office, an_invoice(), status=Status.HELD, hold=hold, thread=None)
    home = await office.omar.opens_home()
    await office.omar.clicks("Go through holds", on=home)
    form = await office.omar.form("Awaits a credit note")
    await office.omar.clicks("Open card", on=form)
    await office.omar.clicks("Overturn", on=form)
    assert await form.submit({"Your decision": "Reject", "Note": "No credit came."}) == {}
    await office.slack.until(lambda: not home.has("ON HOLD"))


async def test_a_home_holds_still_while_others_decide_and_catches_up_after_a_stale_click(office):
    await office.submits(an_invoice(), "Needs review")
    his, hers = await office.omar.opens_home(), await office.meera.opens_home()
    await office.meera.clicks("Approve", on=hers)
    await hers.shows("Nothing waits for you")
    await eventually(office, lambda: True)
    assert his.has("Waiting for you (1)")

    await office.omar.clicks("Approve", on=his)
    await office.omar.form("Meera has already approved")
    await eventually(office, lambda: his.has("Nothing waits for you"))


async def test_viewers_get_no_buttons_and_people_with_no_role_get_no_vendor_data(office):
    await seed(office, an_invoice(), thread=None)
    viewer, guest = office.slack.user("Vik"), office.slack.user("Gus", guest=True)
    await give_role(office, viewer)

    home = await viewer.opens_home()
    assert home.has("Waiting for review (1)", VENDOR, "Lessons learned")
    assert home.buttons == ["Refresh"]
    assert (await told(office, viewer, "queue", VENDOR)).buttons == []

    for who, why in ((office.priya, "no role"), (guest, "Guests")):
        assert (await who.opens_home()).has(why)
        for command in ("queue", "stats", "find ABC", "digest"):
            await told(office, who, command, why)
        assert not any(screen.has("ABC") for screen in (who.user.home, *who.private))

    await policies.set_role(
        office.desk, office.books, await office.person(viewer), None, await office.person(office.meera)
    )
    await viewer.clicks("Refresh", on=home)
    assert home.has("no role") and not home.has(VENDOR)


async def test_an_admin_with_nothing_set_up_is_told_how_to_start(new_office):
    office = new_office
    office.books = await office.hub.books_of(office.channel.id)
    async with office.write() as tx:
        await tx.save_books(tx.books.but(policy=Policy(members=(Member(id=office.meera.id, name="M", admin=True),))))
    home = await office.meera.opens_home()
    assert home.has("How to start")

    await office.meera.clicks("Set up", on=home)
    assert await (await office.meera.form()).submit({"Company names": "Meridian", "Home currency": "INR"}) == {}
    await home.shows("Nothing waits for you", "No automatic limit is set")


async def test_a_stand_in_pages_through_the_queue_and_switches_between_books(office):
    second, sam = await Office(office.workplace).set_up(), office.slack.user("Sam")
    await give_role(second, sam)
    lent = Delegation(
        giver=office.omar.id, taker=sam.id, taker_name="Sam", first_day=office.today, last_day=office.today
    )
    await policies.delegate(office.desk, office.books, await office.person(sam), lent, await office.person(office.omar))
    await seed(office, *(an_invoice(number=f"N{n}X", days_ago=20 - n) for n in range(10)))
    await seed(second, an_invoice(vendor="Kestrel Paper"))

    home = await sam.opens_home()
    assert home.has("Waiting for you (10)", "N7X") and not home.has("N8X")
    await sam.clicks("Next", on=home)
    assert home.has("N8X", "N9X") and not home.has("N7X")
    await sam.chooses("Switch books", f"{COMPANY} (2)", on=home)
    assert home.has("Kestrel Paper", f"10 in {COMPANY}") and not home.has(VENDOR)
    assert (await sam.opens_home()).has("Kestrel Paper")


async def test_the_figures_count_overturns_and_lessons_and_the_chart_comes_later_and_once(office):
    automatic = await seed(office, an_invoice(1_000), an_invoice(2_000), status=Status.APPROVED, thread=None)
    await seed(office, an_invoice(3_000), status=Status.APPROVED, origin=Origin.IMPORT)
    [asked] = await seed(office, an_invoice(vendor="Kestrel Paper"), thread=None)
    rule = Terms(kind=FindingKind.FREIGHT, outcome=Outcome.APPROVE, max_percent=8)
    teach = Answer(outcome=Outcome.APPROVE, note='"overturned":true', teach=True, terms=(rule,))
    await give_verdict(office.desk, office.books, asked.id, 0, teach, await office.person(office.meera))
    overturn = Answer(outcome=Outcome.REJECT, note="Not ours.")
    await give_verdict(office.desk, office.books, automatic[0].id, 0, overturn, await office.person(office.omar))
    office.slack.faults.charts_not_ready = 1

    home = await office.omar.opens_home()
    figures = ("Decided automatically\n1 (33%)", "by people\n2", "Overturned\n1 (1 automatic)", "1 rule", "by Meera")
    assert home.has(*figures) and not home.images
    await eventually(office, lambda: home.images)

    assert (await office.meera.opens_home()).images == home.images
    await told(office, office.omar, "stats", *figures)
    await office.slack.until(lambda: office.omar.private[-1].images)
    assert office.omar.private[-1].images == home.images

    await seed(office, *(an_invoice() for _ in range(6)), status=Status.REJECTED)
    office.slack.faults.errors["files.getUploadURLExternal"] = "file_uploads_disabled"
    await office.omar.clicks("Refresh", on=home)
    await eventually(office, lambda: True)
    assert home.has("Decided automatically\n7") and not home.images


async def test_find_takes_a_vendor_a_number_in_any_spelling_an_order_or_an_amount(office):
    await seed(office, an_invoice(122_260, vendor="Sunrise Logistics", number="SL-04412", po_number="PO-4188"))
    await seed(office, an_invoice(vendor="<!channel> Ltd", number="INV-0042"), status=Status.APPROVED)
    await seed(office, an_invoice(5, number="INV-402"), status=Status.PAST, origin=Origin.IMPORT, thread=None)

    spellings = ("sunrise", "SUNRISE LOGISTICS LTD.", "sunrize logistics", "sl 4412", "#4412", "P.O. 4188")
    for typed in (*spellings, "₹1,26,260.00", "126260", "126.260,00", "inr 126,260", "sunrise 4412"):
        answer = await told(office, office.omar, f"find {typed}")
        assert answer.has("1 bill for", "SL-04412", "Needs review"), typed
        assert answer.links == ["https://example.com/SL-04412"]
    answer = await told(office, office.omar, "find inv42", "1 bill for", "<!channel>", "Approved automatically")
    assert not answer.pings
    await told(office, office.omar, "find 402", "Past bill · imported")
    for typed in ("EUR 126,260", "sunrise 42", "9" * 30):
        await told(office, office.omar, f"find {typed}", "No bill matches")
    await told(office, office.omar, "find %", "Say what to find")
    await told(office, office.omar, f"find {'x' * 300}", "too long")


async def test_a_person_gets_one_digest_a_morning_for_all_their_books_and_none_when_there_is_nothing_to_say(office):
    second, omar = await Office(office.workplace).set_up(), office.omar
    await second.make_approver(omar)
    await office.make_approver(office.priya, limit=10)
    await seed(office, an_invoice(number="LATE", days_ago=40), an_invoice(number="PLAIN"))
    await seed(office, an_invoice(number="LAPSING", days_ago=8, early_discount=TWO_IN_TEN))
    await seed(second, an_invoice(number="FIRST"), status=Status.APPROVED)

    async def morning(days, hour=8):
        set_clock(office, days, hour)
        await asyncio.gather(*(daily.open_day(office.desk.db, each.books) for each in (office, second, office)))

    for too_soon_or_late in ((0, 9), (1, 7), (1, 15)):
        await morning(*too_soon_or_late)
        async with office.read() as tx:
            assert await digest_marks(tx) == []
    await morning(1)
    first = await omar.gets_dm("Your digest")
    assert in_order(first, "TO LAPSE", "LAPSING", "OVERDUE", "LATE", "STILL WAITING", "PLAIN", "AUTOMATICALLY", "FIRST")
    assert len(first.links) == 4

    await seed(second, an_invoice(number="SECOND"), status=Status.APPROVED)
    await morning(1, 11)
    send = office.hub.jobs.handlers[daily.SEND_DIGEST.name]
    for who in (omar, office.priya):
        await send(office.books, who.id, office.today.isoformat())
    assert digests(omar) == [first] and not first.has("SECOND")
    assert digests(office.priya) == []
    assert not (await told(second, omar, "digest", "SECOND")).has("FIRST")

    await morning(3)
    assert not (await omar.gets_dm("Your digest", "SECOND")).has("FIRST")
    assert len(digests(omar)) == 2


async def test_long_names_and_long_lists_still_fit_and_every_automatic_decision_can_be_reached(office):
    serial = itertools.count()

    def wordy(count, **fields):
        return (
            an_invoice(n + 1, vendor="Ω" * 190, number=f"{next(serial)}-" + "Z" * 150, **fields) for n in range(count)
        )

    long = (FREIGHT.but(text="word " * 900),) * 9
    await seed(
        office, *wordy(9), *wordy(6, days_ago=40), *wordy(6, days_ago=9, early_discount=TWO_IN_TEN), findings=long
    )
    await seed(
        office, *wordy(6), status=Status.HELD, hold=Hold(awaits=Awaited.DATE, who_acts="x" * 99, until=dt.date.max)
    )
    await seed(office, *wordy(45), status=Status.APPROVED)

    await (await office.omar.opens_home()).shows("Waiting for you (21)")
    await told(office, office.omar, "queue", "Waiting for you (21)", "ON HOLD (6)")
    await told(office, office.omar, "find ΩΩΩ", "The first 10")
    await office.omar.clicks("All automatic decisions", on=await told(office, office.omar, "digest", "45 approved"))
    listed = await office.omar.form("and 11 more")
    seen = list(listed.view.links)
    await office.omar.clicks("Next", on=listed)
    assert len({*seen, *listed.view.links}) == 45 + 6


async def test_a_queue_holds_just_the_bills_whose_cards_name_the_person(db):
    chance, names, books = random.Random(1), "ABCDE", await db.create_books("Books")
    limits = {"A": None, "B": 500, "C": 2500, "D": 100}
    sizes = [99, 100, 101, 499, 500, 501, 900]
    async with db.write(books.id) as tx:
        policy = Policy(
            currency="INR",
            members=tuple(Member(id=n, name=n, approver=True, limit=x) for n, x in limits.items()),
            tiers=(Tier(above=499, approvals=2, approvers=("A", "B", "C")),),
            delegations=(Delegation(giver="A", taker="E", taker_name="E", first_day=tx.today, last_day=tx.today),),
        )
        await tx.save_books(books.but(policy=policy))
        await tx.rates.put(Rate(currency="USD", date=tx.today, in_home=Decimal(5)))
        expected = {name: set() for name in names}
        for _ in range(50):
            signer = Verdict(id="V", outcome=Outcome.APPROVE, by=chance.choice("AB"), name="", at=tx.now)
            document = an_invoice(chance.choice(sizes), 0, currency=chance.choice(["INR", "INR", "USD", "EUR"]))
            bill = await put(
                tx,
                document.but(kind=chance.choice([DocumentKind.INVOICE, DocumentKind.CREDIT_NOTE])),
                submitter=chance.choice("AE"),
                correctors=chance.choice([(), (), ("B",)]),
                verdicts=chance.choice([(), (), (signer,)]),
            )
            for standing in (await view_of(tx, bill)).signers:
                expected[standing.person_id].add(bill.id)

        for name in names:
            starts = range(0, len(expected[name]) + 1, PAGE)
            pages = [await daily.queue_of(tx, Person(id=name, name=name), start) for start in starts]
            assert {item.bill.id for page in pages for item in page.waiting.items} == expected[name]
            assert pages[0].stranded.count == 50 - len(set().union(*expected.values()))


async def test_imported_history_adds_no_work_to_the_queue_the_figures_a_search_or_a_digest(db):
    if not db.is_sqlite:
        pytest.skip("It counts SQLite's steps.")
    books, admin = await db.create_books("Books"), Person(id="U", name="U", workspace_admin=True)

    async def steps_after_importing(count):
        async with db.write(books.id) as tx:
            past = await put(tx, an_invoice(7, number="H-7", days_ago=99), Status.APPROVED, origin=Origin.IMPORT)
            await tx.bills.put(*(past.but(id=new_id()) for _ in range(count)))
        async with db.read(books.id) as tx:
            steps = []
            driver = (await tx.connection.get_raw_connection()).driver_connection
            await driver.set_progress_handler(lambda: steps.append(1), 1)
            await daily.queue_of(tx, admin)
            await daily.overview_of(tx, admin)
            await daily.digest_now(tx, admin)
            for typed in ("ABC", "4007", "INV-1", "PO-5", "ABC 4007", "nobody"):
                await search.find(tx, admin, typed)
            await driver.set_progress_handler(None, 1)
        return len(steps)

    few = await steps_after_importing(20)
    assert 0 < await steps_after_importing(1000) < few + 500
