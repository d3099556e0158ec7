"""Where a review stands. Every stage mentions the hold, so the hold by itself is the weakest clue."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.catalog import ACCOUNT_REVIEWS, PAYMENT_REVIEWS, REVIEWS, Field, Kind
from noticedesk.core.clauses import Cue
from noticedesk.core.notice import Zone
from noticedesk.core.proposal import ANY_CHOICE, NO_NOTICE, Choice, Clue, Mention
from noticedesk.core.proposers.rules.lines import Line
from noticedesk.core.proposers.rules.requests import asks_for_documents, deadlines
from noticedesk.core.ranking import Rank, is_listing
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, plain, starts_with

_RELEASED = frozenset({Kind.RELEASED, Kind.PAYOUTS_RESUMED})
_DECLINED = frozenset({Kind.DECLINED})
_ASKING = frozenset({Kind.DOCUMENTS_REQUESTED, Kind.PAYOUTS_PAUSED})
_OPEN = _ASKING | {Kind.OPENED}
_NO_REVIEW = ANY_CHOICE - REVIEWS


def review_clues(lines: list[Line], sent_on: date | None) -> Iterator[Clue]:
    own = [_reranked(line) for line in lines if line.is_own and line.cell.is_current and _may_tell(line)]
    deciding = [line for line in own if line.decides]
    body = [line for line in own if line.cell.zone is Zone.BODY]
    if outage := next((line for line in deciding if line.says("outage")), None):
        yield outage.clue(ANY_CHOICE - ACCOUNT_REVIEWS)
        return
    # With no word of a review, "approved" and "declined" may be an ordinary payment's.
    others = frozenset[Choice]() if any(map(_tells_of_a_review, lines)) else _NO_REVIEW
    decided = {line: kinds for line in deciding if (kinds := _decisions(line))}
    asking = [line for line in body if not is_listing(line.cell) and asks_for_documents(line.read_as)]

    for line, kinds in decided.items():
        yield line.clue(kinds | others)
    yield from (line.clue(_ASKING | others, Rank.STATEMENT) for line in asking[:1])
    for line in deciding:
        yield from (line.clue(kinds | others) for kinds in _standing(line, is_decided=bool(decided)))
    yield from _outcomes_only_spoken_of(own, frozenset().union(*decided.values()))
    if not asking:
        for line in (line for line in body if mentions("events.nothing_needed", line.words)):
            yield line.clue(ANY_CHOICE - {Kind.DOCUMENTS_REQUESTED}, Rank.STATEMENT)
    yield from _extent(deciding, frozenset() if asking else others, was_held=any(map(_was_held, lines)))
    # A field that names a review, or a sentence that tells what became of a sum, is never taken for no notice.
    for line in deciding:
        has_outcome = any(line.cues(event) for event in ("held", "released", "declined"))
        if (line.key and line.says("in_review")) or (has_outcome and amounts_in(line.cell) and not others):
            yield line.clue(ANY_CHOICE - {NO_NOTICE})
    if not decided and not asking:
        yield from _merely_held(deciding, sent_on)


def extent_by_values(found: list[Mention]) -> Iterator[Clue]:
    """With nothing that could be one payment's amount or card, it is likelier to be about all the payouts."""
    if all(Kind.OPENED in one.unfit for one in found if one.field in (Field.AMOUNT, Field.LAST4)):
        yield Clue(ANY_CHOICE - PAYMENT_REVIEWS, Rank.OTHER)


def _outcomes_only_spoken_of(lines: list[Line], decided: frozenset[Kind]) -> Iterator[Clue]:
    """An outcome that the notice only denies, supposes or advises on is not the outcome."""
    if any(line.decides and line.says("hold_ended") for line in lines):
        return
    for event, kinds in (("released", _RELEASED), ("declined", _DECLINED)):
        named = [line for line in lines if line.rank is not Rank.EARLIER and _names(line, event)]
        if named and not kinds & decided:
            yield named[0].clue(ANY_CHOICE - kinds, Rank.STATEMENT)


def _reranked(line: Line) -> Line:
    """Only a status field ranks as the review's record. "Early release: denied" is a statement like any other."""
    is_status = is_exactly("labels.standing", line.key) or is_exactly("labels.payout_switch", line.key)
    return replace(line, rank=Rank.STATEMENT) if line.rank is Rank.RECORD and not is_status else line


def _standing(line: Line, *, is_decided: bool) -> Iterator[frozenset[Kind]]:
    # A subject may lag behind the body.
    if line.cell.zone is not Zone.SUBJECT and (line.says("still_held") or mentions("events.undecided", line.words)):
        yield _OPEN
    elif line.says("hold_ended"):
        yield _RELEASED | _DECLINED if is_decided else _RELEASED
    elif line.says("concluded"):
        yield _RELEASED | _DECLINED


def _extent(lines: list[Line], others: frozenset[Choice], *, was_held: bool) -> Iterator[Clue]:
    """Whether it is about one payment, or about all of a merchant's payouts."""
    for line in lines:
        if payouts := _payouts(line, was_held=was_held):
            yield line.clue(payouts | others)
        elif any(not (cue.is_supposed or cue.is_denied_outright) for cue in line.cues("all_payouts")):
            yield line.clue(ANY_CHOICE - PAYMENT_REVIEWS)
        elif line.says("one_payment"):
            yield line.clue(ANY_CHOICE - ACCOUNT_REVIEWS, Rank.OTHER)


def _payouts(line: Line, *, was_held: bool) -> set[Kind]:
    """A switch for payouts that is off. One that is on says nothing, unless the notice shows that it was off."""
    is_switch = is_exactly("labels.payout_switch", line.key)
    if is_switch and line.words == f"no {line.key}":
        return {Kind.PAYOUTS_PAUSED}
    if is_switch and line.words == line.key and (was_held or len(line.cell.text.split()) > 1):
        return {Kind.PAYOUTS_RESUMED}
    return {Kind.PAYOUTS_RESUMED} if was_held and mentions("events.active", line.words) else set()


def _was_held(line: Line) -> bool:
    """As in "Prior status: funding hold"."""
    return mentions("labels.superseded", line.key) and mentions("events.payouts_held", plain(line.cell.line))


def _merely_held(lines: list[Line], sent_on: date | None) -> Iterator[Clue]:
    for line in [line for line in lines if line.says("held")][:1]:
        yield line.clue(REVIEWS)
        if line.rank is Rank.RECORD:
            yield line.clue(_OPEN, Rank.OTHER)
        if not deadlines(tuple(one.cell for one in lines), sent_on) and not any(one.cues("documents") for one in lines):
            yield line.clue(ANY_CHOICE - {Kind.DOCUMENTS_REQUESTED}, Rank.OTHER)


def _tells_of_a_review(line: Line) -> bool:
    signs = (cue for name in ("review", "held") for cue in line.cues(name))
    return not mentions("events.no_review", line.words) and any(not cue.is_supposed for cue in signs)


def _may_tell(line: Line) -> bool:
    """A risk note or a limit may say "declined" or "approved" of something else."""
    if mentions("labels.status", line.key) or mentions("labels.request", line.key):
        return True
    is_other_money = mentions("labels.other_amount", line.key) and amounts_in(line.cell)
    return not (mentions("labels.risk", line.key) or is_other_money)


def _names(line: Line, event: str) -> bool:
    return any(_is_about_this(cue) and not cue.is_recalled for cue in line.cues(event))


def _decisions(line: Line) -> frozenset[Kind]:
    kinds: set[Kind] = set()
    for cue in filter(_is_settled, line.cues("released")):
        if cue.is_negated:
            # "Will not be released" is a decision; "has not been released yet" is none.
            if mentions("events.never_will", cue.before + cue.words) and not mentions("events.for_now", line.words):
                kinds |= _DECLINED | {Kind.PAYOUTS_PAUSED}
        elif mentions("events.released_to_payer", f"{cue.before[-60:]}~{cue.after[:60]}"):
            kinds |= _DECLINED
        elif not _is_purpose(cue):
            kinds |= _RELEASED
    if any(_is_settled(cue) and not cue.is_negated and not _is_purpose(cue) for cue in line.cues("declined")):
        kinds |= _DECLINED
    return frozenset(kinds)


def _is_purpose(cue: Cue) -> bool:
    """ "To release it, we need..." decides nothing, but "we have decided to release it" does."""
    return cue.before.endswith("to ") and not mentions("events.resolved_to", cue.before)


def _is_settled(cue: Cue) -> bool:
    return _is_about_this(cue) and not (cue.is_open or cue.is_recalled)


def _is_about_this(cue: Cue) -> bool:
    return not (
        ends_with("events.other_subject", cue.before)
        or starts_with("events.other_object", cue.after)
        or mentions("events.other_payment", cue.before)
    )
