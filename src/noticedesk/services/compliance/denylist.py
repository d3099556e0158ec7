"""Viewing denylists and changing the desk's own, and what a change does to the letters that are not sent yet."""

from collections.abc import Iterator

from sqlalchemy import select

from noticedesk.core.cases.composing import composed
from noticedesk.core.cases.form_input import typed_text
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import UNSENT, State
from noticedesk.core.guard.denylist import DeskTerms, key_of
from noticedesk.core.guard.folding import Folded
from noticedesk.core.guard.scan import Guard
from noticedesk.core.guard.terms import Term
from noticedesk.core.letters.wordings import wordings_of
from noticedesk.services.access import NotFoundError, RejectedError, case_numbered, parse_input, require
from noticedesk.services.desk import Desk
from noticedesk.services.review.next_state import advance
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, version_of, withdraw
from noticedesk.store.denylist import DeskTerm, terms_of
from noticedesk.store.tables import Case, StoredVersion
from noticedesk.store.transaction import Transaction

LONGEST_TERM = 100
MOST_TERMS = 1000
_WAITING = UNSENT - {State.BOUNCED}  # A bounced letter is checked when it is approved again.


class InTemplatesError(RejectedError):
    def __init__(self, templates: list[str]) -> None:
        super().__init__(
            f"This term appears in the wording of {', '.join(templates)}. "
            "Every letter that has it would be stopped, until the template is reworded or the term is removed."
        )


def terms(desk: Desk, person: Person) -> list[DeskTerm]:
    require(desk, person, Right.DENY)
    with desk.store.reading() as tx:
        return sorted(terms_of(tx), key=lambda term: term.text.casefold())


def terms_of_case(desk: Desk, person: Person, case_id: int) -> tuple[Term, ...]:
    """The case's own denylist, from its notice. Its terms must not get out, so each viewing is on record."""
    require(desk, person, Right.AUDIT)
    with desk.store.writing(person.name) as tx:
        case = case_numbered(tx, case_id)
        record(tx, Action.SAW_DENYLIST, case)
        return (evidence.denylist or ()) if (evidence := case.evidence) else ()


def add(desk: Desk, person: Person, typed: str, *, despite_templates: bool = False) -> list[int]:
    """Gives the cases whose letters it stopped."""
    require(desk, person, Right.DENY)
    text = parse_input("term", lambda: typed_text(typed, LONGEST_TERM))
    if len(key_of(text)) < 2:
        raise RejectedError("Give a word, a name or a number of at least two characters.", "term")
    with desk.store.reading() as tx:
        _check_is_new(tx, text)
    if not despite_templates and (templates := _templates_holding(desk, text)):
        raise InTemplatesError(templates)
    with desk.store.writing(person.name) as tx:
        _check_is_new(tx, text)
        record(tx, Action.TERM_ADDED, comment=text)
    return _check_letters_again(desk, text)


def remove(desk: Desk, person: Person, which: str | int) -> list[int]:
    """By its text or its entry. Gives the cases whose letters it no longer stops."""
    require(desk, person, Right.DENY)
    with desk.store.writing(person.name) as tx:
        term = next((term for term in terms_of(tx) if _is_meant(term, which)), None)
        if term is None:
            raise NotFoundError("That term is not on the denylist.")
        record(tx, Action.TERM_REMOVED, comment=term.text, added_in=term.entry)
    return _check_letters_again(desk, term.text)


def _is_meant(term: DeskTerm, which: str | int) -> bool:
    return term.entry == which if isinstance(which, int) else key_of(term.text) == key_of(which)


def _check_is_new(tx: Transaction, text: str) -> None:
    known = terms_of(tx)
    if any(_is_meant(term, text) for term in known):
        raise RejectedError("That term is on the denylist already.", "term")
    if len(known) >= MOST_TERMS:
        raise RejectedError(f"The denylist is full, with {MOST_TERMS:,} terms. Remove one first.", "term")


def _templates_holding(desk: Desk, text: str) -> list[str]:
    pipeline, term = desk.pipeline(), DeskTerms([text])
    return [one.id for one in pipeline.registry.templates if term.find(Folded(wordings_of(one, pipeline.platform)))]


def _check_letters_again(desk: Desk, text: str) -> list[int]:
    """Safe to interrupt: each letter is also checked against the list at approval and before it is sent."""
    with desk.store.reading() as tx:
        guard = desk.settings.guard().with_terms(term.text for term in terms_of(tx))
        holding = sorted(_cases_holding(tx, DeskTerms([text])))
    changed = []

    def check(tx: Transaction, case_id: int) -> None:
        if _check_again(tx, tx.one(Case, case_id), guard):
            changed.append(case_id)

    desk.store.in_short_transactions(holding, check)
    return changed


def _cases_holding(tx: Transaction, term: DeskTerms) -> Iterator[int]:
    current = select(StoredVersion).join(Case).where(Case.state.in_(_WAITING), StoredVersion.number == Case.version)
    for row in tx.session.scalars(current.execution_options(yield_per=500)):
        if (letter := row.content.letter) and term.find(Folded(letter.text)):
            yield row.case_id


def _check_again(tx: Transaction, case: Case, guard: Guard) -> bool:
    old = version_of(tx, case)
    if case.state not in _WAITING or old.letter is None:
        return False
    new = composed(old, guard, evidence.denylist if (evidence := case.evidence) else None)
    if new.open_findings == old.open_findings:
        return False
    if case.state is State.APPROVED:  # Whoever approved it has moved on, and must be told.
        withdraw(tx, case, Hold.CHANGED)
        case.alert_at = tx.now
    add_version(tx, case, new)
    advance(tx, case, new)
    return True
