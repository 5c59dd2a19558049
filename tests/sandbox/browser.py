"""A headless Chromium, for the tests that look at the page."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find_browser():
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


@pytest.fixture(scope="session")
async def browser():
    program = find_browser()
    if program is None:
        reason = f"No browser to test the page with: none of {', '.join(PROGRAMS)} is on the PATH."
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    expect.set_options(timeout=30_000)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program)


@pytest.fixture
async def tab(browser):
    """An error in the page's scripts fails the test."""
    tab = await browser.new_page(viewport={"width": 1440, "height": 900})
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    await tab.close()
    assert errors == []
