"""What the cards for quotes, choices and briefs have in common."""

import json
from collections.abc import Callable, Sequence
from decimal import Decimal
from enum import StrEnum, auto

from blocks.kit import Block, Message, Ref, actions, bold, button, clip, context, header, link, rich, section
from bot.domain.memory import Memory
from bot.domain.sourcing import Namesake, Wording
from bot.domain.words import day

LONGEST_INPUT = 3000
# Slack refuses a message whose blocks run much beyond 10,000 characters. The rest is room for its buttons.
LONGEST_BODY = 8500
HELD_LOWER = "⚠ A lower price or fee was agreed before. Invoices are held to that until an approver records this one."
MOST_LISTED = 5


class Buying(StrEnum):
    """The ids of buttons, and of the forms that they open."""

    QUOTE = auto()
    QUOTE_AGAIN = auto()
    QUOTE_CORRECT = auto()
    QUOTE_IN_FULL = auto()
    QUOTE_OUTCOME = auto()
    QUOTE_PRIVATELY = auto()
    COMPARE = auto()
    CHOICE_AGAIN = auto()
    CHOICE_PICK = auto()
    CHOICE_DELIVERY = auto()
    CHOICE_PRIVATELY = auto()
    BRIEF = auto()
    BRIEF_SHARE = auto()


def guarded_card(title: str, action: Buying, ref: Ref) -> Message:
    """For a channel with guests or outsiders in it."""
    why = "This channel has guests, so suppliers' history is sent privately."
    return Message(title, [header(title), section(why, button("Send it to me", action, ref))])


def fitted(draw: Callable[[int], list[Block]]) -> list[Block]:
    """`draw` takes the length at which to cut its lists, which shrinks until the whole fits one message."""
    for most in range(MOST_LISTED, 0, -1):
        blocks = draw(most)
        if len(json.dumps(blocks, ensure_ascii=False)) <= LONGEST_BODY:
            break
    return blocks


def memory_lines(memories: Sequence[Memory], longest: int = 220) -> list[str | Block]:
    return [part for m in memories for part in ("\n", link(m.link, day(m.date)), f"  {clip(m.summary, longest)}")]


def wording(title: str, words: Wording) -> list[Block]:
    """A model's words with their sources, or why there are none."""
    if not words.text:
        return [context(words.byline)] if words.credit else []
    sources = [part for source in words.sources[:4] for part in (" ", link(source.link, day(source.date)), ",")]
    return [
        rich(bold(f"{title}\n"), words.text, *(["\nFrom:", *sources[:-1]] if sources else [])),
        context(f"{words.byline} The figures come from our records."),
    ]


def name_questions(namesakes: Sequence[Namesake], action: Buying, ref: Ref) -> list[Block]:
    blocks = []
    for pair in namesakes:
        names = f"“{clip(pair.asked.name, 80)}”", f"“{clip(pair.known.name, 80)}”"
        same, apart = (ref._replace(extra=f"{pair.asked.id} {pair.known.id} {answer}") for answer in ("same", "apart"))
        if pair.joined:
            text = f"{names[0]} is counted as the same product as {names[1]}."
            blocks.append(section(text, button("Not the same", action, apart)))
        else:
            blocks.append(rich(bold(f"Is {names[0]} the same product as {names[1]}?"), " Until you say so, it is not."))
            blocks.append(actions(button("Same product", f"{action}#1", same), button("Different", action, apart)))
    return blocks


def answer_on_names(ref: Ref) -> tuple[str, str, bool] | None:
    """The two products and whether they are one, from a button of `name_questions`."""
    if not ref.extra:
        return None
    one, other, answer = ref.extra.split()
    return one, other, answer == "same"


def typable(amount: Decimal | None) -> str | None:
    """For a form's first value. Three decimal places would read back as thousands, so they get a fourth."""
    if amount is None:
        return None
    text = f"{amount.normalize():f}"
    return f"{text}0" if len(text.partition(".")[2]) in (1, 3) else text
