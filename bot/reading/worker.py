"""A worker process: runs the jobs that arrive on its standard input, and ends when that closes."""

import importlib
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress
from typing import BinaryIO

from bot.domain.base import Refusal
from bot.reading.formats import NeedsOcr
from bot.reading.limits import TEXT_WORKER_BYTES


def main(ocr: bool) -> None:
    # Ctrl-C is for the parent, and a library's chatter must not get among the replies.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, jobs), daemon=True).start()
    if ocr:
        os.nice(5)
    elif sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (TEXT_WORKER_BYTES, TEXT_WORKER_BYTES))
    importlib.import_module("bot.reading.files").warm(ocr=ocr)
    while True:
        reply = pickle.dumps(_outcome(jobs.get(), ocr))
        replies.write(len(reply).to_bytes(4) + reply)
        replies.flush()


def _listen(source: BinaryIO, jobs: "queue.SimpleQueue[bytes]") -> None:
    """The pipe closes however the parent ends, and this thread sees that even in the middle of a job."""
    while header := source.read(4):
        jobs.put(source.read(int.from_bytes(header)))
    os._exit(0)


def _outcome(job: bytes, ocr: bool) -> object:
    try:
        name, arguments = pickle.loads(job)
        module, function = name.split(".")
        return getattr(importlib.import_module(f"bot.reading.{module}"), function)(*arguments, ocr=ocr)
    except (Refusal, NeedsOcr) as expected:
        return expected
    except MemoryError:
        return Refusal("This file needs more memory to read than the limit allows.")
    except Exception:
        return RuntimeError(traceback.format_exc())


if __name__ == "__main__":
    main(ocr=sys.argv[1:] == ["ocr"])
