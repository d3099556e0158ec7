"""Comparing the values that a person typed with those in the notice."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from noticedesk.core.candidates.days import days_in
from noticedesk.core.candidates.parties import parties_of
from noticedesk.core.cases.evidence import Evidence, Quote
from noticedesk.core.cases.pointing import NoticeText
from noticedesk.core.cases.version import Origin, Version
from noticedesk.core.catalog import Field
from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Item
from noticedesk.core.proposal import ANY_KIND, Mention
from noticedesk.core.proposers.rules.accounts import account_mentions
from noticedesk.core.proposers.rules.amounts import amount_mentions
from noticedesk.core.proposers.rules.codes import code_mentions
from noticedesk.core.ranking import Rank
from noticedesk.core.values import Day


@dataclass(frozen=True)
class UnsupportedValue:
    field: Field
    value: str
    given: tuple[str, ...]  # What the notice gives for this field instead.
    quote: Quote | None  # Where the notice has the typed value, as something else.


def unsupported_values(version: Version, evidence: Evidence) -> Iterator[UnsupportedValue]:
    """The letter's typed values that the notice does not hold, or holds as something else."""
    used = version.template.fields - {Field.SENDER_NAME} if version.template else set()
    for name, fact in version.facts.items():
        if fact.origin is not Origin.PERSON or name not in used:
            continue
        found = [*filter(None, [evidence.found.get(name)]), *evidence.rivals.get(name, ())]
        given = tuple(dict.fromkeys(one.value for one in found))
        # Fewer documents than the notice lists are still the notice's.
        if any(set(fact.value.split(",")) <= set(value.split(",")) for value in given):
            continue
        places = [one for one in _mentions(name, evidence, version.platform) if str(one.value) == fact.value]
        is_unfit = all(version.kind in place.unfit for place in places)
        if fact.place:
            is_rivalled = any(not evidence.is_in_doubt(name, value) for value in given)
            if is_rivalled or (places and is_unfit):
                yield UnsupportedValue(name, fact.value, given, NoticeText(evidence).quote(fact.place))
        # Where nothing was found, a value may stand under a label that is merely unknown.
        elif given or is_unfit:
            yield UnsupportedValue(name, fact.value, given, Quote.of(places[0].span) if places else None)


def _mentions(name: Field, evidence: Evidence, platform: str) -> list[Mention]:
    subject, *lines = evidence.cells()
    cells = tuple(cell for cell in (*lines, subject) if cell.may_give_values)
    match name:
        case Field.AMOUNT:
            return amount_mentions(cells)
        case Field.LAST4:
            return account_mentions(cells, parties_of(Item(cells), platform, evidence.sender), platform)
        case Field.RETURN_CODE:
            return code_mentions(cells)
        case Field.RESPOND_BY:
            return [_as_deadline(day, evidence.sent_on) for cell in cells for day in days_in(cell, evidence.sent_on)]
        case _:
            return []


def _as_deadline(day: Sourced, sent_on: date | None) -> Mention:
    """A day before the notice was sent is when something happened."""
    is_past = sent_on is not None and isinstance(day.value, Day) and day.value.date < sent_on
    return Mention(Field.RESPOND_BY, day.value, day.span, Rank.STATEMENT, unfit=ANY_KIND if is_past else frozenset())
