"""Every feature's listeners and jobs. Help lists their commands in this order."""

from handlers.slack import (
    authority,
    briefs,
    cards,
    choices,
    corrections,
    events,
    exports,
    home,
    imports,
    invoices,
    notes,
    operations,
    quotes,
    records,
    rules,
    setup,
    verdicts,
)
from handlers.slack.hub import Hub

_FEATURES = (
    events,
    cards,
    verdicts,
    corrections,
    setup,
    invoices,
    quotes,
    choices,
    briefs,
    home,
    rules,
    notes,
    records,
    imports,
    exports,
    authority,
    operations,
)


def register(hub: Hub) -> None:
    for feature in _FEATURES:
        feature.register(hub)
