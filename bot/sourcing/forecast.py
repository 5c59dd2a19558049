"""What to expect of a supplier's next delivery, believing a season only as far as the record bears it out.

Each delivery is either bad, meaning clearly worse than the supplier's own average, or ordinary. Three accounts of
the bad ones compete: they come at random; they come in a season; or the supplier has changed. Each account
is weighted by how well it explains the record, so one late July counts for little and three count for much.
"""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise
from math import exp, lgamma, log
from statistics import fmean

# Days late, or points of rejects, by which a delivery must miss the supplier's good ones to count as bad.
CLEARLY_WORSE = 3.0
HALF_LIFE_DAYS = 540
# How common a bad season of each length, in months, is taken to be.
_SEASON_LENGTHS = {1: 0.3, 2: 1.0, 3: 1.0, 4: 0.8, 5: 0.4, 6: 0.3}
# How much likelier a season is when the supplier itself keeps blaming the weather or the holidays.
_BLAMED_ON_SEASON = 4.0

# Weight of each account before any delivery is seen. A decline gets much: it shows in only the last few deliveries,
# and a buyer pays for every order placed before it is believed.
_AT_RANDOM, _ONE_SEASON, _TWO_SEASONS, _MENDED, _DECLINED = 0.24, 0.2, 0.03, 0.03, 0.5
# Beta priors, as (bad, ordinary), on the share of bad deliveries at any time, in a bad spell and outside it.
_ANY_TIME, _IN_SPELL, _OUT_OF_SPELL = (0.8, 2.0), (2.0, 0.5), (0.25, 4.0)

Sample = tuple[dt.date, float]
_Tally = tuple[int, int]


@dataclass(frozen=True)
class Forecast:
    expected: float
    # The calendar months of the likeliest bad season, if a season is likelier than not.
    season: frozenset[int] = frozenset()
    # The first delivery after a change, if a change is likelier than not.
    changed: dt.date | None = None


@dataclass(frozen=True)
class _Account:
    log_weight: float
    chance_of_bad: float
    season: frozenset[int] = frozenset()
    changed: dt.date | None = None


def forecast(samples: Sequence[Sample], when: dt.date, *, blamed_on_season: bool = False) -> Forecast:
    """The expected value, for a delivery due on `when`, of a measure where more is worse. Needs one sample."""
    samples = sorted(samples)
    values = sorted(value for _, value in samples)
    threshold = max(fmean(values), values[len(values) // 4] + CLEARLY_WORSE)
    bad = [sample for sample in samples if sample[1] > threshold]
    if not bad:
        return Forecast(_recent_mean(samples))
    ordinary = [sample for sample in samples if sample[1] <= threshold]

    marks = [(date, value > threshold) for date, value in samples]
    accounts = [_at_random(marks), *_seasons(marks, when.month, blamed_on_season), *_changes(marks)]
    top = max(account.log_weight for account in accounts)
    weights = [exp(account.log_weight - top) for account in accounts]
    chance = fmean([account.chance_of_bad for account in accounts], weights)

    def likeliest(kind: list[bool]) -> _Account:
        if fmean(kind, weights) <= 0.5:
            return accounts[0]
        return max((a for a, of_kind in zip(accounts, kind, strict=True) if of_kind), key=lambda a: a.log_weight)

    return Forecast(
        expected=chance * _recent_mean(bad) + (1 - chance) * _recent_mean(ordinary),
        season=likeliest([bool(account.season) and len(bad) > 1 for account in accounts]).season,
        changed=likeliest([account.changed is not None for account in accounts]).changed,
    )


def _recent_mean(samples: Sequence[Sample]) -> float:
    latest = samples[-1][0]
    weights = [0.5 ** ((latest - date).days / HALF_LIFE_DAYS) for date, _ in samples]
    return fmean([value for _, value in samples], weights)


def _at_random(marks: Sequence[tuple[dt.date, bool]]) -> _Account:
    tally = _tally(marks)
    return _Account(log(_AT_RANDOM) + _log_evidence(tally, _ANY_TIME), _recent_mean(marks))


def _seasons(marks: Sequence[tuple[dt.date, bool]], month: int, blamed: bool) -> Iterator[_Account]:
    by_month = {m: _tally([mark for mark in marks if mark[0].month == m]) for m in range(1, 13)}
    bad, ordinary = _tally(marks)
    for season, prior in _possible_seasons():
        inside = (sum(by_month[m][0] for m in season), sum(by_month[m][1] for m in season))
        # A season in which nothing went wrong explains nothing.
        if inside[0]:
            outside = (bad - inside[0], ordinary - inside[1])
            evidence = _log_evidence(inside, _IN_SPELL) + _log_evidence(outside, _OUT_OF_SPELL)
            chance = _share(inside, _IN_SPELL) if month in season else _share(outside, _OUT_OF_SPELL)
            yield _Account(log(prior * (_BLAMED_ON_SEASON if blamed else 1)) + evidence, chance, season=season)


def _changes(marks: Sequence[tuple[dt.date, bool]]) -> Iterator[_Account]:
    bad, ordinary = _tally(marks)
    before = (0, 0)
    for (_, was_bad), (date, _) in pairwise(marks):
        before = (before[0] + was_bad, before[1] + (not was_bad))
        since = (bad - before[0], ordinary - before[1])
        # The last delivery alone is no sign of a change.
        if sum(since) < 2:
            break
        for prior, then, now in ((_MENDED, _IN_SPELL, _OUT_OF_SPELL), (_DECLINED, _OUT_OF_SPELL, _IN_SPELL)):
            evidence = _log_evidence(before, then) + _log_evidence(since, now)
            yield _Account(log(prior / (len(marks) - 1)) + evidence, _share(since, now), changed=date)


@cache
def _possible_seasons() -> list[tuple[frozenset[int], float]]:
    """Every run of months, and every pair of short runs, with its share of the prior."""
    runs = [
        frozenset((first + step) % 12 + 1 for step in range(length))
        for length in _SEASON_LENGTHS
        for first in range(12)
    ]
    short = [run for run in runs if len(run) <= 3]
    pairs = sorted({a | b for a, b in combinations(short, 2)} - set(runs), key=sorted)
    seasons = []
    for kind, belief in ((runs, _ONE_SEASON), (pairs, _TWO_SEASONS)):
        whole = sum(_SEASON_LENGTHS[len(season)] for season in kind)
        seasons += [(season, belief * _SEASON_LENGTHS[len(season)] / whole) for season in kind]
    return seasons


def _tally(marks: Sequence[tuple[dt.date, bool]]) -> _Tally:
    bad = sum(is_bad for _, is_bad in marks)
    return bad, len(marks) - bad


def _share(tally: _Tally, prior: tuple[float, float]) -> float:
    return (tally[0] + prior[0]) / (sum(tally) + sum(prior))


def _log_evidence(tally: _Tally, prior: tuple[float, float]) -> float:
    """The beta-binomial likelihood of this many bad and ordinary deliveries."""
    return _log_beta(tally[0] + prior[0], tally[1] + prior[1]) - _log_beta(*prior)


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)
