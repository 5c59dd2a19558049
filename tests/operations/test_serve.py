"""The real `countersign serve` process."""

import json

import aiohttp

from benchmarks.rig import invoice, open_rig
from bot.memory.folder import free_port


async def test_by_socket_it_reports_its_health_catches_up_and_logs_no_secret(hindsight):
    async with open_rig(hindsight=hindsight, patience=15, timeout=40) as rig, aiohttp.ClientSession() as session:
        # Another copy of the app, as on a developer's laptop.
        opened = await session.post(
            f"{rig.slack.api_url}apps.connections.open", headers={"Authorization": f"Bearer {rig.slack.app_token}"}
        )
        async with session.ws_connect((await opened.json())["url"]):
            await rig.slack.connected()
            server = await rig.serve(COUNTERSIGN_LOG_LEVEL="debug")
            await rig.slack.connected(2)
        await rig.slack.until(lambda: len(rig.slack.delivery.sockets) == 1)
        await rig.set_up()
        await rig.approve(invoice(0))

        rig.slack.faults.lose_events = True
        missed = await rig.upload(invoice(1))
        await rig.slack.drop_sockets()
        await missed.answer("Needs review")

        origin = f"http://127.0.0.1:{server.logged('metrics_port')}"
        health = await (await session.get(f"{origin}/health")).json()
        assert health == {"status": "ok", "database": True, "slack": True, "hindsight": True}
        metrics = await (await session.get(f"{origin}/metrics")).text()
        assert 'countersign_jobs_total{job="take_file",outcome="done"}' in metrics
        assert "countersign_bills_in_review 1.0" in metrics

        assert await server.stop() == 0
        log = server.log.read_text()
        lines = [json.loads(line) for line in log.splitlines()]
        warnings = [line["message"] for line in lines if line["level"] not in ("debug", "info")]
        assert [warning[:32] for warning in warnings] == ["This Slack app has 2 connections"] * rig.db.is_sqlite
        assert not any(secret in log for secret in rig.settings.secrets)


async def test_by_http_it_takes_signed_requests_only(hindsight):
    async with open_rig(hindsight=hindsight, patience=15, timeout=40) as rig, aiohttp.ClientSession() as session:
        changes = {"slack_app_token": None, "slack_signing_secret": rig.slack.signing_secret, "port": free_port()}
        rig.settings = rig.settings.model_copy(update=changes)
        url = rig.slack.delivery.request_url = f"http://127.0.0.1:{rig.settings.port}/slack/events"
        await rig.serve()

        await rig.set_up()
        await rig.approve(invoice(0))

        assert (await session.post(url, json={"type": "url_verification", "challenge": "x"})).status == 401
        assert rig.slack.delivery.sockets == []
