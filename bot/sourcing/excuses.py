"""The same excuse in other words: reasons for bad deliveries, grouped by their cause."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from bot.domain.keys import folded
from bot.domain.sourcing import Delivery, Excuse

# Each entry is the start of a word; a trailing space makes it a whole word.
_CAUSES = {
    "transport": "truck|lorr|vehicle|van |vans |trailer|tanker|transport|haul|carrier|courier|driver|logistic|"
    "freight|transit|traffic|road|highway|tyre|tire |axle|puncture|train |rail|wagon|flight|fleet",
    "weather": "monsoon|rain|downpour|flood|waterlog|storm|cyclone|typhoon|hurricane|snow|blizzard|ice |icy|frost|"
    "freez|fog|heatwave|heat wave|weather|landslide|winter|wet season",
    "holidays": "holiday|festiv|vacation|christmas|new year|diwali|eid |ramadan|easter|peak season|harvest|"
    "annual shutdown|summer break",
    "ports and customs": "customs|port |ports |harbo|dock|border|clearance|vessel|container|ship |import licen",
    "labour": "strike|labou?r|worker|workforce|staff|union|walkout|walk out|manpower|absentee|sick|"
    "industrial action|short handed|understaff|crew",
    "materials": "material|stockout|out of stock|no stock|backorder|back order|component|sub ?supplier|upstream|"
    "their supplier|feedstock|parts short|ran out",
    "power": "power|electric|blackout|grid |load ?shed",
    "machinery": "machine|equipment|furnace|kiln|boiler|press |lathe|mou?ld |tooling|line down|line stop|"
    "production line|maintenance",
    "capacity": "capacity|backlog|overbook|overload|demand|too many orders|order book",
    "paperwork": "paperwork|document|permit|certificate|waybill|way bill|licen[cs]e",
    "damage": "damag|packag|packing|crush|dent |dented|leak|rust|corro",
    "quality control": "quality|defect|rework|inspection|tolerance|out of spec|off spec|bad batch|faulty|qc ",
}
_PATTERNS = {cause: re.compile(f" (?:{words})") for cause, words in _CAUSES.items()}
_SEASONAL = frozenset({"weather", "holidays"})
_FILLER = frozenset(
    """again all and another arrived because been but came day days delay delayed delivered delivery down due for from
    given goods had has issue issues late none not order our out problem problems reason said says some still the
    their they time unknown was were with wrong""".split()  # noqa: SIM905
)
# Where a thing happened is not why: a fire at the plant is no strike at the plant.
_PLACE = re.compile(r"\b(?:(?:at|in) )?(?:(?:the|their) )?(?:plant|factory|warehouse|mill|depot|premises)\b")
# The cosine from which two reasons are one excuse. Unrelated mishaps reach about 0.4.
SAME_MEANING = 0.45
MOST_COMPARED = 100

Cosines = Mapping[tuple[str, str], float]


def excuses_given(deliveries: Sequence[Delivery]) -> list[str]:
    return [d.reason for d in deliveries if d.reason and (d.days_late or d.rejected_percent)]


def to_compare(deliveries: Sequence[Delivery]) -> list[str]:
    """The phrases whose meanings `repeated_excuses` needs. None when every reason names a known cause."""
    gists = [gist for gist in dict.fromkeys(map(_gist, excuses_given(deliveries))) if _causes(gist)][:MOST_COMPARED]
    return [] if all(map(_known, gists)) else gists


def repeated_excuses(reasons: Iterable[str], cosines: Cosines) -> tuple[Excuse, ...]:
    """Causes given at least twice, commonest first. Each reason counts toward one cause only."""
    given = [(reason.strip(), _gist(reason)) for reason in reasons]
    causes_of = _by_meaning(list(dict.fromkeys(gist for _, gist in given)), cosines)
    left = [(reason, causes_of[gist]) for reason, gist in given]
    excuses = []
    while counts := Counter(cause for _, causes in left for cause in causes):
        cause, times = counts.most_common(1)[0]
        if times < 2:
            break
        wordings = dict.fromkeys(reason for reason, causes in left if cause in causes)
        excuses.append(Excuse(cause=cause, wordings=tuple(wordings), times=times))
        left = [(reason, causes) for reason, causes in left if cause not in causes]
    return tuple(excuses)


def blames_the_season(reasons: Iterable[str]) -> bool:
    return sum(bool(_SEASONAL.intersection(_known(_gist(reason)))) for reason in reasons) > 1


def _by_meaning(gists: Sequence[str], cosines: Cosines) -> dict[str, list[str]]:
    """A reason that names no known cause takes those of the reason nearest in meaning, if one is near enough."""
    causes = {gist: known for gist in gists if (known := _known(gist))}
    for gist in gists:
        if gist not in causes:
            cosine, nearest = max(((cosines.get((gist, other), 0), other) for other in causes), default=(0, ""))
            causes[gist] = causes[nearest] if cosine >= SAME_MEANING else _causes(gist)
    return causes


def _gist(reason: str) -> str:
    return " ".join(_PLACE.sub("", " ".join(re.findall(r"[^\W\d_]+", folded(reason)))).split())


def _known(gist: str) -> list[str]:
    return [cause for cause, pattern in _PATTERNS.items() if pattern.search(f" {gist} ")]


def _causes(gist: str) -> list[str]:
    """The known causes that a reason names or, when it names none, its own telling words."""
    return _known(gist) or list(dict.fromkeys(word for word in gist.split() if len(word) > 2 and word not in _FILLER))
