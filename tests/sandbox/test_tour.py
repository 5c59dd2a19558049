import pytest

from sandbox.tour import Chapter, Step, Tour
from tests.sandbox.kit import buttons, section


async def test_the_tour_keeps_up_with_someone_who_presses_the_button_before_being_told(slack, client, ana, channel):
    ask = Step("Ask", "Ask.", ana.id, expect=("Waiting",), command="/invoice")
    press = Step("Press", "Press.", ana.id, expect=("Done",), press="Go")
    tour = Tour(slack, [Chapter("One", [ask, press])])
    assert tour.payload()["step"]["result"] is None

    card = await client.chat_postMessage(channel=channel.id, text="Card", blocks=[section("Waiting"), buttons()])
    assert tour.payload()["step"]["result"] == card["ts"]
    await client.chat_update(channel=channel.id, ts=card["ts"], text="Done")

    step = tour.payload()["step"]
    assert (step["title"], step["result"]) == ("Press", card["ts"])


async def test_a_chapter_that_follows_waits_for_the_one_before_and_is_prepared_once(slack, ana):
    prepared = []

    async def prepare():
        prepared.append(True)

    steps = [Step("Ask", "Ask.", ana.id, expect=("Done",))]
    tour = Tour(slack, [Chapter("One", steps), Chapter("Two", steps, prepare=prepare, follows=True)])

    with pytest.raises(LookupError, match="Finish chapter 1 first"):
        await tour.open(1)
    tour.advance()
    for number in (1, 0, 1):
        await tour.open(number)

    assert (tour.payload()["chapter"], prepared) == (1, [True])
