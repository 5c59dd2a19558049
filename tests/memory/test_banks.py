import asyncio
import os
from contextlib import asynccontextmanager

import aiohttp
import pytest
from aiohttp import web
from hindsight_client import Hindsight

from bot.domain.base import new_id
from bot.domain.memory import MemoryKind, Voice
from bot.memory.bank import Banks, MemoryDown
from tests.memory.notes import a_note

SUNRISE = ["vendor:sunrise"]


@pytest.fixture
async def banks(hindsight):
    async with Banks(hindsight.url, hindsight.api_key, exact=True) as banks:
        yield banks


@pytest.fixture
def bank():
    return new_id()


@asynccontextmanager
async def serving(handler):
    runner = web.ServerRunner(web.Server(handler), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


async def test_a_paraphrase_comes_first_and_the_vendors_other_notes_follow(banks, bank):
    notes = ["Their prices rose by 3% in April.", "Truck breakdown during the monsoon.", "Crating is charged extra."]
    await banks.retain(bank, [a_note(f"n{n}", text) for n, text in enumerate(notes)])

    ids = await banks.recall(bank, "vehicle failure in heavy rain", tags=SUNRISE)
    scores = await banks.similarities(bank, "vehicle failure in heavy rain", tags=SUNRISE)

    assert ids[0] == "n1"
    assert sorted(ids) == ["n0", "n1", "n2"]
    assert scores["n1"] > scores["n0"] + 0.15


async def test_other_vendors_and_other_books_are_never_recalled(banks, bank):
    await banks.retain(bank, [a_note("ours", "Toner is late."), a_note("rival", "Sunrise freight is fine.", "deccan")])
    await banks.retain(new_id(), [a_note("other books", "Sunrise freight is fine.")])

    assert await banks.recall(bank, "Sunrise freight is fine.", tags=SUNRISE) == ["ours"]
    assert await banks.recall(bank, "freight", tags=SUNRISE, any_of=["kind:note"]) == ["ours"]


async def test_recall_wants_every_tag_and_one_of_the_alternatives(banks, bank):
    await banks.retain(
        bank,
        [
            a_note("rule", "Taught.", kind=MemoryKind.RULE),
            a_note("verdict", "Approved.", kind=MemoryKind.VERDICT),
            a_note("note", "Noted."),
            a_note("bot", "Approved.", kind=MemoryKind.VERDICT, voice=Voice.BOT),
        ],
    )
    found = await banks.recall(bank, "approved", tags=[*SUNRISE, "by:approver"], any_of=["kind:rule", "kind:verdict"])
    assert found == ["verdict", "rule"]


async def test_recall_with_no_tags_is_refused(banks, bank):
    with pytest.raises(ValueError, match="every vendor"):
        await banks.recall(bank, "freight", tags=[], any_of=["kind:note"])


async def test_a_precedent_comes_back_from_under_a_long_history_of_closer_matches(banks, bank):
    analyses = [a_note(f"a{n}", f"Freight on bill {n}.", voice=Voice.BOT) for n in range(130)]
    await banks.retain(bank, [a_note("precedent", "Fine."), *analyses])

    assert "precedent" not in await banks.recall(bank, "Freight on a bill", tags=SUNRISE)
    assert await banks.recall(bank, "Freight on a bill", tags=[*SUNRISE, "by:approver"]) == ["precedent"]
    assert len(await banks.recall(bank, "Freight", tags=SUNRISE, limit=7)) == 7
    assert len(await banks.recall(bank, "Freight", tags=SUNRISE, limit=300)) == 131


async def test_a_precedent_comes_back_from_a_server_whose_search_misses_it(hindsight, banks, bank):
    await banks.retain(bank, [a_note("precedent", "Fine."), a_note("rival", "Fine.", "deccan")])

    async def with_a_blind_search(request):
        if request.path.endswith("/recall"):
            return web.json_response({"results": []})
        async with aiohttp.request("GET", hindsight.url + request.raw_path, headers=request.headers) as answer:
            return web.json_response(await answer.json(), status=answer.status)

    async with serving(with_a_blind_search) as url, Banks(url, hindsight.api_key) as remote:
        assert await remote.recall(bank, "freight", tags=SUNRISE, any_of=["kind:rule", "kind:note"]) == ["precedent"]
        assert await remote.recall(bank, "freight", tags=SUNRISE, any_of=["kind:rule"]) == []
        assert await remote.recall(new_id(), "freight", tags=SUNRISE) == []


async def test_the_last_write_to_an_id_stands(banks, bank):
    await banks.retain(bank, [a_note("n", "First.", "a"), a_note("n", "Second.", "b")])
    assert await banks.recall(bank, "first", tags=["vendor:a"]) == []

    await asyncio.gather(*(banks.retain(bank, [a_note("n", f"Edit {n}.", f"v{n}")]) for n in range(5)))
    assert await banks.count(bank) == 1
    assert await banks.recall(bank, "edit", tags=["vendor:v4"]) == ["n"]


async def test_unchanged_words_take_their_new_tags(banks, bank):
    await banks.retain(bank, [a_note("n", "Freight is fine.", "alias")])
    await banks.retain(bank, [a_note("n", "Freight is fine.")])

    assert await banks.recall(bank, "freight", tags=SUNRISE) == ["n"]
    assert await banks.recall(bank, "freight", tags=["vendor:alias"]) == []


async def test_forgetting_and_emptying_can_be_repeated(banks, bank):
    await banks.retain(bank, [a_note("C1:1700.01", "One."), a_note("two", "Two.")])
    for _ in range(2):
        await banks.forget(bank, "C1:1700.01")
    assert await banks.recall(bank, "one", tags=SUNRISE) == ["two"]

    for _ in range(2):
        await banks.empty(bank)
    assert await banks.count(bank) == 0

    await banks.retain(bank, [a_note("two", "Two.")])
    assert await banks.recall(bank, "two", tags=SUNRISE) == ["two"]


async def test_a_bank_that_was_never_used_is_empty(banks, bank):
    await banks.forget(bank, "nothing")
    assert await banks.recall(bank, "freight", tags=SUNRISE) == []
    assert await banks.count(bank) == 0


@pytest.mark.parametrize("text", ["", "👍", "a\0b", "half \ud83d", "<|endoftext|>", "long " * 5000], ids=range(6))
async def test_any_text_can_be_retained_and_asked(banks, bank, text):
    await banks.retain(bank, [a_note("n", "x").but(summary=text)])
    assert await banks.recall(bank, text, tags=SUNRISE) == ["n"]


async def test_hindsight_is_given_no_account_number(hindsight, banks, bank):
    await banks.retain(bank, [a_note("n", "They moved to DE89 3704 0044 0532 0130 00.")])

    client = Hindsight(hindsight.url, api_key=hindsight.api_key)
    stored = await client.documents.get_document(bank, "n")
    await client.aclose()
    assert stored.original_text == "They moved to ••3000."


async def test_a_wrong_key_is_an_outage_that_names_its_cause(hindsight, bank):
    async with Banks(hindsight.url, "wrong") as banks:
        assert not await banks.healthy()
        with pytest.raises(MemoryDown, match="refused the API key"):
            await banks.recall(bank, "freight", tags=SUNRISE)


async def test_a_companys_proxy_sees_nothing_meant_for_a_server_on_this_machine(hindsight, bank, monkeypatch):
    seen = []

    async def a_proxy(request):
        seen.append(request.path)
        return web.Response(status=502)

    async with serving(a_proxy) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "intranet.example")
        async with Banks(hindsight.url, hindsight.api_key) as banks:
            await banks.retain(bank, [a_note("n", "Fine.")])
            assert await banks.recall(bank, "fine", tags=SUNRISE) == ["n"]
    assert seen == []
    assert "intranet.example" in os.environ["no_proxy"]


async def failing(_):
    return web.Response(status=500)


async def a_web_page(_):
    return web.Response(text="<html>Sign in</html>", content_type="text/html")


async def other_json(_):
    return web.json_response({"hello": 1})


async def silent(_):
    await asyncio.sleep(5)


@pytest.mark.parametrize("handler", [failing, a_web_page, other_json, silent])
async def test_a_server_that_is_no_use_is_an_outage(handler, bank):
    async with serving(handler) as url, Banks(url, "key", recall_seconds=0.1) as banks:
        assert not await banks.healthy()
        with pytest.raises(MemoryDown):
            await banks.recall(bank, "freight", tags=SUNRISE)


@pytest.mark.parametrize("handler", [failing, a_web_page, other_json])
async def test_a_retain_that_was_not_confirmed_is_an_outage(handler, bank):
    async with serving(handler) as url, Banks(url, "key") as banks:
        with pytest.raises(MemoryDown):
            await banks.retain(bank, [a_note("n", "Fine.")])


async def test_a_server_that_has_gone_is_an_outage(bank):
    async with serving(failing) as url:
        pass
    async with Banks(url, "key") as banks:
        with pytest.raises(MemoryDown, match="cannot be reached"):
            await banks.retain(bank, [a_note("n", "Fine.")])


async def test_a_server_with_no_model_cannot_reflect(banks, bank):
    assert await banks.healthy()
    assert not banks.can_reflect
    with pytest.raises(MemoryDown):
        await banks.reflect(bank, "What is usual?", tags=SUNRISE)
