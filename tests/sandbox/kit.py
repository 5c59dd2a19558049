"""Short ways to write Block Kit."""


def plain(text):
    return {"type": "plain_text", "text": text}


def markup(text):
    return {"type": "mrkdwn", "text": text}


def section(text, **more):
    return {"type": "section", "text": plain(text), **more}


def option(label):
    return {"text": plain(label), "value": label.lower()}


def button(label="Go", **more):
    return {"type": "button", "text": plain(label), "action_id": "go", **more}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def buttons(value="1", **more):
    return actions(button(value=value, **more), {"type": "overflow", "action_id": "more", "options": [option("Why")]})


def field(label, kind, optional=True, **more):
    element = {"type": kind, "action_id": "it", **more}
    return {"type": "input", "block_id": label.lower(), "label": plain(label), "element": element, "optional": optional}


def modal(*blocks, name="form"):
    return {"type": "modal", "callback_id": name, "title": plain(name), "submit": plain("OK"), "blocks": list(blocks)}


def table(*rows):
    return {"type": "table", "rows": [[{"type": "raw_text", "text": cell} for cell in row] for row in rows]}


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


def opens(bot, view):
    """Have /invoice open a loading view, and then this one."""

    @bot.app.command("/invoice")
    async def command(ack, body, client):
        await ack()
        loading = {"type": "modal", "title": plain("Wait"), "blocks": [section("Loading")]}
        opened = await client.views_open(trigger_id=body["trigger_id"], view=loading)
        await client.views_update(view_id=opened["view"]["id"], hash=opened["view"]["hash"], view=view)
