"""A real Hindsight server on loopback, for those who have none of their own."""

import asyncio
import contextlib
import fcntl
import logging
import subprocess
import sys
import time
from pathlib import Path
from typing import IO, Self

from bot.domain.base import Refusal
from bot.memory.folder import Folder, try_lock
from bot.memory.keeper import START_SECONDS, STOP_SECONDS, TICK
from bot.memory.model import fetch_model
from bot.memory.tuning import GroqAccess, environment

__all__ = ["EmbeddedHindsight", "GroqAccess"]

log = logging.getLogger(__name__)


class EmbeddedHindsight:
    """Joins the server that is running in `folder`, or starts one. It stops when the last process has left.

    `groq` and `scratch` count only for the process that starts it. A scratch server may lose data in a power cut.
    """

    url: str
    api_key: str

    def __init__(self, folder: Path, *, groq: GroqAccess | None = None, scratch: bool = False) -> None:
        self._folder = Folder(folder.absolute())
        self._groq, self._scratch = groq, scratch
        self._keeper: subprocess.Popen[bytes] | None = None

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            try:
                self._folder.create()
                users = stack.enter_context(self._folder.users_lock.open("ab"))
                stack.push_async_callback(self._leave, users)
                await self._join(users)
            except OSError as error:
                raise Refusal(f"Hindsight could not start in {self._folder.path}: {error}") from error
            address = self._folder.address()
            self.url, self.api_key = f"http://127.0.0.1:{address.port}", address.api_key
            stack.callback(asyncio.create_task(self._supervise()).cancel)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def _join(self, users: IO[bytes]) -> None:
        deadline = time.monotonic() + START_SECONDS + STOP_SECONDS
        while time.monotonic() < deadline:
            if self._keeper and self._keeper.poll() is not None:
                raise Refusal(self._why_it_failed())
            if try_lock(users, fcntl.LOCK_SH):
                if self._keeper is None:
                    await self._start_if_absent()
                if self._folder.ready.exists() and await asyncio.to_thread(self._folder.address().answers):
                    return
            await asyncio.sleep(TICK)
        raise Refusal(f"Hindsight did not start within {START_SECONDS} seconds. Its log is {self._folder.log}.")

    async def _start_if_absent(self, *, same_address: bool = False) -> bool:
        folder = self._folder
        with folder.keeper_lock.open("ab") as lock:
            if not try_lock(lock, fcntl.LOCK_EX):
                return False
            folder.ready.unlink(missing_ok=True)
            folder.failure.unlink(missing_ok=True)
            if not same_address:
                folder.settle_address()
            self._launch(lock.fileno(), await asyncio.to_thread(fetch_model))
        return True

    def _launch(self, lock: int, model: Path) -> None:
        folder, durability = self._folder, "scratch" if self._scratch else "durable"
        if folder.log.exists():
            folder.log.replace(folder.log.with_suffix(".previous.log"))
        settings = environment(model, self._groq)
        # Where this package is, for a checkout that was never installed.
        settings["PYTHONPATH"] = ":".join(filter(None, [str(Path(__file__).parents[2]), settings.get("PYTHONPATH")]))
        with folder.log.open("ab") as output:
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", "bot.memory.keeper", folder.path, str(lock), durability],
                cwd=folder.path,
                env=settings,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[lock],
                # Out of reach of Ctrl-C, so that the bot can finish its work first.
                start_new_session=True,
            )

    async def _supervise(self) -> None:
        """The keeper restarts the server. This restarts the keeper."""
        while True:
            await asyncio.sleep(1)
            try:
                if await self._start_if_absent(same_address=True):
                    log.warning("Hindsight's keeper had ended, and was started again.")
                    await asyncio.sleep(STOP_SECONDS)
            except (Refusal, OSError) as error:
                log.error("Hindsight could not be started again: %s", error)
                await asyncio.sleep(STOP_SECONDS)

    async def _leave(self, users: IO[bytes]) -> None:
        """The last to leave waits until everything has stopped, so that the folder can be moved or removed."""
        last = try_lock(users, fcntl.LOCK_EX)
        fcntl.flock(users, fcntl.LOCK_UN)
        if not last:
            return
        deadline = time.monotonic() + 3 * STOP_SECONDS
        with self._folder.keeper_lock.open("ab") as lock:
            while not try_lock(lock, fcntl.LOCK_EX) and time.monotonic() < deadline:  # noqa: ASYNC110
                await asyncio.sleep(TICK / 2)
        if self._keeper:
            with contextlib.suppress(subprocess.TimeoutExpired):
                await asyncio.to_thread(self._keeper.wait, 1)

    def _why_it_failed(self) -> str:
        folder = self._folder
        cause = folder.failure.read_text() if folder.failure.exists() else "Its keeper ended."
        lines = folder.log.read_text(errors="replace").splitlines()
        errors = [line.strip() for line in lines if any(word in line for word in ("Error", "FATAL", "PANIC"))]
        said = f" It said: {errors[-1][:300]}" if errors else ""
        return f"Hindsight could not start. {cause}{said} (Its log is {folder.log}.)"
