"""/countersign import. The file and all that is said of it stay in a direct message."""

import hashlib
import time
from functools import partial

from blocks import imports as blocks
from blocks.imports import Id
from bot.authority import is_admin
from bot.domain.base import Refusal
from bot.domain.importing import NO_COLUMN, BadRow, Import, Stage, Subject
from bot.ledger.formats import bad_rows
from bot.ledger.sheets import LARGEST_FILE
from handlers.desk import import_steps, imports
from handlers.slack.asks import Ask, Form
from handlers.slack.downloads import name_of
from handlers.slack.hub import Hub
from storage.ledger import Imports

SECONDS_BETWEEN_UPDATES = 3


def register(hub: Hub) -> None:
    db = hub.desk.db
    hub.jobs.job(import_steps.ADVANCE_IMPORT, partial(_advance, hub))

    @hub.command("/countersign import", "load vendors, orders, receipts, past bills, deliveries or rates from a file")
    async def open_form(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            imports.require_importer(tx.policy, ask.person, Subject.BILLS)
        await ask.open(blocks.import_form(ask.text.casefold().removeprefix("past ")))

    @hub.form(Id.IMPORT_FILE)
    async def submitted(form: Form) -> None:
        (file,) = form.files("file")
        subject = Subject(form.choice("subject"))
        asked = Import(id=form.id, subject=subject, file_name=name_of(file), file=file, by=form.person)
        await import_steps.begin(db, form.books, asked)

    @hub.action(Id.IMPORT_COLUMNS)
    async def open_columns(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            waiting = await import_steps.as_shown(tx, ask.ref.id, ask.ref.version, ask.person)
        if waiting.report:
            await ask.open(blocks.columns_form(waiting.report))

    @hub.form(Id.IMPORT_COLUMNS)
    async def answered(form: Form) -> None:
        async with db.read(form.books) as tx:
            report = (await import_steps.as_shown(tx, form.ref.id, form.ref.version, form.person)).report
        answers = {key: form.choice(key) for key in form.values}
        if report and not report.questions:
            before = {column.key: column.heading or NO_COLUMN for column in report.columns} | {"sheet": report.sheet}
            answers = {key: answer for key, answer in answers.items() if answer != before[key]}
        if "sheet" in answers:
            answers = {"sheet": answers["sheet"]}
        await import_steps.answer(db, form.books, form.ref.id, form.ref.version, answers, form.person)

    @hub.action(Id.IMPORT_ACCEPT)
    async def accepted(ask: Ask) -> None:
        await import_steps.accept(db, ask.books, ask.ref.id, ask.ref.version, ask.person, attest=False)

    @hub.action(Id.IMPORT_ATTEST)
    async def attested(ask: Ask) -> None:
        await import_steps.accept(db, ask.books, ask.ref.id, ask.ref.version, ask.person, attest=True)

    @hub.action(Id.IMPORT_CANCEL)
    async def cancelled(ask: Ask) -> None:
        await import_steps.cancel(db, ask.books, ask.ref.id, ask.ref.version, ask.person)


async def _advance(hub: Hub, books_id: str, import_id: str) -> None:
    db, subject = hub.desk.db, f"import {import_id}"
    async with hub.poster.turn(subject):
        async with db.read(books_id) as tx:
            waiting = await Imports(tx).require(import_id)
        channel = await hub.directory.direct_channel(waiting.by.id)
        bad: list[BadRow] = []
        if waiting.stage in (Stage.READING, Stage.IMPORTING):
            await hub.poster.show(subject, channel, blocks.progress(waiting))
            try:
                waiting = await _worked(hub, books_id, waiting, channel, bad)
            except Refusal as refusal:
                waiting = waiting.but(stage=Stage.FAILED, problem=str(refusal))
            async with db.write(books_id) as tx:
                await Imports(tx).put(waiting)
        message = blocks.standing(waiting, books_id, may_attest=is_admin(tx.policy, waiting.by))
        await hub.poster.show(subject, channel, message)
        if len(bad) > imports.BAD_ROWS_KEPT:
            listed = bad_rows(bad)
            same_list = f"{subject} {hashlib.sha256(listed).hexdigest()}"
            await hub.poster.upload_once(same_list, "rows-left-out.csv", listed, channel)


async def _worked(hub: Hub, books_id: str, waiting: Import, channel: str, bad: list[BadRow]) -> Import:
    db, last_shown = hub.desk.db, time.monotonic()

    async def progress(row: int, rows: int) -> None:
        nonlocal last_shown
        if time.monotonic() - last_shown > SECONDS_BETWEEN_UPDATES:
            await hub.poster.show(f"import {waiting.id}", channel, blocks.progress(waiting, row, rows))
            last_shown = time.monotonic()

    content = await hub.downloads.fetch(waiting.file, LARGEST_FILE)
    digest = hashlib.sha256(content).hexdigest()
    writes = waiting.stage is Stage.IMPORTING
    if writes and digest != waiting.file_hash:
        raise Refusal("It has been edited since the preview. Please start again.")
    request = imports.Request(
        waiting.subject,
        waiting.file_name,
        content,
        waiting.by,
        waiting.answers,
        attest=writes and waiting.attest,
        progress=progress,
        left_out=bad.append,
    )
    source = await imports.open_source(db, books_id, request)
    report = await (imports.write if writes else imports.preview)(db, books_id, request, source)
    return waiting.but(stage=Stage.DONE if writes else Stage.PREVIEWED, file_hash=digest, report=report)
