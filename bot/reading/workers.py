"""Worker processes, started when first needed and replaced when they die or overrun."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import Any

from bot.domain.base import Refusal

# A process that opens strangers' files has no need of our tokens.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")


class Workers:
    def __init__(self, count: int, seconds: float, *, ocr: bool) -> None:
        self._seconds, self._ocr = seconds, ocr
        self._free = asyncio.Semaphore(count)
        self._idle: list[Process] = []
        self._running: set[Process] = set()

    @property
    def pids(self) -> list[int]:
        return [process.pid for process in self._running]

    async def run(self, job: str, *arguments: object) -> Any:
        """Call `job`, a function named as module.function within this package, and return or raise what it does."""
        request = pickle.dumps((job, arguments))
        async with self._free:
            # A worker may have died while idle, or been killed for no fault of this file: it gets a second try.
            for again in (False, True):
                with suppress(asyncio.IncompleteReadError, ConnectionError):
                    process = self._idle.pop() if self._idle and not again else await self._start()
                    outcome = await self._ask(process, request)
                    break
            else:
                raise Refusal("This file crashed the reader. It may be damaged: export or scan it again.")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _ask(self, process: Process, request: bytes) -> object:
        assert process.stdin and process.stdout
        try:
            async with asyncio.timeout(self._seconds):
                process.stdin.write(len(request).to_bytes(4) + request)
                await process.stdin.drain()
                reply = await process.stdout.readexactly(int.from_bytes(await process.stdout.readexactly(4)))
        except BaseException as error:
            await self._end(process)
            if isinstance(error, TimeoutError):
                raise Refusal(f"Reading this file took longer than the limit of {self._seconds:g} seconds.") from error
            raise
        self._idle.append(process)
        return pickle.loads(reply)

    async def _start(self) -> Process:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        command = [sys.executable, "-P", "-m", "bot.reading.worker", *(["ocr"] if self._ocr else [])]
        process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, env=environment)
        self._running.add(process)
        return process

    async def _end(self, process: Process) -> None:
        self._running.discard(process)
        with suppress(ProcessLookupError):
            process.kill()
        if process.stdin:
            process.stdin.close()
        await process.wait()

    async def close(self) -> None:
        self._idle.clear()
        await asyncio.gather(*map(self._end, list(self._running)))
