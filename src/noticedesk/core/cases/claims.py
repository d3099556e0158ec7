"""What a letter claims, and how each claim stands against the records. A stored format, as `evidence` is."""

from enum import StrEnum

from noticedesk.core.cases.evidence import Stored


class MatchStatus(StrEnum):
    MATCHES = "matches"
    CONTRADICTS = "contradicts"
    ABSENT = "absent"
    UNCHECKED = "unchecked"
    SUPPLIED = "supplied"  # The record gave this value, and still has it. That confirms nothing.


class Claim(Stored):
    what: str  # A field, "template" or "recipient".
    value: str
    standing: MatchStatus
    recorded: tuple[str, ...] = ()  # What the records have instead.
    is_in_note: bool = False


class Check(Stored):
    source: str  # The name of the records, such as "payments ledger".
    claims: tuple[Claim, ...] = ()
    do_not_contact: bool = False
    merchant: str = ""  # The records' own key for the merchant, if they leave no doubt.

    def claims_with(self, status: MatchStatus) -> list[Claim]:
        return [claim for claim in self.claims if claim.standing is status]
