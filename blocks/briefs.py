"""A vendor's brief: three lines for a phone, then the detail."""

from collections.abc import Mapping, Sequence
from functools import partial

from blocks.forms import modal, select, text_input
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
    header,
    image,
    link,
    rich,
    section,
)
from blocks.sourcing import Buying, fitted, wording
from bot.domain.brief import LONGEST_QUESTION, MEMORY_DOWN, Brief, Chart, Fact


def brief_message(books_id: str, brief: Brief, *, shared_by: str | None = None) -> Message:
    blocks = fitted(partial(_blocks, brief))
    share = button("Share in channel", Buying.BRIEF_SHARE, Ref(books_id, brief.id))
    return Message(
        f"Brief on {brief.vendor}", [*blocks, context(f"Shared by {shared_by}.") if shared_by else actions(share)]
    )


def chart_message(vendor: str, chart: Chart, picture: str) -> Message:
    return Message(f"Spend with {vendor}", [context(f"Spend with {clip(vendor, 200)}"), image(picture, chart.title)])


def _blocks(brief: Brief, most: int) -> list[Block]:
    blocks = [header(brief.vendor), section("\n".join(clip(line, 200) for line in brief.headlines))]
    if not brief.memory_reachable:
        blocks.append(section(f"⚠ {MEMORY_DOWN}"))
    blocks += wording(brief.question or "In short", brief.narrative)
    if brief.question and brief.memory_reachable:
        title = f"What I remember nearest to “{brief.question}”"
        blocks.append(_listed(title, brief.answers or [Fact(text="Nothing yet.")], most))
    blocks.append(divider())
    if brief.chart and brief.picture:
        blocks.append(image(brief.picture, brief.chart.title))
    blocks += [_listed(part.title, part.facts, most, part.more) for part in brief.sections if part.facts]
    if empty := [part.title.lower() for part in brief.sections if not part.facts]:
        blocks.append(context(f"Nothing on record for: {', '.join(empty)}."))
    return blocks


def _listed(title: str, facts: Sequence[Fact], most: int, more: int = 0) -> Block:
    parts: list[str | Block] = [bold(title)]
    for fact in facts[:most]:
        parts += [f"\n• {clip(fact.text, 300)} ", link(fact.link, "source") if fact.link else ""]
    more += len(facts[most:])
    return rich(*parts, f"\nand {more:,} more" if more else "")


def picker(typed: str, vendors: Mapping[str, str], question: str, total: int) -> Block:
    """`vendors` holds names by id, the likeliest first, out of `total` on the books."""
    lead = [section(f"I am not sure which vendor “{clip(typed, 100)}” means.")] if typed else []
    others = [context("Not listed? Type the start of its name after the command.")] if total > len(vendors) else []
    asked = text_input("question", "Question", question, optional=True, longest=LONGEST_QUESTION)
    return modal(
        "Vendor brief", [*lead, select("vendor", "Vendor", vendors), *others, asked], form=Buying.BRIEF, submit="Show"
    )
