"""What a review asks for, and by when."""

from collections.abc import Iterator
from datetime import date

from noticedesk.core.candidates.days import days_in
from noticedesk.core.catalog import ACCOUNT_REVIEWS, Field
from noticedesk.core.clauses import cues, statement_of
from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Cell, Span, Zone
from noticedesk.core.proposal import ANY_KIND, Mention
from noticedesk.core.ranking import Rank
from noticedesk.core.values import Day, Document, DocumentKinds
from noticedesk.core.vocabulary import ends_with, mentions, plain, starts_with

_LONGEST_LIST_ENTRY = 14  # words


def request_mentions(cells: tuple[Cell, ...], sent_on: date | None) -> list[Mention]:
    """Both rank as statements, although a request reads like advice and a deadline often like a condition."""
    documents = (
        Mention(Field.DOCUMENTS, one.value, one.span, Rank.STATEMENT, ANY_KIND) for one in requested_documents(cells)
    )
    return [*documents, *_day_mentions(cells, sent_on)]


def _day_mentions(cells: tuple[Cell, ...], sent_on: date | None) -> Iterator[Mention]:
    due = deadlines(cells, sent_on)
    # A pause may ask for nothing, and then a date in a sentence is the sender's own.
    unasked = frozenset() if any(map(asks_for_documents, cells)) else ACCOUNT_REVIEWS
    for day in (day for cell in cells if cell.zone is Zone.BODY for day in days_in(cell, sent_on)):
        unfit = frozenset() if day.span.cell.label else unasked
        if day in due:
            yield Mention(Field.RESPOND_BY, day.value, day.span, Rank.STATEMENT, ANY_KIND - unfit, unfit)
        elif unfit := ANY_KIND if ends_with("deadlines.other", plain(day.span.before())) else unfit:
            yield Mention(Field.RESPOND_BY, day.value, day.span, Rank.STATEMENT, unfit=unfit)


def asks_for_documents(cell: Cell) -> bool:
    statement = statement_of(cell)
    if mentions("labels.request", cell.key) and not mentions("labels.received", cell.key):
        names_one = mentions("terms.documents", plain(cell.text))
        if names_one and statement.startswith(cell.key) and not mentions("events.nothing_needed", statement):
            return not mentions("events.request_over", statement)
    return any(
        cue.is_asserted
        and not mentions("events.nothing_needed", cue.clause)
        and not mentions("events.request_over", f"{cue.before} ~ {cue.after}")
        and not mentions("moods.condition", cue.after if cue.is_future else "")
        for cue in cues("events.request", statement)
    )


def requested_documents(cells: tuple[Cell, ...]) -> list[Sourced]:
    """The documents of our list that a request names, itself or in the list below it."""
    named: dict[Document, Cell] = {}
    in_list = False
    for cell in (cell for cell in cells if cell.zone is Zone.BODY):
        words = plain(cell.text)
        is_entry = in_list and not cell.label and len(words.split()) <= _LONGEST_LIST_ENTRY
        asks = asks_for_documents(cell)
        in_list = is_entry or asks or (not cell.text and mentions("labels.request", cell.key))
        if (asks or is_entry) and not mentions("events.request_over", words):
            for document in Document:
                if any(not cue.is_negated for cue in cues(f"documents.{document}", words)):
                    named.setdefault(document, cell)
    return [Sourced(DocumentKinds(frozenset(named)), Span.whole(cell)) for cell in named.values()]


def deadlines(cells: tuple[Cell, ...], sent_on: date | None) -> list[Sourced]:
    """Only the newest message counts, as a quoted deadline may have been moved."""
    return [
        found
        for cell in cells
        if cell.zone is Zone.BODY
        for found in days_in(cell, sent_on)
        if _is_deadline(found.span) and isinstance(found.value, Day) and found.value.date >= (sent_on or date.min)
    ]


def _is_deadline(span: Span) -> bool:
    key, before = span.cell.key, plain(span.before())
    if mentions("labels.deadline", key) and len(before.split()) <= 4 and not any(map(str.isdigit, before)):
        return not mentions("labels.not_deadline", key) and not mentions("labels.superseded", key)
    if ends_with("deadlines.other", before):
        return False
    return ends_with("deadlines.before", before) or starts_with("deadlines.after", plain(span.after()))
