"""The facts of a vendor's brief, each with its source."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from statistics import median

from bot.domain.base import new_id
from bot.domain.bill import Bill, Status
from bot.domain.brief import Brief, Chart, Fact, Section, Spend, VendorFile
from bot.domain.memory import Memory, News
from bot.domain.money import Money, to_home
from bot.domain.words import counted, day, figure, total
from bot.review.wording import clipped
from bot.sourcing import episodes, rule_history
from bot.sourcing.excuses import excuses_given, repeated_excuses
from bot.sourcing.true_cost import pattern_of, record

MONTHS = 12
FACTS_SHOWN = 5


def brief(file: VendorFile) -> Brief:
    notes = sorted(file.notes, key=lambda note: (note.news is News.OPEN, note.date, note.id), reverse=True)
    deals = sorted(file.deals, key=lambda deal: (deal.date, deal.id), reverse=True)
    waiting = file.open_count - len(file.open_bills)
    sections = [
        _section("Spend", _spend(file)),
        _section("What is normal", _normal(file)),
        _section("Open items", _open_items(file), unlisted=waiting),
        _section("Standing rules", rule_history.standing(file)),
        _section("How the rules changed", rule_history.changes(file)),
        _section("Reviewers' notes", map(remembered, notes)),
        _section("Deliveries", _deliveries(file)),
        _section("Negotiations", (remembered(episodes.of_deal(deal, "")) for deal in deals)),
    ]
    return Brief(
        id=new_id(),
        vendor_id=file.vendor.id,
        vendor=file.vendor.name,
        date=file.today,
        headlines=(_spend_headline(file), _open_headline(file), _main_point(file, notes)),
        chart=_chart(file),
        sections=tuple(sections),
    )


def remembered(memory: Memory) -> Fact:
    unanswered = " (not yet answered)" if memory.news is News.OPEN else ""
    return Fact(text=f"{day(memory.date)}: {memory.summary}{unanswered}", link=memory.link)


def _section(title: str, facts: Iterable[Fact], unlisted: int = 0) -> Section:
    every = tuple(facts)
    return Section(title=title, facts=every[:FACTS_SHOWN], more=len(every[FACTS_SHOWN:]) + unlisted)


def _months_to(last: dt.date) -> list[dt.date]:
    index = last.year * 12 + last.month - 1
    return [dt.date(month // 12, month % 12 + 1, 1) for month in range(index - MONTHS + 1, index + 1)]


def _summed(amounts: Iterable[Money]) -> str:
    """Currencies are never added together."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for money in amounts:
        sums[money.currency] += money.amount
    return " and ".join(total(amount, currency) for currency, amount in sorted(sums.items()))


def _spent(months: Sequence[Spend]) -> str:
    return f"{_summed(month.total for month in months)} on {counted(sum(month.bills for month in months), 'bill')}"


def _in_year_to(file: VendorFile, last: dt.date) -> list[Spend]:
    months = _months_to(last)
    return [month for month in file.spend if month.month in months]


def _spend_headline(file: VendorFile) -> str:
    if recent := _in_year_to(file, file.today):
        return f"{_spent(recent)} in the last {MONTHS} months."
    if file.spend:
        return f"Nothing spent in the last {MONTHS} months; {_spent(file.spend)} in all."
    return "No approved bills yet."


def _spend(file: VendorFile) -> list[Fact]:
    if not file.spend:
        return []
    facts = [Fact(text=f"In all, since {min(month.month for month in file.spend):%b %Y}: {_spent(file.spend)}.")]
    if before := _in_year_to(file, dt.date(file.today.year - 1, file.today.month, 1)):
        facts.append(Fact(text=f"The {MONTHS} months before the last {MONTHS}: {_spent(before)}."))
    if file.accepted:
        last = file.accepted[0]
        text = f"Latest: {last.title} of {day(last.document.date or last.received)}, {last.document.gross}."
        facts.append(Fact(text=text, link=last.thread and last.thread.link))
    return facts


def _chart(file: VendorFile) -> Chart | None:
    """In the vendor's own currency if it has just one; else at the latest rates, if there are rates for all."""
    if not file.spend:
        return None
    months = _months_to(file.today if _in_year_to(file, file.today) else max(month.month for month in file.spend))
    shown = _in_year_to(file, months[-1])
    bills: Counter[str] = Counter()
    for month in shown:
        bills[month.total.currency] += month.bills
    currency, caveat = bills.most_common(1)[0][0], " only" * (len(bills) > 1)
    rates = {rate.currency: rate for rate in file.rates}
    if caveat and file.home_currency and set(bills) <= {file.home_currency, *rates}:
        currency, caveat = file.home_currency, " at the latest rates"
    amounts = dict.fromkeys(months, Decimal(0))
    for month in shown:
        rate = rates.get(month.total.currency) if caveat != " only" else None
        if money := to_home(month.total, currency, rate):
            amounts[month.month] += money.amount
    return Chart(title=f"Spend by month, {currency}{caveat}", months=tuple(months), amounts=tuple(amounts.values()))


def _normal(file: VendorFile) -> list[Fact]:
    profile, facts = file.vendor.profile, []
    if currency := profile.currency or file.home_currency:
        for what, band in (("Bills", profile.typical_total), ("Shipping", profile.typical_shipping)):
            if band:
                facts.append(f"{what} of {total(band[0], currency)} to {total(band[1], currency)}, by its profile.")
        if profile.approval_threshold is not None:
            facts.append(f"Its own threshold for a closer look is {total(profile.approval_threshold, currency)}.")
    documents = [bill.document for bill in file.accepted]
    if totals := [gross for document in documents if (gross := document.gross)]:
        currency = Counter(money.currency for money in totals).most_common(1)[0][0]
        amounts = sorted(money.amount for money in totals if money.currency == currency)
        size = total(median(amounts), currency)
        if amounts[0] != amounts[-1]:
            size = f"{total(amounts[0], currency)} to {total(amounts[-1], currency)}, typically {size}"
        habits = [size]
        if shipping := [d.shipping for d in documents if d.shipping and d.currency == currency]:
            habits.append(f"shipping up to {total(max(shipping), currency)}")
        if ordered := sum(document.po_number is not None for document in documents):
            habits.append(f"{ordered} with an order")
        bills = f"last {len(documents)} bills" if len(documents) > 1 else "one bill"
        facts.append(f"Its {bills}: {'; '.join(habits)}.")
    terms = Counter(d.terms_days for d in documents if d.terms_days is not None).most_common(1)
    days = profile.terms_days if profile.terms_days is not None else terms[0][0] if terms else None
    if days is not None:
        facts.append(f"Terms of {counted(days, 'day')}.")
    return [Fact(text=text) for text in facts]


def _open_headline(file: VendorFile) -> str:
    parts = []
    if file.open_count:
        parts.append(" for ".join(filter(None, [counted(file.open_count, "bill"), _summed(file.open_totals)])))
    if file.open_quotes:
        parts.append(counted(len(file.open_quotes), "quote"))
    if file.awaited:
        parts.append(f"{counted(len(file.awaited), 'delivery', 'deliveries')} to come")
    return f"Open: {', '.join(parts)}." if parts else "Nothing is open."


def _open_items(file: VendorFile) -> list[Fact]:
    facts = [_open_bill(bill, file.today) for bill in file.open_bills]
    for quote in file.open_quotes:
        text = f"A quote of {day(quote.date)} for {quote.landed} has no outcome yet."
        facts.append(Fact(text=text, link=quote.thread and quote.thread.link))
    for choice in file.awaited:
        text = f"{figure(choice.need.quantity)} of {choice.need.item}, due {day(choice.need.needed_by)}."
        facts.append(Fact(text=text, link=choice.thread and choice.thread.link))
    return facts


def _open_bill(bill: Bill, today: dt.date) -> Fact:
    text = f"{bill.title}, {bill.document.gross or 'amount unread'}: "
    text += "on hold" if bill.status is Status.HELD else "needs review"
    if due := bill.document.due:
        text += f", {'overdue since' if due < today else 'due'} {day(due)}"
    why = f" {bill.findings[0].text}" if bill.findings else ""
    return Fact(text=f"{text}.{why}", link=bill.thread and bill.thread.link)


def _deliveries(file: VendorFile) -> list[Fact]:
    if not file.deliveries:
        return []
    facts = [Fact(text=pattern_of(file.deliveries, file.today))]
    facts += [Fact(text=excuse.words) for excuse in repeated_excuses(excuses_given(file.deliveries), file.cosines)[:1]]
    latest = sorted(file.deliveries, key=lambda delivery: (delivery.due, delivery.id), reverse=True)
    return facts + [remembered(episodes.of_delivery(d, "", file.home_currency)) for d in latest[: FACTS_SHOWN - 2]]


def _main_point(file: VendorFile, notes: Sequence[Memory]) -> str:
    """The one thing that a manager should know, most pressing first."""
    if notes and notes[0].news is News.OPEN:
        return f"Unanswered since {day(notes[0].date)}: {clipped(notes[0].summary, 140)}"
    if rules := rule_history.headline(file):
        return rules
    if file.deliveries:
        return f"{record(file.deliveries)}."
    if file.deals:
        return clipped(episodes.of_deal(max(file.deals, key=lambda deal: deal.date), "").summary, 160)
    return clipped(notes[0].summary, 160) if notes else "No rules, notes or deliveries on record."
