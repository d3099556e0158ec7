"""From the pipeline's result to the evidence that a case keeps."""

from collections.abc import Iterator

import regex

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.names import party_label
from noticedesk.core.cases.evidence import Evidence, Found, Quote, StoredDoubt
from noticedesk.core.cases.payer_addresses import payer_addresses_in
from noticedesk.core.catalog import RETURNS, Field
from noticedesk.core.clauses import cues, statement_of
from noticedesk.core.decide.doubt import Doubt
from noticedesk.core.facts import Sourced
from noticedesk.core.guard.terms import Term, denied
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.proposal import Proposer
from noticedesk.core.reasons import Reason
from noticedesk.core.result import Result
from noticedesk.core.vocabulary import mentions, plain

_MOST_AMOUNTS = 20
_MOST_RIVALS = 20
_REFERENCE_KINDS = ("processor_id", "ticket_number", "trace_number")
_JOINED_WORDS = regex.compile(r"[a-z]+(?:[_.-][a-z]+)+|[A-Z]+(?:[_.-][A-Z]+)+")


def evidence_of(result: Result) -> Evidence:
    terms = sorted(result.terms or (), key=lambda term: (term.kind, term.text))
    own = [cell for cell in result.item.cells if cell.may_give_values]
    shown = [cell for cell in result.item.all_cells if cell.zone is not Zone.SUBJECT]
    event = result.item.event
    references = list(event.references) if event else [term.text for term in terms if _is_reference(term, own)]
    references += [result.from_record.reference] if result.from_record else []
    return Evidence(
        sender=result.envelope.sender,
        subject=result.envelope.subject,
        sent_on=result.envelope.sent_on,
        lines=tuple(cell.line for cell in shown),
        label_lengths=tuple(len(cell.label) for cell in shown),
        memo_lines=tuple(at for at, cell in enumerate(shown, 1) if cell.zone is Zone.MEMO),
        row_start=1 + sum(cell.zone is not Zone.SUBJECT for cell in result.item.context)
        if result.item.is_row
        else None,
        found={name: _found(fact) for name, fact in result.facts.items()},
        merchant=Quote.of(result.merchant) if result.merchant else None,
        merchant_is_labelled=result.merchant is not None and party_label(result.merchant.cell) == "merchant",
        other_amounts=_other_amounts(result),
        discarded=result.discarded,
        candidates=result.candidates,
        chosen_by=_chosen_by(result),
        rivals={name: tuple(map(_found, rivals[:_MOST_RIVALS])) for name, rivals in result.rivals.items()},
        missing=result.missing,
        doubts=tuple(map(_stored, _doubts(result))),
        withheld=result.withheld,
        remarks=result.remarks,
        denylist=None if result.terms is None else tuple(term for term in terms if denied([term])),
        payer_addresses=tuple(dict.fromkeys(payer_addresses_in(result.item.all_cells, terms))),
        references=tuple(dict.fromkeys(references)),
        is_correction=not event and any(map(_corrects, result.item.all_cells)),
    )


def _found(fact: Sourced) -> Found:
    return Found(value=str(fact.value), quote=Quote.of(fact.span), found_by=fact.found_by)


def _chosen_by(result: Result) -> tuple[str, ...]:
    """The records know whose account it was, and nothing about a review."""
    is_review = result.kind is not None and result.kind not in RETURNS
    return tuple(str(source) for source in result.chosen_by if not (is_review and source is Proposer.RECORDS))


def _doubts(result: Result) -> Iterator[Doubt]:
    """The reader's own doubt comes first. Where it set one line apart, that line raised it."""
    fault, cells = result.item.fault, result.item.cells
    if fault and fault.reason is Reason.UNSURE:
        yield Doubt(fault, cell=cells[0] if len(cells) == 1 else None)
    yield from (doubt for doubt in result.doubts if doubt.refusal.reason is not Reason.NOT_A_NOTICE)


def _stored(doubt: Doubt) -> StoredDoubt:
    return StoredDoubt(
        explanation=doubt.refusal.explanation,
        source=str(doubt.source or ""),
        line=doubt.cell.line if doubt.cell else "",
        fields=doubt.fields,
    )


def _other_amounts(result: Result) -> tuple[Found, ...]:
    own = result.facts.get(Field.AMOUNT)
    others = {
        figure.money: Found(value=str(figure.money), quote=Quote.of(figure.span))
        for cell in result.item.cells
        for figure in amounts_in(cell)
        if own is None or figure.money != own.value
    }
    return tuple(others.values())[:_MOST_AMOUNTS]


def _is_reference(term: Term, cells: list[Cell]) -> bool:
    """A merchant's or a batch's id stands on many payments, so it links none. Nor does a status like `rfi_issued`."""
    if term.kind not in _REFERENCE_KINDS or _JOINED_WORDS.fullmatch(term.text):
        return False
    return any(
        not mentions("corrections.shared_id", f"{cell.key} {plain(cell.text[: cell.text.index(term.text)][-20:])}")
        for cell in cells
        if term.text in cell.text
    )


def _corrects(cell: Cell) -> bool:
    statement = statement_of(cell)
    return cell.is_current and any(
        cue.is_asserted for name in ("corrections.corrects", "events.retracted") for cue in cues(name, statement)
    )
