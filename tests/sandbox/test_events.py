import aiohttp
from aiohttp.test_utils import TestServer as Server
from slack_bolt.async_app import AsyncApp


def heard(bot):
    return [body["event"] for body in bot.events]


async def listener(slack, client, session):
    socket = await session.ws_connect((await client.apps_connections_open(app_token=slack.app_token))["url"])
    return socket, await socket.receive_json()


async def test_the_app_hears_only_channels_that_it_has_joined(slack, bot, ana):
    private = slack.channel("finance", ana, private=True)
    await ana.says(private, "Before")
    await ana.invites_bot(private)
    await ana.says(private, "After <you>")

    assert [event.get("subtype", event["type"]) for event in heard(bot)] == [
        "channel_join",
        "member_joined_channel",
        "message",
    ]
    assert (heard(bot)[-1]["text"], heard(bot)[-1]["channel_type"]) == ("After &lt;you&gt;", "group")


async def test_replies_edits_and_deletions_have_slacks_shapes(bot, ana, channel):
    upload = await ana.uploads(channel, {"a.pdf": b"A", "b.pdf": b"B"})
    reply = await ana.replies("Fine", to=upload, broadcast=True)
    await ana.edits(reply, "Not fine")
    await ana.deletes(upload)
    await ana.deletes(reply)

    shared, broadcast, edit, tombstone, deletion = heard(bot)
    assert [file["name"] for file in shared["files"]] == ["a.pdf", "b.pdf"]
    assert (broadcast["subtype"], broadcast["thread_ts"]) == ("thread_broadcast", upload.ts)
    assert (edit["previous_message"]["text"], edit["message"]["text"]) == ("Fine", "Not fine")
    assert edit["ts"] != edit["message"]["ts"] == reply.ts
    assert (tombstone["subtype"], tombstone["message"]["subtype"]) == ("message_changed", "tombstone")
    assert (deletion["subtype"], deletion["deleted_ts"]) == ("message_deleted", reply.ts)


async def test_files_also_come_as_stubs_forwarded_and_by_email(slack, bot, ana, channel):
    slack.faults.stub_files = True
    upload = await ana.uploads(channel, {"a.pdf": b"A"})
    slack.faults.stub_files = False
    await ana.forwards(upload, to=channel)
    await ana.emails(channel, "March", {"b.pdf": b"B"})

    stub, forwarded, email = heard(bot)
    assert stub["files"] == [{"id": upload.files[0].id, "file_access": "check_file_info"}]
    assert "files" not in forwarded
    assert forwarded["attachments"][0]["files"][0]["name"] == "a.pdf"
    assert email["files"][0]["attachments"][0]["filename"] == "b.pdf"


async def test_the_apps_own_messages_are_echoed_and_can_be_resent(slack, bot, client, channel):
    slack.faults.resend_events = True
    await client.chat_postMessage(channel=channel.id, text="Mine")
    await slack.delivered()

    first, again = bot.events
    assert first == again
    assert first["event"]["user"] == slack.bot_user_id


async def test_events_wait_for_the_app_unless_they_are_lost(slack, client, ana, channel):
    slack.faults.lose_events = True
    await ana.says(channel, "Lost")
    slack.faults.lose_events = False
    await ana.says(channel, "Kept")

    async with aiohttp.ClientSession() as session:
        socket, _ = await listener(slack, client, session)
        assert (await socket.receive_json())["payload"]["event"]["text"] == "Kept"


async def test_an_event_goes_to_one_connection_and_to_another_if_that_one_dies(slack, client, ana, channel):
    kept = await ana.says(channel, "Hello")
    async with aiohttp.ClientSession() as session:
        first, _ = await listener(slack, client, session)
        sent = await first.receive_json()
        second, hello = await listener(slack, client, session)
        await first.close()
        resent = await second.receive_json()
        assert kept.ts not in slack.delivery.acknowledged
        await second.send_json({"envelope_id": resent["envelope_id"]})
        await slack.delivered()

    assert hello["num_connections"] == 2
    assert (sent["retry_attempt"], resent["retry_attempt"]) == (0, 1)
    assert sent["payload"] == resent["payload"]
    assert kept.ts in slack.delivery.acknowledged


async def test_the_real_client_comes_back_after_a_dropped_socket(slack, bot, ana, channel):
    await slack.drop_sockets()
    await ana.says(channel, "Still there?")
    await slack.delivered()

    assert [event["text"] for event in heard(bot)] == ["Still there?"]


async def test_over_http_requests_are_signed_as_bolt_expects(slack, client, ana, channel):
    app = AsyncApp(client=client, signing_secret=slack.signing_secret)

    @app.command("/quote")
    async def quote(ack):
        await ack("Quoted")

    @app.event("message")
    async def echo(event, say):
        await say(event["text"].upper(), thread_ts=event["ts"])

    async with Server(app.web_app()) as server:
        slack.delivery.request_url = str(server.make_url("/slack/events"))
        await ana.commands("/quote", channel)
        assert (await ana.is_told()).text == "Quoted"
        assert (await (await ana.says(channel, "hello")).answer()).text == "HELLO"
        await slack.delivered()
