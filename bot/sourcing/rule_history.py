"""A vendor's rules as a story: what was allowed, until when, and who said so."""

import datetime as dt

from bot.domain.brief import Fact, VendorFile
from bot.domain.memory import Memory
from bot.domain.outcome import Outcome
from bot.domain.rule import Rule, RuleState
from bot.domain.words import counted, day


def standing(file: VendorFile) -> list[Fact]:
    facts = []
    for rule in _in_force(file):
        source, doubt = _memory(file, rule.sources[0] if rule.sources else None), _memory(file, rule.questioned_by)
        text = f"{rule.terms.words} Taught by {rule.teacher} on {day(rule.taught)}; lapses on {day(rule.lapses)}."
        if doubt:
            text += f" In question since {day(doubt.date)} ({doubt.author}), so its next use goes to a person."
        facts.append(Fact(text=text, link=source and source.link))
    return facts


def changes(file: VendorFile) -> list[Fact]:
    """Newest first."""
    events: list[tuple[dt.date, str, Fact]] = []
    for rule in file.rules:
        source = _memory(file, rule.sources[0] if rule.sources else None)
        taught = f"{day(rule.taught)}: {rule.teacher} taught: {rule.terms.words}{_saying(source)}"
        events.append((rule.taught, rule.id, Fact(text=taught, link=source and source.link)))
        if ended := _end(rule, file.today):
            cause = _cause(file, rule)
            verb = "ended" if rule.state is RuleState.REPLACED else rule.state
            how = f"{rule.ended_by} {verb} the rule" if rule.ended else "Unconfirmed for a year, this rule lapsed"
            text = f"{day(ended)}: {how}: {rule.terms.words}"
            if rule.state is not RuleState.REPLACED:
                text += _saying(cause) or f" {rule.ended_because}".rstrip()
            events.append((ended, f"{rule.id}~", Fact(text=text, link=cause and cause.link)))
    return [fact for _, _, fact in sorted(events, key=lambda event: event[:2], reverse=True)]


def headline(file: VendorFile) -> str:
    """The latest allowance to have ended, or else what stands."""
    in_force = _in_force(file)
    ends = [(end, rule) for rule in file.rules if (end := _end(rule, file.today))]
    if allowances := [(end, rule) for end, rule in ends if rule.terms.outcome is Outcome.APPROVE]:
        end, old = max(allowances, key=lambda pair: (pair[0], pair[1].id))
        new = next((r for r in in_force if (r.terms.kind, r.terms.outcome) == (old.terms.kind, Outcome.APPROVE)), None)
        since = f"{_reach(new)} now ({new.teacher})" if new else f"nothing since ({old.ended_by or 'it lapsed'})"
        return f"{old.terms.kind.label.capitalize()}: {_reach(old)} allowed until {day(end)}, {since}."
    if not in_force:
        return ""
    others = f" And {counted(len(in_force) - 1, 'more rule')}." if len(in_force) > 1 else ""
    return f"{in_force[0].teacher}'s rule: {in_force[0].terms.words}{others}"


def _in_force(file: VendorFile) -> list[Rule]:
    rules = [rule for rule in file.rules if rule.in_force(file.today)]
    return sorted(rules, key=lambda rule: (rule.taught, rule.id), reverse=True)


def _reach(rule: Rule) -> str:
    return f"up to {rule.terms.limit or 'the automatic limit'}"


def _end(rule: Rule, today: dt.date) -> dt.date | None:
    return None if rule.in_force(today) else min(rule.ended or rule.lapses, rule.lapses)


def _memory(file: VendorFile, memory_id: str | None) -> Memory | None:
    return next((memory for memory in file.rule_memories if memory.id == memory_id), None)


def _cause(file: VendorFile, rule: Rule) -> Memory | None:
    """What the person who ended a rule said that day about it, or about its kind of exception."""
    said = [
        memory
        for memory in file.rule_memories
        if (memory.date, memory.author) == (rule.ended, rule.ended_by)
        and memory.id not in rule.sources
        and (rule.id in memory.rule_ids or any(finding.kind is rule.terms.kind for finding in memory.findings))
    ]
    return max(said, key=lambda memory: memory.id, default=None)


def _saying(memory: Memory | None) -> str:
    return f' "{memory.note}"' if memory and memory.note else ""
