"""The rule that a verdict or a note suggests. A person accepts or edits it before it counts."""

import re
from collections.abc import Sequence

from bot.domain.dossier import Dossier
from bot.domain.finding import Finding, FindingKind
from bot.domain.memory import Memory, Voice
from bot.domain.outcome import Outcome
from bot.domain.rule import LIFE, Rule, Terms
from bot.review import notes
from bot.review.notes import Limit

_LIKE_VERDICTS = 3
_NEGATED = r"(?:not|never|no longer|no need to|\w+n['’]t|stop)(?: \w+){0,2} "
_REJECT = re.compile(rf"\b(?P<negated>{_NEGATED})?(?:reject|refuse|decline|bounce)\b", re.IGNORECASE)
_HOLD = re.compile(
    rf"\b(?P<negated>{_NEGATED})?(?:hold|park|wait for|(?:ask for|get|request) a credit)\b", re.IGNORECASE
)
_DISALLOW = re.compile(
    rf"\b{_NEGATED}(?:accept|allow|pay|permit|approv|charg|fine|ok)\w*|\bno more\b(?! than)|\bno\b.*\bany ?more\b",
    re.IGNORECASE,
)
_STANDING = re.compile(
    r"\b(?:always|whenever|every|any|all|those|these|them|future|from now on|going forward|any ?more|no longer)\b",
    re.IGNORECASE,
)
_THIS_BILL = re.compile(r"\bthis (?:one|invoice|bill)\b|\?\s*$", re.IGNORECASE)


def propose(dossier: Dossier, findings: Sequence[Finding], outcome: Outcome, note: str) -> tuple[Terms, ...]:
    """What "& teach" shows: a rule for each exception that the verdict is about."""
    exceptions = list({finding.kind: finding for finding in findings if not finding.is_stop}.values())
    if outcome is Outcome.REVIEW or dossier.vendor is None:
        return ()
    if outcome is Outcome.APPROVE:
        teachable = [finding for finding in exceptions if finding.kind is not FindingKind.REISSUE]
        return tuple(_allowing(dossier, finding, note) for finding in teachable)
    # A bill is approved for all its exceptions, but may be refused for just one of them.
    spoken_of = notes.subjects(note)
    named = [finding for finding in exceptions if finding.kind in spoken_of]
    unallowed = [finding for finding in exceptions if not _allowed(dossier, finding)]
    return tuple(_restraining(dossier, finding, outcome, note) for finding in named or unallowed or exceptions)


def worth_offering(dossier: Dossier, findings: Sequence[Finding], outcome: Outcome) -> tuple[Terms, ...]:
    """Rules to offer unasked, when this verdict is the third like one in a row and no rule gave it."""
    ripe = [
        finding
        for finding in findings
        if len(_run(dossier, finding.kind, outcome)) + 1 >= _LIKE_VERDICTS
        and not any(rule.in_force(dossier.today) and rule.terms.covers(finding) for rule in dossier.rules)
    ]
    return propose(dossier, ripe, outcome, "")


def terms_in_note(note: str, findings: Sequence[Finding], currency: str | None) -> Terms | None:
    """The rule that a note plainly states. `findings` are those of the bill that it was written under, if any."""
    note = note[: notes.LONGEST_NOTE]
    kind = _kind_in(note, findings)
    if kind is None or notes.ONE_OFF.search(note) or _THIS_BILL.search(note):
        return None
    limit = notes.stated_limit(note, kind, currency)
    conditions = notes.unchecked(note, kind)
    allows = any(notes.ALLOWING.search(clause) and not _DISALLOW.search(clause) for clause in notes.clauses(note))
    restraint = _restraint_in(note)
    if limit and kind is not FindingKind.REISSUE and (allows or restraint is None):
        return Terms(
            kind=kind, outcome=Outcome.APPROVE, max_percent=limit.percent, max_amount=limit.amount, unchecked=conditions
        )
    if restraint and (limit or _STANDING.search(note) or notes.WITHDRAWN.search(note) or kind in notes.subjects(note)):
        return Terms(
            kind=kind, outcome=restraint, above_percent=limit.percent, above_amount=limit.amount, unchecked=conditions
        )
    if kind is FindingKind.LARGE_WITH_ORDER and allows and not re.search(r"\d", note):
        return Terms(kind=kind, outcome=Outcome.APPROVE, unchecked=conditions)
    return None


def _kind_in(note: str, findings: Sequence[Finding]) -> FindingKind | None:
    on_bill = list(dict.fromkeys(finding.kind for finding in findings if not finding.is_stop))
    spoken_of = notes.subjects(note)
    kinds = [kind for kind in on_bill if kind in spoken_of]
    if not kinds and spoken_of:
        kinds = [kind for kind in spoken_of if kind is not FindingKind.UNUSUAL_SHIPPING]
        if FindingKind.LARGE_WITH_ORDER in kinds:
            lacking = FindingKind.NO_ORDER in kinds
            matching = re.search(r"\b(?:pos?|purchase orders?|match\w*)\b", note, re.IGNORECASE)
            kinds = [FindingKind.LARGE_WITHOUT_ORDER] if lacking else [FindingKind.LARGE_WITH_ORDER] if matching else []
    kinds = kinds if spoken_of else on_bill
    return kinds[0] if len(kinds) == 1 else None


def _restraint_in(note: str) -> Outcome | None:
    for outcome, words in ((Outcome.HOLD, _HOLD), (Outcome.REJECT, _REJECT)):
        if any(not said["negated"] for said in words.finditer(note)):
            return outcome
    return Outcome.HOLD if any(map(_DISALLOW.search, notes.clauses(note))) else None


def _allowance(dossier: Dossier, kind: FindingKind) -> Rule | None:
    rules = (rule for rule in reversed(dossier.rules) if rule.in_force(dossier.today))
    return next((rule for rule in rules if (rule.terms.kind, rule.terms.outcome) == (kind, Outcome.APPROVE)), None)


def _allowed(dossier: Dossier, finding: Finding) -> bool:
    rule = _allowance(dossier, finding.kind)
    return rule is not None and rule.terms.covers(finding)


def _allowing(dossier: Dossier, finding: Finding, note: str) -> Terms:
    limit = notes.stated_limit(note, finding.kind, finding.amount.currency if finding.amount else None)
    if not limit and finding.kind is not FindingKind.LARGE_WITH_ORDER:
        limit = _largest_approved(dossier, finding, note)
    return Terms(
        kind=finding.kind,
        outcome=Outcome.APPROVE,
        max_percent=limit.percent,
        max_amount=limit.amount,
        unchecked=notes.unchecked(note, finding.kind),
    )


def _largest_approved(dossier: Dossier, finding: Finding, note: str) -> Limit:
    """In the unit of the rule so far. With none, a percentage, and an amount where the charge may be a flat one."""
    rule = _allowance(dossier, finding.kind)
    currency = finding.amount.currency if finding.amount else None
    # Whoever approved above a rule without teaching it meant just that once, and so did a note that says so.
    earlier = [
        other
        for memory in (() if rule else _run(dossier, finding.kind, Outcome.APPROVE))
        if not notes.ONE_OFF.search(memory.note)
        for other in memory.findings
        if other.kind is finding.kind
    ]
    percents = [finding.percent, *(other.percent for other in earlier), rule.terms.max_percent if rule else None]
    amounts = [finding.amount, *(other.amount for other in earlier), rule.terms.max_amount if rule else None]
    percent = max((percent for percent in percents if percent is not None), default=None)
    amount = max((a for a in amounts if a and a.currency == currency), key=lambda a: a.amount, default=None)
    if not finding.percent or finding.percent > 100 or (percent or 0) > 100:
        return Limit(amount=amount)
    if rule and rule.terms.limit:
        return Limit(percent if rule.terms.max_percent is not None else None, amount if rule.terms.max_amount else None)
    flat = any(other.amount == finding.amount and other.percent != finding.percent for other in earlier)
    if flat or notes.FLAT.search(note) or finding.kind is FindingKind.UNUSUAL_SHIPPING:
        return Limit(amount=amount)
    # Freight may be a flat fee that nobody called one, and a note that speaks of money does not mean any amount.
    return Limit(percent, amount if finding.kind is FindingKind.FREIGHT or notes.mentions_money(note) else None)


def _restraining(dossier: Dossier, finding: Finding, outcome: Outcome, note: str) -> Terms:
    currency = finding.amount.currency if finding.amount else None
    start = notes.stated_limit(note, finding.kind, currency, restraining=True)
    rule = _allowance(dossier, finding.kind)
    if not start and rule and not rule.terms.covers(finding) and not notes.WITHDRAWN.search(note):
        start = Limit(rule.terms.max_percent, rule.terms.max_amount)
    return Terms(
        kind=finding.kind,
        outcome=outcome,
        above_percent=start.percent,
        above_amount=start.amount,
        unchecked=notes.unchecked(note, finding.kind),
    )


def _run(dossier: Dossier, kind: FindingKind, outcome: Outcome) -> list[Memory]:
    """The unbroken run of this verdict on this exception, one for each earlier bill, since a rule for it last ended."""
    ends = [rule.ended for rule in dossier.rules if rule.terms.kind is kind and rule.ended]
    since = max([dossier.today - LIFE, *ends])
    run: dict[str | None, Memory] = {}
    for memory in sorted(dossier.verdicts, key=lambda memory: (memory.date, memory.id), reverse=True):
        relevant = memory.voice is Voice.APPROVER and any(finding.kind is kind for finding in memory.findings)
        if not relevant or memory.bill_id == dossier.bill.id or memory.bill_id in run:
            continue
        if memory.outcome is not outcome or memory.date <= since:
            break
        run[memory.bill_id] = memory
    return list(run.values())
