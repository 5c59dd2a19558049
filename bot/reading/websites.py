"""Web and mail addresses, which usually spell their owner's name."""

import re
from collections.abc import Iterable, Iterator

from bot.reading.names import CAPITALS, LEGAL_FORM, name_key
from bot.reading.page import Phrase, Span
from bot.reading.paper import squash

_DOMAIN = re.compile(r"(?:@|www\.|https?://(?:www\.)?)((?:[a-z\d-]+\.)+)[a-z]{2,}|^([a-z\d-]+\.)(?:com|net|io|in|de)$")
_ANYONES = "gmail|yahoo|hotmail|outlook|rediffmail|gmx|web|orange|icloud|aol|live|mail|email|example|www|com"
_MAILBOX = re.compile(rf"([a-z][a-z\d._-]{{4,30}})@(?:{_ANYONES})\.")


def sites_in(phrases: Iterable[Phrase]) -> tuple[set[str], set[str]]:
    """The telling part of each domain, and the mailboxes at domains that anyone can use."""
    hosts: list[str] = []
    mailboxes: list[str] = []
    for phrase in phrases:
        if "." in phrase.text and (found := _DOMAIN.findall(phrase.folded)):
            hosts += [part for host in found for part in "".join(host).rstrip(".").split(".")[-2:]]
            mailboxes += _MAILBOX.findall(phrase.folded)
    domains = {squash(host) for host in hosts if len(host) > 2 and not re.fullmatch(_ANYONES, host)}
    return domains - {""}, set(map(squash, mailboxes))


def spelling(sites: set[str], phrases: Iterable[Phrase]) -> Iterator[Span]:
    """Names whose letters or initials spell a site, wherever they stand, even within a sentence."""
    spelt_out = [r"[a-z]+ (?:(?:of|and|&) )?".join(site.upper()) + r"[a-z]+" for site in sites if 3 < len(site) < 7]
    initials = re.compile("|".join(spelt_out) or "$^")
    for phrase in phrases:
        letters = phrase.folded.replace(" ", "")
        if any(site in letters for site in sites):
            yield from (
                Span(phrase, *run.span()) for run in CAPITALS.finditer(phrase.text) if name_key(run[0]) in sites
            )
        if spelt_out and len(phrase.words) > 3 and (match := initials.search(phrase.text)):
            yield Span(phrase, *match.span())


def initials_of(name: str) -> str:
    words = (name_key(word) for word in LEGAL_FORM.sub("", name).split())
    return "".join(word[0] for word in words if word not in ("", "of", "the"))


def owns(name: str, site: str) -> bool:
    key, first = name_key(name), name_key(name.removeprefix("The ").split()[0])
    if len(key) > 2 and (key.startswith(site) or (len(key) > 3 and key in site) or (len(site) > 5 and site in key)):
        return True
    return (len(first) > 4 and site.startswith(first)) or site == initials_of(name)
