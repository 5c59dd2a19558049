"""A stand-in for Groq on loopback. It says what a test tells it to, and refuses what Groq would refuse."""

import asyncio
import json
from collections import deque
from dataclasses import dataclass, field

import pytest
from aiohttp import web

MODEL = "openai/gpt-oss-120b"
SCHEMA_WORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "$defs", "$ref"}


@dataclass
class Failure:
    status: int
    code: str = "error"
    headers: dict = field(default_factory=dict)


@dataclass
class ToolCall:
    name: str
    arguments: dict


@dataclass
class Silence:
    """No answer until the test is over."""


def strict_faults(schema, path="schema"):
    """Where a JSON schema breaks the rules of Groq's strict mode."""
    faults = [f"{path}: {word} is not supported" for word in schema.keys() - SCHEMA_WORDS - {"title", "description"}]
    if path == "schema" and schema.get("type") != "object":
        faults.append("schema: the root must be an object")
    if schema.get("type") == "object":
        if schema.get("additionalProperties") is not False:
            faults.append(f"{path}: additionalProperties must be false")
        if set(schema.get("required", ())) != set(schema.get("properties", ())):
            faults.append(f"{path}: every property must be required")
    parts = {**schema.get("properties", {}), **schema.get("$defs", {}), **dict(enumerate(schema.get("anyOf", ())))}
    if "items" in schema:
        parts["items"] = schema["items"]
    return faults + [fault for name, part in parts.items() for fault in strict_faults(part, f"{path}.{name}")]


class ScriptedGroq:
    """A reply is a dict (sent as JSON), a str (sent as it is), a Failure, a ToolCall, Silence(), or a function
    from the request's body to one of those. `says` queues replies; `always` answers once the queue is empty.
    """

    api_key = "gsk_scripted"
    model = MODEL

    def __init__(self):
        self.requests = []
        self.always = Failure(503, "nothing_scripted")
        self._script = deque()
        self._over = asyncio.Event()

    def says(self, *replies):
        self._script.extend(replies)

    @property
    def material(self):
        """What the advisor last sent as data."""
        return json.loads(self.requests[-1]["messages"][-1]["content"])

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/openai/v1/chat/completions", self._complete)
        app.router.add_get("/openai/v1/models", self._models)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        self._over.set()
        await self._runner.cleanup()

    async def _models(self, request):
        listed = [{"id": MODEL, "object": "model", "created": 0, "owned_by": "OpenAI"}]
        refusal = self._turn_away(request)
        return web.json_response({"object": "list", "data": listed}) if refusal is None else refusal

    def _turn_away(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.api_key}":
            return _error(Failure(401, "invalid_api_key"))
        return None

    async def _complete(self, request):
        if (refusal := self._turn_away(request)) is not None:
            return refusal
        body = await request.json()
        self.requests.append(body)
        if body["model"] != MODEL:
            return _error(Failure(404, "model_not_found"))
        wanted = body.get("response_format", {}).get("json_schema", {})
        if wanted.get("strict") and (faults := strict_faults(wanted["schema"])):
            return _error(Failure(400, "invalid_schema"), "; ".join(faults))
        reply = self._script.popleft() if self._script else self.always
        if callable(reply):
            reply = reply(body)
        if isinstance(reply, Silence):
            await self._over.wait()
            reply = Failure(503)
        return _error(reply) if isinstance(reply, Failure) else _completion(reply)


def _error(failure, message=None):
    error = {"message": message or failure.code, "type": "invalid_request_error", "code": failure.code}
    return web.json_response({"error": error}, status=failure.status, headers=failure.headers)


def _completion(reply):
    if isinstance(reply, ToolCall):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        message = {"content": None, "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
    else:
        message = {"content": reply if isinstance(reply, str) else json.dumps(reply)}
    finish = "tool_calls" if isinstance(reply, ToolCall) else "stop"
    return web.json_response(
        {
            "id": "chatcmpl-scripted",
            "object": "chat.completion",
            "created": 0,
            "model": MODEL,
            "choices": [{"index": 0, "finish_reason": finish, "message": {"role": "assistant", **message}}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
    )


@pytest.fixture
async def groq():
    async with ScriptedGroq() as server:
        yield server
