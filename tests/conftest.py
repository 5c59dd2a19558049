"""Fixtures that the whole suite shares."""

pytest_plugins = ["tests.databases", "tests.hindsight", "tests.office", "tests.scripted_groq"]
