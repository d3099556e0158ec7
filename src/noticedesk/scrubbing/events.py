"""Scrubbing an event. The fixture is built anew from the keys that are read, so whatever else it held is gone."""

import json
import string
from collections.abc import Iterator
from random import Random

import regex

from noticedesk.core.decoding import decoded
from noticedesk.core.reading.events.document import BadEventError, JsonObject, document_in, one_line
from noticedesk.core.values import Money
from noticedesk.scrubbing.fakes import Fakes
from noticedesk.scrubbing.jitter import AmountLine, jittered
from noticedesk.scrubbing.leaks import SearchText
from noticedesk.scrubbing.lexicon import folded, is_english
from noticedesk.scrubbing.scrubber import Replacement

# The keys of both formats, at any depth. These hold a format's own words, or times.
_KEPT = {
    *("source", "kind", "return_code", "respond_by", "documents", "occurred_at", "currency"),
    *("object", "type", "livemode", "created", "status", "method", "payouts_enabled", "details_submitted"),
    *("reason", "closed_reason", "disabled_reason", "failure_reason", "failure_code", "code", "decline_code"),
    *("network_status", "network_decline_code", "network_reason_code", "current_deadline", "due_by"),
}
_IDS = {
    *("id", "reference", "merchant_id", "account", "on_behalf_of", "destination"),
    *("charge", "latest_charge", "payment_intent", "payment_method", "customer"),
}
_NAMES = {"merchant_name", "withhold", "name", "display_name", "customer_name"}
_OBJECTS = {
    *("data", "object", "previous_attributes", "outcome", "last_payment_error", "billing_details", "transfer_data"),
    *("payment_method_details", "destination_details", "us_bank_account", "ach_debit", "evidence", "evidence_details"),
    *("requirements", "business_profile", "company", "settings", "dashboard", *_IDS),
}
_DEEPEST_KEY = 10  # None that is read stands deeper.
_STRIPE_PREFIX = regex.compile(r"(?:(?:evt|acct|po|py|ch|pi|pm|ba|re|pyr|d[pu]|pdp|prv|cus|card)_)?")
_STRIPE_WORD = regex.compile(r"[a-z0-9_.]{0,80}|[A-Z0-9]{1,4}")
_WORD = regex.compile(r"[\p{L}\p{M}]+|\p{N}+")


def event_text(raw: bytes) -> str:
    """For a person to read, even where it is faulty."""
    try:
        return _written(document_in(raw))
    except BadEventError:
        return decoded(raw)


class EventScrubber:
    """The stand-ins for one event, which has been read without fault."""

    def __init__(self, raw: bytes, seed: str) -> None:
        document = document_in(raw)
        self._is_stripes = "object" in document
        self._random = Random(seed)
        self._fakes = Fakes(self._random, _WORD.findall(folded(_written(document))), ())
        self._replaced: dict[tuple[str, str], str] = {}
        self._kept: list[str] = []
        self.message = f"{_written(self._object(document))}\n".encode()
        self.replacements = tuple(Replacement(kind, old, new) for (kind, old), new in self._replaced.items())

    def originals(self) -> set[str]:
        """The real names and ids that are distinctive enough to be searched for."""
        kept = SearchText(" ".join([*self._kept, *_KEPT, *_IDS, *_NAMES, *_OBJECTS]))
        ids = {entry.old for entry in self.replacements if entry.is_distinctive_id}
        names = {name for entry in self.replacements if entry.kind == "name" for name in _distinctive(entry.old)}
        return {text for text in ids | names if not kept.holds(text)}

    def _object(self, members: JsonObject, depth: int = 0) -> JsonObject:
        scrubbed = ((key, self._value(key, value, depth + 1)) for key, value in members.items())
        no_charge = {"latest_charge": None}  # The one null that says something.
        kept = no_charge if no_charge.items() <= members.items() else {}
        return {key: value for key, value in scrubbed if value is not None} | kept

    def _value(self, key: str, value: object, depth: int) -> object:
        """None for what is left out."""
        if depth > _DEEPEST_KEY:
            return None
        if isinstance(value, dict):
            # Within Stripe's objects, a source is the id of a card or a bank account.
            return self._object(value | {"source": None}, depth) if key in _OBJECTS else None
        if isinstance(value, list):
            entries = (self._value(key, entry, depth + 1) for entry in value)
            return list(filter(None, entries)) if key in ("withhold", "documents") else None
        if key in _KEPT:
            if self._is_stripes and isinstance(value, str) and not _STRIPE_WORD.fullmatch(one_line(value)):
                value = "other"  # Only the neutral format's values have been checked.
            self._kept.append(str(value))
            return value
        if key == "amount":
            return self._amount(value)
        kind = "name" if key in _NAMES else "id" if key in (*_IDS, "last4") else None
        if kind is None or not isinstance(value, str) or not (text := one_line(value)):
            return None
        if (kind, text) not in self._replaced:
            is_last4 = key == "last4" and regex.fullmatch("[0-9]{4}", text)
            fake = self._name if kind == "name" else self._fakes.number if is_last4 else self._id
            self._replaced[kind, text] = fake(text)
        return self._replaced[kind, text]

    def _amount(self, value: object) -> object:
        """The neutral format's is a string, and Stripe's a number of cents with a sign."""
        if not isinstance(value, str | int) or not regex.fullmatch(r"-?[0-9]{1,10}|[0-9]{1,8}\.[0-9]{2}", str(value)):
            return None
        old = abs(value) if isinstance(value, int) else int(value.replace(".", "").lstrip("-"))
        new = jittered([AmountLine((old,), frozenset())], self._random)[old]
        self._replaced["amount", str(Money(old))] = str(Money(new))
        return str(Money(new)) if isinstance(value, str) else -new if value < 0 else new

    def _name(self, text: str) -> str:
        def fake(word: str) -> str:
            return self._id(word) if word.isnumeric() else self._fakes.word(word, folded(word) or word)

        return _WORD.sub(lambda word: fake(word[0]), text)

    def _id(self, text: str) -> str:
        """Stripe's prefix stays, as it says what the id is of."""

        def another(old: str) -> str:
            letters = string.ascii_uppercase if old.isupper() else string.ascii_lowercase
            return self._random.choice((string.digits if old.isnumeric() else letters).replace(old, ""))

        start = len(prefix[0]) if (prefix := _STRIPE_PREFIX.match(text)) else 0
        return text[:start] + "".join(another(char) if char.isalnum() else char for char in text[start:])


def _distinctive(name: str) -> Iterator[str]:
    words = _WORD.findall(name)
    yield from (word for word in words if len(word) > 4 and not is_english(word.lower()))
    if len(words) > 1:
        yield name


def _written(document: JsonObject) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False).encode(errors="replace").decode()
