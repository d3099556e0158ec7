"""Which letters the proposals leave open."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from noticedesk.core.catalog import ACCOUNT_REVIEWS, CUSTOMER_RETURNS, PAYMENT_REVIEWS, RETURNS, Kind
from noticedesk.core.decide.doubt import Doubt
from noticedesk.core.facts import Sourced
from noticedesk.core.proposal import ANY_CHOICE, NO_NOTICE, Choice, Clue, Proposal, Proposer
from noticedesk.core.ranking import Rank
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.return_codes import kinds_for
from noticedesk.core.values import ReturnCode

Choices = frozenset[Choice]

_UNKNOWN_CODE = Refusal(
    Reason.UNSUPPORTED, "The return code is unknown, or is one that banks use between themselves. Ask the processor."
)
_WRONG_DIRECTION = Refusal(
    Reason.CONFLICT, "The return code cannot apply to this direction of payment, so one of the two is wrong."
)
_MIXED_SIGNS = Refusal(Reason.UNSURE, "The message gives mixed signs of what happened. A person must choose.")
_MODEL_DIFFERS = Refusal(Reason.UNSURE, "The model reads it otherwise than the rules do. A person must choose.")


@dataclass(frozen=True)
class Shortlist:
    choices: list[Choice]  # Likeliest first.
    doubt: Doubt | None
    sources: list[Proposer]
    runners_up: list[Choice]  # What else the notice leaves open, to be offered while no letter is settled.

    @property
    def is_settled(self) -> bool:
        return len(self.choices) == 1 and self.doubt is None


@dataclass(frozen=True)
class _Clues:
    """The proposals' clues, sorted by how much each may decide."""

    stated: list[tuple[Proposer, Clue]]  # From the record and the statements, best rank first.
    hints: list[Choices]  # From the lower ranks.
    recorded: Choices | None  # From the team's records.
    guessed: Choices  # What the model cannot rule out.
    leanings: list[Choice]  # The same, likeliest first.


def shortlist(proposals: Sequence[Proposal], code: Sourced | None) -> Shortlist:
    """`code` is the payment's return code, where that is settled."""
    clues = _sorted(proposals)
    possible, doubt = _left_open(clues, code)
    choices = possible
    if doubt is None and possible != {NO_NOTICE}:
        choices, doubt = _narrowed(possible, clues, code)
    ranked = _ranked(proposals, code)
    chosen = [one for one in ranked if one in choices]
    return Shortlist(
        chosen,
        doubt,
        [one.source for one in proposals if any(choices <= clue.allows < ANY_CHOICE for clue in one.clues)],
        [one for one in ranked if one in possible - choices and (one in RETURNS) == (chosen[0] in RETURNS)],
    )


def _sorted(proposals: Sequence[Proposal]) -> _Clues:
    by_source = {one.source: one for one in proposals if one.clues}
    model, records = by_source.pop(Proposer.MODEL, None), by_source.pop(Proposer.RECORDS, None)
    clues = sorted(
        ((one.source, clue) for one in by_source.values() for clue in one.clues), key=lambda pair: pair[1].rank
    )
    return _Clues(
        stated=[(source, clue) for source, clue in clues if clue.rank <= Rank.STATEMENT],
        hints=[clue.allows for _, clue in clues if clue.rank > Rank.STATEMENT],
        recorded=records.clues[0].allows if records else None,
        guessed=model.clues[0].allows if model else ANY_CHOICE,
        leanings=list(model.likeliest) if model else [],
    )


def _allowed_by(code: Sourced | None) -> Choices:
    value = code.value if code else None
    returns = kinds_for(value) if isinstance(value, ReturnCode) else RETURNS - {Kind.CUSTOMER_UNAUTHORIZED}
    return ANY_CHOICE - RETURNS | returns


def _left_open(clues: _Clues, code: Sourced | None) -> tuple[Choices, Doubt | None]:
    """What the notice itself allows. Where it contradicts itself, both sides stay open."""
    possible, by_code = ANY_CHOICE, _allowed_by(code)
    for source, clue in clues.stated:
        if possible.isdisjoint(clue.allows):
            both_sides = possible | {one for one in clue.allows if (one in RETURNS) == (possible <= RETURNS)}
            return both_sides & by_code or both_sides, Doubt(_MIXED_SIGNS, source, clue.cell)
        possible &= clue.allows
    if code and possible.isdisjoint(by_code):
        return possible, Doubt(_WRONG_DIRECTION if by_code & RETURNS else _UNKNOWN_CODE, cell=code.span.cell)
    return possible & by_code or possible, None


def _narrowed(possible: Choices, clues: _Clues, code: Sourced | None) -> tuple[Choices, Doubt | None]:
    """Narrows the choices by the records, then by the model, then by advice and cover notes."""
    if clues.recorded and possible <= RETURNS and len(recorded := possible & clues.recorded) == 1 < len(possible):
        return recorded, None
    agreed, by_code = possible & clues.guessed, _allowed_by(code)
    if not agreed and code and clues.guessed <= RETURNS and not by_code & RETURNS:
        return clues.guessed, Doubt(_UNKNOWN_CODE, cell=code.span.cell)
    if not agreed:
        return possible | clues.guessed & by_code, Doubt(_MODEL_DIFFERS, Proposer.MODEL)
    # A hint may break a tie only the way that the model leans.
    hinted = agreed.intersection(*(hint for hint in clues.hints if hint & agreed))
    if hinted and hinted.issuperset([one for one in clues.leanings if one in agreed][:1]):
        agreed = hinted
    if overruled := _overruled(agreed, clues, code):
        return agreed | overruled, Doubt(_MODEL_DIFFERS, Proposer.MODEL)
    return agreed, None


def _overruled(agreed: Choices, clues: _Clues, code: Sourced | None) -> set[Choice]:
    """The model's first choice, if only a sentence rules it out. The rules misread sentences more than fields."""
    by_record = _allowed_by(code).intersection(*(clue.allows for _, clue in clues.stated if clue.rank is Rank.RECORD))
    if agreed <= ACCOUNT_REVIEWS:
        by_record -= PAYMENT_REVIEWS  # A sentence that names all the payouts is plain enough.
    by_record |= {NO_NOTICE}
    overruled = set([one for one in clues.leanings if one in by_record][:1])
    return overruled - agreed - (CUSTOMER_RETURNS if agreed & CUSTOMER_RETURNS else set())


def _ranked(proposals: Sequence[Proposal], code: Sourced | None) -> list[Choice]:
    """All choices, ordered by how much of the notice supports each, then by the model's order, then by hints."""
    stated, hinted = Counter[Choice](RETURNS if code else ()), Counter[Choice]()
    for clue in (clue for one in proposals for clue in one.clues):
        votes = dict.fromkeys(clue.allows, 2 if clue.rank is Rank.RECORD else 1)
        (stated if clue.rank <= Rank.STATEMENT else hinted).update(votes)
    leanings = [choice for one in proposals for choice in one.likeliest]
    place = {choice: at for at, choice in enumerate(dict.fromkeys(leanings))}
    choices: list[Choice] = [*Kind, NO_NOTICE]
    return sorted(choices, key=lambda one: (-stated[one], place.get(one, len(place)), -hinted[one]))
