"""Tells the desk's own contacts from every other link, email address and phone number."""

from collections.abc import Iterable

from noticedesk.core.guard.findings import Hit
from noticedesk.core.guard.folding import Folded, sketch, words_of
from noticedesk.core.guard.patterns import Pattern, detect, mask
from noticedesk.core.guard.vocabulary.contact_shapes import (
    DISGUISED,
    EMAIL,
    LINK,
    PLAIN_PATH,
)

_HOST = r"(?: [a-zA-Z0-9-]{1,63} \. ){1,10} [a-zA-Z] [a-zA-Z0-9-]{1,62}"
_ADDRESS = Pattern(rf"(?: mailto: )? (?P<address> [a-zA-Z0-9._%+'-]{{1,64}} @ {_HOST} )")
_PAGE = Pattern(rf"(?P<scheme> (?i: https?:// ) )? (?P<host> {_HOST} (?: :[0-9]{{1,5}} )? ) (?P<path> [/?\#] \S*+ )?")
_PHONE = Pattern(r"\+? (?: [ ().-]{0,3} [0-9] ){7,15}")
_SENTENCE_MARKS = ".,;:!?'*_-"


class Contacts:
    """The contacts that a letter may give. An internal domain is allowed only as far as a contact names it."""

    def __init__(self, contacts: Iterable[str] = (), internal_domains: Iterable[str] = ()) -> None:
        self._internal = tuple(filter(None, (domain.strip().strip("@*.").lower() for domain in internal_domains)))
        self._addresses: set[str] = set()
        self._pages: list[tuple[str, str, str]] = []
        self._phones: list[tuple[str, Pattern]] = []
        for contact in contacts:
            self._allow(contact.strip())
        hosts = [address.partition("@")[2] for address in self._addresses] + [host for _, host, _ in self._pages]
        self.own_words = frozenset(words_of(" ".join(hosts)))

    def _allow(self, contact: str) -> None:
        if address := _ADDRESS.fullmatch(contact):
            self._addresses.add(address["address"].lower())
        elif page := _PAGE.fullmatch(contact):
            scheme = (page["scheme"] or "https://").lower()
            self._pages.append((scheme, page["host"].lower(), (page["path"] or "").rstrip("/")))
        elif _PHONE.fullmatch(contact):
            self._phones.append((_digits(contact)[-2:], _ways_to_write(contact)))
        else:
            raise ValueError(
                f"The contact {contact!r} is not an email address, a URL or a phone number. "
                'Write it like "support@example.com", "https://help.example.com/" or "(800) 555-0142".'
            )

    def find(self, folded: Folded) -> tuple[list[Hit], str]:
        """The foreign links and addresses, and the folded text with every link and address masked."""
        foreign: list[Hit] = []
        text = folded.text
        # What is allowed is compared as written: folding would turn a look-alike into the real thing.
        if addresses := _trimmed(detect([EMAIL], text, folded.sketch), text):
            foreign += [hit for hit in addresses if not self._is_own_address(folded.as_written(hit.start, hit.end))]
            text = mask(text, [hit[:2] for hit in addresses])
        left = sketch(text) if addresses else folded.sketch
        if links := _trimmed(detect([LINK], text, _without_prose_marks(left)), text):
            foreign += [hit for hit in links if not self._is_own_page(folded.as_written(hit.start, hit.end))]
            text = mask(text, [hit[:2] for hit in links])
        return foreign + detect(DISGUISED, folded.text, folded.sketch), text

    def mask_own_phones(self, text: str) -> str:
        for ending, phone in self._phones:
            if ending in text:
                text = mask(text, phone.spans(text))
        return text

    def _is_own_address(self, written: str) -> bool:
        return written.isascii() and written.lower() in self._addresses

    def _is_own_page(self, written: str) -> bool:
        link = _PAGE.fullmatch(written)
        if link is None:
            return False
        path = link["path"] or ""
        for scheme, host, base in self._pages:
            if link["host"].lower() != host or (link["scheme"] or scheme).lower() not in (scheme, "https://"):
                continue
            below = path.removeprefix(base)
            if not path.startswith(base) or below[:1] not in ("", "/", "?", "#"):
                continue
            plain = PLAIN_PATH.match(path, len(base))
            if plain and plain.end() == len(path) and not any(domain in below.lower() for domain in self._internal):
                return True
        return False


def _without_prose_marks(left: str) -> str:
    """Drops the dots and slashes that no link can rest on, so that most letters need no search for one."""
    return left.rstrip(".").replace(". ", "").replace(".\n", "").replace("9.9", "").replace("9/9", "")


def _trimmed(hits: list[Hit], text: str) -> list[Hit]:
    """The hits without the punctuation of the sentence around them."""
    return [Hit(start, start + len(text[start:end].rstrip(_SENTENCE_MARKS)), rule) for start, end, rule in hits]


def _digits(phone: str) -> str:
    return "".join(filter(str.isdigit, phone))


def _ways_to_write(phone: str) -> Pattern:
    """Matches the number in any usual punctuation, and never as a part of a longer one."""
    digits = _digits(phone)
    gap = r"[ \n()./-]{0,3}"
    north_american = (len(digits) == 11 and digits[0] == "1") or (len(digits) == 10 and not phone.startswith("+"))
    number = rf"(?: 1 {gap} )? {gap.join(digits[-10:])}" if north_american else gap.join(digits)
    return Pattern(
        rf"""
        [+(]{{0,2}} (?<! \w | [0-9][.-]\(? | \+[0-9]{{1,3}}[ (]{{1,2}} | [0-9]{{3}}[ ] ) {number}
        (?! \w | [.-][0-9] | [ ][0-9]{{3}} | [ ]x[0-9] )
    """,
        skip="[^0-9+(]++",
    )
