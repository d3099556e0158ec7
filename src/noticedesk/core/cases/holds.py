"""Why a case waits for a person to look at it, whatever its letter is like."""

from enum import StrEnum


class Hold(StrEnum):
    POSSIBLE_DUPLICATE = "possible_duplicate"
    SUPERSEDED = "superseded"
    FOLLOW_UP = "follow_up"
    REDRAFTED = "redrafted"
    REOPENED = "reopened"
    CHANGED = "changed"
    OUTDATED = "outdated"
    NOT_DELIVERED = "not_delivered"
    BOUNCED = "bounced"
    MAY_HAVE_BEEN_SENT = "may_have_been_sent"
    MAY_BE_ANSWERED = "may_be_answered"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]

    @property
    def account_review_explanation(self) -> str:
        return _OF_ACCOUNT_REVIEWS.get(self, self.explanation)


BY_A_LINK = (Hold.SUPERSEDED, Hold.FOLLOW_UP, Hold.POSSIBLE_DUPLICATE)  # The most serious first.

_EXPLANATIONS = {
    Hold.POSSIBLE_DUPLICATE: "Another case tells of a payment just like it. This may be a repeat, or a real retry.",
    Hold.SUPERSEDED: "A later message may correct this notice, take it back or give a later outcome. "
    "Read it before this letter goes.",
    Hold.FOLLOW_UP: "This message may change what an earlier notice said about the payment.",
    Hold.REDRAFTED: "The notice was read again. Look at what changed.",
    Hold.REOPENED: "The case was closed, and has been opened again.",
    Hold.CHANGED: "The letter, its template or the desk's settings changed, so any approval is void. Read it again.",
    Hold.OUTDATED: "While the letter waited to go, its deadline passed, its address bounced, or the records changed or "
    "could not be read. It was not sent.",
    Hold.NOT_DELIVERED: "The letter was not delivered. Check the address before you send it again.",
    Hold.BOUNCED: "The letter bounced. Check the address before you send it again.",
    Hold.MAY_HAVE_BEEN_SENT: "The database was restored or started anew after this notice came, so a letter may have "
    "gone that is not on record. Look in the mail server's log or sent items.",
    Hold.MAY_BE_ANSWERED: "The merchant has replied, or the case of the first letter has had other news. Read that "
    "case before this reminder goes.",
}
_OF_ACCOUNT_REVIEWS = {
    Hold.POSSIBLE_DUPLICATE: "Another case says the same of this merchant's payouts. This may be a repeat, or it may "
    "have happened again.",
    Hold.SUPERSEDED: "A later notice seems to change the state of this merchant's payouts. "
    "The letter was withdrawn; make sure that both are about the same merchant.",
    Hold.FOLLOW_UP: "This notice seems to change what an earlier one said about the merchant's payouts.",
}
