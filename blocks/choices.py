"""Two rankings side by side, and the forms for comparing, picking and saying what happened."""

import datetime as dt
from collections.abc import Mapping, Sequence
from functools import partial

from blocks.forms import checkboxes, date_input, modal, select, text_input
from blocks.kit import Block, Message, Ref, actions, bold, button, clip, context, header, plain, rich, section
from blocks.sourcing import HELD_LOWER, LONGEST_INPUT, Buying, fitted, memory_lines, name_questions, typable, wording
from bot.domain.sourcing import Appraisal, Choice, Comparison, Need, Priority, Quote, QuoteLine
from bot.domain.words import counted, day, exchange, figure, price, total

QUOTES_OFFERED = 10


def choice_card(books_id: str, choice: Choice, comparison: Comparison) -> Message:
    need, ref = choice.need, Ref(books_id, choice.id, choice.version)
    best = comparison.ranking[0]
    state = f"Picked {choice.pick.offer.vendor}" if choice.pick else f"Recommend {best.offer.vendor}"
    title = f"{clip(state, 70)} · {figure(need.quantity)} × {clip(need.item, 60)}"
    blocks = [header(title), context(_particulars(need, comparison)), *_decision(choice)]
    if not comparison.memory_reachable:
        blocks.append(section("⚠ Memory cannot be reached. True cost rests on plain averages, and knows no season."))
    blocks += fitted(partial(_rankings, choice, comparison, ref))
    rates = [f"{exchange(rate, need.currency)}." for rate in need.rates]
    closing = "" if choice.pick else "Countersign advises. A person picks, and places the order."
    footnote = " ".join([*rates, closing]).strip()
    return Message(title, [*blocks, _buttons(choice, ref), *([context(footnote)] if footnote else [])])


def _rankings(choice: Choice, comparison: Comparison, ref: Ref, most: int) -> list[Block]:
    blocks = [_side_by_side(choice.need, comparison), section(clip(comparison.why, 700))]
    if choice.pick:
        return blocks
    leaders = (*comparison.ranking[: max(2, most)], comparison.baseline[0])
    return [
        *blocks,
        *(_appraisal(choice.need, appraisal, most) for appraisal in comparison.ranking if appraisal in leaders),
        *_advice(comparison),
        *name_questions(comparison.namesakes[: max(1, most - 2)], Buying.CHOICE_AGAIN, ref),
    ]


def _particulars(need: Need, comparison: Comparison) -> str:
    delay = f"a day's delay costs {total(comparison.delay_cost_per_day, need.currency)}"
    if need.delay_cost_per_day is None:
        delay += f" ({need.priority} priority: {need.priority.daily_percent}% of the cheapest offer)"
    return f"Needed by {day(need.needed_by)} · budget {total(need.budget, need.currency)} · {delay}"


def _decision(choice: Choice) -> list[Block]:
    pick, delivery = choice.pick, choice.delivery
    if pick is None:
        return []
    said: list[str | Block] = [
        bold(f"{pick.name} picked {clip(pick.offer.vendor, 80)}"),
        f' at {price(pick.offer.unit_price, pick.offer.currency)} on {day(pick.date)}: "{clip(pick.reason, 400)}"\n',
    ]
    if pick.held_lower:
        said.append(f"{HELD_LOWER}\n")
    if delivery is None:
        return [rich(*said, f"I will ask what happened after {day(choice.need.needed_by)}.")]
    facts = [f"{counted(delivery.days_late, 'day')} late" if delivery.days_late else "on time"]
    if delivery.rejected_percent:
        facts.append(f"{figure(delivery.rejected_percent)}% rejected")
    why = f': "{clip(delivery.reason, 400)}"' if delivery.reason else "."
    return [
        rich(
            *said,
            bold(f"Delivered {day(delivery.delivered)}, {', '.join(facts)}"),
            f"{why} The next ranking counts it.",
        )
    ]


def _side_by_side(need: Need, comparison: Comparison) -> Block:
    baseline = [f"{n}. {clip(a.offer.vendor, 40)}: {a.score:.3f}" for n, a in enumerate(comparison.baseline, 1)]
    true_cost = [
        f"{n}. {clip(a.offer.vendor, 40)}: {total(a.true_cost, need.currency)}"
        + " (over budget)" * (a.cost > need.budget)
        for n, a in enumerate(comparison.ranking, 1)
    ]
    # A phone stacks the cells, so each holds its own heading. Names stay in plain text, which has no bold.
    columns = (["BASELINE SCORE, from averages", *baseline], ["TRUE COST, with memory", *true_cost])
    return {"type": "section", "fields": [plain("\n".join(column), 2000) for column in columns]}


def _appraisal(need: Need, appraisal: Appraisal, episodes: int) -> Block:
    offer, currency = appraisal.offer, need.currency
    costs = f"Expect {total(appraisal.cost, currency)} for price and delivery"
    if offer.currency != currency:
        costs += f" ({total(offer.unit_price * need.quantity + offer.delivery_fee, offer.currency)})"
    if appraisal.expected_days_late:
        costs += f" + {total(appraisal.delay_cost, currency)} ({counted(appraisal.expected_days_late, 'day')} late)"
    if appraisal.expected_rejected_percent:
        costs += (
            f" + {total(appraisal.reject_cost, currency)} ({figure(appraisal.expected_rejected_percent)}% rejected)"
        )
    excuses = [f"\n⚠ {clip(excuse.words, 240)}" for excuse in appraisal.excuses[:2]]
    return rich(
        bold(f"{clip(offer.vendor, 80)} · {appraisal.risk} risk\n"),
        f"{costs}.\n{appraisal.grounds}",
        *excuses,
        *memory_lines(appraisal.memories[:episodes], 160),
    )


def _advice(comparison: Comparison) -> list[Block]:
    best = comparison.ranking[0].offer.vendor
    if comparison.advised is None:
        return wording("", comparison.advice)
    verdict = f"Groq recommends {clip(comparison.advised, 80)}"
    verdict += " too" if comparison.advised == best else f", where true cost says {clip(best, 80)}"
    return [*([] if comparison.advice.text else [rich(bold(verdict))]), *wording(verdict, comparison.advice)]


def _buttons(choice: Choice, ref: Ref) -> Block:
    if choice.delivery:
        return actions(button("Correct the delivery", Buying.CHOICE_DELIVERY, ref))
    if choice.pick:
        return actions(
            button("Record delivery", Buying.CHOICE_DELIVERY, ref), button("Change pick", Buying.CHOICE_PICK, ref)
        )
    return actions(
        button("Pick a supplier", Buying.CHOICE_PICK, ref, style="primary"),
        button("Rank again", Buying.CHOICE_AGAIN, ref),
    )


def what_happened(books_id: str, choice: Choice, picker: str) -> Message:
    """It names no supplier, so it is safe in any channel."""
    if choice.delivery:
        return Message("Thank you. The delivery is recorded.")
    text = f"The order needed by {day(choice.need.needed_by)} was due. What happened?"
    answer = button(
        "Say what happened", Buying.CHOICE_DELIVERY, Ref(books_id, choice.id, choice.version), style="primary"
    )
    return Message(text, [rich({"type": "user", "user_id": picker}, f" {text}"), actions(answer)])


def compare_form(
    item: str, quotes: Sequence[Quote], fitting: Mapping[str, QuoteLine], example: str, currency: str | None
) -> Block:
    """`fitting` holds, by quote id, the line for this item; those quotes start ticked."""
    labels = {}
    for quote in quotes[:QUOTES_OFFERED]:
        line = fitting.get(quote.id, quote.lines[0])
        labels[quote.id] = f"{clip(quote.vendor, 28)}: {price(line.unit_price, quote.currency)}, {line.item}"
    # Of two quotes from one supplier, the newer is ticked.
    ticked = {quote.vendor_id: quote.id for quote in reversed(quotes[:QUOTES_OFFERED]) if quote.id in fitting}
    first = next(iter(fitting.values()), None)
    priorities = {p.value: f"{p.capitalize()}: a day's delay costs {p.daily_percent}% of the order" for p in Priority}
    return modal(
        "Compare suppliers",
        [
            text_input("item", "Item", item),
            text_input("quantity", "Quantity", first and typable(first.quantity)),
            date_input("needed_by", "Date needed"),
            text_input(
                "budget",
                "Budget",
                hint=f"For the whole order. Name its currency{f' if that is not {currency}' if currency else ''}.",
            ),
            select("priority", "Priority", priorities, Priority.NORMAL),
            text_input(
                "delay_cost", "Cost of a day's delay", optional=True, hint="If you know it, it replaces the priority."
            ),
            *([checkboxes("quotes", "Quotes already here", labels, list(ticked.values()))] if labels else []),
            text_input(
                "offers",
                "Offers",
                optional=bool(labels),
                lines=True,
                longest=LONGEST_INPUT,
                hint=f"One a line: supplier, unit price, any delivery fee and lead time, as in “{example}”.",
            ),
            text_input(
                "rates",
                "Exchange rates",
                optional=True,
                lines=True,
                hint="Only for a currency that the books have no rate for, as in “1 USD = 83.20 INR”.",
            ),
        ],
        form=Buying.COMPARE,
        submit="Compare",
    )


def pick_form(choice: Choice, comparison: Comparison) -> Block:
    suppliers = {a.offer.vendor_id: a.offer.vendor for a in comparison.ranking}
    return modal(
        "Pick a supplier",
        [
            select("supplier", "Supplier", suppliers, comparison.ranking[0].offer.vendor_id),
            text_input("reason", "Why", choice.pick and choice.pick.reason, lines=True, longest=1000),
            context("No order is placed. The supplier's invoice will be checked against the price in its offer."),
        ],
        form=Buying.CHOICE_PICK,
        submit="Pick",
    )


def delivery_form(choice: Choice, today: dt.date, currency: str | None) -> Block:
    need, told = choice.need, choice.delivery
    return modal(
        "What happened?",
        [
            section(f"{figure(need.quantity)} × {clip(need.item, 200)}, due {day(need.needed_by)}"),
            date_input("delivered", "Delivered on", told.delivered if told else today),
            text_input(
                "rejected", "Share rejected, in percent", typable(told.rejected_percent) if told else "0", optional=True
            ),
            text_input("reason", "Reason given", told and told.reason, optional=True, lines=True, longest=1000),
            text_input(
                "extra_cost",
                "Extra cost",
                told and typable(told.extra_cost),
                optional=True,
                hint=f"In {currency or need.currency}.",
            ),
        ],
        form=Buying.CHOICE_DELIVERY,
    )
