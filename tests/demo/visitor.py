"""Someone who follows the tour in a browser, pressing only what is on the page."""

from playwright.async_api import expect


class Visitor:
    def __init__(self, tab, origin):
        self.tab, self.origin = tab, origin
        self.tour, self.form = tab.locator("#tour"), tab.locator("#modal")

    async def state(self):
        return await (await self.tab.request.get(f"{self.origin}/page/state")).json()

    async def walks(self):
        """Yields each step's title once it is done, with its result on the screen."""
        await self.tab.goto(self.origin)
        while True:
            tour = (await self.state())["tour"]
            if step := tour["step"]:
                await self._does(step)
                yield step["title"]
                await self.tour.get_by_role("button", name="Next", exact=True).click()
                await expect(self.tour).not_to_contain_text(f"Step {tour['at'] + 1} of")
            elif tour["chapter"] + 1 < len(tour["chapters"]):
                await self.tour.get_by_role("button", name="Next chapter").click()
                await expect(self.tour).not_to_contain_text("Chapter done")
            else:
                return

    async def _does(self, step):
        await expect(self.tour.locator("h2")).to_have_text(step["title"])
        await self.tour.locator(".primary").click()
        if step["press"]:
            await self.tab.locator(".pointed").last.click()
        if step["fill"]:
            await self.form.get_by_role("button", name="Fill in the example").click()
            await expect(self.form.get_by_role("button", name="Fill in the example")).to_be_enabled()
            await self._submits_forms()
        await expect(self.tour.locator("h2")).to_have_text(f"✓ {step['title']}")

    async def _submits_forms(self):
        while await self.form.is_visible():
            before = await self.form.get_attribute("data-hash")
            await self.form.locator("footer .primary").click()
            await expect(self.tab.locator(f'#modal[open][data-hash="{before}"]')).to_have_count(0)
