"""operations."""

from handlers.slack.hub import Hub


def register(hub: Hub) -> None:
    pass
