"""Two rankings of the same offers: by plain averages, and by what each is expected to cost in the end."""

import calendar
import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import fmean

from bot.domain.base import Refusal
from bot.domain.memory import Memory
from bot.domain.money import Money, to_home
from bot.domain.sourcing import Appraisal, Comparison, Delivery, Need, Offer, Risk
from bot.domain.words import counted, figure, total
from bot.sourcing.excuses import Cosines, blames_the_season, excuses_given, repeated_excuses
from bot.sourcing.forecast import Forecast, Sample, forecast

EPISODES_SHOWN = 4
# With this many deliveries of the product itself, other products say nothing more about its rejects.
ENOUGH_OF_PRODUCT = 3
# Expected days late and percentage rejected from which each level starts.
_RISKS = ((Risk.HIGH, 7, 7), (Risk.MEDIUM, 3, 4), (Risk.LOW, 0, 0))


@dataclass(frozen=True)
class Experience:
    """One supplier's deliveries on record, and the memories of them that were recalled."""

    deliveries: Sequence[Delivery] = ()
    recalled: Sequence[Memory] = ()
    # How near in meaning its excuses are.
    cosines: Cosines = field(default_factory=dict)


def cost_of(offer: Offer, need: Need) -> Decimal:
    """Price and delivery, in the need's currency."""
    own = Money(amount=offer.unit_price * need.quantity + offer.delivery_fee, currency=offer.currency)
    rate = next((rate for rate in need.rates if rate.currency == offer.currency), None)
    cost = to_home(own, need.currency, rate)
    if cost is None:
        raise Refusal(
            f"{offer.vendor}'s offer is in {offer.currency}, and I have no rate between that and {need.currency}.",
            field="rates",
        )
    return cost.rounded().amount


def compare(need: Need, experience: Mapping[str, Experience], family: frozenset[str]) -> Comparison:
    """`experience` is by vendor id; `family` holds the ids of the product under each of its names."""
    daily = need.delay_cost_per_day
    if daily is None:
        daily = _coins(min(cost_of(offer, need) for offer in need.offers) * need.priority.daily_percent / 100, need)
    records = [experience.get(offer.vendor_id, Experience()) for offer in need.offers]
    rivals = [_averages(record.deliveries) for record in records if record.deliveries]
    appraisals = [
        _appraise(offer, need, record, rivals, family, daily)
        for offer, record in zip(need.offers, records, strict=True)
    ]
    ranking = sorted(appraisals, key=lambda appraisal: (appraisal.true_cost, appraisal.offer.vendor))
    comparison = Comparison(ranking=tuple(ranking), delay_cost_per_day=daily, why="")
    return comparison.but(why=_why(comparison, need))


def _appraise(
    offer: Offer,
    need: Need,
    experience: Experience,
    rivals: Sequence[tuple[float, float]],
    family: frozenset[str],
    daily: Decimal,
) -> Appraisal:
    deliveries, cost = experience.deliveries, cost_of(offer, need)
    mean_late, mean_rejected = _averages(deliveries)
    late, rejected = mean_late, mean_rejected
    if experience.recalled:
        # Recall returns a limited number of hits, which would be a biased sample: the figures use the whole record.
        late, rejected, grounds = _expected(deliveries, need, family)
    elif deliveries:
        grounds = "None of its deliveries was recalled, so these are plain averages that know no season."
    elif rivals:
        late, rejected = fmean(rival[0] for rival in rivals), fmean(rival[1] for rival in rivals)
        grounds = "No delivery on record. It is costed at its rivals' average, not as faultless."
    else:
        grounds = "No delivery on record, so only its price is counted."
    if offer.lead_time_days is not None:
        overrun = offer.lead_time_days - (need.needed_by - need.date).days
        if overrun > 0:
            late += overrun
            grounds += f" Its own lead time ends {counted(overrun, 'day')} after the date needed."
    late, rejected = round(late, 1), round(rejected, 1)
    risk = next(level for level, days, share in _RISKS if late >= days or rejected >= share)
    goods = cost_of(offer.but(delivery_fee=Decimal(0)), need)
    return Appraisal(
        offer=offer,
        cost=cost,
        deliveries=len(deliveries),
        mean_days_late=mean_late,
        mean_rejected_percent=mean_rejected,
        score=0.5 * (1 - float(cost / need.budget)) + 0.3 * (1 - mean_late / 30) + 0.2 * (1 - mean_rejected / 100),
        expected_days_late=late,
        expected_rejected_percent=rejected,
        delay_cost=_coins(daily * Decimal(str(late)), need),
        reject_cost=_coins(goods * Decimal(str(rejected)) / 100, need),
        risk=risk if deliveries or risk is Risk.HIGH else Risk.UNKNOWN,
        grounds=grounds,
        excuses=repeated_excuses(excuses_given(deliveries), experience.cosines) if experience.recalled else (),
        memories=_most_telling(experience.recalled, need.needed_by),
    )


def _averages(deliveries: Sequence[Delivery]) -> tuple[float, float]:
    """Mean days late and mean percentage rejected."""
    return fmean([d.days_late for d in deliveries] or [0]), fmean([share for _, share in _rejects(deliveries)] or [0])


def _rejects(deliveries: Sequence[Delivery]) -> list[Sample]:
    return [(d.due, float(d.rejected_percent)) for d in deliveries if d.rejected_percent is not None]


def _expected(deliveries: Sequence[Delivery], need: Need, family: frozenset[str]) -> tuple[float, float, str]:
    late, rejected = _forecasts(deliveries, need.needed_by, family)
    pattern = _clearer(late, rejected)
    grounds = _grounds(deliveries, pattern)
    if pattern.season:
        inside = need.needed_by.month in pattern.season
        grounds = f"{need.needed_by:%B} is {'in' if inside else 'outside'} its bad season. {grounds}"
    return late.expected, rejected.expected, grounds


def pattern_of(deliveries: Sequence[Delivery], today: dt.date) -> str:
    """A supplier's record, split by its bad season or its change of ways if it has one."""
    return _grounds(deliveries, _clearer(*_forecasts(deliveries, today, frozenset())))


def _forecasts(deliveries: Sequence[Delivery], when: dt.date, family: frozenset[str]) -> tuple[Forecast, Forecast]:
    blamed = blames_the_season(excuses_given(deliveries))
    late = forecast([(d.due, d.days_late) for d in deliveries], when, blamed_on_season=blamed)
    rejects = _rejects([d for d in deliveries if d.product_id in family])
    if len(rejects) < ENOUGH_OF_PRODUCT:
        rejects = _rejects(deliveries)
    return late, forecast(rejects, when, blamed_on_season=blamed) if rejects else Forecast(0)


def _clearer(late: Forecast, rejected: Forecast) -> Forecast:
    return late if late.season or late.changed else rejected


def _grounds(deliveries: Sequence[Delivery], pattern: Forecast) -> str:
    if pattern.season:
        inside = [d for d in deliveries if d.due.month in pattern.season]
        outside = [d for d in deliveries if d.due.month not in pattern.season]
        months = ", ".join(calendar.month_abbr[month] for month in _in_order(pattern.season))
        return f"In {months}: {record(inside)}. Otherwise: {record(outside)}."
    if pattern.changed:
        since = [d for d in deliveries if d.due >= pattern.changed]
        before = [d for d in deliveries if d.due < pattern.changed]
        return f"Its record has changed. Since {pattern.changed:%b %Y}: {record(since)}. Before: {record(before)}."
    return f"No clear season in its record: {record(deliveries)}."


def record(deliveries: Sequence[Delivery]) -> str:
    """Some deliveries in one phrase."""
    if not deliveries:
        return "no deliveries"
    late, rejected = _averages(deliveries)
    facts = f"{counted(late, 'day')} late" if late else "on time"
    if _rejects(deliveries):
        facts += f" with {figure(rejected)}% rejected"
    average = "on average " if len(deliveries) > 1 and (late or rejected) else ""
    return f"{counted(len(deliveries), 'delivery', 'deliveries')}, {average}{facts}"


def _in_order(season: frozenset[int]) -> list[int]:
    """December before January, when the season runs over the new year."""
    gap = min(set(range(1, 13)) - season)
    return sorted(season, key=lambda month: (month - gap) % 12) if {12, 1} <= season else sorted(season)


def _most_telling(recalled: Sequence[Memory], when: dt.date) -> tuple[Memory, ...]:
    """The latest delivery, and those nearest this time of year."""

    def months_away(memory: Memory) -> int:
        apart = abs(memory.date.month - when.month)
        return min(apart, 12 - apart)

    newest = sorted(recalled, key=lambda memory: memory.date, reverse=True)
    chosen = newest[:1] + sorted(newest[1:], key=months_away)[: EPISODES_SHOWN - 1]
    return tuple(sorted(chosen, key=lambda memory: memory.date, reverse=True))


def _why(comparison: Comparison, need: Need) -> str:
    best, favourite = comparison.ranking[0], comparison.baseline[0]
    if best is favourite:
        runner_up = comparison.ranking[1:2]
        lead = [
            f" {other.offer.vendor} would cost {total(other.true_cost - best.true_cost, need.currency)} more."
            for other in runner_up
        ]
        return f"Both rankings put {best.offer.vendor} first.{''.join(lead)}"
    gap = total(favourite.true_cost - best.true_cost, need.currency)
    if favourite.cost <= best.cost:
        return (
            f"The baseline favours {favourite.offer.vendor} on price and all-year averages. For {need.needed_by:%B}, "
            f"expect it {counted(favourite.expected_days_late, 'day')} late with "
            f"{figure(favourite.expected_rejected_percent)}% rejected, which makes it {gap} dearer than "
            f"{best.offer.vendor} in the end."
        )
    return (
        f"The baseline marks {best.offer.vendor} down for its all-year averages. For {need.needed_by:%B}, expect it "
        f"{counted(best.expected_days_late, 'day')} late with {figure(best.expected_rejected_percent)}% rejected, "
        f"which leaves it {gap} cheaper than {favourite.offer.vendor} in the end."
    )


def _coins(amount: Decimal, need: Need) -> Decimal:
    return Money(amount=amount, currency=need.currency).rounded().amount
