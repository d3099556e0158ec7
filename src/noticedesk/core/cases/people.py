"""Who may do what at a desk."""

from dataclasses import dataclass
from enum import Enum, StrEnum

SYSTEM = "noticedesk"  # The actor of whatever no person did.


class Role(StrEnum):
    REVIEWER = "reviewer"
    SUPERVISOR = "supervisor"
    AUDITOR = "auditor"
    ADMIN = "admin"


class Right(Enum):
    """Each is worded to follow "you may"."""

    READ = "read cases"
    REVIEW = "work on cases"
    SUPERVISE = "decide what needs a supervisor"
    AUDIT = "see compliance records"
    DENY = "keep the desk's denylist"
    PAUSE = "pause or resume the desk"
    MANAGE = "manage people"
    REVOKE = "see and revoke API tokens"


_RIGHTS = {
    Role.REVIEWER: {Right.READ, Right.REVIEW},
    Role.SUPERVISOR: {Right.READ, Right.REVIEW, Right.SUPERVISE, Right.DENY, Right.PAUSE, Right.REVOKE},
    Role.AUDITOR: {Right.READ, Right.AUDIT, Right.DENY},
    Role.ADMIN: {Right.PAUSE, Right.MANAGE, Right.REVOKE},
}


@dataclass(frozen=True)
class Person:
    """Someone with their roles at one desk."""

    name: str  # As they are on record, which no one else ever is.
    desk: str
    roles: frozenset[Role]

    def may(self, right: Right) -> bool:
        return any(right in _RIGHTS[role] for role in self.roles)


def roles_with(right: Right) -> list[Role]:
    return [role for role, rights in _RIGHTS.items() if right in rights]
