"""Use cases, one transaction each. Slack, the command line and replay all come through here."""
