"""A notice together with its right answer."""

import hashlib
from dataclasses import dataclass, replace
from email.parser import BytesHeaderParser
from functools import cached_property

from pydantic import BaseModel, ConfigDict

from noticedesk.core.admission.sender import Trust, from_its_author
from noticedesk.core.catalog import RETURNS, Field, Kind
from noticedesk.core.notice import Item, Notice
from noticedesk.core.reading.events.notice import is_event
from noticedesk.core.reading.forwards import is_called_a_forward
from noticedesk.core.reading.headers import envelope_of
from noticedesk.core.reading.message import read
from noticedesk.core.reasons import Outcome, Reason

SUFFIXES = (".eml", ".event")  # An event's is not .json, which the answer beside it has.


def suffix_for(message: bytes) -> str:
    return SUFFIXES[is_event(message)]


class Expected(BaseModel):
    """What must come of one payment: a template with its values, or any of the reasons."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    outcome: Outcome
    template: Kind | None = None
    own_kind: str | None = None  # The desk's own, which is like `template`.
    fields: dict[Field, str] = {}
    lacks: list[Field] = []  # What the letter needs and the notice does not give. A record or a person supplies it.
    reasons: list[Reason] = []

    @property
    def kind_name(self) -> str | None:
        return self.own_kind or self.template

    @property
    def omits(self) -> frozenset[Field]:
        """What this answer to a return does without: the last four, or a code for its reason."""
        if self.template not in RETURNS:
            return frozenset()
        is_worded = self.fields.get(Field.RETURN_CODE, "").islower()
        return frozenset({Field.LAST4} - {*self.fields, *self.lacks} | ({Field.RETURN_CODE} if is_worded else set()))


class Labels(BaseModel):
    """The JSON file beside a fixture's message."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    synthetic: bool = True
    platform: str = "Fieldstone"  # The platform to which the notice was sent.
    layout: str = ""
    about: str = ""
    items: list[Expected]
    secrets: list[str] = []
    stand_ins: list[str] = []  # The words and numbers that scrubbing made up, in lower case.
    stated_rows: list[int] = []  # The rows of a report, from 1, whose answers a person gave and not the pipeline.


@dataclass(frozen=True)
class Fixture:
    name: str
    message: bytes
    labels: Labels
    trust: Trust | None = None  # The desk's, by which a notice that came through a group is its poster's.

    @cached_property
    def digest(self) -> str:
        """Names it in a link, as files in two subfolders may have one name."""
        return hashlib.sha256(ascii(self.name).encode() + self.message).hexdigest()[:16]

    @property
    def suffix(self) -> str:
        return suffix_for(self.message)

    @cached_property
    def notice(self) -> Notice:
        notice = read(self.message)
        if self.trust is None:
            return notice
        envelopes, items = zip(
            *(from_its_author(notice.envelope, item, self.trust) for item in notice.items), strict=True
        )
        return replace(notice, envelope=envelopes[0], items=items)

    @property
    def sender(self) -> str | None:
        """Of mail that came through a group, whoever posted it."""
        return self.notice.envelope.poster or self.notice.envelope.sender

    def is_from(self, sender: str | None) -> bool:
        """Reads no more than the headers of another listed sender's message."""
        return self._listed_sender in (None, sender) and self.sender == sender

    @cached_property
    def _listed_sender(self) -> str | None:
        envelope = envelope_of(BytesHeaderParser().parsebytes(self.message.partition(b"\n\n")[0]))
        is_listed = self.trust is not None and envelope.sender in self.trust.senders - self.trust.groups
        return envelope.sender if is_listed and not is_called_a_forward(envelope.subject) else None

    @property
    def payments(self) -> list[tuple[Item, Expected]]:
        """Each payment with its answer. None when their numbers differ, as there is no telling which is whose."""
        items, answers = self.notice.items, self.labels.items
        return list(zip(items, answers, strict=True)) if len(items) == len(answers) else []
