"""What a program with an API token may do at a desk."""

from dataclasses import dataclass
from enum import StrEnum

from noticedesk.core.cases.people import Person, Right


class Scope(StrEnum):
    INTAKE = "intake"
    READ = "read"


@dataclass(frozen=True)
class TokenHolder(Person):
    """A program, on record as "acme (token 3)". It has no role, so every service that changes a case refuses it."""

    scope: Scope
    sources: frozenset[str]  # Events' sources and From addresses, in lower case. A read token has none.

    def may(self, right: Right) -> bool:
        return right is Right.READ and self.scope is Scope.READ

    def posts_for(self, source: str) -> bool:
        return source.lower() in self.sources
