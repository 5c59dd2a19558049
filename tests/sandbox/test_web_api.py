import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from tests.sandbox.kit import markup, section

PNG = b"\x89PNG\r\n\x1a\n"


async def download(url, token):
    async with aiohttp.request("GET", url, headers={"Authorization": f"Bearer {token}"}) as response:
        return response.status, await response.read()


async def test_the_token_and_its_scopes_are_checked(slack, client, channel):
    assert "files:read" in (await client.auth_test()).headers["x-oauth-scopes"]
    with pytest.raises(SlackApiError, match="invalid_auth"):
        await AsyncWebClient(token="xoxb-other", base_url=slack.api_url).auth_test()
    slack.scopes.remove("channels:history")
    with pytest.raises(SlackApiError, match="missing_scope"):
        await client.conversations_history(channel=channel.id)
    assert slack.refused == ["auth.test: invalid_auth", "conversations.history: missing_scope: channels:history"]


async def test_the_app_cannot_post_where_it_is_not_or_change_what_is_not_its_own(slack, client, ana, channel):
    with pytest.raises(SlackApiError, match="not_in_channel"):
        await client.chat_postMessage(channel=slack.channel("open", ana).id, text="Hello")
    with pytest.raises(SlackApiError, match="channel_not_found"):
        await client.chat_postMessage(channel=slack.channel("closed", ana, private=True).id, text="Hello")
    with pytest.raises(SlackApiError, match="user_not_in_channel"):
        await client.chat_postEphemeral(channel=channel.id, user=slack.user("Ben").id, text="Hello")
    with pytest.raises(SlackApiError, match="cant_update_message"):
        await client.chat_update(channel=channel.id, ts=(await ana.says(channel, "Mine")).ts, text="Ours")
    with pytest.raises(SlackApiError, match="msg_blocks_too_long"):
        await client.chat_postMessage(channel=channel.id, text="Long", blocks=[section("x" * 3000)] * 5)


async def test_history_is_paged_newest_first_and_leaves_out_replies(client, ana, channel):
    said = [await ana.says(channel, f"Number {number}") for number in range(6)]
    metadata = {"event_type": "card", "event_payload": {"id": "7"}}
    await client.chat_postMessage(channel=channel.id, thread_ts=said[1].ts, text="Reply", metadata=metadata)

    pages = await client.conversations_history(channel=channel.id, oldest=said[0].ts, limit=2)
    history = [message async for page in pages for message in page["messages"]]
    thread = await client.conversations_replies(channel=channel.id, ts=said[1].ts, include_all_metadata=True)
    unasked = await client.conversations_replies(channel=channel.id, ts=said[1].ts)

    assert [message["text"] for message in history] == [f"Number {number}" for number in (5, 4, 3, 2, 1)]
    assert history[-1]["reply_count"] == 1
    assert thread["messages"][1]["metadata"] == metadata
    assert "metadata" not in unasked["messages"][1]


async def test_people_and_channels_are_described_as_slack_does(slack, client, ana):
    guest, outsider = slack.user("Gus", guest=True), slack.user("Olga", outsider=True)
    shared = slack.channel("with-suppliers", ana, guest, outsider, bot=True)

    assert (await client.users_info(user=guest.id))["user"]["is_restricted"]
    assert (await client.users_info(user=outsider.id))["user"]["team_id"] != slack.team_id
    assert (await client.conversations_info(channel=shared.id))["channel"]["is_ext_shared"]
    assert guest.id in (await client.conversations_members(channel=shared.id))["members"]
    assert [one["id"] for one in (await client.users_conversations())["channels"]] == [shared.id]


async def test_a_download_without_the_token_is_a_sign_in_page_with_status_200(slack, client, ana, channel):
    upload = await ana.uploads(channel, {"a b/c.pdf": b"%PDF"})
    url = (await client.files_info(file=upload.files[0].id))["file"]["url_private_download"]

    status, page = await download(url, "xoxb-other")
    assert (status, page[:9]) == (200, b"<!DOCTYPE")
    slack.faults.sign_in_pages = 1
    assert await download(url, slack.bot_token) == (200, page)
    assert await download(url, slack.bot_token) == (200, b"%PDF")


async def test_a_chart_can_be_shown_once_it_is_uploaded_and_ready(slack, client, channel):
    async def show(id):
        image = {"type": "image", "alt_text": "Chart", "slack_file": {"id": id}}
        await client.chat_postMessage(channel=channel.id, text="Chart", blocks=[image])

    chart = (await client.files_upload_v2(file=PNG, filename="chart.png"))["file"]
    slack.faults.charts_not_ready = 1
    for id in ("F404", chart["id"]):
        with pytest.raises(SlackApiError, match="invalid slack file"):
            await show(id)
    await show(chart["id"])
    await client.files_upload_v2(content="a,b", filename="a.csv", channel=channel.id, thread_ts=channel.messages[0].ts)

    assert [image.content for image in channel.messages[0].images] == [PNG]
    assert channel.messages[0].answers[0].files[0].content == b"a,b"
    assert len(slack.refused) == 1


async def test_a_message_tells_whom_it_pings_and_where_it_links(client, channel):
    text = markup("<!channel> &lt;!here&gt; <https://example.com/?a=1&amp;b=2|there>")
    await client.chat_postMessage(channel=channel.id, text="Hi", blocks=[{"type": "section", "text": text}])

    assert channel.messages[0].pings == ["!channel"]
    assert channel.messages[0].links == ["https://example.com/?a=1&b=2"]


async def test_a_throttled_post_is_not_made_and_an_unanswered_one_is(slack, client, channel):
    slack.faults.throttled["chat.postMessage"] = 1
    slack.faults.unanswered["chat.postMessage"] = 1

    with pytest.raises(SlackApiError) as throttled:
        await client.chat_postMessage(channel=channel.id, text="First")
    with pytest.raises(aiohttp.ClientError):
        await client.chat_postMessage(channel=channel.id, text="Second")

    assert (throttled.value.response.status_code, throttled.value.response.headers["Retry-After"]) == (429, "1")
    assert [message.text for message in channel.messages] == ["Second"]
    assert slack.refused == []


async def test_with_rate_limits_on_a_burst_of_posts_is_cut_short_in_that_channel_only(slack, client, channel):
    slack.faults.rate_limits = True
    with pytest.raises(SlackApiError, match="ratelimited"):
        for _ in range(20):
            await client.chat_postMessage(channel=channel.id, text="Again")

    assert len(channel.messages) == 5
    assert (await client.chat_postMessage(channel=slack.channel("other", bot=True).id, text="Here"))["ok"]
