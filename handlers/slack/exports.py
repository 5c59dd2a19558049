"""/countersign export, batches, codes, cutoff and audit. Every file goes to the person who asked, and nobody else."""

import datetime as dt
from collections.abc import Awaitable, Callable

from slack_sdk.errors import SlackApiError

from blocks import exports as blocks
from blocks.exports import Id
from blocks.kit import Block, Message
from bot.domain.base import Refusal
from bot.domain.ledger import Codes, Format
from bot.domain.policy import Person
from bot.domain.words import counted
from bot.ledger import cutoff
from bot.parsing.dates import parse_date
from handlers.audit_pack import page
from handlers.desk import audits, exports
from handlers.desk.cutoff import cut_off, require_past
from handlers.desk.imports import require_bookkeeper
from handlers.desk.parts import acting
from handlers.slack.asks import Ask, Form
from handlers.slack.hub import Hub
from storage.transaction import Job

# Each takes a key that names the request, the person's id, and then what `_sender` passes on.
SEND_BATCH = Job("send_batch", queue="files")
SEND_CUT_OFF = Job("send_cut_off", queue="files")
SEND_PACK = Job("send_audit_pack", queue="files")
SEND_SEAL = Job("send_seal", queue="files")

# A message, and perhaps a file's name and content.
Parcel = tuple[Message, tuple[str, bytes] | None]


def register(hub: Hub) -> None:
    _batches(hub)
    _codes(hub)
    _cut_off(hub)
    _audit(hub)


def _batches(hub: Hub) -> None:
    db = hub.desk.db

    @hub.command("/countersign export [BATCH]", "send approved bills to your accounting tool, or fetch a batch again")
    async def open_form(ask: Ask) -> None:
        if ask.text and ask.text.casefold() not in set(Format):
            await _order(hub, ask, SEND_BATCH, ask.text)
            return
        used = [batch.format for batch in await exports.batches(db, ask.books, ask.person)]
        await ask.open(blocks.export_form(Format(ask.text.casefold()) if ask.text else next(iter(used), None)))

    @hub.form(Id.EXPORT_PREVIEW)
    async def previewed(form: Form) -> Block:
        format, through = Format(form.choice("format")), form.date("through") or dt.date.max
        report = await exports.preview(db, form.books, format, through, form.person)
        return form.carrying(blocks.export_preview(report, form.books), format=format, through=str(through))

    @hub.form(Id.EXPORT_BATCH)
    async def exported(form: Form) -> None:
        format, through = Format(form.data["format"]), dt.date.fromisoformat(form.data["through"])
        async with acting(db, form.books, form.person, "export bills") as tx:
            if await tx.first_time(f"export {form.id}"):
                batch = (await exports.make_batch(tx, format, through, form.person)).batch
                if batch is None:
                    raise Refusal("No approved bill is left to export. Someone may have just exported them.")
                tx.later(SEND_BATCH, form.id, form.person.id, batch.name, str(through))

    @hub.command("/countersign batches", "list the export batches")
    async def listed(ask: Ask) -> None:
        await ask.say(blocks.batch_list(await exports.batches(db, ask.books, ask.person), ask.books))

    @hub.action(Id.EXPORT_FETCH)
    async def fetched(ask: Ask) -> None:
        await _order(hub, ask, SEND_BATCH, ask.ref.id)

    @hub.action(Id.EXPORT_PUT_RIGHT)
    async def put_right(ask: Ask) -> None:
        bill = await exports.put_right(db, ask.books, ask.ref.id, ask.person)
        await ask.say(f"Logged. Later batches will not warn of {bill.title} unless it changes again.")

    @_sender(hub, SEND_BATCH)
    async def send(books_id: str, by: Person, name: str, through: str = "") -> Parcel:
        batch, content, overturned = await exports.fetch(db, books_id, name, by)
        rest = (
            await exports.preview(db, books_id, batch.format, dt.date.fromisoformat(through), by) if through else None
        )
        message = blocks.batch_message(batch, rest.overturned if rest else overturned, books_id, rest)
        return message, (batch.file_name, content)


def _codes(hub: Hub) -> None:
    @hub.action(Id.EXPORT_CODES)
    @hub.command("/countersign codes [VENDOR]", "set the account and tax codes that exports use")
    async def open_form(ask: Ask) -> None:
        vendor, codes = await exports.codes_of(hub.desk.db, ask.books, ask.text, ask.person)
        await ask.open(blocks.codes_form(vendor, codes), vendor=vendor)

    @hub.form(Id.EXPORT_CODES)
    async def saved(form: Form) -> None:
        typed = {field: form.typed(field) for field in Codes.model_fields}
        codes = Codes.model_validate(typed | {"tax_accounts": exports.tax_accounts(typed["tax_accounts"].splitlines())})
        await exports.set_codes(hub.desk.db, form.books, form.data["vendor"], codes, form.person)
        await form.say(f"Saved the codes for {form.data['vendor'] or 'every vendor with none of its own'}.")


def _cut_off(hub: Hub) -> None:
    async def order(ask: Ask, date: dt.date) -> None:
        require_past(date, await _today(hub, ask))
        await _order(hub, ask, SEND_CUT_OFF, str(date))

    @hub.command("/countersign cutoff [DATE]", "list where every bill stood at the end of a day")
    async def commanded(ask: Ask) -> None:
        today = await _today(hub, ask)
        if ask.text:
            await order(ask, today if ask.text.casefold() == "today" else parse_date(ask.text))
        else:
            await ask.open(blocks.cut_off_form(today))

    @hub.form(Id.CUT_OFF)
    async def submitted(form: Form) -> None:
        await order(form, form.required_date("date"))

    @_sender(hub, SEND_CUT_OFF)
    async def send(books_id: str, by: Person, date: str) -> Parcel:
        result = await cut_off(hub.desk.db, books_id, dt.date.fromisoformat(date), by)
        return blocks.cut_off_message(result, books_id), (cutoff.file_name(result.date), cutoff.written(result))


def _audit(hub: Hub) -> None:
    db = hub.desk.db

    @hub.command("/countersign audit [BILL]", "get an auditor's pack; “audit verify” checks the log")
    async def commanded(ask: Ask) -> None:
        word, _, seal = ask.text.partition(" ")
        if word.casefold() == "verify":
            await _order(hub, ask, SEND_SEAL, seal)
        elif ask.text:
            await _order(hub, ask, SEND_PACK, ask.text)
        else:
            await ask.open(blocks.audit_form(await _today(hub, ask)))

    @hub.form(Id.AUDIT_PACK)
    async def submitted(form: Form) -> None:
        first, last = form.required_date("first"), form.required_date("last")
        audits.require_period(first, last)
        await _order(hub, form, SEND_PACK, form.typed("bill"), form.typed("vendor"), str(first), str(last))

    @_sender(hub, SEND_SEAL)
    async def send_seal(books_id: str, by: Person, earlier: str) -> Parcel:
        seal = await audits.verify(db, books_id, by, earlier)
        advice = "Keep this seal somewhere else, and give it after “audit verify” to show that none was rewritten"
        return Message(f"All {seal.length:,} entries of the audit log are intact. {advice}: {seal}"), None

    @_sender(hub, SEND_PACK)
    async def send_pack(books_id: str, by: Person, bill: str, vendor: str = "", *period: str) -> Parcel:
        if bill:
            pack = await audits.for_bill(db, books_id, bill, by, vendor)
        else:
            first, last = map(dt.date.fromisoformat, period)
            pack = await audits.for_period(db, books_id, first, last, by)
        log = f"🚨 The audit log failed its check. {pack.fault}" if pack.fault else "The audit log is intact."
        text = f"Audit pack · {pack.subject} · {counted(len(pack.cases), 'bill')}. {log} Open the file in a browser."
        return Message(text), (page.file_name(pack), await page.page(pack, hub.desk.reader))


async def _today(hub: Hub, ask: Ask) -> dt.date:
    async with hub.desk.db.read(ask.books) as tx:
        require_bookkeeper(tx.policy, ask.person)
        return tx.today


async def _order(hub: Hub, ask: Ask, job: Job, *arguments: str) -> None:
    """Making the file can take longer than Slack waits for an answer, so a job does it."""
    async with acting(hub.desk.db, ask.books, ask.person, job.name.replace("_", " ")) as tx:
        require_bookkeeper(tx.policy, ask.person)
        tx.later(job, ask.id if isinstance(ask, Form) else ask.trigger, ask.person.id, *arguments)
    await ask.say("I am sending it to you in a direct message.")


def _sender(hub: Hub, job: Job) -> Callable[[Callable[..., Awaitable[Parcel]]], None]:
    def register(make: Callable[..., Awaitable[Parcel]]) -> None:
        async def run(books_id: str, key: str, user_id: str, *arguments: str) -> None:
            subject, channel = f"{job.name} {key}", await hub.directory.direct_channel(user_id)
            try:
                message, file = await make(books_id, await hub.directory.person(user_id), *arguments)
            except Refusal as refusal:
                message, file = Message(str(refusal)), None
            await hub.poster.show(subject, channel, message)
            if file is None:
                return
            try:
                await hub.poster.upload_once(subject, *file, channel)
            except SlackApiError as error:
                if not str(error.response["error"]).startswith("file_upload"):
                    raise
                why = f"This workspace does not let me send {file[0]}. The countersign command line can write it."
                await hub.poster.show(f"{subject} refused", channel, Message(why))

        hub.jobs.job(job, run)

    return register
