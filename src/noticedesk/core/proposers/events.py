"""An event. It names its kind and its values, so it needs neither the rules, a profile nor a model."""

from collections.abc import Iterator

from noticedesk.core.catalog import RETURNS, Field, Kind
from noticedesk.core.event import MERCHANT_LABEL, TYPE_LABEL, VALUE_LABELS, Event
from noticedesk.core.notice import Cell, Span
from noticedesk.core.proposal import ANY_KIND, Clue, Mention, Objection, Proposal, Proposer, Question
from noticedesk.core.ranking import Rank
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.return_codes import DRAFTABLE, customer_kind
from noticedesk.core.values import ReturnCode

_NOT_UNAUTHORIZED = Refusal(Reason.CONFLICT, "The event calls the payment unauthorized, and its return code does not.")
_NO_RETURN = Refusal(Reason.CONFLICT, "The event tells of a review, and yet gives a return code.")


def propose(question: Question, event: Event) -> Proposal:
    lines = {cell.label: Span.whole(cell) for cell in question.item.cells}
    code = stated if isinstance(stated := event.values.get(Field.RETURN_CODE), ReturnCode) else None
    # A source need not know which codes make a payment unauthorized, and so its letter sensitive.
    kinds = frozenset(customer_kind(code) if kind is Kind.CUSTOMER_PAYMENT else kind for kind in event.kinds)
    type_line = lines[TYPE_LABEL].cell
    return Proposal(
        Proposer.FORMAT,
        clues=(Clue(kinds, Rank.RECORD, type_line),),
        mentions=tuple(
            Mention(name, value, lines[VALUE_LABELS[name]], Rank.RECORD, fits=ANY_KIND)
            for name, value in event.values.items()
        ),
        objections=tuple(_objections(event, code, type_line)),
        merchant=lines.get(MERCHANT_LABEL),
    )


def _objections(event: Event, code: ReturnCode | None, line: Cell) -> Iterator[Objection]:
    if event.objection:
        yield Objection(event.objection, line)
    if code and event.kinds.isdisjoint(RETURNS):
        yield Objection(_NO_RETURN, line)
    if code in DRAFTABLE and Kind.CUSTOMER_UNAUTHORIZED in event.kinds - {customer_kind(code)}:
        yield Objection(_NOT_UNAUTHORIZED, line)
