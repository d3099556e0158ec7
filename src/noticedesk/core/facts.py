"""Values together with where they came from."""

from dataclasses import dataclass

from noticedesk.core.catalog import Field
from noticedesk.core.notice import Span
from noticedesk.core.values import Value


@dataclass(frozen=True)
class Sourced:
    """A value that stands in the notice."""

    value: Value
    span: Span
    found_by: tuple[str, ...] = ()  # The proposers that give it as the payment's.


@dataclass(frozen=True)
class Discarded:
    """A value that the model gave and the notice does not support."""

    field: Field
    value: str
    why: str

    def without_value(self) -> dict[str, str]:
        """For programs, which might take the value for a true one."""
        return {"field": str(self.field), "why": self.why}


@dataclass(frozen=True)
class FromRecord:
    """Values that the notice lacks, taken from the one record with the payment's reference."""

    source: str  # The name of the records, such as "payments ledger".
    reference: str
    merchant: str
    values: dict[Field, Value]


Facts = dict[Field, Sourced]
