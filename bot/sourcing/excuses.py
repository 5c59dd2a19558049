"""The same excuse in other words: reasons for bad deliveries, grouped by their cause."""

import re
from collections import Counter
from collections.abc import Iterable

from bot.domain.keys import folded
from bot.domain.sourcing import Excuse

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
    """again all and another arrived because been but came day days delay delayed delivered delivery due for from
    given goods had has issue issues late none not our problem problems reason said says some the their they
    time unknown was were with""".split()  # noqa: SIM905
)


def repeated_excuses(reasons: Iterable[str]) -> tuple[Excuse, ...]:
    """Causes given at least twice, commonest first. Each reason counts toward one cause only."""
    left = [(reason.strip(), _causes(reason)) for reason in reasons]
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
    return sum(bool(_SEASONAL.intersection(_causes(reason))) for reason in reasons) > 1


def _causes(reason: str) -> list[str]:
    """The known causes that a reason names or, when it names none, its own telling words."""
    words = re.findall(r"[^\W\d_]+", folded(reason))
    text = f" {' '.join(words)} "
    known = [cause for cause, pattern in _PATTERNS.items() if pattern.search(text)]
    return known or list(dict.fromkeys(word for word in words if len(word) > 2 and word not in _FILLER))
