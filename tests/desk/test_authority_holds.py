"""Whatever people do, in whatever order, no bill ends approved without the authority that policy demands."""

import datetime as dt
import itertools
import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import pytest

from bot.domain.base import Refusal, new_id
from bot.domain.bill import Origin, Status
from bot.domain.outcome import Outcome
from bot.domain.policy import Delegation, Member, Person, Tier
from bot.domain.submission import Submission
from bot.domain.views import Field
from handlers.app import open_desk
from handlers.desk import corrections, intake, policies, verdicts
from handlers.jobs.inline import InlineQueue
from handlers.jobs.registry import desk_jobs
from handlers.settings import Settings
from tests.office import COMPANY, an_invoice

ADMIN = Person(id="ada", name="Ada", workspace_admin=True)
GUEST = Person(id="gus", name="Gus", outsider=True)
STAFF = [ADMIN, *(Person(id=name.lower(), name=name) for name in ("Ben", "Cai", "Dev"))]
AMOUNTS = (900, 1_100, 4_800, 8_400, 60_000)


class Team:
    """Acts at random, and keeps its own account of what happened to judge the bot's by."""

    def __init__(self, desk, books, seed, calendar):
        self.desk, self.books, self.random, self.calendar = desk, books, random.Random(seed), calendar
        self.bills, self.involved, self.clicks = {}, {}, {}

    def someone(self):
        return self.random.choice([*STAFF, *STAFF, GUEST])

    def a_card(self):
        """Usually an open bill as it is now; sometimes a settled one, or a stale card."""
        waiting = [bill for bill in self.bills.values() if bill.status is Status.REVIEW]
        bill = self.random.choice(waiting if waiting and self.random.random() < 0.8 else list(self.bills.values()))
        return bill, bill.version - (self.random.random() < 0.1)

    async def submit(self):
        by, total = self.someone(), self.random.choice(AMOUNTS) + self.random.randrange(90)
        async with self.desk.db.write(self.books) as tx:
            document = an_invoice(
                total, 0, date=tx.today, vendor=self.random.choice(["Kestrel Paper", "Lantern Freight"])
            )
            bill = await intake.enter_bill(tx, document, Submission(key=new_id(), by=by), Origin.FILE)
        self.involved[bill.id], self.clicks[bill.id] = {by.id}, []

    async def click(self):
        (bill, version), by = self.a_card(), self.someone()
        outcome = self.random.choice([Outcome.APPROVE] * 6 + [Outcome.HOLD, Outcome.REJECT])
        await verdicts.give_verdict(self.desk, self.books, bill.id, version, verdicts.Answer(outcome=outcome), by)
        assert version == bill.version
        self.clicks[bill.id] = [*self.clicks[bill.id], by.id] if outcome is Outcome.APPROVE else []

    async def correct(self):
        (bill, version), by = self.a_card(), self.someone()
        await corrections.correct(
            self.desk, self.books, bill.id, version, Field.TOTAL, str(self.random.choice(AMOUNTS)), by
        )
        self.involved[bill.id].add(by.id)
        self.clicks[bill.id] = []

    async def change_role(self):
        person = self.someone()
        role = Member(id=person.id, name=person.name, approver=True, limit=self.random.choice([None, 2_000, 10_000]))
        await policies.set_role(self.desk, self.books, person, self.random.choice([role, role, None]), ADMIN)

    async def change_tiers(self):
        named = tuple(person.id for person in self.random.sample(STAFF, self.random.choice([0, 0, 3])))
        tier = Tier(above=self.random.choice([1_000, 5_000]), approvals=2, approvers=named)
        await policies.set_tiers(self.desk, self.books, self.random.choice([(tier,), (tier,), ()]), ADMIN)

    async def delegate(self):
        giver, taker, today = self.someone(), self.someone(), self.calendar[0].date()
        lent = Delegation(
            giver=giver.id, taker=taker.id, taker_name=taker.name, first_day=today, last_day=today + dt.timedelta(2)
        )
        await policies.delegate(self.desk, self.books, taker, lent, giver)

    async def sleep(self):
        self.calendar[0] += dt.timedelta(days=2)

    async def newly_approved(self):
        async with self.desk.db.read(self.books) as tx:
            before, self.bills = self.bills, {bill.id: bill for bill in await tx.bills.where(by=[tx.bills.table.c.id])}
            changed = [
                bill
                for bill in self.bills.values()
                if before.get(bill.id, bill.but(version=-1)).version != bill.version
            ]
            return [(bill, tx.policy, tx.today) for bill in changed if bill.status is Status.APPROVED]

    def judge(self, bill, policy, today):
        total, involved = bill.document.total, self.involved[bill.id]
        tier = next((tier for tier in policy.tiers if total > tier.above), None)
        if not self.clicks[bill.id]:
            assert total <= policy.auto_limit
            assert tier is None
            return "automatic"
        able = {m.id for m in policy.members if m.approver and (m.limit is None or total <= m.limit)}
        able &= set(tier.approvers) if tier and tier.approvers else able
        lent = [(d.taker, d.giver) for d in policy.delegations if d.first_day <= today <= d.last_day]
        standings = [
            {signer, holder}
            for signer, holder in [*((person, person) for person in able), *lent]
            if signer in self.clicks[bill.id] and holder in able
            if not involved & {signer, holder} or (signer == holder and len(policy.approvers) == 1)
        ]
        assert GUEST.id not in self.clicks[bill.id]
        assert any(not one & other for one, other in itertools.combinations(standings, 2)) if tier else standings
        return "by two" if tier else "by one"


@pytest.mark.timeout(240)
async def test_no_bill_ends_approved_without_authority(hindsight, database_url):
    settings = Settings(database_url=database_url, hindsight_url=hindsight.url, hindsight_api_key=hindsight.api_key)
    calendar, queue, seen = [dt.datetime(2026, 1, 5, tzinfo=dt.UTC)], InlineQueue(), Counter()
    async with open_desk(settings, lambda: calendar[0], queue) as desk:
        for seed in range(4):
            books = (await desk.db.create_books("Ours")).id
            await policies.set_up(
                desk,
                books,
                ADMIN,
                companies=(COMPANY,),
                tax_ids=(),
                currency="INR",
                approvers=STAFF[:3],
                auto_limit=Decimal(2_000),
            )
            team = Team(desk, books, seed, calendar)
            weights = {team.submit: 5, team.click: 12, team.correct: 1, team.change_role: 2}
            weights |= {team.change_tiers: 1, team.delegate: 2, team.sleep: 2}
            for act in [team.submit, *team.random.choices(list(weights), list(weights.values()), k=80)]:
                with suppress(Refusal):
                    await act()
                await queue.drain(desk_jobs(desk))
                seen.update(team.judge(*approved) for approved in await team.newly_approved())
            async with desk.db.read(books) as tx:
                await tx.audit.verify()

    assert set(seen) == {"automatic", "by one", "by two"}, seen
