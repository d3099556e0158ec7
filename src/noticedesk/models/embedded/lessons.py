"""Training examples for each head, from the phrase bank and from fixtures."""

import random
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

import regex

from noticedesk.core.extraction.names import names_in, same_name
from noticedesk.core.fixture import Expected, Fixture
from noticedesk.core.notice import Cell, Envelope, Item, Span
from noticedesk.core.policy import CUSTOMER_RETURNS, OWN_ACCOUNT_RETURNS, Field, Kind
from noticedesk.core.reading.message import read
from noticedesk.core.reasons import Reason
from noticedesk.core.tokens.accounts import accounts_in
from noticedesk.core.tokens.amounts import amounts_in
from noticedesk.core.tokens.days import days_in
from noticedesk.models.embedded.features import line_sights, name_sight, value_sight
from noticedesk.models.embedded.heads import Example
from noticedesk.models.embedded.sights import CUSTOMER, MERCHANT, kind_sights, value_cells

_STAND_INS = {
    "merchant": MERCHANT, "payer": CUSTOMER, "staff": "analyst",
    "amount": "$10.00", "last4": "1000", "date": "1/1/2000", "code": "R01", "id": "id",
}  # fmt: skip
_BAGS_A_PHRASE = 3
# A later stage of a review mentions the hold too, and must outweigh it.
_AFTER_A_HOLD = ("documents_requested", "released", "declined")
_FIXTURE_WEIGHT = 2


def _bank(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrases", f"{name}.toml").read_text(encoding="utf-8"))


def lessons(fixtures: Iterable[Fixture]) -> dict[str, list[Example]]:
    examples: dict[str, list[Example]] = defaultdict(list)
    chance = random.Random(0)
    examples["kind"] += _kind_phrases(chance)
    for head, example in _role_phrases(chance):
        examples[head].append(example)
    for fixture in fixtures:
        notice = read(fixture.message)
        if len(notice.items) == len(fixture.labels.items):
            for item, expected in zip(notice.items, fixture.labels.items, strict=True):
                for head, example in _taught_by(notice.envelope, item, expected, fixture.labels.secrets):
                    examples[head] += [example] * _FIXTURE_WEIGHT
    return examples


def _cell(phrase: str) -> Cell:
    text = regex.sub(r"\{(\w{2,})\}", lambda blank: _STAND_INS[blank[1]], phrase)
    field = regex.fullmatch(r"([^:{,]{1,32}): (.+)", text)
    return Cell(field[1], field[2]) if field else Cell("", text)


def _kind_phrases(chance: random.Random) -> Iterator[Example]:
    """Each phrase, among lines that decide nothing, as it would stand in a notice."""
    bank = {
        name: [sight for phrase in phrases for sight in line_sights(_cell(phrase), {})]
        for name, phrases in _bank("kinds").items()
    }
    neutral = bank.pop("neutral")
    for name, sights in bank.items():
        for sight in sights:
            for turn in range(_BAGS_A_PHRASE):
                hold = [chance.choice(bank["hold"])] if name in _AFTER_A_HOLD and turn else []
                yield [sight, *hold, *chance.sample(neutral, 5)], "opened" if name == "hold" else name


def _role_phrases(chance: random.Random) -> Iterator[tuple[str, Example]]:
    names = _bank("names")
    for head, roles in _bank("roles").items():
        for role, phrase in ((role, phrase) for role, phrases in roles.items() for phrase in phrases):
            cell = _cell(phrase)
            start = cell.text.find("{x}")
            if head == "line":
                yield head, (list(line_sights(cell, {})), role)
            elif head == "name" and start >= 0:
                for name in chance.sample(names[role], 3):
                    named = Cell(cell.label, cell.text.replace("{x}", name))
                    yield head, ([name_sight(Span(named, start, start + len(name)))], role)
            elif start >= 0:
                yield head, ([value_sight(Span(cell, start, start + 3), {})], role)


def _taught_by(envelope: Envelope, item: Item, expected: Expected, secrets: list[str]) -> Iterator[tuple[str, Example]]:
    kind, fields = expected.template, expected.fields
    roles = {}
    for span in (span for cell in value_cells(item) for span in names_in(cell)):
        if same_name(span.text, fields.get(Field.MERCHANT_NAME, "")):
            roles[span.text] = MERCHANT
            yield "name", ([name_sight(span)], "merchant")
        elif span.text in secrets:
            roles[span.text] = CUSTOMER
    if kind is None:
        if expected.reasons == [Reason.NOT_A_NOTICE] and (sights := kind_sights(envelope, item.cells, roles)):
            yield "kind", (sights, "not_a_notice")
        return
    name = "customer_payment" if kind in CUSTOMER_RETURNS else kind.partition(".")[2]
    yield "kind", (kind_sights(envelope, item.cells, roles), name)
    for cell in (cell for cell in value_cells(item) if cell.is_current):
        for figure in amounts_in(cell):
            role = "payment" if str(figure.money) == fields.get(Field.AMOUNT) else "other"
            yield "amount", ([value_sight(figure.span, roles)], role)
        for account in accounts_in(cell):
            own = "plain" if kind in OWN_ACCOUNT_RETURNS | CUSTOMER_RETURNS else "customer"
            yield (
                "account",
                ([value_sight(account.span, roles)], own if str(account.value) == fields.get(Field.LAST4) else "aside"),
            )
        for day in days_in(cell, envelope.sent_on) if kind is Kind.DOCUMENTS_REQUESTED else ():
            role = "deadline" if str(day.value) == fields.get(Field.RESPOND_BY) else "other"
            yield "day", ([value_sight(day.span, roles)], role)
