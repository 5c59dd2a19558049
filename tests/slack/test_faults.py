"""Slack, Hindsight, Groq, the disk and our own jobs go wrong, and nothing is lost or doubled."""

import asyncio
import io
import time

import pytest
import sqlalchemy as sa
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from PIL import Image

from bot.domain.audit import Event
from bot.domain.base import Refusal
from handlers.demo.papers import invoice_pdf
from handlers.jobs import failures
from handlers.jobs.queue import CRASHING, RUNNING, UNDER_WAY
from handlers.jobs.registry import NotYet
from handlers.jobs.worker import QUEUES, SUSPECTS, _workers
from handlers.slack import catch_up, events, poster
from storage import inbox, operations
from storage.operations import Attempt
from storage.transaction import Job, JobCall
from tests.office import an_invoice
from tests.scripted_groq import Silence


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(failures, "FIRST_PAUSE", 0)
    monkeypatch.setattr(failures, "MOST_ERRORS", 2)


def a_pdf(**fields):
    document = an_invoice(**fields)
    return {f"{document.number}.pdf": invoice_pdf(document)}


async def failing(office):
    return await operations.all_failures(office.desk.db, office.books)


async def notes(office):
    async with office.read() as tx:
        return sorted(memory.note for memory in await tx.memories.where() if memory.message and not memory.withdrawn)


async def catches_up(office):
    office.slack.faults.lose_events = False
    marks = await operations.all_watermarks(office.desk.db)
    await catch_up.catch_up_channel(office.hub, office.channel.id, marks[operations.ANY_CHANNEL])


async def test_a_card_waits_out_a_rate_limit_and_is_posted_once(office):
    office.slack.faults.throttled["chat.postMessage"] = 1

    card = await office.submits(an_invoice(), "Needs review")

    assert office.slack.faults.throttled["chat.postMessage"] == 0
    assert card.upload.answers == [card]


async def test_a_card_that_slack_took_without_answering_is_found_and_not_posted_again(office, no_pauses):
    office.slack.faults.unanswered["chat.postMessage"] = 1

    card = await office.approved(an_invoice())

    assert office.slack.faults.unanswered["chat.postMessage"] == 0
    assert card.upload.answers == [card]


async def test_a_long_outage_is_listed_but_never_given_up(office, no_pauses, monkeypatch):
    monkeypatch.setattr(failures, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(poster, "GRACE_SECONDS", -poster.CALL_SECONDS)
    office.slack.faults.errors["chat.postMessage"] = "service_unavailable"
    upload = await office.priya.uploads(office.channel, a_pdf())

    async def outlasted():
        return [each for each in await failing(office) if each.job.tries > failures.MOST_ERRORS]

    [failure] = await office.slack.until(outlasted)
    assert (failure.stopped, failure.error) == (False, "Slack answered service_unavailable")

    office.slack.faults.errors.clear()
    await upload.answer("Needs review")

    async def cleared():
        return not await failing(office)

    await office.slack.until(cleared)
    assert sum(answer.has("Needs review") for answer in upload.answers) == 1


async def test_one_sign_in_page_is_tried_again_and_two_name_the_missing_scope(office):
    office.slack.faults.sign_in_pages = 1
    await office.submits(an_invoice(), "Needs review")

    office.slack.faults.sign_in_pages = 2
    await (await office.priya.uploads(office.channel, a_pdf())).answer("sign-in page", "files:read")


async def test_the_token_follows_no_redirect_and_no_link_to_another_server(office):
    requests = []

    async def record(request):
        requests.append(request)
        return web.Response()

    async with RawTestServer(record, host="127.0.0.1") as other:
        address = str(other.make_url("/a.pdf"))
        linked = await office.priya.uploads(office.channel, a_pdf(), url_private_download=address)
        await linked.answer("which is not Slack")
        office.slack.faults.redirect_downloads = address
        await (await office.priya.uploads(office.channel, a_pdf())).answer("which is not Slack")

    assert requests == []


async def test_files_notes_edits_and_deletions_that_were_missed_are_caught_up_once(office):
    card = await office.submits(an_invoice(), "Needs review")
    edited, deleted, kept = [await office.priya.replies(text, to=card) for text in ("Draft", "Wrong thread", "Kep")]
    await office.priya.edits(kept, "Kept")
    for reply in (edited, deleted, kept):
        await office.dealt_with(reply)

    office.slack.faults.lose_events = True
    await office.priya.edits(edited, "Final")
    await office.priya.deletes(deleted)
    missed = await office.priya.uploads(office.channel, a_pdf(vendor="Kestrel Paper"))
    said = await office.omar.replies("Ask about the pallets", to=missed)
    await catches_up(office)
    for message in (edited, deleted, missed, said):
        await office.dealt_with(message)
    assert await notes(office) == ["Ask about the pallets", "Final", "Kept"]

    await missed.answer("Needs review", "Kestrel Paper")
    logged = len(await office.log())
    await catches_up(office)
    for message in (edited, kept, missed, said):
        await office.dealt_with(message)
    assert (len(missed.answers), len(await office.log())) == (1, logged)


async def test_a_reply_that_overtakes_its_invoice_is_still_kept_as_a_note(office):
    await catches_up(office)
    office.slack.faults.lose_events = True
    missed = await office.priya.uploads(office.channel, a_pdf())
    office.slack.faults.lose_events = False

    await office.dealt_with(await office.omar.replies("Do not pay this yet", to=missed))

    assert await notes(office) == ["Do not pay this yet"]


async def test_catching_up_leaves_alone_what_was_posted_before_the_bot_was_invited(new_office):
    office = new_office
    office.channel = office.slack.channel("archive", office.priya)
    old = await office.priya.uploads(office.channel, a_pdf())
    office.slack.faults.lose_events = True
    await office.priya.invites_bot(office.channel)
    new = await office.priya.uploads(office.channel, a_pdf(vendor="Kestrel Paper"))

    await catches_up(office)

    await new.answer("Kestrel Paper")
    assert old.answers == []
    assert not await inbox.is_busy(office.desk.db, office.channel.id, old.ts)


async def test_a_job_that_keeps_failing_is_told_to_the_uploader_and_retried_by_an_admin(office, no_pauses, monkeypatch):
    async def broken(*_):
        raise ValueError("no such account as DE89370400440532013000")

    with monkeypatch.context() as patch:
        patch.setattr(office.desk.reader, "read", broken)
        upload = await office.priya.uploads(office.channel, {"march.pdf": invoice_pdf(an_invoice())})
        await upload.answer("not been able to finish with march.pdf", "/countersign jobs")
        alert = await office.meera.gets_dm("1 job", "keeps failing", "Take file: march.pdf", "ValueError")
    assert "0532013000" not in alert.text
    assert upload.permalink in alert.links

    await office.priya.commands("/countersign jobs", office.channel)
    await office.priya.is_told("Only a workspace admin")
    await office.meera.commands("/countersign jobs", office.channel)
    await office.meera.clicks("Retry", on=await office.meera.is_told("march.pdf"))
    await upload.answer("Needs review")
    await office.meera.clicks("Retry", on=alert)
    await office.meera.is_told("already been retried")


async def held_by(office, worker, status, job, *arguments):
    """Leave a job in DBOS as a worker that died would have."""
    db, attempt = office.desk.db, Attempt.first(JobCall(job, arguments))
    async with db.writing() as connection:
        await db.queue.put(connection, [attempt], delay=3600)
        [run] = [run for run in await db.queue.runs(connection, UNDER_WAY) if run.attempt == attempt]
        runs = db.queue._runs
        change = runs.update().where(runs.c.workflow_uuid == run.id).values(status=status, executor_id=worker)
        await connection.execute(change)


async def test_a_dead_workers_job_is_taken_over_and_one_that_crashes_workers_is_set_aside(office, monkeypatch):
    ran = []

    async def note(_books, word):
        ran.append(word)

    monkeypatch.setitem(office.hub.jobs.handlers, "errand", note)
    await held_by(office, "gone", RUNNING, Job("errand"), office.books, "orphan")
    await held_by(office, "gone", CRASHING, Job("errand"), office.books, "bystander")
    await held_by(office, "gone", CRASHING, Job("errand", SUSPECTS), office.books, "poison")

    await _workers[0].tidy()

    await office.slack.until(lambda: len(ran) == 2)
    await office.meera.clicks("Dismiss", on=await office.meera.gets_dm("The bot stopped each time"))
    await office.meera.is_told("Dismissed")
    assert (sorted(ran), await failing(office)) == (["bystander", "orphan"], [])
    assert (await office.log())[-1].event is Event.OPERATIONS


async def test_finished_jobs_are_deleted(office):
    await office.approved(an_invoice())
    db = office.desk.db
    async with db.reading() as connection:
        before = set(await db.queue.finished(connection, 50))

    await _workers[0].sweep()

    async with db.reading() as connection:
        assert before and before.isdisjoint(await db.queue.finished(connection, 1000))


async def test_neither_jobs_that_wait_nor_scans_hold_up_a_text_pdf(office, monkeypatch):
    over = asyncio.Event()

    async def not_yet(*_):
        if not over.is_set():
            raise NotYet

    async def slow_scan(*_):
        await over.wait()
        raise Refusal("It is blank.")

    monkeypatch.setattr(office.desk.reader._scans, "run", slow_scan)
    office.hub.jobs.job(Job("wait"), not_yet)
    async with office.write() as tx:
        for number in range(QUEUES["work"] + 1):
            tx.later(Job("wait"), number)
    Image.new("L", (600, 800), 255).save(scan := io.BytesIO(), "PNG")
    scans = await office.priya.uploads(
        office.channel, {f"{n}.png": scan.getvalue() for n in range(QUEUES["files"] + 1)}
    )

    try:
        await office.submits(an_invoice(), "Needs review")
        assert scans.answers == []
    finally:
        over.set()
    await office.slack.until(lambda: len(scans.answers) == len(scans.files))


async def test_a_burst_is_stored_in_a_few_commits_and_every_job_is_queued_once(db):
    commits = []
    sa.event.listen(db._express.sync_engine, "commit", commits.append)
    keys = [f"event {number}" for number in range(200)]

    await asyncio.gather(*(inbox.store(db, key, {}, events.TAKE_FILE, channel="C", thread=None) for key in keys * 2))

    assert len(commits) == 1
    async with asyncio.timeout(20):
        while db in inbox._sittings:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    assert [call.arguments[0] for call in db.queue._waiting] == keys


async def test_a_full_disk_is_an_error_to_the_caller_and_the_event_can_come_again(db):
    if not db.is_sqlite:
        pytest.skip("Only SQLite can be given a small disk")

    async def allow(pages):
        async with db.writing() as connection:
            await connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    event = {"text": "x" * 200_000}
    await allow(1)
    with pytest.raises(sa.exc.OperationalError, match="disk is full") as raised:
        await inbox.store(db, "key", event, events.TAKE_NOTE, channel="C", thread=None)
    assert failures.is_outage(raised.value)
    assert "xxx" not in str(raised.value)

    await allow(1_000_000)
    await inbox.store(db, "key", event, events.TAKE_NOTE, channel="C", thread=None)
    assert await inbox.load(db, "key") == event


async def test_an_event_that_cannot_be_stored_is_not_acknowledged(office, monkeypatch):
    async def full(*_, **__):
        raise sa.exc.OperationalError("", None, OSError("database or disk is full"))

    monkeypatch.setattr(office.slack.delivery, "patience", 0.3)
    with monkeypatch.context() as patch:
        patch.setattr(inbox, "_insert", full)
        upload = await office.priya.uploads(office.channel, a_pdf())
        assert upload.ts not in office.slack.delivery.acknowledged

    await upload.answer("Needs review")


async def test_a_silent_groq_keeps_a_card_waiting_only_until_the_deadline(office, groq):
    office.use_model(groq, deadline=0.3)
    groq.always = Silence()
    started = time.monotonic()

    await office.submits(an_invoice(), "Needs review", "The model did not answer")

    assert groq.requests
    assert time.monotonic() - started > 0.3
