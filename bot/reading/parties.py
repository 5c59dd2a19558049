"""Who is selling and who is buying. Each name on the page gathers evidence, and the seller must win clearly."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import islice, takewhile

from bot.reading.names import BANK, CONTACT, LEGAL_FORM, is_address, name_before, name_in, name_key, same_name
from bot.reading.page import Phrase, Span
from bot.reading.paper import Found, Label, Paper, is_label, labels_in, squash, value_of
from bot.reading.table import heads_items
from bot.reading.vocabulary import CALLED, PAYMENT_ADVICE, ROLES, Role

_DOMAIN = re.compile(
    r"(?:@|www\.|https?://(?:www\.)?)((?:[a-z\d-]+\.)+)[a-z]{2,}|^([a-z\d-]+\.)(?:com|net|io|in|de)$", re.M
)
_MAILBOX = re.compile(r"([a-z][a-z\d._-]{4,30})@(?:gmail|yahoo|hotmail|outlook|rediffmail|gmx|web|orange|icloud)\.")
_CAPITALS = re.compile(r"(?<![\w@./])[A-Z][\w&'-]*(?: (?:& )?[A-Z][\w&'-]*)*(?![\w@]|\.\w)")
_THANKS = re.compile(
    r"thanks? (?:you )?for (?:choosing|using|(?:shopping|doing business|your business|staying) (?:with|at)) (?=\w)|property of (?=\w)"
)
_SIGNING = re.compile(r"signat|proprietor|partner|director")
_CLOSING = re.compile(
    r"(?:kind |best |warm )?regards|(?:yours )?(?:sincerely|faithfully)|mit freundlichen|met vriendelijke"
)
_REGISTERED = re.compile(
    r"regist|regd|\bhrb\b|amtsgericht|geschaftsf|capital|\brcs\b|siret|siege|\bkvk\b|\bcin\b|©|iban"
)
_TOOL = re.compile(r"(?:powered|generated|created|made|printed|designed) (?:by|with|using)|erstellt mit|\bc/o\b")
_PERSON = re.compile(r"(?:mr|mrs|ms|herrn?|frau|monsieur|madame|mme|m|dhr|mevr|sig|sra?|m/s)\b[. ]")
_ENDINGS = ("enterprises", "industries", "solutions", "technologies", "systems", "group", "&", "sons", "company")
_NOT_ASKING_A_NAME = {Role.NAME, Role.TITLE, Role.SELLER, Role.NUMBER, Role.ANY_NUMBER, Role.DATE, Role.ANY_DATE}
_PARTY_ROLES = (Role.SELLER, Role.BUYER, Role.CONSIGNEE)

WEIGHTS = {
    "taught": 9.0,
    "called the seller": 5.0,
    "signs": 4.0,
    "is the payee": 3.5,
    "owns the web address": 3.5,
    "is the sender above the address window": 3.0,
    "thanks the buyer": 2.5,
    "is in the footer": 2.0,
    "is registered there": 1.0,
    "has a legal form": 1.5,
    "heads an address": 1.5,
    "gives its contacts": 1.5,
    "is first on the page": 2.0,
    "is in the letterhead": 1.0,
    "is in large type": 1.5,
    "is repeated": 0.5,
    "is not the named buyer": 0.5,
    "is addressed as a person": -2.5,
    "is only a logo": -1.5,
    "is a bank": -4.0,
    "stands in the buyer's address": -4.0,
    "called the buyer": -7.0,
    "is us": -20.0,
}
SURE, CLEAR_LEAD = 4.0, 2.0


@dataclass
class Party:
    key: str
    mentions: list[Span] = field(default_factory=list)
    evidence: set[str] = field(default_factory=set)

    @property
    def score(self) -> float:
        return sum(WEIGHTS[reason] for reason in self.evidence)

    @property
    def name(self) -> Span:
        """The fullest spelling: with its legal form, clearly printed, and then the one printed most often."""
        keys = [name_key(span.text) for span in self.mentions]

        def fullness(span: Span) -> tuple[bool, bool, int, int, int]:
            key = name_key(span.text)
            return (
                bool(LEGAL_FORM.search(span.text)),
                span.confidence > 0.8,
                keys.count(key),
                len(key),
                -span.phrase.order[0] * 999 - span.phrase.row,
            )

        return max(self.mentions, key=fullness)


class Parties:
    def __init__(self, paper: Paper, own_names: Collection[str] = (), taught: Collection[str] = ()) -> None:
        """`taught` holds the keys of vendors whose names a person has confirmed."""
        self._paper = paper
        self._parties: list[Party] = []
        self._whole: dict[Span, str] = {}
        self._buyers: list[Span] = []
        self.buyer_block: set[Phrase] = set()
        self._read_labels()
        self._read_letterhead()
        self._read_legal_forms()
        self._read_repeats()
        self._read_web_addresses()
        own = [name_key(name) for name in own_names]
        for party in self._parties:
            self._weigh(party)
            keys = {name_key(span.text) for span in party.mentions}
            if keys.intersection(own):
                party.evidence.add("is us")
                self._buyers.append(party.name)
                self.buyer_block.update(one for span in party.mentions[:2] for one in _block(span.phrase))
            elif keys.intersection(taught) and party.score > 0:
                party.evidence.add("taught")
        self._discount_logo()
        self._parties.sort(key=lambda party: -party.score)

    def _discount_logo(self) -> None:
        """Large type with nothing else to it is a brand or a slogan, if a registered name has more going for it."""
        bare = {
            "is first on the page",
            "is in the letterhead",
            "is in large type",
            "is not the named buyer",
            "heads an address",
        }
        if any("has a legal form" in party.evidence and party.score >= SURE + 1 for party in self._parties):
            for party in self._parties:
                if party.evidence - {"is repeated"} <= bare and "is in large type" in party.evidence:
                    party.evidence.add("is only a logo")

    @property
    def buyer(self) -> str | None:
        named = [span for span in self._buyers[:2] if LEGAL_FORM.search(span.text)] or self._buyers
        return self._spelt(named[0]) if named else None

    @property
    def seller(self) -> Found[str]:
        likely = [party for party in self._parties if party.score > 0]
        if not likely:
            return Found(unsure="The vendor's name was not found. It may be printed only in a logo.")
        best = likely[0]
        found = Found(self._spelt(best.name), best.name.place(), candidates=[self._spelt(one.name) for one in likely])
        if len(likely) > 1 and likely[1].score > best.score - CLEAR_LEAD:
            found.unsure = "More than one name could be the vendor's."
        elif best.score < SURE or not self._is_vouched_for(best):
            found.unsure = "Nothing marks this name as the vendor's."
        elif best.name.confidence < 0.5 and "is repeated" not in best.evidence:
            found.unsure = "The name is hard to make out in the scan."
        return found

    def _is_vouched_for(self, party: Party) -> bool:
        """A lone name and address may be the customer's, on paper whose letterhead is a picture."""
        plain = {"has a legal form", "heads an address", "is first on the page", "is repeated", "gives its contacts"}
        another = any(other is not party and "heads an address" in other.evidence for other in self._parties)
        return bool(party.evidence - plain or self._buyers) or (another and "gives its contacts" in party.evidence)

    def _spelt(self, span: Span) -> str:
        return self._whole.get(span, span.text)

    def _note(self, name: Span | None, *evidence: str) -> None:
        if name is None or _TOOL.search(name.phrase.folded, 0, name.end):
            return
        name = self._unwrapped(name)
        key = name_key(self._spelt(name))
        if not key:
            return
        party = next((party for party in self._parties if party.key == key), None)
        # A short form joins the full name, but a customer's name never joins a vendor's that begins alike.
        if party is None and "called the buyer" not in evidence:
            alike = (one for one in self._parties if same_name(one.key, key) and "called the buyer" not in one.evidence)
            party = next(alike, None)
        if party is None and self._paper.scanned and len(key) > 7:
            party = next((one for one in self._parties if SequenceMatcher(None, one.key, key).ratio() > 0.87), None)
        if party is None:
            self._parties.append(party := Party(key))
        if name not in party.mentions:
            party.mentions.append(name)
        party.evidence.update(evidence)

    def _unwrapped(self, name: Span) -> Span:
        """A long name runs over two lines, the second of which may be little more than its legal form."""
        phrase = name.phrase
        if name.start == 0 and name.end == len(phrase.text):
            upper, lower = next(phrase.above(0.5), None), next(phrase.below(0.5), None)
            for first, second in ((upper, phrase), (phrase, lower)):
                if first and second and _runs_on(first, second):
                    self._whole[Span.of(first)] = f"{first.text} {second.text}"
                    return Span.of(first)
        return name

    def _read_labels(self) -> None:
        labels = [label for label in self._paper.labelled(*_PARTY_ROLES) if _introduces(label)]
        # On a slip that goes back with the payment, "To" is the seller.
        slips = [one.phrase for one in self._paper.labelled(Role.TITLE) if CALLED.get(one.key) == PAYMENT_ADVICE]
        for label in [one for one in labels if one.key == "to"]:
            if any(slip.page is label.phrase.page and 3 < slip.row < label.phrase.row for slip in slips):
                labels[labels.index(label)] = label._replace(role=Role.SELLER)
        for label in sorted(labels, key=lambda label: label.role is not Role.BUYER):
            spans = _introduced(label)
            names = [name for span in spans[:4] if (name := _name_on(span))]
            if label.role is Role.SELLER:
                first = [
                    name
                    for name in names[:1]
                    if not any(is_address(one.folded) for one in spans[:1]) or name.phrase is spans[0].phrase
                ]
                for name in [name for name in names[:2] if first and LEGAL_FORM.search(name.text)][:1] or first:
                    self._note(name, "called the seller")
                continue
            self.buyer_block.update(span.phrase for span in spans)
            for index, name in enumerate(names):
                if index == 0 or LEGAL_FORM.search(name.text):
                    self._note(name, "called the buyer")
                    if label.role is Role.BUYER and label.key not in ("attn", "attention", "kindattn", "tav"):
                        self._buyers.append(self._unwrapped(name))
        for label in self._paper.labelled(Role.PAYEE):
            self._note(value_of(label, _payee_in), "is the payee")
        for match in _THANKS.finditer(self._paper.folded):
            span = self._paper.span(match.end(), match.end() + 80)
            if run := _CAPITALS.match(span.phrase.text, span.start):
                self._note(name_in(span._replace(end=run.end())), "thanks the buyer")
        for phrase in self._paper.phrases:
            if phrase.folded.startswith(("for ", "for,")) and (name := name_in(Span.of(phrase))):
                if LEGAL_FORM.search(name.text) or any(_SIGNING.search(one.folded) for one in phrase.below(8)):
                    self._note(name, "signs")
            elif _CLOSING.match(phrase.folded):
                for line in islice(phrase.below(4), 3):
                    self._note(name_in(Span.of(line)), "is repeated")

    def _read_letterhead(self) -> None:
        page = self._paper.pages[0]
        first, items = True, False
        for phrase in page.phrases:
            items = items or (phrase is page.rows[phrase.row][0] and heads_items(page.rows[phrase.row]))
            footer = phrase.top > 0.86 * page.height or phrase.row >= len(page.rows) - 2
            if phrase in self.buyer_block or not (
                footer or (not items and (phrase.row < 4 or phrase.top < 0.4 * page.height))
            ):
                continue
            name = _name_on(Span.of(phrase))
            if name is None or _is_value(phrase):
                continue
            lines = list(islice(_block(phrase), 1, 8))
            rest = " ".join(
                [
                    phrase.folded[name.end :],
                    *(
                        one.folded
                        for one in phrase.after()[:4]
                        if one.left - phrase.right < 14 * phrase.height and one.height < 0.9 * self._paper.line_height
                    ),
                ]
            )
            above = next(phrase.above(0.7), None)
            under_name = (
                above
                and abs(above.height - phrase.height) < 0.4 * phrase.height
                and not is_label(above)
                and (name_in(Span.of(above)) or is_address(above.folded))
            )
            formal = LEGAL_FORM.search(name.text)
            if (under_name and not formal) or (
                len(rest) > 3 and not is_address(rest) and not formal and name.end < len(phrase.text) - 12
            ):
                continue
            evidence = []
            if is_address(rest) and re.search(r"\d{4}", rest):
                evidence += ["heads an address"] + ["is the sender above the address window"] * (
                    not footer and _is_window(phrase)
                )
            # A logo or slogan over the real name does not head that name's address.
            lines = list(takewhile(lambda line: formal or not LEGAL_FORM.search(line.text), lines))
            if any(is_address(line.folded) for line in lines[:4]):
                evidence.append("heads an address")
            if CONTACT.search(rest) or any(CONTACT.search(line.folded) for line in lines):
                evidence.append("gives its contacts")
            if not footer or phrase.row < 4:
                large = phrase.height > 1.25 * self._paper.line_height
                if first and (evidence or large or formal or phrase.row < 3):
                    evidence.append("is first on the page")
                    first = not (evidence[1:] or large or formal)
                evidence += ["is in large type"] * large
                evidence += ["is in the letterhead"] * (phrase.top < 0.12 * page.height and bool(evidence))
            if evidence or footer:
                self._note(name, *evidence)

    def _read_repeats(self) -> None:
        """A name that is printed again on a line of its own, wherever on the page."""
        keys = {party.key for party in self._parties}
        openings = {span.folded[:2] for party in self._parties for span in party.mentions}
        for phrase in self._paper.phrases:
            if len(phrase.words) < 7 and phrase.folded[:2] in openings and name_key(phrase.text) in keys:
                addressed = any(is_address(line.folded) for line in islice(_block(phrase), 1, 3))
                self._note(name_in(Span.of(phrase)), *["heads an address"] * addressed)

    def _read_legal_forms(self) -> None:
        for match in islice(LEGAL_FORM.finditer(self._paper.text), 60):
            span = self._paper.span(*match.span())
            self._note(name_before(span) or (None if span.start else self._wrapped_form(span)), "has a legal form")

    def _wrapped_form(self, span: Span) -> Span | None:
        name = self._unwrapped(Span.of(span.phrase))
        return name if name.phrase is not span.phrase else None

    def _read_web_addresses(self) -> None:
        paper, sites = self._paper, set()
        for phrase in paper.phrases:
            if "." in phrase.text and (hosts := _DOMAIN.findall(phrase.folded)) and phrase not in self.buyer_block:
                names = [] if _TOOL.search(phrase.folded) else [*map("".join, hosts), *_MAILBOX.findall(phrase.folded)]
                sites.update(squash(part) for name in names for part in name.rstrip(".").split(".")[-2:])
        sites = {site for site in sites if len(site) > 2} - {
            "www",
            "com",
            "gmail",
            "yahoo",
            "hotmail",
            "outlook",
            "mail",
        }
        if not sites:
            return
        for phrase in paper.phrases:
            # The name may stand anywhere, even within a sentence, if its letters spell the web address.
            letters = phrase.folded.replace(" ", "")
            if phrase not in self.buyer_block and any(site in letters for site in sites):
                for run in _CAPITALS.finditer(phrase.text):
                    if name_key(run[0]) in sites:
                        self._note(name_in(Span(phrase, *run.span())))
        for party in self._parties:
            if any(_owns(self._spelt(span), site) for span in party.mentions[:3] for site in sites):
                party.evidence.add("owns the web address")

    def _weigh(self, party: Party) -> None:
        phrases = {span.phrase for span in party.mentions}
        for phrase in phrases:
            page = phrase.page
            if phrase in self.buyer_block:
                if "called the buyer" not in party.evidence:
                    party.evidence.add("stands in the buyer's address")
            elif phrase.top > 0.86 * page.height or (phrase.row >= len(page.rows) - 3 and phrase.row > 12):
                if len(phrases) > 1 or party.evidence - {"is the payee"}:
                    party.evidence.add("is in the footer")
                if any(_REGISTERED.search(one.folded) for one in islice(_block(phrase), 4)):
                    party.evidence.add("is registered there")
            above = next(phrase.above(0.7), None)
            if _PERSON.match(phrase.folded) or (above and _PERSON.match(above.folded + " ")):
                if "is in the letterhead" not in party.evidence and "signs" not in party.evidence:
                    party.evidence.add("is addressed as a person")
        if self._buyers and "is first on the page" in party.evidence:
            party.evidence.add("is not the named buyer")
        if len(phrases) > 1:
            party.evidence.add("is repeated")
        if BANK.search(party.name.folded) and "is first on the page" not in party.evidence:
            party.evidence.add("is a bank")


def _payee_in(span: Span) -> Span | None:
    """A payee is often named within a sentence, which goes on after the name."""
    going_on = re.search(r"[”\"] |\. [A-Z]| (?:and (?:mail|send|remit)|at|within|by|to|only|with|payable)\b", span.text)
    name = (
        name_in(span._replace(end=span.start + going_on.start()))
        if going_on and not LEGAL_FORM.search(span.text)
        else None
    )
    return name or name_in(span)


def _owns(name: str, site: str) -> bool:
    key, words = name_key(name), re.findall(r"[a-z\d]+", squash_words(name))
    if len(key) > 2 and (key.startswith(site) or (len(key) > 3 and key in site) or (len(site) > 5 and site in key)):
        return True
    initials = "".join(word[0] for word in words if word not in ("of", "and", "the"))
    return bool(words) and (
        (len(words[0]) > 4 and site.startswith(words[0])) or (len(initials) > 2 and site == initials)
    )


def squash_words(name: str) -> str:
    return " ".join(name_key(word) for word in LEGAL_FORM.sub("", name).split())


def _runs_on(first: Phrase, second: Phrase) -> bool:
    if abs(first.height - second.height) > 0.15 * first.height or LEGAL_FORM.search(first.text) or is_label(first):
        return False
    form = LEGAL_FORM.search(second.text)
    words = second.folded[: form.start() if form else None].split()
    ending = (form is None or form.end() == len(second.text)) and all(word in _ENDINGS for word in words)
    return (ending or first.text.endswith((" &", " and"))) and name_in(Span.of(first)) is not None


def _is_window(phrase: Phrase) -> bool:
    """Whether another party's address stands right under this line."""
    lines = list(islice(phrase.below(2.5), 5))
    return bool(lines) and not CONTACT.search(lines[0].folded) and any(is_address(line.folded) for line in lines[1:])


def _is_value(phrase: Phrase) -> bool:
    """Whether it answers a label such as "Salesperson" or "Project", or heads a column of a table."""
    left, above = phrase.before()[:1], next(phrase.above(1.0), None)
    near = [one for one in left if phrase.left - one.right < 9 * phrase.height]
    if above and not any(one.left - above.right < 9 * above.height and not is_label(one) for one in above.after()[:1]):
        near.append(above)
    for other in near:
        roles = [
            ROLES[key] for key, start, end, _ in labels_in(other.folded) if start == 0 and end > len(other.text) - 3
        ]
        if (roles or other.text.endswith(":")) and not set(roles) & _NOT_ASKING_A_NAME:
            return True
    return phrase.text.startswith(":") and not any(squash(one.folded) == "name" for one in left)


def _block(phrase: Phrase) -> Iterator[Phrase]:
    """A phrase and the lines under it, up to a gap or to the next party."""
    yield phrase
    between = (phrase.left - phrase.height, max(phrase.right, phrase.left + 6 * phrase.height))
    for line in islice(phrase.below(1.7, between), 9):
        opening = [
            ROLES[key]
            for key, start, end, _ in labels_in(line.folded)
            if start == 0 and len(key) > 1 and (end > len(line.text) - 3 or line.text[end] in ": " and len(key) > 5)
        ]
        if opening and opening[0] in (Role.SELLER, Role.CONSIGNEE, Role.PAYEE, Role.TITLE, Role.NUMBER, Role.DATE):
            return
        if opening and opening[0] is Role.BUYER and not line.folded.startswith(("att", "customer", "client", "t.a.v")):
            return
        yield line


def _introduces(label: Label) -> bool:
    """Whether it is a heading or a label, and not a word such as "to" or "customer" in a sentence."""
    after = label.phrase.folded[label.span.end :]
    if not label.leads or (label.span.start and label.phrase.folded[: label.span.start].rstrip()[-1] not in "(/-|"):
        return False
    if len(label.key) <= 4 and label.key not in ("from", "attn", "tav", "to"):
        return after.strip().startswith(":") or (not after and len(label.phrase.page.rows[label.phrase.row]) < 4)
    if label.key in ("to", "from") and not after:
        return len(label.phrase.page.rows[label.phrase.row]) < 5
    return (
        label.alone
        or bool(re.match(r"\)? ?:", after))
        or label.key.endswith(("dto", "lto", "pto", "dby", "spettle", "attn"))
    )


def _introduced(label: Label) -> list[Span]:
    """The lines that a party's label introduces: after it, beside it or under it."""
    phrase = label.phrase
    if label.rest.text:
        return [label.rest, *map(Span.of, islice(_block(phrase), 1, None))]
    under = next(phrase.below(3.0, (phrase.left - phrase.height, phrase.right + 3 * phrase.height)), None)
    beside = next((one for one in phrase.beside() if one.text != ":"), None)
    if beside and not is_label(beside) and _name_on(Span.of(beside)):
        gap = (beside.left - phrase.right) / phrase.height
        aligned = under is not None and abs(under.left - phrase.left) < 1.5 * phrase.height and not is_label(under)
        if gap < 3 or (gap < 14 and not (aligned and under and under.top - phrase.bottom < 1.5 * phrase.height)):
            return [Span.of(one) for one in _block(beside)]
    if under is None or (squash(under.folded) in ROLES and ROLES[squash(under.folded)] in (Role.SELLER, Role.TITLE)):
        return []
    spans = []
    lines = list(_block(under))
    lines += [
        one for one in islice(phrase.below(3.0), 4) if one not in lines and ROLES.get(squash(one.folded)) is Role.NAME
    ]
    for line in lines:
        spans.append(Span.of(line))
        # A form: "Name", "Address" and so on, each with its answer to the right.
        if is_label(line) and not re.search(r": ?\S", line.text):
            answer = [Span.of(one) for one in line.after()[:1] if not is_label(one)]
            spans = answer + spans if ROLES.get(squash(line.folded)) is Role.NAME else spans + answer
    return spans


def _name_on(span: Span) -> Span | None:
    """The name on a line, past a label such as "Name:" or "Attn:"."""
    for key, start, end, _ in labels_in(span.phrase.folded)[:1]:
        if start == span.start and ROLES[key] in (Role.NAME, Role.BUYER) and span.phrase.text[end:].lstrip()[:1] == ":":
            return name_in(Span(span.phrase, end, span.end))
    return None if span.start == 0 and re.match(r"[^,|]{2,30}:", span.text) else name_in(span)
