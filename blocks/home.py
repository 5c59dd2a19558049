"""The Home tab, and its queue and figures as private messages."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import NamedTuple

from blocks.card import card
from blocks.forms import modal
from blocks.ids import Action
from blocks.kit import (
    Block,
    Message,
    Ref,
    actions,
    bold,
    button,
    clip,
    context,
    divider,
    fields,
    header,
    image,
    option,
    overflow,
    plain,
    rich,
    section,
    some,
)
from blocks.lists import STRANDED, DailyAction, awaited, deadlines, fitted, name, titled, turning
from bot.domain.bill import Bill
from bot.domain.daily import LISTED, PAGE, Home, Item, Overview, Pile, Queue, Week
from bot.domain.decision import Decision
from bot.domain.finding import FindingKind
from bot.domain.views import BillView
from bot.domain.words import counted, day

MOST_FINDINGS = 3
LONGEST_FINDING = 260
FEWEST_WEEKS = 4
_PURPOSE = "Countersign checks supplier invoices, asks once, and remembers the answer."


class Trend(NamedTuple):
    """What a chart is drawn from."""

    title: str
    labels: list[str]
    series: dict[str, list[int]]


def home(shown: Home, command: str, chart: str | None) -> list[Block]:
    """`chart` is Slack's id for the picture of the trend, once it has one."""
    queue = shown.queue
    top = [section(f"Books of {shown.name}", _refresh(queue)), *_other_books(shown)]
    if not queue.books.policy.approvers:
        return [*top, *_not_set_up(shown)]
    blocks = [*top, header(_title(queue)), *_tally(queue)]
    for item in queue.waiting.items:
        blocks += [divider(), _row(item, queue), *([_buttons(item, queue)] if queue.decides else [])]
    blocks += _pages(queue, DailyAction.TURN_HOME)
    for aside in _asides(queue):
        blocks += [divider(), *aside]
    blocks += [divider(), *_overview(shown.overview, command), *_picture(shown.overview, chart)]
    return [*blocks, context(f"{command} find looks up any bill. {command} lists everything else.")]


def no_books(command: str, *, outsider: bool, admin: bool) -> list[Block]:
    if outsider:
        return [section(_PURPOSE), section("Guests and people from other workspaces cannot see its books.")]
    if admin:
        steps = (
            "1. Invite me to the channel where invoices arrive: /invite @Countersign\n"
            f"2. There, type {command} setup and name your company and its approvers.\n"
            "3. Drop an invoice in the channel."
        )
        return [section(_PURPOSE), header("How to start"), section(steps)]
    how = "You have no role in any books yet. You can still drop an invoice in the channel that I am in."
    return [section(_PURPOSE), section(f"{how} To see queues and figures, ask an admin to make you a viewer.")]


def queue_message(queue: Queue) -> Message:
    """A private message cannot be redrawn, so decisions are made on the card that it opens."""

    def draw(most: int) -> Message:
        blocks = [header(_title(queue)), *_tally(queue)]
        for item in queue.waiting.items:
            blocks += [
                _row(item, queue, brief=True),
                *([actions(_open(item, queue.books.id))] if queue.decides else []),
            ]
        asides = [block for aside in _asides(queue, most) for block in aside]
        return Message(_title(queue), [*blocks, *_pages(queue, DailyAction.TURN_QUEUE), *asides])

    return fitted(draw, max(len(queue.held.items), len(queue.stranded.items)))


def stats_message(overview: Overview, command: str) -> Message:
    return Message(f"How the books of {overview.books.name} are doing", _overview(overview, command))


def chart_message(overview: Overview, chart: str) -> Message:
    return Message(trend(overview).title, _picture(overview, chart))


def card_modal(view: BillView) -> Block:
    return modal("Invoice", card(view, away_from_thread=True).blocks)


def held_list(books_id: str, held: Pile, today: dt.date, *, decides: bool) -> Block:
    blocks = []
    for item in held.items:
        blocks.append(rich(*name(item), f"\n{awaited(item.bill, today)}"))
        blocks += [actions(_open(item, books_id))] if decides else []
    pages = turning(held, LISTED, DailyAction.LIST_HELD, Ref(books_id))
    return modal("On hold", [*blocks, *pages] or [section("Nothing is on hold now.")])


def trend(overview: Overview) -> Trend:
    weeks = overview.weeks
    while len(weeks) > FEWEST_WEEKS and not (weeks[0].automatic or weeks[0].reviewed or weeks[0].overturned):
        weeks = weeks[1:]
    series = {
        "Automatic": [week.automatic for week in weeks],
        "Reviewed": [week.reviewed for week in weeks],
        "Overturned": [week.overturned for week in weeks],
    }
    return Trend("Bills a week, up to today", [day(week.monday, week.monday) for week in weeks], series)


def _refresh(queue: Queue) -> Block:
    return button("Refresh", DailyAction.TURN_HOME, Ref(queue.books.id, version=queue.waiting.start))


def _other_books(shown: Home) -> list[Block]:
    if not shown.elsewhere:
        return []
    options = [option(str(Ref(books.id)), books.name) for books, _ in shown.elsewhere[:100]]
    menu = {"type": "static_select", "action_id": DailyAction.TURN_HOME, "placeholder": plain("Switch books")}
    waiting = [f"{count:,} in {books.name}" for books, count in shown.elsewhere if count]
    also = [context(f"Also waiting for you: {', '.join(some(waiting, 10))}.")] if waiting else []
    # A new block id makes Slack forget what was last chosen in the menu.
    return [actions({**menu, "options": options}) | {"block_id": f"from {shown.queue.books.id}"}, *also]


def _not_set_up(shown: Home) -> list[Block]:
    how = "These books are not set up yet. Name your company and its approvers, then drop an invoice in the channel."
    set_up = button("Set up", Action.SET_UP, Ref(shown.queue.books.id), style="primary")
    return [header("How to start"), section(how), *([actions(set_up)] if shown.admin else [])]


def _title(queue: Queue) -> str:
    whom = "you" if queue.decides else "review"
    return f"Waiting for {whom} ({queue.waiting.count:,})" if queue.waiting.count else f"Nothing waits for {whom}"


def _tally(queue: Queue) -> list[Block]:
    waiting, facts = queue.waiting, []
    if queue.books.policy.paused:
        facts.append("Automatic decisions are paused")
    if queue.lapsing:
        facts.append(f"{counted(queue.lapsing, 'discount')} about to lapse")
    if queue.overdue:
        facts.append(f"{queue.overdue:,} overdue")
    if queue.with_others:
        facts.append(f"{queue.with_others:,} with other approvers")
    if waiting.count > PAGE:
        facts.append(f"showing {waiting.start + 1:,} to {waiting.start + len(waiting.items):,}")
    return [context(" · ".join(facts))] if facts else []


def _pages(queue: Queue, action: DailyAction) -> list[Block]:
    return turning(queue.waiting, PAGE, action, Ref(queue.books.id))


def _asides(queue: Queue, most: int | None = None) -> list[list[Block]]:
    stranded = titled(STRANDED, queue.stranded, deadlines, queue.today, most)
    held = titled("On hold", queue.held, awaited, queue.today, most)
    if held and (queue.decides or queue.held.count > len(queue.held.items[:most])):
        held.append(actions(button("Go through holds", DailyAction.LIST_HELD, Ref(queue.books.id))))
    return [aside for aside in (stranded, held) if aside]


def _row(item: Item, queue: Queue, *, brief: bool = False) -> Block:
    bill, said = item.bill, [deadlines(item.bill, queue.today)]
    if brief:
        kinds = ", ".join(dict.fromkeys(finding.kind.label for finding in bill.findings))
        said += [f"⚠ {clip(kinds.capitalize(), 120)}"] if kinds else []
    elif bill.decision:
        said += some([f"⚠ {clip(finding.text, LONGEST_FINDING)}" for finding in bill.findings], MOST_FINDINGS)
        said.append(clip(" ".join([*_not_yet_said(bill.decision), bill.decision.recommendation]), 1100))
    if bill.sign_offs:
        said.append(f"Approved by {' and '.join(v.name for v in bill.sign_offs)}, and needs another approval.")
    return rich(*name(item), "\n" + "\n".join(said))


def _not_yet_said(decision: Decision) -> list[str]:
    """A reason often repeats its findings."""
    findings = " ".join(finding.text for finding in decision.findings)
    return [sentence for sentence in re.split(r"(?<=\.) (?=[A-Z])", decision.reason) if sentence not in findings]


def _buttons(item: Item, queue: Queue) -> Block:
    ref = _ref(item, queue.books.id)
    if not _row_tells_all(item.bill):
        return actions(_open(item, queue.books.id, style="primary"))
    menu = {"Approve & teach": Action.APPROVE_AND_TEACH, "Hold": Action.HOLD, "Reject": Action.REJECT}
    return actions(
        button("Approve", Action.APPROVE, ref, style="primary"), _open(item, queue.books.id), overflow(ref, menu)
    )


def _row_tells_all(bill: Bill) -> bool:
    """Whether a person who approves from the row has seen every finding, and the card has no question for them."""
    findings = bill.findings
    return (
        len(findings) <= MOST_FINDINGS
        and all(len(finding.text) <= LONGEST_FINDING for finding in findings)
        and bool(bill.vendor_id and bill.document.gross)
        and not (bill.document.doubts or bill.needs_call_back or bill.batch)
        # Approving answers the notes that the card shows, and settles a look-alike.
        and not bill.has(FindingKind.LOOKALIKE, FindingKind.OPEN_NOTE, FindingKind.DUPLICATE)
    )


def _open(item: Item, books_id: str, style: str | None = None) -> Block:
    return button("Open card", DailyAction.OPEN_CARD, _ref(item, books_id), style=style)


def _ref(item: Item, books_id: str) -> Ref:
    return Ref(books_id, item.bill.id, item.bill.version)


def _overview(overview: Overview, command: str) -> list[Block]:
    weeks = overview.weeks
    automatic, reviewed = sum(week.automatic for week in weeks), sum(week.reviewed for week in weeks)
    overturned = sum(week.overturned for week in weeks)
    lessons = [counted(overview.rules, "rule"), *([counted(overview.layouts, "layout")] if overview.layouts else [])]
    figures = {
        "Decided automatically": f"{automatic:,}" + (f" ({_share(weeks)})" if automatic else ""),
        "Reviewed by people": f"{reviewed:,}",
        "Overturned": f"{overturned:,}" + (f" ({overview.overturned_automatic:,} automatic)" if overturned else ""),
        "Lessons learned, in all": ", ".join(lessons),
    }
    blocks = [header(f"The last {len(weeks)} weeks"), *fields(figures.items())]
    if (now := _share(weeks[-4:])) and (before := _share(weeks[-8:-4])):
        blocks.append(context(f"Automatic in the last four weeks: {now}. In the four before: {before}."))
    if overview.books.policy.auto_limit is None:
        blocks.append(context(f"No automatic limit is set, so I approve nothing alone. See {command} limit."))
    return [*blocks, *_latest_rules(overview, overview.today)]


def _share(weeks: Sequence[Week]) -> str:
    """Rounded down, so that 100% means every one."""
    decided = sum(week.automatic + week.reviewed for week in weeks)
    return f"{100 * sum(week.automatic for week in weeks) // decided}%" if decided else ""


def _latest_rules(overview: Overview, today: dt.date) -> list[Block]:
    taught = [
        f"\n{clip(vendor, 60)}: {rule.terms.words} Taught by {rule.teacher} on {day(rule.taught, today)}."
        for vendor, rule in overview.latest_rules
    ]
    return [rich(bold("Latest lessons"), *taught)] if taught else []


def _picture(overview: Overview, chart: str | None) -> list[Block]:
    drawn = trend(overview)
    spelt = "; ".join(f"{kind}: {', '.join(map(str, counts))}" for kind, counts in drawn.series.items())
    return [image(chart, f"{drawn.title}, from {drawn.labels[0]}. {spelt}.")] if chart else []
