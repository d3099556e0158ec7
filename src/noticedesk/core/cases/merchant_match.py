"""Whether two cases are one merchant's, so that one letter may tell of both."""

from dataclasses import dataclass
from enum import StrEnum

from noticedesk.core.candidates.names import bare_name, name_stem, same_name
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.link_keys import Key
from noticedesk.core.cases.merchants import Merchant
from noticedesk.core.cases.version import Version


class Match(StrEnum):
    BY_RECORDS = "records"
    BY_ID = "id"
    LIKE_NAME = "like_name"  # Only a person can say that they are one.
    UNRELATED = "unrelated"
    DIFFERENT = "different"  # No person can say that they are one.

    @property
    def is_sure(self) -> bool:
        return self in (Match.BY_RECORDS, Match.BY_ID)


@dataclass(frozen=True)
class Identity:
    """All that a case knows of whose it is. What it does not know is empty."""

    record: str = ""
    processor: str = ""
    ids: frozenset[str] = frozenset()  # Another processor may give the same to someone else.
    name: str = ""

    def match(self, other: "Identity") -> Match:
        """Whatever tells them apart outweighs whatever they share."""
        has_ids = bool(self.ids and other.ids and self.processor and self.processor == other.processor)
        if has_ids and self.ids != other.ids:
            return Match.DIFFERENT
        if self.record and other.record:
            return Match.BY_RECORDS if self.record == other.record else Match.DIFFERENT
        has_names = self.name and other.name
        # The id may be the platform's own, which stands on every merchant's notice.
        if has_names and not same_name(self.name, other.name):
            return Match.DIFFERENT
        return Match.BY_ID if has_ids else Match.LIKE_NAME if has_names else Match.UNRELATED

    @property
    def keys(self) -> list[Key]:
        """The surest first. Any two that match share one."""
        keys: list[Key] = [("record", self.record)] if self.record else []
        keys += [("id", self.processor, *sorted(self.ids))] if self.ids and self.processor else []
        return keys + ([("name", bare_name(self.name)), ("stem", name_stem(self.name))] if self.name else [])

    @property
    def marks(self) -> list[Key]:
        """What it knows, without the values. Two that share a mark and not its key differ in that."""
        known = {("has record",): self.record, ("has id", self.processor): self.ids, ("has name",): self.name}
        return [mark for mark, value in known.items() if value and all(mark)]


def identity_of(version: Version, evidence: Evidence) -> Identity:
    named = Merchant.of(evidence)
    return Identity(version.check.merchant if version.check else "", named.processor, frozenset(named.ids), named.name)
