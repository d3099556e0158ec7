"""Values together with where they came from."""

from dataclasses import dataclass

from noticedesk.core.notice import Span
from noticedesk.core.policy import Field
from noticedesk.core.values import Value


@dataclass(frozen=True)
class Sourced:
    """A value that stands in the notice under a fitting label."""

    value: Value
    span: Span


@dataclass(frozen=True)
class Discarded:
    """A value that the model gave and the notice does not support."""

    field: Field
    value: str
    why: str


Facts = dict[Field, Sourced]
