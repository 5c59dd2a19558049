"""What to ask memory, and which of its answers count."""

from collections.abc import Sequence

from bot.domain.bill import Status
from bot.domain.dossier import Dossier
from bot.domain.finding import Examination, Finding, FindingKind
from bot.domain.memory import Memory, MemoryKind, Recall, Voice, tag
from bot.domain.outcome import Outcome
from bot.domain.rule import Rule
from bot.review.rules import answering
from bot.review.wording import clipped

SHOWN = 4
_QUERY_ITEMS = 5
_WITH_AN_ORDER = {
    FindingKind.LARGE_WITHOUT_ORDER: FindingKind.LARGE_WITH_ORDER,
    FindingKind.UNUSUAL_SHIPPING: FindingKind.FREIGHT,
}


def precedent_tags(dossier: Dossier, examination: Examination) -> tuple[str, ...]:
    """Any-of tags, as narrow as will do, so that what is needed is not crowded out however long the history is."""
    tags = []
    for finding in examination.findings:
        if rule := answering(dossier.rules, finding, dossier.today):
            tags.append(tag("rule", rule.id))
        else:
            tags += [tag("finding", finding.kind), *(tag("rule", near.id) for near in kindred_rules(dossier, finding))]
    if all(finding.is_stop for finding in examination.findings):
        tags.append(tag("outcome", Outcome.APPROVE))
    return tuple(dict.fromkeys(tags))


def recall_query(dossier: Dossier, examination: Examination) -> str:
    """Built from our own findings and the item names. Nothing else that the vendor printed steers recall."""
    document = dossier.bill.document
    name = dossier.vendor.name if dossier.vendor else "an unknown vendor"
    items = ", ".join(clipped(line.item, 40) for line in document.lines[:_QUERY_ITEMS])
    found = "; ".join(finding.brief for finding in examination.findings) or "no findings, approved as usual"
    return f"Invoice from {clipped(name)} with {found}." + (f" Items: {items}." if items else "")


def own_memories(dossier: Dossier, recall: Recall) -> list[Memory]:
    """This vendor's, once each, and none about the bill itself but for what people wrote under it."""
    memories = {
        memory.id: memory
        for memory in recall.memories
        if memory.vendor_id == dossier.bill.vendor_id
        and (memory.bill_id != dossier.bill.id or memory.kind is not MemoryKind.ANALYSIS)
    }
    return list(memories.values())


def taught_by(rule: Rule, memories: Sequence[Memory]) -> list[Memory]:
    """The recalled words of a person that a rule rests on, the lesson itself first."""
    sources = [
        memory
        for memory in memories
        if memory.voice is Voice.APPROVER
        and (memory.id in rule.sources or rule.id in memory.rule_ids)
        # A verdict that was undone has lost its outcome, and teaches nothing any more.
        and (memory.outcome is rule.terms.outcome or memory.kind is not MemoryKind.VERDICT)
    ]
    return sorted(sources, key=lambda memory: (memory.id not in rule.sources[:1], -memory.date.toordinal()))


def approvals(dossier: Dossier, memories: Sequence[Memory]) -> list[Memory]:
    """People's approvals of other bills that still stand: the plainest, then the latest, first."""
    undone = {bill.id for bill in (*dossier.history, *dossier.related) if bill.status is not Status.APPROVED}
    standing = [
        memory
        for memory in memories
        if memory.voice is Voice.APPROVER
        and memory.kind in (MemoryKind.VERDICT, MemoryKind.ATTESTATION)
        and memory.outcome is Outcome.APPROVE
        and memory.bill_id not in (dossier.bill.id, *undone)
    ]
    return sorted(standing, key=lambda m: (any(not f.is_stop for f in m.findings), -m.date.toordinal()))


def like_verdicts(dossier: Dossier, examination: Examination, memories: Sequence[Memory]) -> list[Memory]:
    """People's verdicts on other bills with any of these findings, latest first."""
    kinds = {finding.kind for finding in examination.findings}
    like = [
        memory
        for memory in memories
        if memory.voice is Voice.APPROVER
        and memory.kind is MemoryKind.VERDICT
        and memory.bill_id != dossier.bill.id
        and any(finding.kind in kinds for finding in memory.findings)
    ]
    return sorted(like, key=lambda memory: (memory.date, memory.id), reverse=True)


def shortlist(dossier: Dossier, examination: Examination, recall: Recall) -> tuple[Memory, ...]:
    """The few memories for the card and the model: news, what a decision would cite, then people before the bot."""
    memories = own_memories(dossier, recall)
    kinds = {finding.kind for finding in examination.findings}
    used = [rule for f in examination.findings if (rule := answering(dossier.rules, f, dossier.today))]
    doubts = {rule.questioned_by for rule in dossier.rules if rule.terms.kind in kinds and rule.in_force(dossier.today)}
    news = sorted(dossier.open_notes, key=lambda note: (note.date, note.id), reverse=True)[:2]
    news += [memory for memory in (*dossier.rule_notes, *dossier.verdicts) if memory.id in doubts]
    cited = [memory for rule in used for memory in taught_by(rule, memories)[:1]]
    if not examination.findings:
        cited = approvals(dossier, memories)[:1]
    near = [rule for finding in examination.findings for rule in kindred_rules(dossier, finding)]
    lessons = [memory for rule in near for memory in taught_by(rule, memories)[:1]]
    voices = list(Voice)
    rest = sorted(memories, key=lambda memory: voices.index(memory.voice))
    ranked = {m.id: m for m in (*news, *cited, *lessons, *like_verdicts(dossier, examination, memories)[:2], *rest)}
    return tuple(ranked.values())[: max(SHOWN, len({memory.id for memory in (*news, *cited)}))]


def kindred_rules(dossier: Dossier, finding: Finding) -> list[Rule]:
    """Rules in force that do not cover a finding but explain it: its own kind, or the same with an order."""
    kinds = (finding.kind, _WITH_AN_ORDER.get(finding.kind))
    return [rule for rule in dossier.rules if rule.in_force(dossier.today) and rule.terms.kind in kinds]
