"""Logs as one JSON object a line, with no token, password or account number in them."""

import datetime as dt
import json
import logging
import re
import sys
import threading
from collections.abc import Iterable

from bot.domain.masking import mask_accounts

HIDDEN = "[hidden]"
_SECRET = re.compile(
    r"\b(?:xox[a-z](?:\.xox[a-z])?|xapp)-[\w-]+"
    r"|\bgsk_\w+"
    r"|(?<=Bearer )[^\s'\"]+"
    # A URL's password, and the addresses that Slack hands out as capabilities.
    r"|(?<=://)[^\s/@:]*:[^\s/]*(?=@)"
    r"|(?<=[?&]ticket=)[^\s&'\"]+"
    r"|(?<=hooks\.slack\.com/)[^\s'\"]+"
)
# A shorter one, such as a trial database's password, would blot out ordinary words.
_SHORTEST_SECRET = 8
_USUAL = {*logging.makeLogRecord({}).__dict__, "message", "asctime"}
_secrets: set[str] = set()


def redact(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, HIDDEN)
    return mask_accounts(_SECRET.sub(HIDDEN, text))


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": redact(record.getMessage()),
        }
        for name, value in record.__dict__.items():
            if name not in _USUAL:
                line[name] = value if isinstance(value, int | float) else redact(str(value))
        if record.exc_info:
            line["traceback"] = redact(self.formatException(record.exc_info))
        return json.dumps(line, ensure_ascii=False)


def log_to_stderr(level: str, secrets: Iterable[str]) -> None:
    """`level` is for our own code. Libraries only warn, since their lower levels quote whole payloads."""
    _secrets.update(secret for secret in secrets if len(secret) >= _SHORTEST_SECRET)
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("bot", "handlers", "storage"):
        logging.getLogger(package).setLevel(level)
    # Finding no handler, DBOS would add one of its own that hides nothing.
    dbos = logging.getLogger("dbos")
    dbos.handlers, dbos.propagate = [handler], False
    sys.excepthook = lambda *error: logging.critical("Countersign crashed", exc_info=error)
    threading.excepthook = lambda crash: logging.critical("A thread crashed", exc_info=crash.exc_value)
