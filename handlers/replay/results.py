"""What a replay decided, set against what the reviewer would have said."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence

from bot.domain.base import Value
from bot.domain.finding import FindingKind
from bot.domain.outcome import Outcome


class Result(Value):
    """The bot's first decision on one invoice, before any person."""

    id: str
    decision: Outcome
    # Ids of the earlier events that it rests on.
    cites: tuple[str, ...]
    findings: tuple[FindingKind, ...]
    reason: str
    verdict: Outcome
    received: dt.date
    vendor: str
    number: str
    total: str

    @property
    def right(self) -> bool:
        return self.decision is self.verdict

    @property
    def overturned(self) -> bool:
        return self.decision not in (Outcome.REVIEW, self.verdict)


class Score(Value):
    invoices: int
    # Decided with no person, as the reviewer would have decided.
    touchless: int
    approved: int
    held: int
    rejected: int
    asked: int
    wrong_approvals: int
    wrong_other: int

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Score":
        right = Counter(result.decision for result in results if result.right)
        wrong = Counter(result.decision for result in results if result.overturned)
        return cls(
            invoices=len(results),
            touchless=right.total(),
            approved=right[Outcome.APPROVE],
            held=right[Outcome.HOLD],
            rejected=right[Outcome.REJECT],
            asked=len(results) - right.total() - wrong.total(),
            wrong_approvals=wrong[Outcome.APPROVE],
            wrong_other=wrong.total() - wrong[Outcome.APPROVE],
        )

    @property
    def percent(self) -> float:
        return round(100 * self.touchless / max(self.invoices, 1), 1)

    @property
    def rows(self) -> dict[str, str]:
        return {
            "Invoices": f"{self.invoices:,}",
            "Decided alone, as the reviewer would": f"{self.touchless:,} ({self.percent:.0f}%)",
            "  approved": f"{self.approved:,}",
            "  held": f"{self.held:,}",
            "  rejected": f"{self.rejected:,}",
            "Sent to a person": f"{self.asked:,}",
            "Approved, then overturned": f"{self.wrong_approvals:,}",
            "Held or rejected, then overturned": f"{self.wrong_other:,}",
        }


def table(scores: dict[str, Score]) -> str:
    """The scores side by side, for a terminal."""
    columns = {name: score.rows for name, score in scores.items()}
    labels = list(next(iter(columns.values())))
    rows = [["", *columns], *([label, *(column[label] for column in columns.values())] for label in labels)]
    width = max(map(len, labels))
    return "\n".join(label.ljust(width) + "".join(cell.rjust(18) for cell in cells) for label, *cells in rows)
