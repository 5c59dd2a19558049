"""The ways in which Slack says no, and the mishaps that can be switched on."""

import math
import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

# Calls a minute. chat.postMessage is counted for each channel, and the rest for the whole workspace.
CALLS_A_MINUTE = {"chat.update": 50, "reactions.add": 50, "reactions.remove": 20, "chat.delete": 50} | {
    f"conversations.{name}": 50 for name in ("history", "replies", "info", "open")
}
POSTS_IN_A_BURST = 5


class SlackError(Exception):
    """An answer with `ok: false`. An `expected` one is no mistake of the app's, and is not listed as refused."""

    def __init__(self, error: str, *details: str, expected: bool = False) -> None:
        super().__init__(": ".join((error, *details)))
        self.error, self.details, self.expected = error, details, expected


@dataclass
class Faults:
    """All off by default. Counters go by method, and count down: `faults.throttled["chat.update"] = 2`."""

    throttled: Counter[str] = field(default_factory=Counter)
    # The call takes effect, and the connection is cut before the answer.
    unanswered: Counter[str] = field(default_factory=Counter)
    # A method fails with this error until it is taken out: `faults.errors["users.info"] = "internal_error"`.
    errors: dict[str, str] = field(default_factory=dict)
    retry_after: int = 1
    rate_limits: bool = False
    # So many downloads get a sign-in page, with status 200.
    sign_in_pages: int = 0
    # Downloads are redirected to this address.
    redirect_downloads: str | None = None
    # Events carry only a file's id, as in Slack Connect channels.
    stub_files: bool = False
    # Each event is sent again although it was acknowledged.
    resend_events: bool = False
    # Events are never delivered. Otherwise they wait for the app to connect.
    lose_events: bool = False
    # So many image blocks are refused because their file is not ready.
    charts_not_ready: int = 0
    _calls: dict[str, deque[float]] = field(default_factory=lambda: defaultdict(deque), repr=False)

    def wait_for(self, method: str, channel: str) -> int:
        """The seconds of a 429's Retry-After, or 0 when the call may go ahead."""
        if strikes(self.throttled, method):
            return self.retry_after
        if not self.rate_limits:
            return 0
        if method == "chat.postMessage":
            calls, most, seconds = self._calls[channel], POSTS_IN_A_BURST, POSTS_IN_A_BURST
        else:
            calls, most, seconds = self._calls[method], CALLS_A_MINUTE.get(method, 100), 60
        now = time.monotonic()
        while calls and calls[0] <= now - seconds:
            calls.popleft()
        if len(calls) >= most:
            return math.ceil(calls[0] + seconds - now)
        calls.append(now)
        return 0


def strikes(counter: Counter[str], method: str) -> bool:
    if counter[method] <= 0:
        return False
    counter[method] -= 1
    return True
