import asyncio
import json
from contextlib import nullcontext

import pytest

from handlers.cli import main
from handlers.replay import stage
from handlers.settings import Settings


@pytest.fixture
def replay(hindsight, tmp_path, monkeypatch, capsys):
    """The real command, on the suite's Hindsight server instead of one that would take ten seconds to start."""
    settings = Settings(home=tmp_path / "scratch", hindsight_url=hindsight.url, hindsight_api_key=hindsight.api_key)
    monkeypatch.setattr(stage, "scratch_settings", lambda: nullcontext(settings))

    async def run(*words):
        status = await asyncio.to_thread(main, ["replay", *map(str, words)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def history(tmp_path):
    """Five deliveries, three with freight. The reviewer overturns the last, whose number is also markup."""
    events = [{"type": "policy", "currency": "EUR", "auto_limit": "5000"}]
    for month, freight in enumerate([0, 40, 60, 70, 0], start=1):
        day, lines = f"2026-0{month}-01", [{"item": "Paper", "quantity": "100", "unit_price": "10"}]
        common = {"vendor": "Kestrel Paper", "date": day, "currency": "EUR", "lines": lines, "po_number": f"P{month}"}
        review = {"verdict": "approve", "note": "Freight is fine up to 8%", "teach": True}
        invoice = {"id": f"k{month}", "received": day, "number": f"K-{month}0", "review": review}
        events += [
            {"type": "purchase_order", "number": f"P{month}", **common},
            {"type": "receipt", **common},
            {"type": "invoice", "shipping": freight, "total": 1000 + freight, **invoice, **common},
        ]
    events[-1] |= {"number": "<b>K-50", "review": {"verdict": "reject"}}
    path = tmp_path / "history.jsonl"
    path.write_text("\n".join(map(json.dumps, events)))
    return path


async def test_each_invoice_gets_a_line_and_each_automatic_decision_cites_an_earlier_one(replay, history):
    status, out, err = await replay(history, "--json")
    rows = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert [(row["id"], row["decision"], row["cites"]) for row in rows] == [
        ("k1", "review", []),
        ("k2", "review", []),
        ("k3", "approve", ["k2"]),
        ("k4", "approve", ["k2"]),
        ("k5", "approve", ["k1"]),
    ]
    assert "Sent to a person" in err


async def test_the_report_sets_memory_beside_the_baseline(replay, history, tmp_path):
    await replay(history, "--report", tmp_path / "report")
    results = json.loads((tmp_path / "report/results.json").read_text())
    memory, baseline = results["with_memory"], results["without_memory"]
    assert (memory["touchless"], memory["asked"], memory["wrong_approvals"]) == (2, 2, 1)
    assert [row["decision"] for row in baseline["decisions"]] == ["review"] * 4 + ["approve"]
    assert (tmp_path / "report/learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert "&lt;b&gt;" in (tmp_path / "report/index.html").read_text()


async def test_a_bad_line_stops_the_command_before_anything_runs(replay, history, tmp_path):
    history.write_text(history.read_text() + "\n{")
    status, out, err = await replay(history, "--json")
    assert (status, out, (tmp_path / "scratch").exists()) == (1, "", False)
    assert f"Line {history.read_text().count(chr(10)) + 1}: it is not JSON" in err
