"""Choosing a supplier: compare, let a person pick, ask what happened, remember it."""

import datetime as dt
from collections.abc import Sequence

from bot.advisor.sourcing import recommend
from bot.authority import require_insider
from bot.domain.audit import Event
from bot.domain.base import Refusal, new_id
from bot.domain.memory import MemoryKind
from bot.domain.money import Money
from bot.domain.policy import Person
from bot.domain.sourcing import Choice, Comparison, Delivery, Need, Offer, Pick, Quote, QuoteLine, Report
from bot.domain.submission import Submission
from bot.domain.vendor import AgreedPrice
from bot.domain.words import day
from bot.memory.meaning import cosines
from bot.sourcing import episodes
from bot.sourcing.excuses import to_compare
from bot.sourcing.products import may_be_one, product_named
from bot.sourcing.true_cost import Experience, compare, cost_of
from handlers.desk.agreed import agree, require_author, withdraw
from handlers.desk.bills import Stale
from handlers.desk.deliveries import save_deliveries
from handlers.desk.experience import Search, recall
from handlers.desk.parts import Desk, acting
from handlers.desk.products import namesakes, product_ids, settle_names
from handlers.desk.quotes import rates_into
from handlers.desk.remembering import remember
from handlers.desk.vendors import identify
from storage.sourcing import Choices, Deals, Deliveries, Products, Quotes
from storage.transaction import Job, Tx

# Takes a choice's id and the version to compare.
COMPARE = Job("compare_offers")
# Takes a choice's id.
SHOW_CHOICE = Job("show_choice")

MOST_OFFERS = 20
# A supplier is judged on this many of its latest deliveries.
DELIVERIES_WEIGHED = 1000
EPISODES_RECALLED = 60
QUOTES_STAY_OPEN = dt.timedelta(days=120)


async def open_quotes(tx: Tx, vendor_id: str | None = None) -> list[Quote]:
    """Recent quotes that have no outcome and have not run out, newest first."""
    quotes = await Quotes(tx).open(tx.today - QUOTES_STAY_OPEN, vendor_id)
    return [quote for quote in quotes if not quote.unsure and (quote.document.valid_until or tx.today) >= tx.today]


async def quotes_for(tx: Tx, item: str) -> tuple[list[Quote], dict[str, QuoteLine]]:
    """Open quotes, those for this item first, and by quote id each one's line for the item."""
    product = await Products(tx).get(product_named(item).id) if item else None
    family = {member.id for member in await Products(tx).family_of(product.id)} if product else set()
    quotes = await open_quotes(tx)
    fitting = {quote.id: line for quote in quotes for line in quote.lines if line.product_id in family}
    alike = {quote.id for quote in quotes if item and any(may_be_one(line.item, item) for line in quote.lines)}
    return sorted(quotes, key=lambda quote: (quote.id not in fitting, quote.id not in alike)), fitting


async def link_choice(desk: Desk, books_id: str, choice_id: str, link: str) -> None:
    """A comparison has no message to link to until its card is posted."""
    async with desk.db.write(books_id) as tx:
        choice = await Choices(tx).require(choice_id)
        if choice.thread:
            await Choices(tx).put(choice.but(thread=choice.thread.but(link=link)))


async def ask_to_compare(
    desk: Desk, books_id: str, submission: Submission, need: Need, quote_ids: Sequence[str] = ()
) -> str | None:
    """Returns the choice's id, or None when this very request was made before."""
    async with desk.db.write(books_id) as tx:
        if not await tx.first_time(submission.key):
            return None
        need = need.but(product_id=(await product_ids(tx, [need.item]))[need.item])
        offers = [*need.offers, *[await _offer_in(tx, await Quotes(tx).require(id), need) for id in quote_ids]]
        need = need.but(offers=await _identified(tx, offers))
        unrated = {offer.currency for offer in offers} - {rate.currency for rate in need.rates}
        need = need.but(rates=(*need.rates, *await rates_into(tx, need.currency, unrated)))
        for offer in need.offers:
            # An offer in a currency with no rate is refused here, while its form is still open.
            cost_of(offer, need)
        by = submission.by
        choice = Choice(id=new_id(), need=need, asked_by=by.id if by else None, thread=submission.thread)
        await Choices(tx).put(choice)
        tx.later(COMPARE, choice.id, choice.version)
        return choice.id


async def _offer_in(tx: Tx, quote: Quote, need: Need) -> Offer:
    family = {product.id for product in await Products(tx).family_of(need.product_id)}
    lines = [line for line in quote.lines if line.product_id in family]
    # A person chose this quote for this item, so a line that is merely alike will do, if it is the only one.
    lines = lines or [line for line in quote.lines if may_be_one(line.item, need.item)]
    if len(lines) != 1:
        has = "; ".join(line.item for line in quote.lines[:5])
        raise Refusal(f"{quote.vendor}'s quote has no one line for {need.item}. It has: {has}.", field="quotes")
    return Offer(
        vendor=quote.vendor,
        currency=quote.currency,
        unit_price=quote.net_price(lines[0]),
        delivery_fee=quote.delivery_fee or 0,
        lead_time_days=quote.document.lead_time_days,
        quote_id=quote.id,
        item="" if product_named(lines[0].item).id in family else lines[0].item,
    )


async def _identified(tx: Tx, offers: Sequence[Offer]) -> tuple[Offer, ...]:
    if not 0 < len(offers) <= MOST_OFFERS:
        raise Refusal(f"Give between 1 and {MOST_OFFERS} offers, typed or as quotes.", field="offers")
    by_vendor: dict[str, Offer] = {}
    for offer in offers:
        vendor = await identify(tx, offer.vendor)
        if vendor.id in by_vendor:
            raise Refusal(f"There are two offers from {vendor.name}. Keep the one that stands.", field="offers")
        by_vendor[vendor.id] = offer.but(vendor=vendor.name, vendor_id=vendor.id)
    return tuple(by_vendor.values())


async def compare_offers(desk: Desk, books_id: str, choice_id: str, version: int) -> None:
    """The card shows the rankings first. The model's advice is added when it comes."""
    async with desk.db.read(books_id) as tx:
        choice = await Choices(tx).require(choice_id)
    if choice.version != version:
        return
    comparison = await _comparison(desk, books_id, choice.need)
    await _save_comparison(desk, books_id, choice, comparison)
    if desk.advisor:
        await _save_comparison(desk, books_id, choice, await recommend(desk.advisor, choice.need, comparison))


async def _comparison(desk: Desk, books_id: str, need: Need) -> Comparison:
    async with desk.db.read(books_id) as tx:
        # By name, since a vendor may have been merged into another since the offer was made.
        vendors = [await tx.vendors.named(offer.vendor) for offer in need.offers]
        ids = [vendor.id if vendor else offer.vendor_id for vendor, offer in zip(vendors, need.offers, strict=True)]
        records = [await Deliveries(tx).latest(id, DELIVERIES_WEIGHED) for id in ids]
        family = frozenset(product.id for product in await Products(tx).family_of(need.product_id))
        questions = await namesakes(tx, [need.product_id])
    query = f"delivery of {need.item} due in {need.needed_by:%b}"
    hits = await recall(
        desk, books_id, [Search(query, id, [MemoryKind.DELIVERY], limit=EPISODES_RECALLED) for id in ids]
    )
    experience = {
        offer.vendor_id: Experience(deliveries, hits[index] if hits else (), await cosines(to_compare(deliveries)))
        for index, (offer, deliveries) in enumerate(zip(need.offers, records, strict=True))
    }
    return compare(need, experience, family).but(memory_reachable=hits is not None, namesakes=questions)


async def _save_comparison(desk: Desk, books_id: str, choice: Choice, comparison: Comparison) -> None:
    async with desk.db.write(books_id) as tx:
        current = await Choices(tx).require(choice.id)
        if current.version == choice.version:
            await Choices(tx).put(current.but(comparison=comparison))
            tx.later(SHOW_CHOICE, choice.id)


async def compare_again(
    desk: Desk, books_id: str, choice_id: str, by: Person, names: tuple[str, str, bool] | None = None
) -> None:
    """Rank again on what is now known, after settling, if `names` is given, whether two products are the same."""
    async with acting(desk.db, books_id, by, "compare offers again") as tx:
        require_insider(by)
        choice = await Choices(tx).require(choice_id)
        if choice.pick:
            raise Refusal(f"{choice.pick.name} has picked {choice.pick.offer.vendor}, so this ranking stays as it was.")
        if names:
            await settle_names(tx, names[0], names[1], by, same=names[2])
        await Choices(tx).put(choice.but(version=choice.version + 1))
        tx.later(COMPARE, choice.id, choice.version + 1)


async def pick(desk: Desk, books_id: str, choice_id: str, shown: int, vendor_id: str, reason: str, by: Person) -> None:
    """The offer's price becomes the one that the invoice is checked against."""
    async with acting(desk.db, books_id, by, "pick a supplier") as tx:
        choice = await _as_shown(tx, choice_id, shown, by)
        need = choice.need
        offer = next((offer for offer in need.offers if offer.vendor_id == vendor_id), None)
        if offer is None or choice.delivery:
            raise Refusal("That supplier cannot be picked for this order.")
        if choice.pick:
            require_author(tx, choice.pick.by, choice.pick.name, by)
        if not reason.strip():
            raise Refusal("Say why, so that the next buyer knows.", field="reason")
        offer = offer.but(vendor_id=(await identify(tx, offer.vendor)).id)
        picked = Pick(offer=offer, reason=reason.strip(), by=by.id, name=by.name, date=tx.today)
        await withdraw(tx, [choice.id])
        held_lower = not await _settled_since(tx, offer, need) and not await agree(tx, [_agreed(choice, picked)], by)
        await _advance(tx, choice, pick=picked.but(held_lower=held_lower))
        await remember(tx, episodes.of_pick(choice, picked))
        text = f"Picked {offer.vendor} for {need.item}"
        tx.audit.add(Event.SOURCING, text, by=by, choice_id=choice.id, offer=offer, reason=picked.reason)


async def _settled_since(tx: Tx, offer: Offer, need: Need) -> bool:
    """A deal struck after the offers were compared outranks the price that was compared."""
    deals = await Deals(tx).of_vendor(offer.vendor_id)
    names = {product.id for product in await Products(tx).family_of(product_named(offer.item or need.item).id)}
    return any(deal.won and deal.date >= need.date and deal.product_id in names for deal in deals)


def _agreed(choice: Choice, picked: Pick) -> AgreedPrice:
    offer = picked.offer
    return AgreedPrice(
        id=choice.id,
        vendor_id=offer.vendor_id,
        item=offer.item or choice.need.item,
        unit_price=Money(amount=offer.unit_price, currency=offer.currency),
        quantity=choice.need.quantity,
        delivery_fee=offer.delivery_fee,
        date=picked.date,
        entered_by=picked.by,
    )


async def ask_what_happened(desk: Desk, books_id: str) -> None:
    """Once for each order, on the day after it was due."""
    async with desk.db.read(books_id) as tx:
        overdue = [choice.id for choice in await Choices(tx).awaited(before=tx.today) if not choice.asked_on]
    if overdue:
        async with desk.db.write(books_id) as tx:
            for choice in await Choices(tx).many(overdue):
                await Choices(tx).put(choice.but(asked_on=tx.today))
                tx.later(SHOW_CHOICE, choice.id)


async def record_delivery(desk: Desk, books_id: str, choice_id: str, shown: int, report: Report, by: Person) -> None:
    """Recording it again replaces what was said before."""
    async with acting(desk.db, books_id, by, "record a delivery") as tx:
        choice = await _as_shown(tx, choice_id, shown, by)
        if choice.pick is None:
            raise Refusal("Pick a supplier first.")
        if not choice.need.date <= report.delivered <= tx.today:
            raise Refusal(f"The date must be from {day(choice.need.date)} to today.", field="delivered")
        delivery = Delivery(
            id=f"{choice.id}-delivery",
            vendor=choice.pick.offer.vendor,
            item=choice.need.item,
            quantity=choice.need.quantity,
            due=choice.need.needed_by,
            link=choice.thread.link if choice.thread else None,
            **report.model_dump(),
        )
        await save_deliveries(tx, [delivery], by.name)
        await _advance(tx, choice, delivery=delivery)
        tx.audit.add(Event.SOURCING, f"Recorded a delivery from {delivery.vendor}", by=by, delivery=delivery)


async def _advance(tx: Tx, choice: Choice, **changes: object) -> None:
    await Choices(tx).put(choice.but(version=choice.version + 1, **changes))
    tx.later(SHOW_CHOICE, choice.id)


async def _as_shown(tx: Tx, choice_id: str, shown: int, by: Person) -> Choice:
    require_insider(by)
    choice = await Choices(tx).require(choice_id)
    if choice.version != shown:
        raise Stale("That comparison has changed since its card was shown, so this changed nothing. Please look again.")
    return choice
