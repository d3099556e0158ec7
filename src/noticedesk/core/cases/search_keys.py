"""The keys by which the search box finds a case, and the keys that a typed search asks for."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress

import regex

from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.form_input import typed_value
from noticedesk.core.cases.link_keys import Key
from noticedesk.core.cases.merchants import Merchant
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import Field
from noticedesk.core.values import ReturnCode
from noticedesk.core.vocabulary import is_exactly

SearchTerm = list[Key]  # One word of a search. A case needs any one of its keys.

_SHORTEST, _LONGEST = 2, 8  # letters of a word's start
_MOST_TERMS = 8
_INVOICE = regex.compile(
    r"(?i)\b(?:invoice(?:[ _]?(?:number|no|id))?|inv)[ .:#]{1,4}((?=[\w/-]{0,20}[0-9])\w[\w/-]*)|\b(inv-?[0-9][\w/-]*)"
)
_FILLERS = frozenset({"of", "for", "dba", "usd", "invoice", "inv", "ending", "id", "mid"})
_SHORT_FORMS = (
    *(("st", "street"), ("st", "saint"), ("rd", "road"), ("ave", "avenue"), ("blvd", "boulevard"), ("dr", "drive")),
    *(("dr", "doctor"), ("ln", "lane"), ("hwy", "highway"), ("mt", "mount"), ("ft", "fort"), ("ctr", "center")),
    *(("bros", "brothers"), ("svc", "service"), ("svcs", "services"), ("intl", "international")),
    *(("mgmt", "management"), ("mfg", "manufacturing"), ("assn", "association"), ("natl", "national")),
)


def stored_keys(version: Version, evidence: Evidence) -> set[Key]:
    facts = {name: fact.value for name, fact in version.facts.items()}
    amounts = [facts.get(Field.AMOUNT), *(other.value for other in evidence.other_amounts if evidence.is_correction)]
    keys: set[Key] = {key for amount in filter(None, amounts) for key in ((Field.AMOUNT, amount), _dollars(amount))}
    if last4 := facts.get(Field.LAST4):
        keys.add((Field.LAST4, last4))
    if isinstance(code := version.values.get(Field.RETURN_CODE), ReturnCode):
        keys.add(_id(code.code))
    invoices = [facts.get(Field.INVOICE, "")]
    invoices += ("".join(found) for line in (evidence.subject, *evidence.lines) for found in _INVOICE.findall(line))
    invoices += [regex.sub(r"^\D+", "", invoice) for invoice in invoices]  # People leave out the "INV-".
    merchant = Merchant.of(evidence)
    keys |= {_id(text) for text in (*invoices, *evidence.references, *evidence.ids, *merchant.ids) if text}
    words = {*_words(merchant.name), *("".join(_words(part)) for part in merchant.name.split())} - {""}
    return keys | {_name(word[:length]) for word in words for length in range(_SHORTEST, _LONGEST + 1)}


def recipient(address: str) -> Key:
    return ("recipient", address.casefold())


def terms_in(search: str) -> list[SearchTerm]:
    """A case has to match them all."""
    terms: list[SearchTerm] = []
    fillers: list[SearchTerm] = []
    for part in unicodedata.normalize("NFKC", search).split():
        if address := regex.search(r"[^<(:,;]+@[^>),;]*\w", part):
            terms.append([recipient(address[0])])
        elif regex.search(r"[0-9_]", part):
            terms.append(list(_values(part.strip(',;.()"“”'))))
        else:
            for word in regex.findall(r"[\p{L}\p{M}'’]+", regex.sub(r"(?<=\b\p{L})\.", "", part)):
                if plain := "".join(_words(word)):
                    is_filler = plain in _FILLERS or is_exactly("parties.legal_form", plain)
                    (fillers if is_filler else terms).append(_spellings(word, plain))
    return (terms or fillers)[:_MOST_TERMS]


def _values(text: str) -> Iterator[Key]:
    """All that a word with a digit in it may be."""
    with suppress(ValueError):
        amount = typed_value(Field.AMOUNT, text)
        yield (Field.AMOUNT, amount) if "." in text else _dollars(amount)
        if regex.search(r"[$.,]", text):
            return
    with suppress(ValueError):
        yield Field.LAST4, typed_value(Field.LAST4, text.lstrip("xX*•."))
    yield _id(text)
    yield _name("".join(_words(text)))


def _spellings(word: str, plain: str) -> SearchTerm:
    others = {each for pair in _SHORT_FORMS if plain in pair for each in pair}
    owner = "".join(_words(regex.sub(r"(?i)['’]s$", "", word)))
    return [_name(each) for each in sorted({plain, owner, *others})]


def _words(text: str) -> list[str]:
    letters = regex.sub(r"\p{M}|['’]", "", unicodedata.normalize("NFKD", text.casefold()))
    return regex.findall(r"[^\W_]+", letters)


def _name(word: str) -> Key:
    return (Field.MERCHANT_NAME, word[:_LONGEST])


def _id(text: str) -> Key:
    return ("id", "".join(_words(text)))


def _dollars(amount: str) -> Key:
    return ("dollars", amount.partition(".")[0])
