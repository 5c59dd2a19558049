"""Amounts and dates as people write them. Whatever could be read two ways is refused, never guessed."""
