"""One run of a history, from its first event to its last."""

import logging
from collections.abc import AsyncIterator, Sequence
from typing import Any

from bot.domain.base import Refusal
from handlers.replay import events, sourcing
from handlers.replay.history import Entry
from handlers.replay.payables import Payables
from handlers.replay.results import Result
from handlers.replay.stage import Stage

TYPES = events.EVENTS | sourcing.EVENTS

log = logging.getLogger(__name__)


async def play(stage: Stage, history: Sequence[Entry]) -> AsyncIterator[Result | dict[str, Any] | None]:
    """For each event in turn: an invoice's result, a quote's or a request's answer, or nothing."""
    payables, buying = Payables(stage), sourcing.Sourcing(stage)
    days = [day for _, event in history if (day := event.day)]
    stage.clock.today = days[0] if days else stage.clock.today
    for line, event in history:
        stage.clock.today = max(stage.clock.today, event.day or stage.clock.today)
        try:
            yield await (payables if type(event) in events.EVENTS.values() else buying).play(event)
        except Refusal as refusal:
            raise Refusal(f"Line {line}: {refusal}") from None
    if payables.unrecalled:
        log.warning("Hindsight did not answer in time for %d invoices, which went to a person.", payables.unrecalled)
