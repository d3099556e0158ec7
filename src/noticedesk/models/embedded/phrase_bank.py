"""The phrase bank as training examples. Its files are in `phrases/`."""

import random
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import regex

from noticedesk.core.notice import Cell, Span
from noticedesk.models.embedded.sights import CUSTOMER, MERCHANT, Lesson, line_sights, name_sight, value_sight

_STAND_INS = {
    "merchant": MERCHANT, "payer": CUSTOMER, "staff": "analyst",
    "amount": "$10.00", "last4": "1000", "date": "1/1/2000", "code": "R01", "id": "id",
}  # fmt: skip
_NAMES_A_PHRASE = 3


def phrase_lessons() -> Iterator[Lesson]:
    for name, phrases in _bank("kinds").items():
        yield from _lines("line", name, phrases)
        # An ordinary line of a notice is no ground for doubt.
        yield from _lines("doubt", "none", phrases if name != "not_a_notice" else [])
    for name, phrases in _bank("doubts").items():
        yield from _lines("doubt", name, phrases)
    roles = _bank("roles")
    for name, phrases in roles.pop("line").items():
        yield from _lines("risk", name, phrases)
    yield from _names(roles.pop("name"))
    for head, phrases_by_role in roles.items():
        for role, phrases in phrases_by_role.items():
            yield from (
                Lesson(head, value_sight(span, {}), role) for phrase in phrases for span in _marked(phrase, "0")
            )


def _bank(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrases", f"{name}.toml").read_text(encoding="utf-8"))


def _cell(phrase: str) -> Cell:
    text = regex.sub(r"\{(\w{2,})\}", lambda blank: _STAND_INS[blank[1]], phrase)
    field = regex.fullmatch(r"([^:{,]{1,32}): (.+)", text)
    return Cell(field[1], field[2]) if field else Cell("", text)


def _lines(head: str, name: str, phrases: list[str]) -> Iterator[Lesson]:
    return (Lesson(head, sight, name) for phrase in phrases for sight in line_sights(_cell(phrase), {}))


def _marked(phrase: str, value: str) -> Iterator[Span]:
    cell = _cell(phrase)
    if (start := cell.text.find("{x}")) >= 0:
        yield Span(Cell(cell.label, cell.text.replace("{x}", value)), start, start + len(value))


def _names(phrases_by_role: dict[str, list[str]]) -> Iterator[Lesson]:
    names, chance = _bank("names"), random.Random(0)
    for role, phrases in phrases_by_role.items():
        for phrase in phrases:
            for name in chance.sample(names[role], _NAMES_A_PHRASE):
                yield from (Lesson("name", name_sight(span), role) for span in _marked(phrase, name))
