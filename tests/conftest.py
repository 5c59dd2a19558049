"""Fixtures that the whole suite shares."""

from hypothesis import is_hypothesis_test

pytest_plugins = ["tests.databases", "tests.hindsight", "tests.office", "tests.scripted_groq"]


def pytest_collection_modifyitems(items):
    """Property tests go first. Once a bot runs, its job queue draws on `random`, and Hypothesis warns of that."""
    items.sort(key=lambda item: not is_hypothesis_test(item.obj))
