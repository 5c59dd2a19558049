"""Fixtures that the whole suite shares."""

pytest_plugins = ["tests.hindsight", "tests.scripted_groq"]
