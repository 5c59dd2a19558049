"""Runs an installed `countersign` as a new user would: from an empty folder, with no settings."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import urllib.request
from decimal import Decimal
from pathlib import Path

from bot.domain.document import Document
from handlers.cli import COMMANDS
from handlers.demo.papers import invoice_pdf

COUNTERSIGN = Path(sys.executable).with_name("countersign")


def run(*words: str) -> str:
    done = subprocess.run([COUNTERSIGN, *words], stdout=subprocess.PIPE, text=True, timeout=300, check=False)
    print(f"countersign {' '.join(words)}: status {done.returncode}", flush=True)
    if done.returncode != (1 if words == ("doctor",) else 0):
        sys.exit(done.stdout)
    return done.stdout


def try_the_demo() -> None:
    command = [str(COUNTERSIGN), "demo", "--no-browser", "--port", "0", "--folder", "demo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as demo:
        assert demo.stdout
        try:
            address = next(found[0] for line in demo.stdout if (found := re.search(rb"http://127.0.0.1:\d+", line)))
            with urllib.request.urlopen(address.decode(), timeout=30) as page:
                assert b"simulat" in page.read().lower()
        finally:
            demo.send_signal(signal.SIGINT)
    print("countersign demo: served its page and stopped")


def main() -> None:
    signal.alarm(900)
    for command in COMMANDS:
        run(command, "--help")
    # With no tokens the Slack checks fail, and the rest must pass.
    assert re.findall(r"^ok +(\w+)", run("doctor"), re.MULTILINE) == ["Database", "Hindsight"]
    invoice = Document(vendor="Kestrel Paper", number="KP-1042", currency="USD", total=Decimal(1250))
    Path("invoice.pdf").write_bytes(invoice_pdf(invoice))
    assert "KP-1042" in run("read", "invoice.pdf")
    try_the_demo()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in [*os.environ]:
            if name.startswith(("COUNTERSIGN_", "SLACK_", "HINDSIGHT_", "GROQ_", "DATABASE_")):
                del os.environ[name]
        os.environ["COUNTERSIGN_HOME"] = str(Path(folder, "home"))
        main()
