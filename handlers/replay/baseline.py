"""The fair baseline: every check that the bot has, and no memory."""

from bot.domain.bill import STATUS_AFTER, Status
from bot.domain.decision import Confidence, Decision
from bot.domain.finding import FindingKind
from bot.domain.outcome import Outcome
from bot.review.checks import examine
from bot.review.matching import usable_order
from handlers.desk.bills import advance
from storage.database import Database
from storage.dossiers import gather


async def decide_without_memory(db: Database, books_id: str, bill_id: str, version: int) -> None:
    """Approve a clean three-way match, reject a certain duplicate, and ask about the rest."""
    async with db.write(books_id) as tx:
        bill = await tx.bills.require(bill_id)
        if bill.version != version or bill.status is not Status.RECEIVED:
            return
        dossier = await gather(tx, bill)
        examination = examine(dossier)
        findings = examination.findings
        if findings:
            outcome = Outcome.REJECT if examination.has(FindingKind.DUPLICATE) else Outcome.REVIEW
            reason = findings[0].text
        elif order := usable_order(dossier):
            outcome, reason = Outcome.APPROVE, f"It matches {order.number} and its receipts."
        else:
            outcome, reason = Outcome.REVIEW, "There is no order to match it with."
        decision = Decision(
            outcome=outcome,
            confidence=Confidence.HIGH,
            reason=reason,
            recommendation="",
            findings=findings,
            cited_bills=findings[0].bills if findings else (),
        )
        await advance(tx, bill, status=STATUS_AFTER[outcome], decision=decision)
