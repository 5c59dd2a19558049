"""What becomes of a job that raises: it is tried again later, and shown to people if that does not help."""

import logging
import random
import time
from collections.abc import Iterator

import aiohttp
import sqlalchemy as sa
from slack_sdk.errors import SlackApiError

from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.policy import Person
from bot.memory.bank import MemoryDown
from handlers.jobs.queue import DurableQueue
from handlers.jobs.registry import NotYet, Throttled
from handlers.logs import redact
from storage import channels, inbox, operations
from storage.database import Database
from storage.operations import Attempt, Failure
from storage.transaction import Job, JobCall

log = logging.getLogger(__name__)

# Takes a failure's id in place of the books' id.
REPORT_FAILURE = Job("report_failure")

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0
# A job is set aside after this many errors. An outage is no error: it is waited out, however long it lasts.
MOST_ERRORS = 6
# A job that an outage has held up for this long is listed as well.
PATIENCE_SECONDS = 600.0

_NETWORK = (aiohttp.ClientError, ConnectionError, TimeoutError)
_OUTAGES = (NotYet, MemoryDown, *_NETWORK, sa.exc.OperationalError, sa.exc.TimeoutError)
_SLACK_OUTAGES = (
    *("internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited"),
    # A restart with a new token cures these for every job at once.
    *("invalid_auth", "token_revoked", "token_expired", "account_inactive"),
)


def is_outage(error: BaseException) -> bool:
    """Whether the error says nothing about the job itself, so that waiting may cure it."""
    for cause in _causes(error):
        if isinstance(cause, SlackApiError):
            return slack_error(cause) in (*_SLACK_OUTAGES, None) or cause.response.status_code >= 500
        if isinstance(cause, aiohttp.ClientResponseError):
            return cause.status == 429 or cause.status >= 500
        if isinstance(cause, _OUTAGES):
            return True
    return False


def slack_error(error: SlackApiError) -> str | None:
    """None when the answer was not Slack's JSON, as with a gateway's error page."""
    answer = getattr(error.response, "data", None)
    return answer.get("error") if isinstance(answer, dict) else None


async def try_again(db: Database, queue: DurableQueue, attempt: Attempt, error: Exception) -> None:
    """The next try waits in the queue, not in a worker, so that it holds up no other job."""
    now, outage = time.time(), is_outage(error)
    attempt = attempt.but(
        tries=attempt.tries + 1, errors=attempt.errors + (not outage), failing_since=attempt.failing_since or now
    )
    about = {"job": attempt.name, "job_id": attempt.id, "tries": attempt.tries}
    if attempt.errors >= MOST_ERRORS:
        log.error("A job keeps failing, and is set aside", exc_info=error, extra=about)
        await set_aside(db, attempt, _in_a_line(error))
        return
    pause = min(FIRST_PAUSE * 2 ** min(attempt.tries - 1, 20), LONGEST_PAUSE) * random.uniform(0.5, 1)
    if isinstance(error, Throttled):
        pause += error.seconds
    elif now - (attempt.failing_since or now) >= PATIENCE_SECONDS:
        await _list(db, attempt, _in_a_line(error), stopped=False)
    level = logging.DEBUG if isinstance(error, NotYet) else logging.WARNING
    log.log(level, "A job will be tried again: %s", _in_a_line(error), exc_info=None if outage else error, extra=about)
    async with db.writing() as connection:
        await queue.put(connection, [attempt], pause)


async def set_aside(db: Database, attempt: Attempt, why: str) -> None:
    await _list(db, attempt, why, stopped=True)


async def succeeded(db: Database, attempt: Attempt) -> None:
    if attempt.failing_since and time.time() - attempt.failing_since >= PATIENCE_SECONDS:
        async with db.writing() as connection:
            await operations.drop_failure(connection, attempt.id)


async def retry(db: Database, failure: Failure) -> None:
    _require_stopped(failure)
    calls: list[JobCall] = []
    async with db.writing(calls) as connection:
        if await operations.drop_failure(connection, failure.job.id):
            calls.append(failure.job.call)


async def dismiss(db: Database, failure: Failure, by: Person) -> None:
    """Give up a job for good. That can drop an invoice, so the audit log says who did it."""
    _require_stopped(failure)
    if failure.books_id:
        async with db.write(failure.books_id) as tx:
            if await operations.drop_failure(tx.connection, failure.job.id):
                tx.audit.add(Event.OPERATIONS, f"Dismissed a job that kept failing: {described(failure)}", by=by)
    else:
        async with db.writing() as connection:
            await operations.drop_failure(connection, failure.job.id)
    await inbox.finish(db, str(failure.job.arguments[0]))


def described(failure: Failure) -> str:
    name = failure.job.name.replace("_", " ").capitalize()
    return f"{name}: {failure.about}" if failure.about else name


def _require_stopped(failure: Failure) -> None:
    if not failure.stopped:
        raise Refusal("That job is still being tried every minute, and will finish when the outage is over.")


async def _list(db: Database, attempt: Attempt, why: str, *, stopped: bool) -> None:
    if attempt.name == REPORT_FAILURE.name:
        return
    failure = await _placed(db, Failure(job=attempt, error=why, at=db.clock(), stopped=stopped))
    async with db.writing([JobCall(REPORT_FAILURE, (attempt.id,))]) as connection:
        await operations.save_failure(connection, failure)


async def _placed(db: Database, failure: Failure) -> Failure:
    """A job's first argument is an inbox key, or the books' id, often followed by a bill's."""
    first, second, *_ = *map(str, failure.job.arguments), "", ""
    if event := await inbox.load(db, first):
        files = [event["file"]] if "file" in event else event.get("files", ())
        return failure.but(
            books_id=await channels.books_of(db, event["channel"]),
            about=redact(", ".join(str(file.get("name") or "a file") for file in files))[:200],
            channel=event["channel"],
            thread=event.get("thread"),
        )
    if first not in [books.id for books in await db.all_books()]:
        return failure
    failure = failure.but(books_id=first)
    try:
        async with db.read(first) as tx:
            bill = await tx.bills.get(second)
    except ValueError:
        # A bill that cannot be loaded may be the very reason for the failure.
        return failure
    if bill and bill.thread:
        failure = failure.but(channel=bill.thread.channel, thread=bill.thread.ts)
    return failure.but(about=bill.title if bill else "")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _in_a_line(error: Exception) -> str:
    if isinstance(error, SlackApiError):
        return f"Slack answered {slack_error(error) or 'with an error page'}"
    cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
    words = redact(str(cause)[:2000]).partition("\n")[0][:300]
    return words if isinstance(error, Refusal | NotYet) else f"{type(cause).__name__}: {words}".rstrip(": ")
