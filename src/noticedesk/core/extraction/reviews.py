"""Where a review stands, as code reads it."""

from datetime import date

from noticedesk.core.clauses import Cue, cues, statement_of, states
from noticedesk.core.extraction.requests import asks_for_documents, deadlines
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.policy import REVIEWS, Kind
from noticedesk.core.vocabulary import ends_with, mentions, starts_with

_DECISIONS = frozenset({Kind.RELEASED, Kind.DECLINED})


def review_kinds(cells: list[Cell], sent_on: date | None) -> frozenset[Kind]:
    """The stages that the newest message supports; none when it tells of no review. `cells` have roles for names."""
    if not any(
        mentions("events.review", statement_of(cell)) for cell in cells if cell.zone not in (Zone.ASIDE, Zone.MEMO)
    ):
        return frozenset()
    body = [cell for cell in cells if cell.zone is Zone.BODY and _may_tell(cell)]
    # A reply keeps the subject of the first message, whatever has happened since.
    subject = [cell for cell in cells if cell.zone is Zone.SUBJECT]
    is_reply = any(cell.zone is Zone.QUOTED for cell in cells) or any("re:" in cell.text.lower() for cell in subject)
    stages = _stages(body, sent_on)
    if is_reply:
        return stages
    announced = _stages(subject, sent_on) & (_DECISIONS | {Kind.DOCUMENTS_REQUESTED})
    if len(announced) == 1 and not stages & _DECISIONS:
        return stages | announced
    return stages


def _may_tell(cell: Cell) -> bool:
    """A risk note or a limit may say "declined" or "approved" of something else."""
    is_status = mentions("labels.status", cell.key)
    return is_status or not (mentions("labels.risk", cell.key) or mentions("labels.other_amount", cell.key))


def _stages(cells: list[Cell], sent_on: date | None) -> frozenset[Kind]:
    statements = [statement_of(cell) for cell in cells]

    def says(name: str) -> bool:
        return any(states(f"events.{name}", statement) for statement in statements)

    decided = {kind for statement in statements for kind in _decisions(statement)}
    asks = any(map(asks_for_documents, cells))
    if not decided and says("hold_ended"):
        decided = {Kind.RELEASED}
    if decided:
        return frozenset(
            decided | ({Kind.DOCUMENTS_REQUESTED} if asks else {Kind.OPENED} if says("still_held") else set())
        )
    needs_nothing = any(
        not (cue.is_recalled or cue.is_supposed)
        for statement in statements
        for cue in cues("events.nothing_needed", statement)
    )
    if asks:
        return frozenset({Kind.DOCUMENTS_REQUESTED})
    if says("concluded"):
        return _DECISIONS
    if not (says("held") or says("still_held")):
        return frozenset()
    # A hold is the weakest sign: every later stage mentions it too. Any hint of a request leaves the stage open.
    hints = deadlines(tuple(cells), sent_on) or any(mentions("terms.documents", _prose(cell)) for cell in cells)
    return frozenset({Kind.OPENED} if needs_nothing or not hints else REVIEWS - _DECISIONS)


def _prose(cell: Cell) -> str:
    return "" if cell.label and len(cell.text.split()) < 4 else statement_of(cell)


def _decisions(statement: str) -> set[Kind]:
    kinds = set()
    for cue in filter(_is_settled, cues("events.released", statement)):
        if cue.is_negated:
            # "Will not be released" is a decision; "has not been released yet" is none.
            if mentions("events.never_will", cue.before + cue.words) and not mentions("events.for_now", statement):
                kinds.add(Kind.DECLINED)
        elif starts_with("events.released_to_payer", cue.after):
            kinds.add(Kind.DECLINED)
        elif not (ends_with("events.infinitive", cue.before) and not mentions("events.resolved_to", cue.before)):
            kinds.add(Kind.RELEASED)
    for cue in filter(_is_settled, cues("events.declined", statement)):
        if not cue.is_negated and not (
            ends_with("events.infinitive", cue.before) and not mentions("events.resolved_to", cue.before)
        ):
            kinds.add(Kind.DECLINED)
    return kinds


def _is_settled(cue: Cue) -> bool:
    about_something_else = ends_with("events.other_subject", cue.before) or starts_with(
        "events.other_object", cue.after
    )
    return not (cue.is_open or cue.is_recalled or about_something_else)
