"""The negotiation card, and the forms for a quote and its outcome."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from blocks.forms import file_input, modal, select, text_input
from blocks.kit import (
    Block,
    Message,
    Ref,
    actions,
    bold,
    button,
    clip,
    context,
    header,
    link,
    overflow,
    rich,
    section,
    some,
)
from blocks.sourcing import (
    HELD_LOWER,
    LONGEST_INPUT,
    MOST_LISTED,
    Buying,
    fitted,
    memory_lines,
    name_questions,
    typable,
    wording,
)
from bot.domain.document import Document
from bot.domain.sourcing import NO_CURRENCY, Basis, Counter, Plan, Quote
from bot.domain.words import counted, day, exchange, figure, price, total

REPLY_SHOWN = 1200
# A modal holds 100 blocks.
LINES_IN_FORM = 90


def quote_card(books_id: str, quote: Quote, plan: Plan, *, away_from_thread: bool = False) -> Message:
    ref = Ref(books_id, quote.id, quote.version)
    state = "Quote" if not quote.deals else "Quote accepted" if quote.deals[0].won else "No deal"
    amount = str(quote.landed if quote.lines else quote.document.gross or "")
    if quote.deals and quote.deals[0].won:
        amount = _settled_total(quote)
    title = " · ".join(filter(None, [state, clip(quote.vendor, 80), amount]))
    blocks = [header(title), context(_particulars(quote))]
    if quote.deals:
        blocks.append(_outcome(quote))
    else:
        blocks += fitted(partial(_negotiation, quote, plan, ref))
    if away_from_thread and quote.thread and quote.thread.link:
        blocks.append(rich(link(quote.thread.link, "Open the quote's thread")))
    return Message(title, [*blocks, _buttons(quote, plan, ref), *_footnote(quote, plan)])


def _negotiation(quote: Quote, plan: Plan, ref: Ref, most: int) -> list[Block]:
    is_cut = len(plan.counters) > most or len(plan.reply) > REPLY_SHOWN
    return [
        *_warnings(quote, plan),
        *_advice(quote, plan, most),
        *name_questions(plan.namesakes[: max(1, most - 2)], Buying.QUOTE_AGAIN, ref),
        *_recalls(quote, plan, most),
        *([_reply(clip(plan.reply, REPLY_SHOWN))] if quote.lines and not quote.unsure else []),
        *([actions(button("Every line", Buying.QUOTE_IN_FULL, ref))] if is_cut else []),
    ]


def in_full(quote: Quote, plan: Plan) -> Block:
    """Every line and the whole reply, for a quote too long for its card."""
    lines = [_counter(quote, counter) for counter in plan.counters]
    asks = plan.reply.splitlines(keepends=True)
    return modal(
        "Every line",
        [
            *(rich(*(part for line in lines[n : n + 10] for part in line)) for n in range(0, len(lines), 10)),
            _reply("".join(asks[:10])),
            *(_preformatted("".join(asks[n : n + 10])) for n in range(10, len(asks), 10)),
        ],
    )


def _particulars(quote: Quote) -> str:
    document = quote.document
    parts = [
        document.number and clip(document.number, 60),
        f"dated {day(document.date or quote.date)}",
        document.valid_until and f"valid until {day(document.valid_until)}",
        document.lead_time_days and f"lead time {counted(document.lead_time_days, 'day')}",
        document.terms_days and f"terms {counted(document.terms_days, 'day')}",
    ]
    return " · ".join(part for part in parts if part)


def _warnings(quote: Quote, plan: Plan) -> list[Block]:
    warnings = []
    if quote.unsure:
        warnings.append(f"I am not sure of this quote's {' and '.join(quote.unsure)}. Please check with Correct.")
    if not plan.memory_reachable:
        warnings.append("Memory cannot be reached, so nothing was recalled and there is no counter-offer.")
    if plan.lookalike:
        warnings.append(
            f"This supplier is new, but looks like {clip(plan.lookalike, 80)}. If it is that one, use Correct."
        )
    if quote.document.valid_until and quote.document.valid_until < quote.date:
        warnings.append("This quote had run out when it arrived.")
    if left_out := sum(counter.unconverted for counter in plan.counters):
        warnings.append(f"{counted(left_out, 'past price')} in another currency left out, for want of a rate.")
    return [section("\n".join(f"⚠ {warning}" for warning in warnings))] if warnings else []


def _advice(quote: Quote, plan: Plan, most: int) -> list[Block]:
    if not quote.lines:
        return []
    blocks = [rich(bold("Landed cost "), _landed(quote))]
    if not plan.memory_reachable:
        return blocks
    parts = [part for counter in plan.counters[:most] for part in _counter(quote, counter)]
    if more := len(plan.counters[most:]):
        parts.append(f"and {counted(more, 'more line')}\n")
    if plan.delivery_fee is not None and plan.delivery_fee < (quote.delivery_fee or 0):
        fee = f"{total(plan.delivery_fee, quote.currency)} for delivery" if plan.delivery_fee else "free delivery"
        parts += [bold(f"Ask for {fee}"), ", as they gave before.\n"]
    if plan.saving:
        parts.append(f"That would save {total(plan.saving, quote.currency)}.")
    tactics = "\n".join(f"• {clip(tactic, 260)}" for tactic in plan.tactics)
    return [*blocks, rich(*parts), rich(bold("Strategy\n"), tactics), *wording("In short", plan.strategy)]


def _landed(quote: Quote) -> str:
    document, currency = quote.document, quote.currency
    text = f"{quote.landed}: goods {total(quote.goods, currency)}"
    text += (
        ", no delivery charge stated"
        if quote.delivery_fee is None
        else f" + delivery {total(quote.delivery_fee, currency)}"
    )
    if document.discount:
        text += f" − discount {total(document.discount, currency)}"
    if len(quote.lines) == 1:
        text += f", or {price(round(quote.landed.amount / quote.lines[0].quantity, 4), currency)} a unit"
    return text + (f". With tax, {total(quote.landed.amount + document.tax, currency)}." if document.tax else ".")


def _counter(quote: Quote, counter: Counter) -> list[str | Block]:
    line, currency, spread, deal = counter.line, quote.currency, counter.across_suppliers, counter.deal
    quoted = f"{figure(line.quantity)} × {clip(line.item, 80)} at {price(line.unit_price, currency)}: "
    if deal and counter.unit_price is not None:
        ask = (
            f"counter at {price(counter.unit_price, currency)}"
            if counter.unit_price < line.unit_price
            else "no counter needed"
        )
        return [
            quoted,
            bold(ask),
            f". They settled at {price(deal.final_price, deal.currency)} on ",
            link(deal.link, day(deal.date)),
            ".\n",
        ]
    if counter.basis is Basis.NONE or spread is None:
        return [quoted, bold("no past price"), " from anyone.\n"]
    ends = " to ".join(price(end, currency) for end in dict.fromkeys((spread.low, spread.high)))
    source = f"{'settled with' if spread.settled else 'only quoted, by'} {counted(spread.suppliers, 'supplier')}"
    return [quoted, "no past deal with this supplier. ", bold(f"Range across suppliers: {ends}"), f" ({source}).\n"]


def _recalls(quote: Quote, plan: Plan, most: int) -> list[Block]:
    if not plan.memory_reachable:
        return []
    # One memory of each product first, so that no line goes without.
    ranked = sorted(
        ((n, m) for counter in plan.counters for n, m in enumerate(counter.memories)), key=lambda pair: pair[0]
    )
    prices = list({memory.summary: memory for _, memory in ranked}.values())[: min(most, 4)]
    nothing = "\nNothing yet. The outcome will be remembered."
    what = "this product has" if len(quote.lines) == 1 else "these products have"
    return [
        rich(bold("What this supplier has done"), *(memory_lines(plan.memories[:most]) or [nothing])),
        *([rich(bold(f"What {what} cost from anyone"), *(memory_lines(prices) or [nothing]))] if quote.lines else []),
    ]


def _reply(text: str) -> Block:
    block = rich(bold("Reply, ready to copy"))
    return {**block, "elements": [*block["elements"], *_preformatted(text)["elements"]]}


def _preformatted(text: str) -> Block:
    return {
        "type": "rich_text",
        "elements": [{"type": "rich_text_preformatted", "elements": [{"type": "text", "text": text}]}],
    }


def _settled_total(quote: Quote) -> str:
    goods = sum(deal.final_price * line.quantity for deal, line in zip(quote.deals, quote.lines, strict=True))
    return total(goods + (quote.deals[0].final_delivery_fee or Decimal(0)), quote.currency)


def _outcome(quote: Quote) -> Block:
    first = quote.deals[0]
    lines = [
        f"{clip(deal.item, 80)}: quoted {price(deal.quoted_price, deal.currency)}, "
        f"{'settled at' if deal.won else 'last word'} {price(deal.final_price, deal.currency)}"
        for deal in quote.deals
    ]
    said = some(lines, MOST_LISTED)
    if first.final_delivery_fee is not None:
        said.append(
            f"Delivery: {total(first.final_delivery_fee, first.currency) if first.final_delivery_fee else 'free'}"
        )
    said += [
        f"{label}: {clip(text, 400)}"
        for label, text in (("Concession", first.concession), ("Lesson", first.lesson))
        if text
    ]
    if quote.binding:
        said.append("Their invoice will be checked against these prices.")
    elif first.won:
        said.append(HELD_LOWER)
    by = f" by {quote.recorded_by.name}" if quote.recorded_by else ""
    return rich(bold(f"Recorded{by} on {day(first.date)}\n"), "\n".join(said))


def _buttons(quote: Quote, plan: Plan, ref: Ref) -> Block:
    if quote.deals:
        return actions(button("Change outcome", Buying.QUOTE_OUTCOME, ref))
    if quote.unsure:
        return actions(button("Correct", Buying.QUOTE_CORRECT, ref, style="primary"))
    row = [
        button("Record outcome", Buying.QUOTE_OUTCOME, ref, style="primary"),
        button("Compare suppliers", Buying.COMPARE, ref),
    ]
    if not plan.memory_reachable:
        return actions(
            *row, button("Try again", Buying.QUOTE_AGAIN, ref), overflow(ref, {"Correct": Buying.QUOTE_CORRECT})
        )
    return actions(*row, overflow(ref, {"Correct": Buying.QUOTE_CORRECT, "Recall again": Buying.QUOTE_AGAIN}))


def _footnote(quote: Quote, plan: Plan) -> list[Block]:
    rates = [f"{exchange(rate, quote.currency)}." for rate in plan.rates]
    return [] if quote.deals else [context(" ".join([*rates, "Countersign advises. It places no order."]))]


def quote_form(currency: str | None) -> Block:
    return modal(
        "Review a quote",
        [
            file_input("files", "The quote, as a file", most=10, optional=True, hint="Or type it below."),
            text_input("vendor", "Supplier", optional=True),
            text_input("item", "Item", optional=True),
            text_input("quantity", "Quantity", optional=True),
            text_input("unit_price", "Unit price", optional=True, hint="Before tax."),
            _lines_input("More lines", (), optional=True),
            *_terms(Document(currency=currency)),
        ],
        form=Buying.QUOTE,
        submit="Review",
    )


def correction_form(quote: Quote) -> Block:
    lines = [
        f"{x.item.replace(';', ',').replace('|', '/')}; {typable(x.quantity)}; {typable(x.unit_price)}"
        for x in quote.lines
    ]
    if len("\n".join(lines)) > LONGEST_INPUT:
        listed = [
            context("This quote has too many lines to edit here. They stay as they are, unless you type others."),
            _lines_input("Lines", (), optional=True),
        ]
    else:
        listed = [_lines_input("Lines", lines, optional=False)]
    supplier = text_input("vendor", "Supplier", quote.vendor if quote.document.vendor else None)
    currency = None if quote.currency == NO_CURRENCY else quote.currency
    terms = _terms(quote.document.but(shipping=quote.delivery_fee, currency=currency))
    return modal("Correct the quote", [supplier, *listed, *terms], form=Buying.QUOTE_CORRECT)


def _lines_input(label: str, lines: Sequence[str], *, optional: bool) -> Block:
    hint = "One a line: item; quantity; unit price"
    return text_input("lines", label, "\n".join(lines), optional=optional, hint=hint, lines=True, longest=LONGEST_INPUT)


def _terms(document: Document) -> list[Block]:
    return [
        text_input("delivery_fee", "Delivery fee", typable(document.shipping), optional=True),
        text_input("discount", "Discount on the whole", typable(document.discount), optional=True),
        text_input("currency", "Currency", document.currency, optional=True),
        text_input("terms_days", "Terms, in days", document.terms_days, optional=True),
    ]


def outcome_form(quote: Quote) -> Block:
    results = {"won": "Won: we are buying at the price below", "lost": "Lost: no deal"}
    first = quote.deals[0] if quote.deals else None
    prices = [
        text_input(
            f"price {n}",
            "Final price" if len(quote.lines) == 1 else f"Final price {n + 1}: {line.item}",
            typable(quote.deals[n].final_price if quote.deals else quote.net_price(line)),
            hint=f"For one unit, after any discount. They quoted {price(line.unit_price, quote.currency)}.",
        )
        for n, line in enumerate(quote.lines[:LINES_IN_FORM])
    ]
    rest = [context("The remaining lines keep their quoted prices.")] if len(quote.lines) > LINES_IN_FORM else []
    fee = typable(first.final_delivery_fee if first else quote.delivery_fee)
    return modal(
        "Record outcome",
        [
            section(clip(quote.vendor, 200)),
            select("result", "Result", results, None if first is None else "won" if first.won else "lost", radio=True),
            *prices,
            *rest,
            text_input("delivery_fee", "Delivery fee", fee, optional=True, hint="0 if it is free."),
            text_input(
                "concession",
                "Concession",
                first and first.concession,
                optional=True,
                hint="What they gave, and for what.",
                longest=500,
            ),
            text_input(
                "lesson",
                "Lesson",
                first and first.lesson,
                optional=True,
                hint="What the next buyer should know.",
                lines=True,
                longest=1000,
            ),
        ],
        form=Buying.QUOTE_OUTCOME,
    )
