"""A quote's way: taken in, answered from memory, and settled by a person."""

import datetime as dt
from collections.abc import Iterable, Sequence
from decimal import Decimal

from bot.advisor.sourcing import STRATEGY
from bot.authority import require_insider
from bot.domain.audit import Event
from bot.domain.base import Refusal, new_id
from bot.domain.document import Document
from bot.domain.keys import name_key
from bot.domain.memory import Memory, MemoryKind
from bot.domain.money import Money, Rate
from bot.domain.policy import Person
from bot.domain.sourcing import Deal, Plan, Quote, Settlement
from bot.domain.submission import Submission
from bot.domain.vendor import AgreedPrice
from bot.sourcing import counter, episodes
from bot.sourcing.quoted import as_quote, facts_of
from handlers.desk.agreed import agree, require_author, withdraw
from handlers.desk.bills import Stale
from handlers.desk.deliveries import save_deals
from handlers.desk.experience import Search, has_model, in_words, recall
from handlers.desk.parts import Desk, acting
from handlers.desk.products import namesakes, product_ids, settle_names
from handlers.desk.remembering import remember
from handlers.desk.vendors import identify
from storage.sourcing import Choices, Deals, Products, Quotes
from storage.transaction import Job, Tx

# Takes a quote's id and the version to answer.
PLAN_QUOTE = Job("plan_quote")
# Takes a quote's id.
SHOW_QUOTE = Job("show_quote")

MEMORIES_KEPT = 4
_CONDUCT = (MemoryKind.DELIVERY, MemoryKind.NOTE, MemoryKind.CHOICE, MemoryKind.QUOTE)


async def receive_quote(tx: Tx, document: Document, submission: Submission) -> Quote:
    by = submission.by
    blank = as_quote(document, new_id(), tx.today, tx.policy.currency)
    quote = await _enter(tx, blank.but(submitter=by.id if by else None, thread=submission.thread))
    text = f"Received a quote from {quote.vendor} for {quote.landed}"
    tx.audit.add(Event.SOURCING, text, by=by, quote_id=quote.id, file_hash=submission.file_hash)
    return quote


async def receive_typed_quote(desk: Desk, books_id: str, submission: Submission, document: Document) -> None:
    async with desk.db.write(books_id) as tx:
        if await tx.first_time(submission.key):
            await receive_quote(tx, document, submission)


async def correct_quote(desk: Desk, books_id: str, quote_id: str, shown: int, typed: Document, by: Person) -> None:
    async with acting(desk.db, books_id, by, "correct a quote") as tx:
        old = await _as_shown(tx, quote_id, shown, by)
        if old.deals:
            raise Refusal("This quote's outcome is recorded, so its lines can no longer change.")
        new = as_quote(typed, old.id, old.date, tx.policy.currency)
        await _enter(tx, new.but(version=old.version + 1, submitter=old.submitter, thread=old.thread))
        tx.audit.add(Event.SOURCING, f"Corrected a quote from {new.vendor} to {new.landed}", by=by, quote_id=old.id)


async def _enter(tx: Tx, quote: Quote) -> Quote:
    # A name that the reader doubts may find a vendor, but never makes one.
    if "supplier" not in quote.unsure:
        vendor = await identify(tx, quote.vendor, quote.document.tax_id)
        quote = quote.but(vendor=vendor.name, vendor_id=vendor.id)
    elif name_key(quote.document.vendor or "") and (known := await tx.vendors.named(quote.vendor)):
        quote = quote.but(vendor=known.name, vendor_id=known.id)
    products = await product_ids(tx, (line.item for line in quote.lines))
    quote = quote.but(lines=tuple(line.but(product_id=products[line.item]) for line in quote.lines))
    await Quotes(tx).put(quote)
    await _remember(tx, quote)
    tx.later(PLAN_QUOTE, quote.id, quote.version)
    return quote


async def link_quote(desk: Desk, books_id: str, quote_id: str, link: str) -> None:
    """A typed quote has no message to link to until its card is posted."""
    async with desk.db.write(books_id) as tx:
        quote = await Quotes(tx).require(quote_id)
        if quote.thread:
            quote = quote.but(thread=quote.thread.but(link=link))
            await Quotes(tx).put(quote)
            await _remember(tx, quote)


async def _remember(tx: Tx, quote: Quote) -> None:
    """A price that may have been misread would poison later counters."""
    if not quote.unsure:
        await remember(tx, episodes.of_quote(quote))


async def plan_quote(desk: Desk, books_id: str, quote_id: str, version: int) -> None:
    """The card shows the figures first. A model's strategy, which may be slow, is added when it comes."""
    async with desk.db.read(books_id) as tx:
        quote = await Quotes(tx).require(quote_id)
    if quote.version != version:
        return
    plan = await _plan(desk, books_id, quote)
    await _save_plan(desk, books_id, quote, plan)
    if plan.memories and has_model(desk):
        strategy = await in_words(desk, books_id, quote.vendor_id, STRATEGY, facts_of(quote, plan), plan.memories, "")
        await _save_plan(desk, books_id, quote, plan.but(strategy=strategy))


async def _save_plan(desk: Desk, books_id: str, quote: Quote, plan: Plan) -> None:
    async with desk.db.write(books_id) as tx:
        current = await Quotes(tx).require(quote.id)
        if current.version == quote.version:
            await Quotes(tx).put(current.but(plan=plan))
            tx.later(SHOW_QUOTE, quote.id)


async def _plan(desk: Desk, books_id: str, quote: Quote) -> Plan:
    async with desk.db.read(books_id) as tx:
        ids = [line.product_id for line in quote.lines]
        families = {id: {product.id for product in await Products(tx).family_of(id)} for id in ids}
    searches = _searches(quote, sorted({id for family in families.values() for id in family}))
    hits = await recall(desk, books_id, list(searches.values()))
    found = {
        name: [m for m in memories if m.id != quote.id] for name, memories in zip(searches, hits or (), strict=False)
    }
    theirs = _once(found.get("their deals on these", []), found.get("their deals", []), found.get("their conduct", []))
    priced = _once(found.get("their deals on these", []), found.get("deals", []), found.get("quotes", []))
    async with desk.db.read(books_id) as tx:
        deals = await Deals(tx).many([memory.id for memory in _once(theirs, priced)])
        quotes = await Quotes(tx).many([memory.id for memory in _once(theirs, priced)])
        rates = await rates_into(tx, quote.currency, [past.currency for past in deals] + [q.currency for q in quotes])
        vendor = await tx.vendors.get(quote.vendor_id)
        lookalike = await tx.vendors.get(vendor.resembles) if vendor else None
        questions = await namesakes(tx, ids)
    markets = {id: _market(family, priced, deals, quotes) for id, family in families.items()}
    plan = counter.plan(quote, markets, [deal for deal in deals if deal.vendor_id == quote.vendor_id], rates)
    rested_on = {line.deal.id for line in plan.counters if line.deal}
    told_by_deals = {past.id for past in quotes if past.deals}
    theirs = [memory for memory in theirs if memory.id not in told_by_deals]
    return plan.but(
        memories=tuple(sorted(theirs, key=lambda memory: memory.id not in rested_on)[:MEMORIES_KEPT]),
        memory_reachable=hits is not None,
        namesakes=questions,
        lookalike=lookalike.name if lookalike else None,
    )


def _searches(quote: Quote, products: Sequence[str]) -> dict[str, Search]:
    """What this supplier has done, and what these products have cost from anyone."""
    items = ", ".join(line.item for line in quote.lines[:10])
    settled, deal, many = f"settled price and concessions for {items}", [MemoryKind.NEGOTIATION], 100 * len(products)
    searches = {}
    if quote.vendor_id:
        searches["their deals"] = Search(settled, quote.vendor_id, deal)
        searches["their conduct"] = Search(f"problems, delays and prices with {items}", quote.vendor_id, _CONDUCT)
    if products:
        searches["deals"] = Search(settled, None, deal, products, many)
        searches["quotes"] = Search(f"quoted for {items}", None, [MemoryKind.QUOTE], products, many // 3)
    if products and quote.vendor_id:
        # Asked apart, so that neither a long history nor a crowded market can hide the deal that matters most.
        searches["their deals on these"] = Search(settled, quote.vendor_id, deal, products, many)
    return searches


def _once(*lists: Iterable[Memory]) -> list[Memory]:
    return list({memory.id: memory for memories in lists for memory in memories}.values())


def _market(
    family: set[str], priced: Sequence[Memory], deals: Sequence[Deal], quotes: Sequence[Quote]
) -> counter.Market:
    # A quote that has an outcome is told by its deals.
    lines = {q.id: (q, line) for q in quotes if not q.deals for line in q.lines if line.product_id in family}
    settled = [deal for deal in deals if deal.product_id in family]
    # Prices only: what moved one supplier says nothing of another.
    told = {deal.id: episodes.of_deal(deal.but(concession="", lesson=""), "") for deal in settled}
    told |= {id: episodes.of_quote(quote.but(lines=(line,))) for id, (quote, line) in lines.items()}
    memories = [memory.but(summary=told[memory.id].summary) for memory in priced if memory.id in told]
    memories.sort(key=lambda memory: (memory.kind is MemoryKind.NEGOTIATION, memory.date), reverse=True)
    return counter.Market(
        deals=settled,
        asked=[
            counter.Asked(q.vendor_id, q.date, Money(amount=x.unit_price, currency=q.currency))
            for q, x in lines.values()
        ],
        memories=memories[:MEMORIES_KEPT],
    )


async def rates_into(tx: Tx, currency: str, others: Iterable[str]) -> list[Rate]:
    """Today's worth of each other currency in this one, by way of the books' rates. Those with none are left out."""

    async def in_home(code: str) -> Rate | None:
        if code == tx.policy.currency:
            return Rate(currency=code, date=dt.date.max, in_home=Decimal(1))
        return await tx.rates.on(code, tx.today)

    wanted = sorted(set(others) - {currency})
    if not wanted or (ours := await in_home(currency)) is None:
        return []
    theirs = [rate for code in wanted if (rate := await in_home(code))]
    return [rate.but(date=min(rate.date, ours.date), in_home=rate.in_home / ours.in_home) for rate in theirs]


async def plan_again(
    desk: Desk, books_id: str, quote_id: str, by: Person, names: tuple[str, str, bool] | None = None
) -> None:
    """Ask memory again, after settling, if `names` is given, whether two products are the same."""
    async with acting(desk.db, books_id, by, "look at a quote again") as tx:
        require_insider(by)
        if names:
            await settle_names(tx, names[0], names[1], by, same=names[2])
        quote = await Quotes(tx).require(quote_id)
        await Quotes(tx).put(quote.but(version=quote.version + 1))
        tx.later(PLAN_QUOTE, quote.id, quote.version + 1)


async def record_outcome(desk: Desk, books_id: str, quote_id: str, shown: int, outcome: Settlement, by: Person) -> None:
    """Recording it again replaces what was said before, in memory and in the prices that invoices are held to."""
    async with acting(desk.db, books_id, by, "record a quote's outcome") as tx:
        quote = await _as_shown(tx, quote_id, shown, by)
        if quote.unsure:
            raise Refusal(f"First check the quote's {' and '.join(quote.unsure)}, with Correct.")
        if quote.recorded_by:
            require_author(tx, quote.recorded_by.id, quote.recorded_by.name, by)
        deals = counter.deals_of(quote, outcome, quote.deals[0].date if quote.deals else tx.today)
        await save_deals(tx, deals, by.name)
        await withdraw(tx, [deal.id for deal in deals])
        binding = outcome.won and await agree(tx, [_agreed(deal, by) for deal in deals], by)
        if binding:
            await withdraw(tx, await _picks_before(tx, quote))
        await Quotes(tx).put(quote.but(version=quote.version + 1, deals=tuple(deals), recorded_by=by, binding=binding))
        text = f"{'Accepted' if outcome.won else 'Made no deal on'} a quote from {quote.vendor}"
        tx.audit.add(Event.SOURCING, text, by=by, quote_id=quote.id, prices=outcome.prices, fee=outcome.delivery_fee)
        tx.later(SHOW_QUOTE, quote.id)


async def _picks_before(tx: Tx, quote: Quote) -> list[str]:
    """Orders for which this quote was picked at its asking price, which the deal now replaces."""
    return [c.id for c in await Choices(tx).awaited() if c.pick and c.pick.offer.quote_id == quote.id]


def _agreed(deal: Deal, by: Person) -> AgreedPrice:
    return AgreedPrice(
        id=deal.id,
        vendor_id=deal.vendor_id,
        item=deal.item,
        unit_price=Money(amount=deal.final_price, currency=deal.currency),
        quantity=deal.quantity,
        delivery_fee=deal.final_delivery_fee,
        date=deal.date,
        entered_by=by.id,
    )


async def _as_shown(tx: Tx, quote_id: str, shown: int, by: Person) -> Quote:
    require_insider(by)
    quote = await Quotes(tx).require(quote_id)
    if quote.version != shown:
        raise Stale("That quote has changed since its card was shown, so this changed nothing. Please look again.")
    return quote
