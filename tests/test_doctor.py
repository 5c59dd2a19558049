import argparse
import os

import pytest

from handlers.cli import doctor
from handlers.slack.manifest import manifest
from sandbox.server import Sandbox


@pytest.fixture
async def slack():
    async with Sandbox(manifest()) as slack:
        yield slack


@pytest.fixture
def consult(slack, hindsight, groq, tmp_path, monkeypatch, capsys):
    """Runs the command with working settings, but for the changes given. Gives its status and each part's line."""

    async def consult(**changes):
        settings = {
            "COUNTERSIGN_HOME": str(tmp_path / "home"),
            "SLACK_API_URL": slack.api_url,
            "SLACK_BOT_TOKEN": slack.bot_token,
            "SLACK_APP_TOKEN": slack.app_token,
            "HINDSIGHT_URL": hindsight.url,
            "HINDSIGHT_API_KEY": hindsight.api_key,
            "GROQ_API_KEY": groq.api_key,
            "GROQ_BASE_URL": groq.url,
        } | changes
        monkeypatch.chdir(tmp_path)
        for name in [*os.environ]:
            if name.startswith(("COUNTERSIGN_", "SLACK_", "HINDSIGHT_", "GROQ_", "DATABASE_")):
                monkeypatch.delenv(name)
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        status = await doctor.run(argparse.Namespace())
        printed = capsys.readouterr().out
        secrets = [value for name, value in settings.items() if value and name.endswith(("TOKEN", "KEY", "SECRET"))]
        assert [secret for secret in [*secrets, "hunter2"] if secret in printed] == []
        return status, dict(zip(doctor.CHECKS, printed.splitlines(), strict=False))

    return consult


def failed(lines):
    return [part for part, line in lines.items() if line.startswith("FAIL")]


async def test_a_sound_installation_passes_every_check(consult):
    status, lines = await consult()
    assert status == 0
    assert [line.split()[0] for line in lines.values()] == ["ok"] * 6


async def test_what_is_optional_or_cannot_be_tried_is_neither_a_pass_nor_a_failure(consult):
    status, lines = await consult(GROQ_API_KEY="", SLACK_APP_TOKEN="", SLACK_SIGNING_SECRET="f" * 32)
    assert status == 0
    assert [part for part, line in lines.items() if line.startswith("--")] == ["Events", "Groq"]


async def test_with_no_tokens_it_points_to_setup(consult):
    status, lines = await consult(SLACK_BOT_TOKEN="", SLACK_APP_TOKEN="")
    assert (status, failed(lines)) == (1, ["Bot token", "Events"])
    assert "countersign setup" in lines["Bot token"]
    assert "Not checked" in lines["Scopes"]


async def test_swapped_tokens_are_each_named(consult, slack):
    _, lines = await consult(SLACK_BOT_TOKEN=slack.app_token, SLACK_APP_TOKEN=slack.bot_token)
    assert failed(lines) == ["Bot token", "Events"]
    assert "xoxb-" in lines["Bot token"]
    assert "connections:write" in lines["Events"]


async def test_a_missing_scope_is_named_with_what_it_is_for(consult, slack):
    slack.scopes.remove("files:read")
    _, lines = await consult()
    assert failed(lines) == ["Scopes"]
    assert "files:read (to download invoices" in lines["Scopes"]
    assert "reinstall" in lines["Scopes"]


async def test_every_fault_is_reported_in_one_run(consult, tmp_path):
    (tmp_path / "file").touch()
    status, lines = await consult(
        COUNTERSIGN_HOME=str(tmp_path / "file/home"), HINDSIGHT_API_KEY="stale", GROQ_MODEL="llama-3.3-70b-versatile"
    )
    assert (status, failed(lines)) == (1, ["Database", "Hindsight", "Groq"])
    assert "COUNTERSIGN_HOME" in lines["Database"]
    assert "HINDSIGHT_API_KEY" in lines["Hindsight"]
    assert "GROQ_MODEL" in lines["Groq"]
    assert "openai/gpt-oss-120b" in lines["Groq"]


async def test_servers_that_have_gone_are_reported_without_their_passwords(consult):
    async with Sandbox(manifest()) as gone:
        pass
    _, lines = await consult(
        SLACK_API_URL=gone.api_url,
        DATABASE_URL=gone.origin.replace("http://", "postgresql://me:hunter2@") + "/books",
        HINDSIGHT_URL=gone.origin,
        GROQ_BASE_URL=gone.origin,
    )
    assert failed(lines) == ["Bot token", "Events", "Database", "Hindsight", "Groq"]
    assert "cannot be reached" in lines["Bot token"]
    assert "DATABASE_URL" in lines["Database"]


async def test_a_busy_slack_is_not_blamed_on_the_token(consult, slack):
    slack.faults.throttled["auth.test"] = 1
    _, lines = await consult()
    assert "Try again" in lines["Bot token"]
