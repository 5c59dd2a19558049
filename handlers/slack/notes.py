"""Thread replies, and notes on a vendor."""

from functools import partial

from blocks import rules
from blocks.ids import Action, FormId
from bot.authority import require_insider
from bot.domain.memory import News
from handlers.desk import notes
from handlers.desk.notes import Said
from handlers.jobs.registry import NotYet
from handlers.slack.asks import Ask, Form
from handlers.slack.events import TAKE_NOTE, Payload, from_inbox
from handlers.slack.hub import Hub
from storage import channels, inbox

NOTED = "brain"


def register(hub: Hub) -> None:
    from_inbox(hub, TAKE_NOTE, partial(_take_reply, hub))

    @hub.command("/countersign note [VENDOR: TEXT]", "record a note on a vendor")
    async def note(ask: Ask) -> None:
        require_insider(ask.person)
        vendor, _, text = ask.text.partition(":")
        if text.strip():
            await _note_on_vendor(hub, ask, ask.trigger, vendor, text)
        else:
            await ask.open(rules.note_form(vendor))

    @hub.form(FormId.NOTE)
    async def noted(form: Form) -> None:
        await _note_on_vendor(hub, form, form.id, form.typed("vendor"), form.typed("text"))

    @hub.action(Action.JUST_A_COMMENT)
    async def just_a_comment(ask: Ask) -> None:
        await notes.just_a_comment(hub.desk, ask.books, ask.ref.id, ask.ref.extra, ask.person)
        await ask.say("Just a comment, then. I will remember it, and it holds nothing back.")


async def _note_on_vendor(hub: Hub, ask: Ask, key: str, vendor: str, text: str) -> None:
    noted = await notes.note_on_vendor(hub.desk, ask.books, vendor.strip(), Said(message=key, text=text, by=ask.person))
    await ask.say(rules.noted(ask.books, noted.note, noted.vendor, noted.offer))


async def _take_reply(hub: Hub, _key: str, reply: Payload) -> None:
    db, channel, thread, ts = hub.desk.db, reply["channel"], reply["thread"], reply["ts"]
    if await inbox.is_busy(db, channel, thread):
        raise NotYet("The invoice that this reply is about is still being read")
    books_id = await channels.books_of(db, channel)
    if books_id is None:
        return
    async with db.read(books_id) as tx:
        bills = await tx.bills.in_thread(channel, thread)
    if not bills:
        return
    said = Said(
        message=f"{channel}-{ts}",
        revision=reply["revision"],
        text=await hub.directory.plain_words(reply["text"]),
        by=await hub.directory.person(reply["user"]),
        link=hub.directory.link(channel, ts, thread),
    )
    for noted in await notes.note_in_thread(hub.desk, books_id, [bill.id for bill in bills], said):
        await hub.poster.react(channel, ts, {NOTED})
        if noted.note.news is News.OPEN:
            await hub.tell(said.by.id, rules.noted(books_id, noted.note, noted.vendor, noted.offer), channel, thread)
