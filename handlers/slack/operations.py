"""Telling admins, and whoever is waiting, of jobs that keep failing."""

import logging
from functools import partial

from slack_sdk.errors import SlackApiError

from blocks.kit import Message
from blocks.operations import FailingJob, Upkeep, failing_jobs, held_up
from bot.authority import is_admin
from bot.domain.base import Refusal
from bot.domain.policy import Books
from handlers.jobs import failures
from handlers.jobs.failures import REPORT_FAILURE
from handlers.slack.asks import Ask
from handlers.slack.hub import Hub
from handlers.slack.setup import administered
from storage import channels, operations
from storage.operations import Failure

log = logging.getLogger(__name__)


def register(hub: Hub) -> None:
    db = hub.desk.db
    hub.jobs.job(REPORT_FAILURE, partial(_report, hub))

    @hub.command("/countersign jobs", "see and retry jobs that keep failing")
    async def show(ask: Ask) -> None:
        await ask.say(await _listing(hub, await administered(hub, ask)))

    @hub.action(Upkeep.RETRY)
    async def retry(ask: Ask) -> None:
        failure = await _clicked(hub, ask)
        await failures.retry(db, failure)
        await ask.say(f"Trying again. {failures.described(failure)}.")

    @hub.action(Upkeep.RETRY_ALL)
    async def retry_all(ask: Ask) -> None:
        books = await administered(hub, ask)
        stopped = [failure for failure in await operations.all_failures(db, books.id) if failure.stopped]
        for failure in stopped:
            await failures.retry(db, failure)
        await ask.say("Trying them all again." if stopped else "There is nothing left to retry.")

    @hub.action(Upkeep.DISMISS)
    async def dismiss(ask: Ask) -> None:
        failure = await _clicked(hub, ask)
        await failures.dismiss(db, failure, ask.person)
        await ask.say(f"Dismissed. {failures.described(failure)}.")


async def _clicked(hub: Hub, ask: Ask) -> Failure:
    books, failure = await administered(hub, ask), await operations.failure(hub.desk.db, ask.ref.id)
    if failure is None or failure.books_id != books.id:
        raise Refusal("That job has already been retried or dismissed.")
    return failure


async def _listing(hub: Hub, books: Books) -> Message:
    jobs = [
        FailingJob(
            each.job.id,
            failures.described(each),
            each.error,
            each.at,
            each.stopped,
            hub.directory.link(each.channel, each.thread) if each.channel and each.thread else None,
        )
        for each in await operations.all_failures(hub.desk.db, books.id)
    ]
    return failing_jobs(books.id, books.name, jobs)


async def _report(hub: Hub, failure_id: str) -> None:
    if failure := await operations.failure(hub.desk.db, failure_id):
        try:
            await _tell_admins(hub, failure)
            await _tell_thread(hub, failure)
        except Exception:
            # One that is still being tried reports itself again at its next failure. Keeping this report until
            # Slack is back would tell of trouble just as it ends.
            if failure.stopped:
                raise


async def _tell_admins(hub: Hub, failure: Failure) -> None:
    """One message an hour at most, which is kept up to date as more jobs fail."""
    if failure.books_id is None:
        return
    async with hub.desk.db.read(failure.books_id) as tx:
        books, rooms = tx.books, await channels.channels_of(tx)
    hour = int(failure.job.failing_since or failure.at.timestamp()) // 3600
    async with hub.poster.turn(subject := f"failures {books.id} {hour}"):
        listing = await _listing(hub, books)
        for admin in await _admins(hub, books, rooms):
            await hub.poster.show(subject, await hub.directory.direct_channel(admin), listing)


async def _tell_thread(hub: Hub, failure: Failure) -> None:
    if failure.channel is None or not (failure.thread or failure.about):
        return
    notice = held_up(failure.about, stopped=failure.stopped, command=hub.name_of("/countersign"))
    try:
        async with hub.poster.turn(subject := f"held up {failure.channel} {failure.thread} {failure.about}"):
            await hub.poster.show(subject, failure.channel, notice, failure.thread)
    except SlackApiError as error:
        if failures.is_outage(error):
            raise
        log.warning("The thread of a failing job cannot be told: Slack answered %s", failures.slack_error(error))


async def _admins(hub: Hub, books: Books, rooms: list[str]) -> list[str]:
    """Those with a role in the books who may administer them, or else the workspace's admins in their channels."""

    async def among(people: list[str]) -> list[str]:
        return [id for id in people if is_admin(books.policy, await hub.directory.person(id, fresh=False))]

    if admins := await among([member.id for member in books.policy.members]):
        return admins
    for room in rooms:
        if admins := await among((await hub.client.conversations_members(channel=room, limit=200))["members"]):
            return admins
    return []
