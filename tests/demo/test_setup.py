import io
import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from dotenv import dotenv_values

from handlers.cli import main
from handlers.settings import Settings
from handlers.slack.manifest import manifest

PROJECT = Path(__file__).parents[2]
SIGNING_SECRET = "0123456789abcdef" * 2


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


@pytest.fixture
def set_up(env_file, monkeypatch, capsys):
    def run(*options, answers):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(answers)))
        code = main(["setup", *options])
        printed = capsys.readouterr()
        return code, printed.out + printed.err

    return run


def linked_manifest(printed):
    link = next(word for word in printed.split() if word.startswith("https://api.slack.com/apps?"))
    return json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0])


def test_the_checked_in_manifest_is_the_one_that_setup_offers():
    assert json.loads((PROJECT / "manifest.json").read_text()) == manifest()


def test_setup_prints_the_link_and_saves_the_tokens_for_their_owner_alone(set_up, env_file):
    code, printed = set_up(answers=[" xoxb-1-abc ", 'SLACK_APP_TOKEN="xapp-1-def"', ""])

    assert code == 0
    assert linked_manifest(printed) == manifest()
    assert dotenv_values(env_file) == {"SLACK_BOT_TOKEN": "xoxb-1-abc", "SLACK_APP_TOKEN": "xapp-1-def"}
    assert env_file.stat().st_mode & 0o777 == 0o600
    assert "xoxb-1-abc" not in printed


def test_setup_keeps_other_lines_and_the_tokens_that_are_not_given_again(set_up, env_file):
    env_file.write_text("# ours\nSLACK_BOT_TOKEN=xoxb-old\nSLACK_APP_TOKEN=xapp-old\nDATABASE_URL=sqlite:///x.db")
    env_file.chmod(0o644)

    assert set_up(answers=["xoxb-new", "", "gsk_key"])[0] == 0

    assert env_file.read_text().splitlines() == [
        "# ours",
        "SLACK_BOT_TOKEN=xoxb-new",
        "SLACK_APP_TOKEN=xapp-old",
        "DATABASE_URL=sqlite:///x.db",
        "GROQ_API_KEY=gsk_key",
    ]
    assert env_file.stat().st_mode & 0o777 == 0o600


def test_a_token_in_the_wrong_place_is_refused_without_being_shown(set_up, env_file):
    code, printed = set_up(answers=["xapp-1-def"])

    assert code == 1
    assert "SLACK_BOT_TOKEN starts with xoxb-" in printed
    assert "xapp-1-def" not in printed
    assert not env_file.exists()


def test_a_request_url_turns_socket_mode_off_and_asks_for_the_signing_secret(set_up, env_file):
    env_file.write_text("SLACK_APP_TOKEN=xapp-old\n")
    url = "https://bot.example.com/slack/events"

    _, printed = set_up("--request-url", url, answers=["xoxb-1", SIGNING_SECRET])

    app = linked_manifest(printed)
    assert app["settings"]["socket_mode_enabled"] is False
    assert app["settings"]["interactivity"]["request_url"] == url
    assert {command["url"] for command in app["features"]["slash_commands"]} == {url}
    assert dotenv_values(env_file) == {"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_SIGNING_SECRET": SIGNING_SECRET}


def test_a_command_prefix_is_saved_for_the_server_and_for_later_manifests(set_up):
    set_up("--command-prefix", "cs-", answers=["xoxb-1", "xapp-1"])
    _, printed = set_up("--manifest", answers=[])

    commands = [command["command"] for command in json.loads(printed)["features"]["slash_commands"]]
    assert commands == ["/cs-invoice", "/cs-quote", "/cs-vendor-brief", "/cs-countersign"]
    assert Settings.from_environment().command_prefix == "cs-"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--command-prefix", "My "], "cannot start a command's name"),
        (["--request-url", "http://bot.example.com/slack/events"], "must look like https://"),
    ],
)
def test_options_that_slack_would_refuse_are_refused_first(set_up, options, cause):
    code, printed = set_up(*options, answers=[])

    assert code == 1
    assert cause in printed
