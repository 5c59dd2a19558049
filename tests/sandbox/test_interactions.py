import datetime as dt

import pytest
from slack_sdk.errors import SlackApiError

from sandbox.delivery import NotAcknowledged
from tests.sandbox.kit import buttons, field, modal, opens, option, section


async def test_a_click_carries_the_value_that_was_on_the_screen(slack, bot, client, ana, channel):
    @bot.app.action("go")
    async def go(ack, action, respond):
        await ack()
        await respond(f"You pressed *{action['value']}*", replace_original=False)

    posted = await client.chat_postMessage(channel=channel.id, text="card", blocks=[section("Old"), buttons("1")])
    card = channel.messages[-1]
    stale = card.snapshot()
    await client.chat_update(channel=channel.id, ts=posted["ts"], text="card", blocks=[section("New"), buttons("2")])

    assert (card.text, stale.text, card.buttons) == ("New", "Old", ["Go", "Why"])
    await ana.clicks("Go", on=stale)
    assert (await ana.is_told()).text == "You pressed 1"
    await ana.clicks("Go", on=card)
    assert (await ana.is_told()).text == "You pressed 2"
    assert len(slack.ack_times["block_actions"]) == 2
    assert slack.refused == []


async def test_a_response_url_overwrites_the_card_by_default_and_works_five_times(slack, bot, client, ana, channel):
    statuses = []

    @bot.app.action("more")
    async def more(ack, action, respond):
        await ack()
        for _ in range(6):
            statuses.append((await respond(action["selected_option"]["value"])).status_code)

    await client.chat_postMessage(channel=channel.id, text="card", blocks=[buttons()])
    await ana.clicks("Why", on=channel.messages[-1])
    await slack.until(lambda: len(statuses) == 6)

    assert channel.messages[-1].text == "why"
    assert statuses == [200] * 5 + [404]
    assert slack.refused == ["response_url: used_url"]


async def test_a_form_is_filled_by_label_and_gives_its_errors_by_label(slack, bot, ana, channel):
    received = {}
    opens(
        bot,
        modal(
            field("Name", "plain_text_input", optional=False),
            field("Count", "number_input", is_decimal_allowed=False, initial_value="3"),
            field("Day", "datepicker"),
            field("Colour", "static_select", options=[option("Red"), option("Blue")]),
            field("Extras", "checkboxes", options=[option("Milk"), option("Sugar")]),
            field("Who", "multi_users_select"),
            field("Where", "conversations_select"),
            field("Paper", "file_input"),
        ),
    )

    @bot.app.view("form")
    async def submitted(ack, view):
        received.update({name: value["it"] for name, value in view["state"]["values"].items()})
        if received["name"]["value"] == "taken":
            await ack(response_action="errors", errors={"name": "That is taken."})
        else:
            await ack()

    await ana.commands("/invoice", channel)
    form = await ana.form()
    assert await form.submit({"Count": "1.5"}) == {
        "Name": "Please complete this required field.",
        "Count": "Enter a whole number.",
    }
    assert received == {}
    assert await form.submit({"Name": "taken", "Count": 4}) == {"Name": "That is taken."}
    rest = {"Day": dt.date(2026, 3, 4), "Colour": "Blue", "Extras": ["Milk"], "Who": [ana], "Where": channel}
    assert await form.submit({"Name": "free", "Paper": {"a.pdf": b"%PDF"}, **rest}) == {}

    assert not form.is_open
    assert received["count"]["value"] == "4"
    assert received["day"]["selected_date"] == "2026-03-04"
    assert received["colour"]["selected_option"]["value"] == "blue"
    assert received["extras"]["selected_options"] == [option("Milk")]
    assert received["who"]["selected_users"] == [ana.id]
    assert received["where"]["selected_conversation"] == channel.id
    assert slack.files[received["paper"]["files"][0]["id"]].content == b"%PDF"


async def test_forms_stack_update_and_clear(bot, ana, channel):
    opens(bot, modal(section("First"), name="first"))
    answers = {
        "first": {"response_action": "push", "view": modal(section("Second"), name="second")},
        "second": {"response_action": "update", "view": modal(section("Third"), name="third")},
        "third": {"response_action": "clear"},
    }
    for name in answers:

        @bot.app.view(name)
        async def submitted(ack, view):
            await ack(**answers[view["callback_id"]])

    await ana.commands("/invoice", channel)
    first = await ana.form("First")
    await first.submit()
    second = await ana.form("Second")
    await second.submit()
    assert (first.is_open, second.text) == (True, "Third")
    await second.submit()
    assert ana.user.modals == []


async def test_an_error_on_a_block_that_is_no_input_is_refused(slack, bot, ana, channel):
    opens(bot, modal(section("Hello")))

    @bot.app.view("form")
    async def submitted(ack):
        await ack(response_action="errors", errors={"nowhere": "No."})

    await ana.commands("/invoice", channel)
    with pytest.raises(AssertionError, match="errors must name input blocks"):
        await (await ana.form()).submit()


async def test_a_trigger_works_once_and_not_for_long(slack, client, ana):
    trigger = slack.api.views.trigger(ana.user)
    await client.views_open(trigger_id=trigger, view=modal())
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        await client.views_open(trigger_id=trigger, view=modal())
    slack.delivery.patience = -1
    with pytest.raises(SlackApiError, match="expired_trigger_id"):
        await client.views_open(trigger_id=slack.api.views.trigger(ana.user), view=modal())


async def test_a_command_is_answered_privately_or_fails_in_front_of_its_user(slack, bot, ana, channel):
    @bot.app.command("/quote")
    async def quote(ack, command):
        await ack(f"Heard {command['text']}")

    await ana.commands("/quote A & B", channel)
    assert (await ana.is_told()).data["text"] == "Heard A &amp; B"
    assert channel.messages == []
    with pytest.raises(LookupError, match="not a valid command"):
        await ana.commands("/nothing", channel)
    slack.delivery.patience = 0.05
    with pytest.raises(NotAcknowledged):
        await ana.commands("/countersign", channel)


async def test_home_is_drawn_for_each_person_and_its_buttons_work(bot, ana):
    @bot.app.event("app_home_opened")
    async def opened(event, client):
        blocks = [section("One"), buttons("1"), section("Two"), buttons("2")]
        await client.views_publish(user_id=event["user"], view={"type": "home", "blocks": blocks})

    @bot.app.action("go")
    async def go(ack, body, action, client):
        await ack()
        await client.chat_postMessage(channel=body["user"]["id"], text=f"Row {action['value']}")

    await ana.clicks("Go", on=await ana.opens_home(), near="Two")
    assert (await ana.gets_dm()).text == "Row 2"


async def test_waiting_in_vain_shows_what_is_on_screen(slack, ana, channel):
    await ana.says(channel, "Anybody there?")
    with pytest.raises(AssertionError, match=r"Ana Lopez in general: .*Anybody there"):
        await slack.until(lambda: False, seconds=0.01)
