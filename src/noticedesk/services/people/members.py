"""Who works at a desk, and in which roles."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import regex
from sqlalchemy import Select, select

from noticedesk.core.cases.people import SYSTEM, Person, Right, Role
from noticedesk.core.cases.states import UNFINISHED_LANES, State
from noticedesk.services.access import RejectedError, require
from noticedesk.services.desk import Desk
from noticedesk.services.people.accounts import Accounts
from noticedesk.services.review.next_state import undo_approval
from noticedesk.store.audit import Action, record
from noticedesk.store.shared_tables import Account
from noticedesk.store.tables import Approval, Case, Membership
from noticedesk.store.transaction import Transaction

_NAME = regex.compile(r"[a-z0-9][a-z0-9._+'@-]{0,99}")
_NOT_OURS_ALONE = "That person also works at another desk. Use `noticedesk people` on the server."


@dataclass(frozen=True)
class WaitingLetter:
    """Approved, and not gone yet."""

    case: Case
    recipient: str


def person_at(desk: Desk, name: str) -> Person | None:
    """`name` is the one that they sign in with."""
    with desk.store.reading() as tx:
        membership = _membership(tx, name)
    return _person(membership) if membership else None


def member(desk: Desk, name: str) -> Person:
    with desk.store.reading() as tx:
        return _person(_required(tx, name))


def staff(desk: Desk, admin: Person) -> dict[str, Person]:
    """By the name that they sign in with."""
    require(desk, admin, Right.MANAGE)
    with desk.store.reading() as tx:
        return {each.person: _person(each) for each in tx.all(_memberships().order_by(Membership.person))}


def reviewers(tx: Transaction) -> list[str]:
    """Those who may work on cases, by their names on record."""
    people = map(_person, tx.all(_memberships().order_by(Membership.person)))
    return [person.name for person in people if person.may(Right.REVIEW)]


def account_name(typed: str) -> str:
    name = typed.strip().lower()
    if not _NAME.fullmatch(name) or name == SYSTEM:
        raise RejectedError("Give an email address, or a short name with no spaces.", "name")
    return name


def add(
    desk: Desk, admin: Person, accounts: Accounts, name: str, roles: Iterable[Role], desk_names: Iterable[str]
) -> bool:
    """Whether they are a new person, as anyone is who works at none of the desks, whoever had the name before."""
    require(desk, admin, Right.MANAGE)
    is_new = not _desks_of(desk, name, desk_names)
    if is_new and not accounts.ensure(name):
        accounts.pass_on(name)
    set_roles(desk, admin, name, roles)
    return is_new


def set_roles(desk: Desk, admin: Person, name: str, roles: Iterable[Role]) -> None:
    require(desk, admin, Right.MANAGE)
    if not (listed := ",".join(sorted(set(roles)))):
        raise RejectedError("Choose at least one role.", "roles")
    with desk.store.writing(admin.name) as tx:
        membership = tx.get(Membership, name) or tx.add(Membership(person=name, roles=listed))
        membership.roles = listed
        membership.generation = tx.first(select(Account.generation).where(Account.name == name))
        person = _require_another(admin, membership)
        record(tx, Action.ROLES_SET, person=person.name, roles=listed)
        if not person.may(Right.REVIEW):
            _unassign(tx, person)


def waiting_letters(desk: Desk, admin: Person, name: str) -> list[WaitingLetter]:
    """Those that the person approved."""
    require(desk, admin, Right.MANAGE)
    with desk.store.reading() as tx:
        return _waiting_letters(tx, _require_another(admin, _required(tx, name)))


def remove(
    desk: Desk, admin: Person, accounts: Accounts, name: str, desk_names: Iterable[str], *, stops_letters: bool = False
) -> list[WaitingLetter]:
    """Gives their letters that were waiting. With no desk left, their account is closed."""
    require(desk, admin, Right.MANAGE)
    with desk.store.writing(admin.name) as tx:
        membership = _required(tx, name)
        person = _require_another(admin, membership)
        letters = _waiting_letters(tx, person)
        tx.session.delete(membership)
        record(tx, Action.REMOVED, person=person.name)
        for letter in letters if stops_letters else ():
            if letter.case.state is State.APPROVED:  # Else it was undone with the rest of its grouped letter.
                undo_approval(tx, letter.case)
        _unassign(tx, person)
    if not _desks_of(desk, name, desk_names):
        accounts.close(name)
    return letters


def works_elsewhere(desk: Desk, name: str, desk_names: Iterable[str]) -> bool:
    return bool(_desks_of(desk, name, desk_names) - {desk.name})


def require_own(desk: Desk, name: str, desk_names: Iterable[str]) -> None:
    """An admin who could set the password of someone at another desk could get into it, even while it is off."""
    if works_elsewhere(desk, name, desk_names):
        raise RejectedError(_NOT_OURS_ALONE, "name")


def _desks_of(desk: Desk, name: str, desk_names: Iterable[str]) -> set[str]:
    def works_at(other: str) -> bool:
        with replace(desk.store, desk_id=other).reading() as tx:
            return _membership(tx, name) is not None

    return set(filter(works_at, {desk.name, *desk_names}))


def _memberships() -> Select[Membership]:
    """A desk that was out of the settings may still list an earlier holder of a name. Their roles do not pass on."""
    is_same = Account.generation.is_not_distinct_from(Membership.generation)
    return select(Membership).outerjoin(Account, Account.name == Membership.person).where(is_same)


def _membership(tx: Transaction, name: str) -> Membership | None:
    return tx.first(_memberships().where(Membership.person == name))


def _required(tx: Transaction, name: str) -> Membership:
    if (membership := _membership(tx, name)) is None:
        raise RejectedError(f"{name} does not work at this desk.")
    return membership


def _require_another(admin: Person, membership: Membership) -> Person:
    if (person := _person(membership)).name == admin.name:
        raise RejectedError("Another admin has to change your roles.")
    return person


def _unassign(tx: Transaction, person: Person) -> None:
    """Their finished cases too, as a bounce, a reply or an Undo brings one back."""
    for case in tx.all(select(Case).where(Case.taken_by == person.name)):
        case.taken_by = None
        if case.lane in UNFINISHED_LANES:
            record(tx, Action.UNASSIGNED, case)


def _waiting_letters(tx: Transaction, person: Person) -> list[WaitingLetter]:
    approved = (
        select(Case, Approval).join(Approval, Approval.id == Case.approval_id).where(Case.state == State.APPROVED)
    )
    rows = tx.session.execute(approved.where(Approval.approved_by == person.name).order_by(Case.id))
    return [WaitingLetter(case, approval.addressing.recipient) for case, approval in rows]


def _person(membership: Membership) -> Person:
    """The second person to be called tess is on record as "tess (2)", which no account can be named."""
    name = f"{membership.person} ({membership.generation})" if membership.generation else membership.person
    return Person(name, membership.desk_id, frozenset(map(Role, membership.roles.split(","))))
