"""Correcting a misread field, or confirming a reading that the bot offered."""

from bot.authority import require_approver, require_insider
from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.bill import Bill, Origin, Status
from bot.domain.document import DocumentKind
from bot.domain.keys import name_key
from bot.domain.policy import Person
from bot.domain.submission import Misreading, Submission
from bot.domain.views import Field, offered_readings
from handlers.desk.bills import advance, for_the_log, require_version, undo_approval
from handlers.desk.fields import with_field
from handlers.desk.intake import vendor_of
from handlers.desk.parts import SHOW_BILL, Desk, acting
from handlers.desk.quotes import receive_quote
from storage.transaction import Job, Tx

# Takes a misreading's id.
TEACH_READER = Job("teach_reader", queue="files")


async def correct(
    desk: Desk, books_id: str, bill_id: str, shown: int, field: Field, typed: str | int, by: Person
) -> Bill:
    """`typed` is the new value, or the position of an offered reading. The bill is then decided again."""
    async with acting(desk.db, books_id, by, f"correct the {field.label}", bill_id) as tx:
        require_insider(by)
        before = await tx.bills.require(bill_id)
        if before.verdicts or before.status in (Status.APPROVED, Status.REJECTED):
            _may_reopen(tx, before, by)
        require_version(before, shown)
        if before.status is Status.SET_ASIDE or before.origin is Origin.IMPORT:
            raise Refusal(f"{before.title} is not an open bill, so there is nothing to correct.")
        old = before.document
        offered = [value for doubt in old.doubts if doubt.field == field for value in offered_readings(old, doubt)]
        document = with_field(old, field, offered[typed] if isinstance(typed, int) else typed)
        if document == old:
            raise Refusal(f"That is the {field.label} that I already have.")
        confirmed = any(with_field(old, field, value) == document for value in offered)

        bill = await undo_approval(tx, before, "void: the invoice was corrected afterwards")
        tx.touch(before.vendor_id)
        is_bill = document.kind in (DocumentKind.INVOICE, DocumentKind.CREDIT_NOTE)
        bill = await advance(
            tx,
            bill,
            document=document,
            vendor_id=await vendor_of(tx, document) if field is Field.VENDOR else bill.vendor_id,
            correctors=bill.correctors if confirmed else (*bill.correctors, by.id),
            status=Status.RECEIVED if is_bill else Status.SET_ASIDE,
            verdicts=(),
            hold=None,
            needs_person=_why_a_person(before, by) or bill.needs_person,
        )
        tx.later(SHOW_BILL, bill.id)
        did = "Confirmed" if confirmed else "Corrected"
        text = f"{did} the {field.label}: {field.shown(old)} to {field.shown(document)}"
        voided = ", voiding the approval" if before.status is Status.APPROVED or before.sign_offs else ""
        tx.audit.add(
            Event.CORRECTED, text + voided, by=by, bill=bill, before=for_the_log(old), read=for_the_log(document)
        )
        if document.kind is DocumentKind.QUOTE:
            source = Submission(
                key=bill.id, by=by, thread=bill.thread, file_name=bill.file_name, file_hash=bill.file_hash
            )
            await receive_quote(tx, document, source)
        elif is_bill and bill.origin is Origin.FILE and bill.file_hash:
            await tx.misreadings.put(
                Misreading(
                    id=f"{bill.id}-{bill.version}", file_hash=bill.file_hash, field=field, read=old, right=document
                )
            )
            tx.later(TEACH_READER, f"{bill.id}-{bill.version}")
        return bill


async def teach_reader(desk: Desk, books_id: str, misreading_id: str) -> None:
    """A correction teaches the reader about the vendor's layout, and teaches the vendor's norms nothing."""
    async with desk.db.read(books_id) as tx:
        misreading = await tx.misreadings.require(misreading_id)
        data = await tx.files.get(misreading.file_hash)
        known = await tx.lessons.get(name_key(misreading.right.vendor or ""))
    lesson = await desk.reader.lesson(data, misreading.read, misreading.field, misreading.right, known)
    if lesson:
        async with desk.db.write(books_id) as tx:
            await tx.lessons.put(lesson)


def _may_reopen(tx: Tx, bill: Bill, by: Person) -> None:
    """A correction undoes a decision, so only an approver can make it, or the submitter until it is exported."""
    if bill.batch or by.id != bill.submitter:
        require_approver(tx.policy, by, tx.today)


def _why_a_person(before: Bill, by: Person) -> str:
    if before.verdicts or before.status is Status.APPROVED:
        return f"{by.name} corrected it after it had been decided."
    return ""
