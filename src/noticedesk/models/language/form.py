"""The flat form that a language model fills in, and how it becomes the answer that the pipeline checks.

Every entry is required and none is nullable, limited or referred to, as each service lacks one of those features.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Self

import regex

from noticedesk.core.catalog import Field
from noticedesk.core.proposers.answer import LONGEST_TEXT, MOST_TERMS, REFUSALS
from noticedesk.core.values import Document

TEMPLATE = "template_id"
TERMS = "denylist_terms"
_TEXTS = (Field.AMOUNT, Field.LAST4, Field.RETURN_CODE, Field.RESPOND_BY, Field.MERCHANT_NAME)
ENTRIES = (TEMPLATE, *_TEXTS, Field.DOCUMENTS, TERMS)

# Told to flag account numbers, a model flags their masks, and those four digits belong in the letter.
_MASK = regex.compile(r"[\W_xX]*[0-9]{4}\W*")


def schema(template_ids: Iterable[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {
            TEMPLATE: {"type": "string", "enum": [*template_ids, *REFUSALS]},
            **{name: {"type": "string"} for name in _TEXTS},
            Field.DOCUMENTS: {"type": "array", "items": {"type": "string", "enum": list(Document)}},
            TERMS: {"type": "array", "items": {"type": "string"}},
        },
        "required": list(ENTRIES),
        "additionalProperties": False,
    }


@dataclass(frozen=True)
class Form:
    """The sound entries of a reply. A server may ignore the schema, so nothing is taken for granted."""

    entries: dict[str, Any]

    @classmethod
    def read(cls, text: str, template_ids: Collection[str]) -> Self:
        try:
            pairs = json.loads(text, object_pairs_hook=tuple)
        except (ValueError, RecursionError):
            return cls({})
        # A key of the model's own, or one given twice, may take back what the others say.
        if not isinstance(pairs, tuple) or len({name for name, _ in pairs if name in ENTRIES}) != len(pairs):
            return cls({})
        entries = {name: _sound(name, value, template_ids) for name, value in pairs}
        return cls({name: value for name, value in entries.items() if value is not None})

    @property
    def gaps(self) -> list[str]:
        return [name for name in ENTRIES if name not in self.entries]

    def amended(self, by: "Form", names: Collection[str]) -> "Form":
        return Form(self.entries | {name: value for name, value in by.entries.items() if name in names})

    def as_answer(self) -> str:
        """JSON in the form of `Answer`."""
        fields = {name: self.entries.get(name) for name in _TEXTS}
        fields[Field.DOCUMENTS] = ",".join(self.entries.get(Field.DOCUMENTS, ()))
        return json.dumps(
            {
                "template_id": self.entries.get(TEMPLATE),
                "fields": {name: value for name, value in fields.items() if value},
                "denylist_terms": [term for term in self.entries.get(TERMS, ()) if not _MASK.fullmatch(term)],
            }
        )


def _sound(name: str, value: object, template_ids: Collection[str]) -> str | list[str] | None:
    if name == TEMPLATE:
        return _choice(value, [*template_ids, *REFUSALS])
    if name in _TEXTS:
        return _text("" if value is None else value)
    if not isinstance(value, list) or len(value) > MOST_TERMS:
        return None
    members = [_text(member) if name == TERMS else _choice(member, Document) for member in value]
    return None if None in members else list(dict.fromkeys(filter(None, members)))


def _text(value: object) -> str | None:
    if not isinstance(value, str) or len(value) > LONGEST_TEXT or regex.search(r"[\p{Cs}\0]", value):
        return None
    return value.strip()


def _choice(value: object, choices: Iterable[str]) -> str | None:
    """Anthropic may give an enum's value in another case."""
    return next((choice for choice in choices if choice.lower() == (_text(value) or "").lower()), None)
