import io
import json

import aiohttp
import pytest
from PIL import Image
from playwright.async_api import expect

from handlers.slack.manifest import manifest
from sandbox.archive import kept_in
from sandbox.page import Page
from sandbox.server import Sandbox
from sandbox.tour import Chapter, Step
from tests.sandbox.kit import buttons, field, markup, modal, opens, option, plain, rich, section, table

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
async def slack():
    sandbox = Sandbox(manifest(), patience=10)
    Page(sandbox, samples={"sample.pdf": b"%PDF"})
    async with sandbox:
        yield sandbox


async def test_a_person_chats_drops_files_and_sees_only_their_own_private_messages(slack, bot, client, ana, tab):
    channel = slack.channel("general", ana, slack.user("Ben Okafor"), bot=True)
    await client.chat_postEphemeral(channel=channel.id, user=ana.id, text="For Ana alone")
    await tab.goto(slack.origin)
    await expect(tab.get_by_text("Simulation", exact=True)).to_be_visible()
    await expect(tab.get_by_text("For Ana alone")).to_be_visible()
    await tab.get_by_role("button", name="Ben").click()
    await expect(tab.get_by_text("For Ana alone")).to_have_count(0)

    dropped = await tab.evaluate_handle("const t = new DataTransfer(); t.items.add(new File(['Hi'], 'a.csv')); t")
    await tab.dispatch_event("#main", "drop", {"dataTransfer": dropped})
    await tab.get_by_label("Reply…").fill("Ask @Ana Lopez")
    await tab.keyboard.press("Enter")
    reply = tab.locator("#thread article").nth(1)
    await reply.get_by_role("button", name="Edit").click()
    await tab.get_by_label("Edit message").fill("No need")
    await tab.get_by_role("button", name="Save").click()
    await expect(reply).to_contain_text("No need (edited)")
    await reply.get_by_role("button", name="Delete").click()
    await tab.locator("#confirm").get_by_role("button", name="Delete").click()
    await slack.until(lambda: len(bot.events) == 4)

    upload, said, edit, deletion = (body["event"] for body in bot.events)
    assert slack.files[upload["files"][0]["id"]].content == b"Hi"
    assert (said["text"], said["thread_ts"]) == (f"Ask {ana.mention}", upload["ts"])
    assert (edit["message"]["text"], deletion["deleted_ts"]) == ("No need", said["ts"])


async def test_blocks_are_drawn_with_text_kept_as_text_and_fit_a_phone(slack, bot, client, ana, channel, tab):
    pressed = []

    @bot.app.action("go")
    @bot.app.action("more")
    async def press(ack, action):
        pressed.append(action.get("value") or action["selected_option"]["value"])
        await ack()

    picture = io.BytesIO()
    Image.new("RGB", (900, 90), "teal").save(picture, "PNG")
    chart = (await client.files_upload_v2(file=picture.getvalue(), filename="chart.png"))["file"]
    confirm = {"title": plain("Sure?"), "text": plain("Really"), "confirm": plain("Yes"), "deny": plain("No")}
    blocks = [
        {"type": "header", "text": plain(HOSTILE)},
        section("x" * 200, fields=[markup("*Bold* &lt;!here&gt; <javascript:alert(1)|bad> <https://example.com|ok>")]),
        {"type": "context", "elements": [markup(f"by <@{ana.id}>")]},
        {"type": "divider"},
        rich({"type": "text", "text": "*not bold*", "style": {"italic": True}}),
        {"type": "image", "alt_text": "Chart", "slack_file": {"id": chart["id"]}},
        table(["Item"] * 12, [HOSTILE] * 12),
        buttons("7", confirm=confirm),
    ]
    await client.chat_postMessage(channel=channel.id, text="All", blocks=blocks)
    await tab.set_viewport_size({"width": 375, "height": 740})
    await tab.goto(slack.origin)

    card = tab.locator("article .blocks")
    await expect(card.locator("h3")).to_have_text(HOSTILE)
    await expect(card.locator("img")).to_have_js_property("naturalWidth", 900)
    await expect(card.locator("b, i, a, .mention")).to_have_text(["Bold", "ok", "@Ana Lopez", "*not bold*"])
    assert await tab.evaluate("[...document.querySelectorAll('html, .scroll')].every(n => n.scrollWidth <= 375)")
    for answer in ("No", "Yes"):
        await card.get_by_role("button", name="Go").click()
        await tab.get_by_role("button", name=answer).click()
    await slack.until(lambda: pressed)
    await card.get_by_label("More options").click()
    await card.get_by_role("button", name="Why").click()
    await slack.until(lambda: "why" in pressed)
    assert pressed == ["7", "why"]


async def test_every_kind_of_field_can_be_filled_in_and_survives_an_error(slack, bot, ana, channel, tab):
    received = {}
    colours = [option("Red"), option("Blue")]
    opens(
        bot,
        modal(
            field("Name", "plain_text_input", optional=False),
            field("Count", "number_input", is_decimal_allowed=True, initial_value="3"),
            field("Day", "datepicker"),
            field("One", "static_select", options=colours),
            field("Many", "multi_static_select", options=colours, initial_options=colours[:1]),
            field("Radio", "radio_buttons", options=[option("Tea"), option("Coffee")]),
            field("Boxes", "checkboxes", options=[option("Milk")], initial_options=[option("Milk")]),
            field("Who", "multi_users_select"),
            field("Where", "conversations_select"),
            field("Paper", "file_input"),
        ),
    )

    @bot.app.view("form")
    async def submitted(ack, view):
        received.update({name: list(value["it"].values())[1] for name, value in view["state"]["values"].items()})
        await ack()

    await tab.goto(slack.origin)
    await tab.get_by_label("Message #general").fill("/invoice")
    await tab.keyboard.press("Enter")
    form = tab.locator("#modal")
    await form.get_by_label("Day").fill("2026-03-04")
    for label, choice in {"One": "Blue", "Many": "Blue", "Who": "Ana Lopez", "Where": "# general"}.items():
        await form.get_by_label(label, exact=True).select_option(label=choice)
    await form.get_by_label("Coffee").check()
    await form.get_by_label("Milk").uncheck()
    await form.get_by_label("Paper").set_input_files({"name": "a.pdf", "mimeType": "application/pdf", "buffer": b"A"})
    await expect(form).to_contain_text("a.pdf")
    await form.get_by_role("button", name="OK").click()
    await expect(form.get_by_role("alert")).to_have_text("Please complete this required field.")
    await form.get_by_label("Name").fill("Ana")
    await form.get_by_role("button", name="OK").click()
    await expect(form).to_be_hidden()

    assert slack.files[received.pop("paper")[0]["id"]].content == b"A"
    assert received == {
        "name": "Ana",
        "count": "3",
        "day": "2026-03-04",
        "one": option("Blue"),
        "many": colours,
        "radio": option("Coffee"),
        "boxes": [],
        "who": [ana.id],
        "where": channel.id,
    }


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "elsewhere.example"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
async def test_only_the_page_itself_may_act(slack, ana, channel, headers, status):
    act = json.dumps({"do": "send", "as": ana.id, "channel": channel.id, "text": "Hello"})
    headers = {"Content-Type": "application/json"} | headers
    async with aiohttp.request("POST", f"{slack.origin}/page/act", data=act, headers=headers) as response:
        assert response.status == status
    assert len(channel.messages) == (status == 200)


async def test_an_uploaded_page_is_offered_as_a_download_and_never_run(slack, ana, channel):
    upload = await ana.uploads(channel, {"a.html": HOSTILE.encode()})
    async with aiohttp.request("GET", f"{slack.origin}/page/files/{upload.files[0].id}") as response:
        assert response.content_type == "application/octet-stream"
        assert response.content_disposition.type == "attachment"


async def test_the_conversation_and_the_tour_are_still_there_after_a_restart(tmp_path):
    steps = [Step(title, "Do it.", "UANA", expect=("Done",)) for title in ("First", "Second")]

    def stage():
        sandbox = Sandbox(manifest())
        ana = sandbox.user("Ana", id="UANA")
        return ana, sandbox.channel("general", ana, id="C1"), Page(sandbox, chapters=[Chapter("Only", steps)]).tour

    ana, channel, tour = stage()
    async with kept_in(tmp_path, tour):
        await ana.invites_bot(channel)
        upload = await ana.uploads(channel, {"a.pdf": b"%PDF"})
        await ana.replies("A note", to=upload)
        upload.reactions.append("eyes")
        tour.advance()
    await tour.workspace.delivery.close()

    _, channel, tour = stage()
    async with kept_in(tmp_path, tour):
        again = channel.messages[-1]
        assert (again.ts, again.files[0].content, again.reactions) == (upload.ts, b"%PDF", ["eyes"])
        assert [reply.text for reply in again.replies] == ["A note"]
        assert channel.members == ["UANA", Sandbox.bot_user_id]
        assert tour.step.title == "Second"
