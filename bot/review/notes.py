"""Reading a reviewer's note: its limits, its conditions, and whether it states a rule.

A figure is taken only where the words around it make it a limit. Anything else is left for a person to type.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from bot.domain.base import Refusal
from bot.domain.finding import PROPORTIONAL, FindingKind
from bot.domain.money import Money
from bot.parsing.amounts import CURRENCY, currency_of, parse_amount
from bot.review.wording import clipped

LONGEST_NOTE = 3000
# Anything longer is a pasted table or the like, and states nothing plainly.
_LONGEST_CLAUSE = 300


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_FREIGHT = _any(
    r"freight|shipping|deliver(?:y|ies)(?! (?:papers?|notes?|challans?))|carriage|cartage|courier|postage|transport\w*|"
    r"haulage|handling|packing|forwarding|surcharges?"
)
_TOTALS = _any(r"amounts?|totals?|invoices?|bills?|orders?|pos?|purchases?|spend")
_LARGE = _any(r"large|larger|big|bigger|high[- ]value|threshold")
_SUBJECTS = {
    FindingKind.FREIGHT: _FREIGHT,
    FindingKind.UNUSUAL_SHIPPING: _FREIGHT,
    FindingKind.PRICE: _any(r"prices?|pricing|rates?|unit costs?|mark-?ups?|uplifts?"),
    FindingKind.QUANTITY: _any(
        r"quantit(?:y|ies)|qty|over-?(?:deliver|suppl|ship|run)\w*|overage|extra (?:units|pieces)"
    ),
    FindingKind.NOT_RECEIVED: _any(
        r"receipts?|grns?|not (?:yet )?(?:received|delivered)|goods (?:arrive|are received)"
    ),
    FindingKind.REISSUE: _any(r"re-?(?:issu|sen[dt]|submi)\w*|suffix\w*|duplicates?"),
    FindingKind.NO_ORDER: _any(r"(?:no|without(?: an?)?|missing) (?:po|purchase order|order)"),
    FindingKind.LARGE_WITH_ORDER: _LARGE,
    FindingKind.LARGE_WITHOUT_ORDER: _LARGE,
    FindingKind.REPEATED_AMOUNT: _any(r"(?:same|repeated|identical) (?:amounts?|totals?)"),
    FindingKind.UNUSUAL_TERMS: _any(r"payment terms|net \d+"),
}
# These are measured by a part of the invoice. For the others, a limit on the invoice is a limit on the finding.
_PARTS = PROPORTIONAL | {FindingKind.NOT_ORDERED}

_SPELT = dict(
    zip(
        "one two three four five six seven eight nine ten eleven twelve fifteen twenty".split(),  # noqa: SIM905
        (*range(1, 13), 15, 20),
        strict=True,
    )
)
_PERCENT = r"\s?(?:%|(?i:per ?cent|pct|pc)\b)"
_FIGURE = re.compile(
    rf"(?:(?P<before>{CURRENCY.pattern})\.?\s?)?"
    r"(?<![\d/#])(?P<digits>\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:[.,]\d\d)?(?!\d)|\d(?:[\d.,'’]*\d)?"
    rf"|(?i:\b(?:{'|'.join(_SPELT)}))(?={_PERCENT}|\s(?i:lakh|lac|thousand)))"
    rf"(?:(?P<percent>{_PERCENT})|\s?(?P<multiple>(?i:k|thousand|lakhs?|lacs?|crores?|cr|million|mn)|L)\b)?"
    rf"(?:/-)?(?:\s?(?P<after>{CURRENCY.pattern}|(?i:dollars?|pounds?|francs?|dirhams?|yen|bucks)\b))?"
)
_MULTIPLES = {"thousand": "k", "l": "lakh", "cr": "crore", "mn": "million"}
_ABOUT = r"(?:\W+(?:about|around|roughly|approx|a|an|the|of|only|just|total|max|maximum))*\W*$"
_LIMIT_BEFORE = re.compile(
    r"(?:\b(?:up ?(?:to|till|until)|at (?:the )?most|as (?:much|high|far) as|"
    r"(?:fine|ok|okay|good|anything) (?:to|till|until)|"
    r"(?P<weak>within|under|below|less than)|"
    r"(?:no|not|never|nothing|\w+n['’]t)(?: \w+){0,3} (?:more than|higher than|above|over|beyond|exceed\w*|past)|"
    r"(?:caps?|capped|limits?|limited|ceiling|tolerance|allowance|max|maximum|restrict\w*)"
    r"(?:(?: [^\W\d]+){0,5} (?:is|of|at|to|now))?|"
    r"(?:allows?|allowed|permits?|permitted|tolerate|entitled to|(?:can|may) (?:charge|bill|add))(?: them)?)|≤|<=?)"
    + _ABOUT,
    re.IGNORECASE,
)
_LIMIT_AFTER = re.compile(
    r"\W*(?:[^\W\d]+ ){0,3}?(?:at (?:the )?most|max|maximum|tops|or (?:less|under|below|lower)|and (?:under|below)|"
    r"is (?:the|our|their) (?:\w+ )?(?:limit|cap|ceiling|max|maximum|most)|cap|limit|ceiling|tolerance|allowance|"
    r"and no (?:more|higher)|(?:is|are) (?:allowed|permitted))\b(?!(?: [^\W\d]+){0,5} (?:is|of|at)\b|\W*\d)",
    re.IGNORECASE,
)
_OVERRUN = _any(r"over|above|than|beyond|exceeds?|outside|breaks|breaches")
_AGREED = _any(r"we|our|agreed|contract|now")
_ABOVE = re.compile(r"(?:\b(?:above|over|beyond|more than|higher than|exceed\w*|past)|>)" + _ABOUT, re.IGNORECASE)
_RAISED = re.compile(r"\b(?:limit|cap|tolerance|ceiling)\b.*\bfrom\b.*\bto\W*$", re.IGNORECASE)
# The figure is somebody's wish, an old arrangement, or about another thing altogether.
_NOT_OURS = _any(
    r"ask(?:ed|ing|s)? for|want\w*|request\w*|demand\w*|propos\w*|push\w*|claim\w*|hop(?:e|es|ed|ing)|would like|"
    r"used to|last (?:year|month|quarter|time)|previous\w*|former\w*|earlier|old|was|were|had|"
    r"(?:went|gone|go|goes|going|rose|risen|jumped|crept|came|comes?|adds?|added) up|"
    r"others?|another|elsewhere|competitors?|rebates?|discounts?|interest|penalt\w+|deposit|advance|"
    r"(?:credit|approval|signing|my|automatic) limit|late (?:fees?|payments?)|margins?|"
    r"if we|maybe|perhaps|might|should we"
)
_TAX = _any(r"tax|vat|[csi]?gst|tds")
_DENIED = _any(r"not|never|no longer|cannot|\w+n['’]t")
_COUNTS_SOMETHING = re.compile(
    r"(?:st|nd|rd|th)\b|[/-]\d|\s*(?:days?|weeks?|months?|years?|hours?|hrs?|am|pm|kgs?|km|tons?|tonnes?|units?|pcs|pieces?|"
    r"boxes|cartons?|pallets?|times|invoices?|bills?|orders?|deliveries|trips?|"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\b",
    re.IGNORECASE,
)
_PER_SOMETHING = re.compile(
    r"\s*(?:(?:per|an?|each|every)\s+|/\s*)(?!invoice|bill|order|deliver|shipment|consignment|time)[^\W\d]|"
    r"\s*(?:each|apiece|monthly|weekly|yearly|annually)\b",
    re.IGNORECASE,
)
_SCOPE = re.compile(rf"\b(?:on|for|with) (?:\w+ )?{_TOTALS.pattern}(?: [^\W\d]+){{0,3}}\W*$", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r"(?<![Rr]s)(?<!max)(?<!approx)[.,](?=\s|$)|[;!\n]|(?<=\?)|\s[–—-]\s|\b(?:but|however|though)\b"
)

ONE_OFF = _any(
    r"(?:this|just|only) once|(?:this|that|one)[- ]time|one[- ]off|this one only|as an exception|exceptionally"
)
_FEE = _any(r"fees?")
FLAT = _any(r"flat|fixed")
WITHDRAWN = _any(
    r"no longer|any ?more|no more(?! than)|from now on|going forward|henceforth|withdrawn|ended|expired|discontinued|"
    r"(?:new|renewed|revised|changed) (?:contract|agreement|terms)|"
    r"(?:contract|agreement|terms) (?:\w+ )?(?:renewed|changed|revised)|"
    r"now included|(?:not|never|\w+n['’]t) (?:be )?(?:accepted|allowed|payable|permitted)"
)
ALLOWING = _any(
    r"fine|ok|okay|good|approv\w+|accept\w*|allow\w*|permit\w*|tolera\w+|agreed|pay|pass|cap|caps|capped|limit|ceiling|"
    r"max|maximum|at most|(?:can|may) (?:charge|bill|add)"
)
_RESTRAINT = _any(
    r"hold|ask|reject|refuse|query|check|escalate|needs?|review|call|flag|credit note|comes? to me|too (?:much|high)"
)
_CONDITION = re.compile(
    r"\b(?:only (?:if|when|for|on|during|in)|if|when(?:ever)?|unless|provided|as long as|so long as|subject to|"
    r"until|till|during|except|on condition|"
    r"(?:for|on) (?:\w+ )?(?:express|urgent|rush|emergency|weekend|air)|express|urgent|rush)\b.*",
    re.IGNORECASE,
)
_CHECKED_ANYWAY = re.compile(
    r"\b(?:po|order)\b.*\bmatch|\bmatch\w*.*\b(?:po|order)\b|\b(?:there is|there's|has|have) an? (?:po|order)\b|"
    r"\b(?:until|till)\b.*\b(?:receipt|grn|received|credit note)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Limit:
    percent: Decimal | None = None
    amount: Money | None = None

    def __bool__(self) -> bool:
        return self.percent is not None or self.amount is not None


def clauses(note: str) -> list[str]:
    return [
        clause.strip()
        for clause in _CLAUSE_END.split(note[:LONGEST_NOTE])
        if 0 < len(clause.strip()) <= _LONGEST_CLAUSE
    ]


def subjects(text: str) -> list[FindingKind]:
    """The exceptions that a text speaks of."""
    return [kind for kind, words in _SUBJECTS.items() if words.search(text)]


def stated_limit(note: str, kind: FindingKind, currency: str | None, *, restraining: bool = False) -> Limit:
    """The lowest limit that the note states for this exception. `restraining`: it comes with a hold or a rejection."""
    percents, amounts = [], []
    for figure, clause in _limits(note, kind, restraining=restraining):
        if _per_something(figure, clause) or (kind in _PARTS and _SCOPE.search(clause[: figure.start()])):
            continue
        size = _size(figure)
        if size is None or size <= 0:
            continue
        if figure["percent"]:
            percents += [size] if kind in PROPORTIONAL and size <= 100 else []
        elif currency and _is_in(figure, currency):
            amounts.append(size)
    amount = Money(amount=min(amounts), currency=currency) if amounts and currency else None
    return Limit(min(percents, default=None), amount)


def unchecked(note: str, kind: FindingKind) -> tuple[str, ...]:
    """Conditions in the note that no check can verify."""
    conditions = []
    for clause in clauses(note):
        condition = _CONDITION.search(clause)
        numbers = list(_FIGURE.finditer(clause))
        if any(_per_something(f, clause) or (kind in _PARTS and _SCOPE.search(clause[: f.start()])) for f in numbers):
            conditions.append(clause)
        elif condition and not _CHECKED_ANYWAY.search(condition[0]):
            # "If it is under 5%" is the limit itself.
            is_limit = condition[0].lower().startswith(("if", "when", "as long", "so long", "provided", "unless"))
            if not (is_limit and any(_limits(condition[0], kind, restraining=True))):
                conditions.append(condition[0])
    return tuple(dict.fromkeys(clipped(condition, 120) for condition in conditions))


def _limits(note: str, kind: FindingKind, *, restraining: bool) -> Iterator[tuple[re.Match[str], str]]:
    topic: Sequence[FindingKind] = ()
    parts = clauses(note)
    for position, clause in enumerate(parts):
        restrains = restraining or bool(_RESTRAINT.search(" ".join(parts[position : position + 2])))
        numbers = list(_FIGURE.finditer(clause))
        starts = [0, *(figure.end() for figure in numbers)]
        ends = [*(figure.start() for figure in numbers[1:]), len(clause)]
        for figure, start, end in zip(numbers, starts, ends, strict=False):
            # In "8% on freight and price up to 2%", each figure has its own side of the "and".
            before = clause[: figure.start()]
            near = re.split(r"\band\b", before[start:])[-1] if start else before
            after = re.split(r"\band\b(?! (?:under|below|no))", clause[figure.end() : end])[0]
            topic = subjects(near) or subjects(after) or topic
            if topic and kind not in topic and (kind in _PARTS or not _PARTS.isdisjoint(topic)):
                continue
            if kind in _PARTS and not topic and not figure["percent"] and _TOTALS.search(near):
                continue
            context = near if _AGREED.search(near) else before
            if not clause.endswith("?") and _is_limit(note, figure, context, after, restrains=restrains):
                yield figure, clause
        topic = (subjects(clause) if not numbers else ()) or topic


def _is_limit(note: str, figure: re.Match[str], before: str, after: str, *, restrains: bool) -> bool:
    around = f"{before} {after}"
    if ONE_OFF.search(around) or _NOT_OURS.search(around) or _COUNTS_SOMETHING.match(after):
        return False
    if _TAX.search(before) or _TAX.match(after.strip()):
        return False
    bare = figure[0].isdigit()
    if bare and re.fullmatch(r"20[2-4]\d", figure[0]):
        return False
    if cue := _LIMIT_BEFORE.search(before):
        # "Under" and "below" describe as often as they limit, and "under 4188" may be an order.
        if cue["weak"] and (bare or not (ALLOWING.search(note) or restrains)):
            return False
        return not _DENIED.search(before[: cue.start()]) and not _DENIED.search(after)
    if _RAISED.search(before) or (restrains and _ABOVE.search(before)):
        return True
    return bool(_LIMIT_AFTER.match(after)) and not _DENIED.search(around) and not _OVERRUN.search(around)


def figures(note: str, currency: str) -> list[Limit]:
    """Each figure in the note that someone else might take for its limit.

    Left out are those in another currency, and wishes, things of the past and one-offs.
    """
    found = []
    for clause in clauses(note):
        for figure in () if _NOT_OURS.search(clause) or ONE_OFF.search(clause) else _FIGURE.finditer(clause):
            size = _size(figure)
            if size and figure["percent"]:
                found.append(Limit(percent=size))
            elif size and _is_in(figure, currency):
                found.append(Limit(amount=Money(amount=size, currency=currency)))
    return found


def mentions_money(note: str) -> bool:
    """Whether it speaks of a fee, or has a figure that is neither a percentage nor a count of something."""
    note = note[:LONGEST_NOTE]
    uncounted = (f for f in _FIGURE.finditer(note) if not _COUNTS_SOMETHING.match(note, f.end()))
    return bool(_FEE.search(note)) or any(not figure["percent"] for figure in uncounted)


def _per_something(figure: re.Match[str], clause: str) -> bool:
    return not figure["percent"] and bool(_PER_SOMETHING.match(clause, figure.end()))


def _size(figure: re.Match[str]) -> Decimal | None:
    digits = str(_SPELT.get(figure["digits"].lower(), figure["digits"]))
    multiple = (figure["multiple"] or "").lower()
    # Nobody states a limit on money to three decimal places, so "1.500" is fifteen hundred, as "1,500" is.
    if not figure["percent"] and not multiple and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        digits = re.sub(r"\D", "", digits)
    try:
        return parse_amount(f"{digits} {_MULTIPLES.get(multiple, multiple)}")
    except Refusal:
        return None


def _is_in(figure: re.Match[str], currency: str) -> bool:
    """A bare figure is in the bill's currency, and so is a sign or a word that several currencies share."""
    sign = figure["before"] or figure["after"]
    if sign is None or not CURRENCY.fullmatch(sign):
        return True
    sharing = {"$": ("AUD", "CAD", "NZD", "SGD", "HKD", "MXN"), "¥": ("CNY",), "rs": ("PKR", "LKR", "NPR", "MUR")}
    return currency == currency_of(sign) or currency in sharing.get(sign.lower(), ())
