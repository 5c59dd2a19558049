"""The four things that can be decided about an invoice."""

from enum import StrEnum


class Outcome(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    HOLD = "hold"
    REVIEW = "review"

    @property
    def past(self) -> str:
        return {"approve": "approved", "reject": "rejected", "hold": "held", "review": "sent for review"}[self]
