"""A model's answer as a proposal. A value counts only where it stands in the notice."""

from contextlib import suppress

from noticedesk.core.candidates.names import names_in, same_name
from noticedesk.core.candidates.search import candidates
from noticedesk.core.catalog import CUSTOMER_RETURNS, PARSERS, Field, Kind
from noticedesk.core.facts import Discarded, Sourced
from noticedesk.core.notice import Span, Zone
from noticedesk.core.proposal import (
    ANY_KIND,
    NO_NOTICE,
    Choice,
    Clue,
    Mention,
    Objection,
    Proposal,
    Proposer,
    Question,
)
from noticedesk.core.proposers.answer import REFUSALS, Answer
from noticedesk.core.ranking import Rank, rank_of
from noticedesk.core.reasons import Reason, Refusal

_CHOSE_ANOTHER = Refusal(Reason.UNSURE, "The model chose another letter than the notice points to.")


def propose(question: Question, answer: Answer, *, needs_second_reading: bool = False) -> Proposal:
    likeliest = _choices(question, answer)
    allows = frozenset(likeliest) | (frozenset() if CUSTOMER_RETURNS.isdisjoint(likeliest) else CUSTOMER_RETURNS)
    clues, objections = [], []
    if answer.template_id in REFUSALS and answer.template_id != NO_NOTICE:
        reason = Reason(answer.template_id)
        objections.append(Objection(Refusal(reason, REFUSALS[reason])))
    elif needs_second_reading and allows != {NO_NOTICE}:
        objections.append(Objection(_CHOSE_ANOTHER, against=ANY_KIND - allows))
    else:
        clues.append(Clue(allows, Rank.STATEMENT))

    given = {name: text for name, text in answer.fields.items() if text}
    name = given.pop(Field.MERCHANT_NAME, None)
    given.pop(Field.DOCUMENTS, None)  # The rules take them from our own list, by the words of the request.
    merchant = _place_of_name(question, name) if name else None
    places = {field: places_of_value(question, field, text) for field, text in given.items()}
    unfound = {field: text for field, text in given.items() if not places[field]}
    unfound |= {Field.MERCHANT_NAME: name} if name and not merchant else {}
    return Proposal(
        Proposer.MODEL,
        clues=tuple(clues),
        mentions=tuple(
            Mention(field, found.value, found.span, rank_of(found.span.cell), fits)
            for field, some in places.items()
            for fits in [frozenset[Kind]() if field in answer.guessed else ANY_KIND]
            for found in some
        ),
        objections=tuple(objections),
        merchant=merchant,
        likeliest=likeliest,
        discarded=tuple(Discarded(field, text, "it does not stand in the notice") for field, text in unfound.items()),
    )


def places_of_value(question: Question, name: Field, text: str) -> list[Sourced]:
    """Where a value, in its plain form, stands in the payment's own cells."""
    with suppress(ValueError):
        value = PARSERS[name](text)
        return [one for one in candidates(name, question.item.cells, question.envelope.sent_on) if one.value == value]
    return []


def _choices(question: Question, answer: Answer) -> tuple[Choice, ...]:
    kinds: dict[str, Choice] = {**question.kinds_by_id, NO_NOTICE: NO_NOTICE}
    return tuple(kinds[name] for name in (answer.template_id, *answer.also_possible) if name in kinds)


def _place_of_name(question: Question, name: str) -> Span | None:
    cells = (cell for cell in question.item.all_cells if cell.zone is not Zone.MEMO)
    spans = [span for cell in cells for span in names_in(cell) if same_name(span.text, name)]
    return max(spans, key=lambda span: (span.text == name, bool(span.cell.label)), default=None)
