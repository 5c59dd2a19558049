"""What stops a misconfigured host from losing or leaking anything."""

import argparse
import json
import logging
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from bot.domain.base import Refusal
from handlers import health
from handlers.app import only_server, open_record, require_lasting_storage
from handlers.cli import jobs
from handlers.jobs import failures
from handlers.logs import JsonLines
from handlers.settings import Settings
from handlers.slack.downloads import Downloads
from storage.operations import Attempt

ROOT = Path(__file__).parents[2]
POSTGRES, HINDSIGHT = "postgres://user@db.example/countersign", "https://memory.example"


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        (Settings(), "Set DATABASE_URL to a PostgreSQL database and HINDSIGHT_URL"),
        (Settings(database_url=POSTGRES), "Set HINDSIGHT_URL"),
        (Settings(database_url="sqlite:///books.db", hindsight_url=HINDSIGHT), "Set DATABASE_URL"),
    ],
)
def test_a_host_whose_disk_is_wiped_is_refused_storage_that_would_be_lost(settings, advice, monkeypatch):
    require_lasting_storage(settings)
    monkeypatch.setenv("DYNO", "worker.1")

    with pytest.raises(Refusal, match=advice):
        require_lasting_storage(settings)
    require_lasting_storage(Settings(database_url=POSTGRES, hindsight_url=HINDSIGHT))


def test_one_sqlite_file_has_one_server(tmp_path):
    with only_server(Settings(home=tmp_path)):
        same_file = Settings(database_url=f"sqlite:///{tmp_path}/./countersign.db")
        with pytest.raises(Refusal, match="Another Countersign"), only_server(same_file):
            pass
    with only_server(same_file):
        pass


async def test_the_home_folder_and_the_database_are_private(tmp_path):
    home = tmp_path / "home"
    async with open_record(Settings(home=home)) as db:
        await db.create_books("Meridian")

        assert {path.stat().st_mode & 0o077 for path in (home, *home.iterdir())} == {0}


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.pdf", True),
        ("https://files-origin.slack.com/a.pdf", True),
        ("http://files.slack.com/a.pdf", False),
        ("https://files.slack.com:8443/a.pdf", False),
        ("https://files.slack.com.example/a.pdf", False),
        ("https://files.slack.com@other.example/a.pdf", False),
        ("https://other.example/files.slack.com", False),
        ("/a.pdf", False),
    ],
)
def test_only_slacks_own_file_hosts_count_as_slack(address, allowed):
    assert Downloads(AsyncWebClient(), None)._is_slack(URL(address)) is allowed


@pytest.mark.parametrize(
    ("said", "secret"),
    [
        ("token xoxb-11-22-AbCdEf refused", "AbCdEf"),
        ("token xapp-1-A1-22-abcdef refused", "abcdef"),
        ("key gsk_Zx81kLq", "Zx81kLq"),
        ("{'Authorization': 'Bearer opaque.key'}", "opaque.key"),
        ("postgresql://user:p@ss@db.example/books", "p@ss"),
        ("wss://wss.example/link/?ticket=f00d-cafe&app_id=1", "f00d-cafe"),
        ("pay to DE89 3704 0044 0532 0130 00", "0044"),
        ("Key (account)=(50100234564821) already exists", "5010023456"),
    ],
)
def test_a_log_line_hides_secrets_in_its_message_fields_and_traceback(said, secret):
    try:
        raise ValueError(said)
    except ValueError:
        fields = {"msg": "%s", "args": (said,), "exc_info": sys.exc_info(), "detail": said, "levelname": "ERROR"}
    line = JsonLines().format(logging.makeLogRecord(fields))

    assert secret not in line
    assert "ValueError" in json.loads(line)["traceback"]


async def test_a_second_copy_takes_another_port_unless_one_was_named(monkeypatch, caplog):
    watched = health.Health(SimpleNamespace(), None, None)
    with socket.create_server(("127.0.0.1", 0)) as taken, caplog.at_level(logging.INFO, "handlers.health"):
        port = taken.getsockname()[1]
        monkeypatch.setattr(health, "USUAL_PORT", port)
        async with health.reporting(watched, "127.0.0.1", None):
            assert next(line.metrics_port for line in caplog.records if line.name == "handlers.health") != port
        with pytest.raises(Refusal, match="COUNTERSIGN_METRICS_PORT"):
            async with health.reporting(watched, "127.0.0.1", port):
                pass


async def test_the_command_line_lists_and_retries_a_failed_job(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Settings, "from_environment", lambda: Settings(home=tmp_path))
    async with open_record(Settings(home=tmp_path)) as db:
        books = await db.create_books("Meridian")
        await failures.set_aside(db, Attempt(id="j1", name="decide", queue="work", arguments=(books.id,)), "Broken")

    async def output(action, *ids):
        await jobs.run(argparse.Namespace(action=action, ids=ids))
        return capsys.readouterr().out

    listed = await output("list")
    assert "j1  set aside" in listed and "Meridian" in listed and "Broken" in listed
    with pytest.raises(Refusal, match="No failing job has the id j2"):
        await output("retry", "j2")
    await output("retry")
    # The job itself, and the report of its failure.
    assert await output("list") == "Waiting or running: 2 in work\nNo job is failing.\n"


@pytest.mark.parametrize("page", [".env.example", "docs/configuration.md"])
def test_every_setting_is_documented(page):
    text = (ROOT / page).read_text()

    assert [field.alias for field in Settings.model_fields.values() if field.alias not in text] == []
