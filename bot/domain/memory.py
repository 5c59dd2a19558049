"""Experience: our own record of each thing that Hindsight is given to remember."""

import datetime as dt
from enum import StrEnum

from bot.domain.base import Value
from bot.domain.finding import Finding
from bot.domain.outcome import Outcome


class MemoryKind(StrEnum):
    VERDICT = "verdict"
    NOTE = "note"
    RULE = "rule"
    ATTESTATION = "attestation"
    ANALYSIS = "analysis"
    DELIVERY = "delivery"
    NEGOTIATION = "negotiation"
    QUOTE = "quote"
    CHOICE = "choice"


class Voice(StrEnum):
    """Whose words these are. Only an approver's can be precedent."""

    APPROVER = "approver"
    COLLEAGUE = "colleague"
    BOT = "bot"


class News(StrEnum):
    """An approver's note that came with no verdict may change what the bot should do."""

    NONE = "none"
    OPEN = "open"
    ANSWERED = "answered"


class Memory(Value):
    id: str
    vendor_id: str
    kind: MemoryKind
    voice: Voice
    author_id: str | None = None
    author: str
    date: dt.date
    # One short line for a card: 'Meera approved SL-04301, freight 5.2%: "Fine, it's freight."'
    summary: str
    # What Hindsight is given, when there is more to say than the summary.
    detail: str = ""
    # The person's own words.
    note: str = ""
    link: str | None = None
    bill_id: str | None = None
    outcome: Outcome | None = None
    findings: tuple[Finding, ...] = ()
    # Rules that this memory taught or confirmed.
    rule_ids: tuple[str, ...] = ()
    product_ids: tuple[str, ...] = ()
    news: News = News.NONE
    # The message that a note was typed in, and when that was last changed.
    message: str | None = None
    revision: str = ""
    # Deleted by its author. The row stays, emptied, so that a late copy of the message cannot bring it back.
    withdrawn: bool = False

    @property
    def text(self) -> str:
        return self.detail or self.summary

    @property
    def tags(self) -> list[str]:
        return [
            tag("vendor", self.vendor_id),
            tag("kind", self.kind),
            tag("by", self.voice),
            *([tag("outcome", self.outcome)] if self.outcome else []),
            *sorted({tag("finding", finding.kind) for finding in self.findings}),
            *(tag("rule", rule_id) for rule_id in self.rule_ids),
            *(tag("product", product_id) for product_id in self.product_ids),
        ]


def tag(facet: str, value: str) -> str:
    return f"{facet}:{value}"


class Recall(Value):
    """What Hindsight returned for one invoice, joined to our records, most relevant first."""

    memories: tuple[Memory, ...] = ()
    reachable: bool = True
