"""The embedded Hindsight's folder, through which its keeper and the processes that use it find each other."""

import fcntl
import http.client
import json
import random
import secrets
import socket
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO

# Below the ports that the system hands out by itself, so that ours is not taken while the server restarts.
PORTS = range(15000, 32000)


@dataclass(frozen=True)
class Address:
    port: int
    api_key: str
    database_password: str

    def answers(self) -> bool:
        """Whether our server is there and can reach its database."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=10)
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "postgres"
        self.home = path / "home"
        self.log = path / "server.log"
        # Every process that uses the server holds this one shared. The keeper stops when it can have it alone.
        self.users_lock = path / "users.lock"
        # Held by the keeper and inherited by all that it starts: free only when every one of them has ended.
        self.keeper_lock = path / "keeper.lock"
        # Written by the keeper when the server first answers, or when it gives up.
        self.ready = path / "ready"
        self.failure = path / "failure"
        self._address = path / "address.json"

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        # It holds the keys and everything remembered.
        self.path.chmod(0o700)
        # Hindsight lets the nearest .env in any parent folder override its settings.
        self.home.mkdir(exist_ok=True)
        (self.home / ".env").touch()

    def address(self) -> Address:
        return Address(**json.loads(self._address.read_text()))

    def settle_address(self) -> None:
        """Keep the last address, unless there is none or something else now has its port."""
        if self._address.exists():
            address = self.address()
            if _is_free(address.port):
                return
            address = replace(address, port=free_port())
        else:
            address = Address(free_port(), secrets.token_urlsafe(32), secrets.token_hex(24))
        draft = self._address.with_suffix(".new")
        draft.write_text(json.dumps(asdict(address)))
        draft.replace(self._address)


def try_lock(file: IO[bytes], how: int) -> bool:
    try:
        fcntl.flock(file, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def free_port() -> int:
    return next(port for port in random.SystemRandom().sample(PORTS, 200) if _is_free(port))


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True
