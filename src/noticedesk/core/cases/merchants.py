"""Which merchant a case is about, as far as its notice tells. For a letter, `merchant_match` is stricter."""

from dataclasses import dataclass
from typing import Self

import regex

from noticedesk.core.candidates.names import name_stem, same_name
from noticedesk.core.cases.domains import organisation_of
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.event import source_of
from noticedesk.core.notice import Zone

_LABELLED_ID = regex.compile(
    r"(?i)\b(?:(?:sub-?)?merchant[ _]?(?:id\b|number\b|no\b\.?|#)|mid\b(?!-))[ :#]{0,4}"
    r"((?=[\w-]{0,40}[0-9])\w[\w-]{2,63})"
)


@dataclass(frozen=True)
class Merchant:
    name: str
    ids: tuple[str, ...]  # The processor's.
    processor: str

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        name = evidence.merchant.text if evidence.merchant else ""
        return cls(name, _ids(evidence), processor_of(evidence.sender))

    @property
    def keys(self) -> list[tuple[str, ...]]:
        """Two that are the same share one of these in the index."""
        by_name = [("merchant", stem)] if (stem := name_stem(self.name)) else []
        return [*by_name, *(("merchant", self.processor, text) for text in self.ids)]

    def is_same(self, other: "Merchant") -> bool:
        """One processor's ids tell apart two merchants of one name, and hold through a change of name."""
        if self.ids and other.ids and self.processor == other.processor:
            return not set(self.ids).isdisjoint(other.ids)
        return same_name(self.name, other.name)


def processor_of(sender: str | None) -> str:
    """Its domain, as one processor writes from several addresses and subdomains. Of an event, its source."""
    return source_of(sender) or organisation_of((sender or "").partition("@")[2])


def _ids(evidence: Evidence) -> tuple[str, ...]:
    """These are shown in full, so digits alone must be labelled as the id: else they may be the merchant's account."""
    if evidence.is_of_an_event:
        return evidence.identifiers.merchant_ids
    lines = [cell.line for cell in evidence.cells()[evidence.row_start or 0 :] if cell.zone is not Zone.MEMO]
    labelled = [text for line in lines for text in _LABELLED_ID.findall(line)]
    beside_the_name = (text for text in evidence.identifiers.merchant_ids if text not in evidence.references)
    return tuple(dict.fromkeys(labelled or (text for text in beside_the_name if regex.match(r"[A-Za-z]+[_-]", text))))
