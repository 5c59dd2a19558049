"""The audit pack: one page that needs nothing else to be read."""
