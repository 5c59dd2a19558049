"""Hindsight's banks, one for each set of books. They answer with our own memory ids."""

import asyncio
import datetime as dt
import json
import os
import re
import urllib.request
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, Self
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

import aiohttp
from hindsight_client import Hindsight
from hindsight_client_api.exceptions import ApiException, NotFoundException
from pydantic import ValidationError

from bot.domain.base import Refusal, Value
from bot.domain.masking import mask_accounts
from bot.domain.memory import Memory, tag
from bot.memory.tuning import FEW

RECALL_SECONDS = 5.0
WRITE_SECONDS = 120.0
REFLECT_SECONDS = 45.0
BATCH = 100
# Hindsight's chunk. Longer text would be split, and the embedding model reads less than this anyway.
LONGEST_TEXT = 3000
LONGEST_QUERY = 600
MISSION = (
    "You advise a finance team on its suppliers, from what its reviewers decided and wrote. "
    "Say who said a thing and when. Later decisions override earlier ones. Never invent a figure."
)


class MemoryDown(Refusal):
    """Hindsight is unreachable, too slow, or answered with an error."""


class Reflection(Value):
    """Words of Hindsight's language model, and the memories that they rest on."""

    text: str
    memory_ids: tuple[str, ...]


class Banks:
    # Whether the server has a language model, as of the last time that it was reached.
    can_reflect = False

    def __init__(
        self, url: str, api_key: str | None, *, exact: bool = False, recall_seconds: float = RECALL_SECONDS
    ) -> None:
        """`exact` says that the server's search misses nothing, as the embedded one's does. It saves a call."""
        _keep_off_proxies(url)
        self._exact = exact
        self._client = Hindsight(
            url.rstrip("/"), api_key=api_key and api_key.strip(), timeout=WRITE_SECONDS, max_attempts=1
        )
        self._recall_seconds = recall_seconds
        self._created: set[str] = set()
        self._locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def __aenter__(self) -> Self:
        await self.healthy()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()  # type: ignore[no-untyped-call]

    async def check(self) -> None:
        """Raise `MemoryDown` unless the server, its database and our key all work."""
        async with _reaching(self._recall_seconds):
            self.can_reflect = (await self._client.aget_version()).features.observations
            with suppress(NotFoundException):
                await self._client.alist_memories("countersign-probe", limit=1)

    async def healthy(self) -> bool:
        try:
            await self.check()
        except MemoryDown:
            return False
        return True

    async def retain(self, bank: str, memories: Sequence[Memory]) -> None:
        """Store these, each replacing any with its id. They can be recalled as soon as this returns."""
        latest = list({memory.id: memory for memory in memories}.values())
        for start in range(0, len(latest), BATCH):
            batch = latest[start : start + BATCH]
            async with _reaching(WRITE_SECONDS), self._writing(bank, (memory.id for memory in batch)):
                await self._create(bank)
                await self._client.aretain_batch(bank, [_item(memory) for memory in batch])

    async def forget(self, bank: str, memory_id: str) -> None:
        async with _reaching(WRITE_SECONDS), self._writing(bank, [memory_id]):
            with suppress(NotFoundException):
                await self._client.documents.delete_document(bank, memory_id)

    async def empty(self, bank: str) -> None:
        """Forget everything. The bank is made again at once, since other workers will not send its settings."""
        async with _reaching(WRITE_SECONDS):
            with suppress(NotFoundException):
                await self._client.adelete_bank(bank)
            self._created.discard(bank)
            await self._create(bank)

    async def count(self, bank: str) -> int:
        async with _reaching(self._recall_seconds):
            with suppress(NotFoundException):
                return (await self._client.documents.list_documents(bank, limit=1)).total
        return 0

    async def recall(
        self, bank: str, query: str, *, tags: Sequence[str], any_of: Sequence[str] = (), limit: int = 20
    ) -> list[str]:
        """Ids of memories with all of `tags` and, if any are given, one of `any_of`. The best fit comes first."""
        async with _reaching(self._recall_seconds):
            ids = list(await self.similarities(bank, query, tags=tags, any_of=any_of, limit=limit))
            if len(ids) < limit and not self._exact:
                # An approximate index gives up after some thousands of nearer memories. A listing never does.
                scopes = [[*tags, one] for one in any_of] or [list(tags)]
                for listed in await asyncio.gather(*(self._list(bank, scope, limit) for scope in scopes)):
                    ids += listed
        return list(dict.fromkeys(ids))[:limit]

    async def similarities(
        self, bank: str, query: str, *, tags: Sequence[str], any_of: Sequence[str] = (), limit: int = 20
    ) -> dict[str, float]:
        """As `recall`, with how near in meaning each memory is to the query, from -1 to 1."""
        budget = "low" if limit <= FEW else "mid" if limit <= 300 else "high"
        size = limit * LONGEST_TEXT
        found = await self._search(bank, query, tags, any_of, types=["world"], budget=budget, max_tokens=size)
        scores: dict[str, float] = {}
        for hit in found.results if found else ():
            if hit.document_id and len(scores) < limit:
                scores.setdefault(hit.document_id, (hit.scores and hit.scores.semantic) or 0.0)
        return scores

    async def observations(self, bank: str, query: str, *, tags: Sequence[str], limit: int = 5) -> list[Reflection]:
        """What Hindsight has concluded by itself about a vendor or a product. None without a language model."""
        return [found for found in (await self._observations(bank, query, tags)).values() if found.memory_ids][:limit]

    async def reflect(self, bank: str, query: str, *, tags: Sequence[str]) -> Reflection:
        """Have Hindsight's language model answer from the memories that have all of `tags`."""
        scope = _scope(tags)
        async with _reaching(REFLECT_SECONDS):
            await self._create(bank)
            answer = await self._client.areflect(
                bank, _words(query), **scope, include_facts=True, exclude_mental_models=True
            )
        cited = (answer.based_on.memories if answer.based_on else None) or []
        sources = list(_ids(cited))
        if any(fact.type == "observation" for fact in cited):
            observations = await self._observations(bank, query, tags)
            for fact in cited:
                sources += observations[fact.id].memory_ids if fact.id in observations else ()
        return Reflection(text=mask_accounts(answer.text), memory_ids=tuple(dict.fromkeys(sources)))

    async def _observations(self, bank: str, query: str, tags: Sequence[str]) -> dict[str, Reflection]:
        found = await self._search(bank, query, tags, (), types=["observation"], include_source_facts=True)
        if found is None:
            return {}
        facts = found.source_facts or {}
        return {
            hit.id: Reflection(text=mask_accounts(hit.text), memory_ids=_ids(map(facts.get, hit.source_fact_ids or ())))
            for hit in found.results
        }

    async def _list(self, bank: str, tags: Sequence[str], limit: int) -> tuple[str, ...]:
        with suppress(NotFoundException):
            return _ids((await self._client.alist_memories(bank, type="world", limit=limit, **_scope(tags))).items)
        return ()

    async def _search(self, bank: str, query: str, tags: Sequence[str], any_of: Sequence[str], **how: Any) -> Any:
        scope = _scope(tags)
        if any_of:
            groups = [{"tags": list(tags), "match": "all_strict"}, {"tags": list(any_of), "match": "any_strict"}]
            scope = {"tag_groups": groups}
        async with _reaching(self._recall_seconds):
            with suppress(NotFoundException):
                # The tags say what is relevant. The default floor on similarity would drop most of it.
                return await self._client.arecall(
                    bank, _words(query)[:LONGEST_QUERY], min_scores={"semantic": -1}, **scope, **how
                )
        return None

    async def _create(self, bank: str) -> None:
        if bank in self._created:
            return
        async with self._writing(bank, [""]):
            if bank not in self._created:
                # The server may have been down when we first asked what it can do.
                await self.check()
                await self._client.acreate_bank(
                    bank,
                    reflect_mission=MISSION,
                    # Verbatim: extraction by a model can lose a note and still report success.
                    retain_extraction_mode="chunks",
                    # Tags do the work of keywords, whose search would double the cost of a long history.
                    enable_text_search=False,
                    # Verbatim memories have no entities to link, and our queries are not about dates.
                    enable_graph_retrieval=False,
                    enable_temporal_retrieval=False,
                    enable_reranking=False,
                )
                self._created.add(bank)

    @asynccontextmanager
    async def _writing(self, bank: str, ids: Iterable[str]) -> AsyncIterator[None]:
        """Of two writes to one id at once, Hindsight may keep the earlier."""
        async with AsyncExitStack() as held:
            for memory_id in sorted(ids):
                await held.enter_async_context(self._locks.setdefault((bank, memory_id), asyncio.Lock()))
            yield


@asynccontextmanager
async def _reaching(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise MemoryDown(f"Hindsight did not answer within {seconds:g} seconds.") from error
    except ApiException as error:
        cause = "refused the API key" if error.status in (401, 403) else f"answered with error {error.status}"
        raise MemoryDown(f"Hindsight {cause}.") from error
    except (aiohttp.ClientError, OSError) as error:
        raise MemoryDown("Hindsight cannot be reached.") from error
    except (ValidationError, json.JSONDecodeError) as error:
        raise MemoryDown("What answered at Hindsight's address is not Hindsight.") from error


def _keep_off_proxies(url: str) -> None:
    """Hindsight's client takes a proxy from the environment, with no switch, and would send it our key and notes."""
    host, proxies = urlsplit(url).hostname, urllib.request.getproxies()
    if host in ("127.0.0.1", "localhost", "::1") and "http" in proxies and not urllib.request.proxy_bypass(host):
        os.environ["no_proxy"] = ",".join(filter(None, [proxies.get("no"), host]))


def _scope(tags: Sequence[str]) -> dict[str, Any]:
    if not tags:
        raise ValueError("With no tags, Hindsight would answer from every vendor's memories.")
    return {"tags": list(tags), "tags_match": "all_strict"}


def _words(text: str) -> str:
    """Hindsight refuses a text with no word in it, and PostgreSQL one with a null character."""
    text = mask_accounts(text.replace("\0", " ").encode(errors="replace").decode()).strip()
    return text if re.search(r"\w", text[:LONGEST_QUERY]) else f"note {text}"


def _item(memory: Memory) -> dict[str, Any]:
    vendor = tag("vendor", memory.vendor_id)
    return {
        "document_id": memory.id,
        "content": _words(memory.text)[:LONGEST_TEXT],
        "timestamp": dt.datetime.combine(memory.date, dt.time(12), dt.UTC),
        "tags": memory.tags,
        # One running picture of each vendor. By default there would be one for every mix of tags.
        "observation_scopes": [[vendor]],
    }


def _ids(facts: Iterable[Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(fact.document_id for fact in facts if fact and fact.document_id))
