"""Thin Bolt listeners, by feature, and the plumbing that they share."""
