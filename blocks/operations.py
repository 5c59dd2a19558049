"""Jobs that keep failing, as an admin sees them."""

import datetime as dt
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from blocks.kit import Block, Message, Ref, actions, bold, button, context, link, rich, section
from bot.domain.words import counted, day

SHOWN = 10


class Upkeep(StrEnum):
    RETRY = "retry_job"
    RETRY_ALL = "retry_all_jobs"
    DISMISS = "dismiss_job"


class FailingJob(NamedTuple):
    id: str
    title: str
    error: str
    at: dt.datetime
    stopped: bool
    link: str | None


def failing_jobs(books_id: str, books_name: str, jobs: Sequence[FailingJob]) -> Message:
    if not jobs:
        return Message(f"No job is failing for {books_name}.")
    lead = f"{counted(len(jobs), 'job')} for {books_name} {'keeps' if len(jobs) == 1 else 'keep'} failing."
    blocks = [section(f"{lead} Nothing is lost: mend the cause, then retry.")]
    for job in jobs[-SHOWN:]:
        blocks += _job(Ref(books_id, job.id), job)
    if len(jobs) > SHOWN:
        blocks.append(context(f"And {len(jobs) - SHOWN:,} earlier. On the server, `countersign jobs` lists them all."))
    if sum(job.stopped for job in jobs) > 1:
        blocks.append(actions(button("Retry all", Upkeep.RETRY_ALL, Ref(books_id), style="primary")))
    return Message(lead, blocks)


def held_up(about: str, *, stopped: bool, command: str) -> Message:
    """For whoever is waiting in the thread."""
    then = f"An admin can retry it with {command} jobs" if stopped else "I am still trying"
    return Message(f"I have not been able to finish with {about or 'this'}. It is kept, so do not resend it. {then}.")


def _job(ref: Ref, job: FailingJob) -> list[Block]:
    state = "Set aside" if job.stopped else "Still being tried every minute; last tried"
    blocks = [
        rich(bold(job.title), "  ", link(job.link, "Open the thread")) if job.link else rich(bold(job.title)),
        context(f"{state} on {day(job.at.date())} at {job.at:%H:%M}. {job.error}"),
    ]
    if job.stopped:
        warning = "The job will never be done. If it is an invoice, someone has to send that again."
        blocks.append(
            actions(button("Retry", Upkeep.RETRY, ref), button("Dismiss", Upkeep.DISMISS, ref, confirm=warning))
        )
    return blocks
