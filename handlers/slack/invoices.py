"""Invoices coming in: dropped in a channel, or through /invoice."""

import asyncio
from functools import partial

from blocks.ids import FormId
from blocks.kit import Message
from blocks.records import invoice_form
from bot.domain.base import Refusal
from bot.domain.bill import Thread
from bot.domain.document import Document
from bot.domain.policy import Person
from bot.domain.submission import Submission
from bot.domain.views import Field
from handlers.desk import intake
from handlers.desk.fields import with_field
from handlers.desk.parts import DECIDE, SHOW_BILL
from handlers.jobs.at_once import following_up
from handlers.slack.asks import Ask, Form
from handlers.slack.downloads import File, SignInPage, name_of
from handlers.slack.events import TAKE_FILE, TAKE_FORM, Payload, from_inbox
from handlers.slack.hub import Hub
from storage import inbox

_TYPED = (Field.VENDOR, Field.NUMBER, Field.TOTAL, Field.SHIPPING, Field.TAX, Field.PO_NUMBER, Field.TERMS_DAYS)
_NEEDED = (Field.VENDOR, Field.NUMBER, Field.TOTAL, Field.CURRENCY)


def register(hub: Hub) -> None:
    from_inbox(hub, TAKE_FILE, partial(_take_upload, hub))
    from_inbox(hub, TAKE_FORM, partial(_take_form, hub))

    @hub.command("/invoice", "submit an invoice, as a file or typed")
    async def open_form(ask: Ask) -> None:
        if ask.channel is None or await hub.books_of(ask.channel) is None:
            raise Refusal("Use that in your invoice channel, so that the card has somewhere to go.")
        async with hub.desk.db.read(ask.books) as tx:
            form = invoice_form(tx.policy.currency, tx.today)
        await ask.open(form)

    @hub.form(FormId.INVOICE)
    async def submitted(form: Form) -> None:
        files, typed = form.files("files"), _typed_document(form)
        if not files and typed is None:
            raise Refusal("Add a file, or type the vendor, number and amount.", field="files")
        if typed and len(files) > 1:
            raise Refusal("Typed fields describe one invoice, so send one file with them.", field="files")
        document = typed and typed.model_dump(mode="json")
        sent = {"channel": form.channel, "user": form.person.id, "files": files, "typed": document}
        await inbox.store(hub.desk.db, f"form {form.id}", sent, TAKE_FORM, channel=str(form.channel), thread=None)


def _typed_document(form: Form) -> Document | None:
    if not any(form.typed(field) for field in _TYPED):
        return None
    document = Document(date=form.date("date"))
    for field in (*_TYPED, Field.CURRENCY):
        if form.typed(field) or field in _NEEDED:
            document = form.required(field, partial(with_field, document, field))
    if (document.shipping or 0) + (document.tax or 0) > (document.total or 0):
        raise Refusal("The amount is less than its shipping and tax. Give the total to pay.", field="total")
    return document


async def _take_upload(hub: Hub, key: str, upload: Payload) -> None:
    channel, file = upload["channel"], upload["file"]
    books_id = await hub.books_of(channel)
    if books_id is None:
        return
    thread = Thread(
        channel=channel, ts=upload["thread"], link=hub.directory.link(channel, upload["ts"], upload["thread"])
    )
    sender = await _sender(hub, upload["user"])
    await _take_file(hub, books_id, Submission(key=key, by=sender, thread=thread, file_name=name_of(file)), file)


async def _take_form(hub: Hub, key: str, sent: Payload) -> None:
    """A form leaves no message behind, so the bot posts one for the card and the original to hang from."""
    channel, files = sent["channel"], sent["files"]
    books_id, sender = await hub.books_of(channel), await _sender(hub, sent["user"])
    if books_id is None:
        return
    what = ", ".join(map(name_of, files)) or "a typed invoice"
    ts = await hub.poster.show(key, channel, Message(f"{sender.name} submitted {what}."))
    thread = Thread(channel=channel, ts=ts, link=hub.directory.link(channel, ts))
    submission = Submission(key=key, by=sender, thread=thread)
    typed = Document.model_validate(sent["typed"]) if sent["typed"] else None
    if typed and not files:
        await intake.receive_typed(hub.desk, books_id, submission, typed, None)
    for file in files:
        part = submission.but(key=f"{key} {file['id']}", file_name=name_of(file))
        data = await _take_file(hub, books_id, part, file, typed, expected=True)
        # Its sender did not show it to the channel's guests. Approvers there can ask for it on the card.
        if data and not await hub.directory.has_outsiders(channel):
            await hub.poster.upload_once(f"{part.key} original", name_of(file), data, channel, ts)


async def _take_file(
    hub: Hub,
    books_id: str,
    submission: Submission,
    file: File,
    typed: Document | None = None,
    *,
    expected: bool = False,
) -> bytes | None:
    """Enter what the file holds, or say why not. `expected` means that its sender called it an invoice."""
    data, problem = None, ""
    try:
        data = await _download(hub, file)
        if typed is None:
            async with following_up(hub.desk.db, hub.jobs, DECIDE, SHOW_BILL):
                others = await intake.receive_file(hub.desk, books_id, submission, data)
            problem = _not_a_bill(others, file, expected, hub.name_of("/invoice"))
    except Refusal as refusal:
        problem = f"I could not read {name_of(file)}. {refusal}"
    if typed:
        await intake.receive_typed(hub.desk, books_id, submission, typed, data)
    if problem and submission.thread:
        await hub.poster.show(submission.key, submission.thread.channel, Message(problem), submission.thread.ts)
    return data


async def _sender(hub: Hub, user_id: str | None) -> Person:
    """An invoice is taken even from someone whom Slack will not describe. Their id still bars them from deciding it."""
    if user_id in (None, "USLACKBOT"):
        return Person(id="USLACKBOT", name="An email or an app", outsider=True)
    try:
        return await hub.directory.person(str(user_id), fresh=False)
    except Refusal:
        return Person(id=str(user_id), name=str(user_id), outsider=True)


async def _download(hub: Hub, file: File) -> bytes:
    try:
        return await hub.downloads.fetch(file)
    except SignInPage:
        await asyncio.sleep(1)
        return await hub.downloads.fetch(file)


def _not_a_bill(others: list[Document], file: File, expected: bool, command: str) -> str:
    """A photo that is no business paper gets no reply. A PDF always gets one."""
    what = next((document.memo for document in others if document.memo), "")
    if not others or not (what or expected or not str(file.get("mimetype")).startswith("image/")):
        return ""
    seems = f"looks like {what}, not" if what else "does not look like"
    return f"{name_of(file)} {seems} an invoice or a quote. If it is an invoice, type it in with {command}."
