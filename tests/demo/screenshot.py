"""Retakes the README's picture from a fresh demo: `python -m tests.demo.screenshot http://127.0.0.1:8765`."""

import asyncio
import sys
from pathlib import Path

from playwright.async_api import async_playwright, expect

from tests.demo.visitor import Visitor
from tests.sandbox.browser import find_browser

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "card.png"


async def take(origin):
    expect.set_options(timeout=30_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser())
        tab = await browser.new_page(viewport={"width": 1440, "height": 900}, device_scale_factor=2)
        async for title in Visitor(tab, origin).walks():
            if title == "Beyond the lesson":
                await tab.locator("#thread article").last.screenshot(path=PICTURE, animations="disabled")
                return


if __name__ == "__main__":
    asyncio.run(take(sys.argv[1]))
