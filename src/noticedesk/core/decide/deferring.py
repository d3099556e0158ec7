"""The part of `decide` that weighs a sender's profile against the general rules and the model.

Fixtures outrank the rules on what their own labels, codes and sentences mean, and on nothing else in a notice.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from noticedesk.core.catalog import RETURNS, REVIEWS
from noticedesk.core.proposal import ANY_CHOICE, ANY_KIND, Clue, Objection, Proposal, Proposer
from noticedesk.core.ranking import Rank
from noticedesk.core.reasons import Reason


def deferring_to_profile(proposals: Sequence[Proposal]) -> list[Proposal]:
    given = {source: Proposal(source) for source in Proposer} | {one.source: one for one in proposals}
    profile, rules, model = given[Proposer.PROFILE], given[Proposer.RULES], given[Proposer.MODEL]
    objections = (one for one in rules.objections if not _is_of_boilerplate(one, profile))
    rules = replace(rules, objections=tuple(objections))
    if not _is_contradicted(profile, rules, model):
        rules = replace(rules, clues=tuple(one for one in rules.clues if one.cell not in profile.explained))
        model = replace(model, clues=()) if any(one.rank is Rank.RECORD for one in profile.clues) else model
    if profile.explained and not profile.unknown:
        # The fixtures explain every line, so the model's general doubt is dropped.
        kept = (one for one in model.objections if one.refusal.reason is not Reason.UNSURE or one.against != ANY_KIND)
        model = replace(model, objections=tuple(kept))
    unanswered = (replace(one, holds=False) if _is_answered(one, profile, rules) else one for one in profile.objections)
    profile = replace(profile, objections=tuple(unanswered))
    given |= {one.source: one for one in (profile, rules, model)}
    return [given[one.source] for one in proposals]


def _is_answered(objection: Objection, profile: Proposal, rules: Proposal) -> bool:
    """Whether the rules can tell the letter anyway, so that a line which no fixture has need not hold the case."""
    if objection.is_grave:
        return _tells_a_letter(one for one in rules.clues if one.cell == objection.cell)
    is_as_untaught = _tells_a_letter(one for one in rules.clues if one.rank <= Rank.STATEMENT)
    return is_as_untaught or _tells_a_letter(one for one in rules.clues if _reads_a_new_line(one, profile))


def _tells_a_letter(clues: Iterable[Clue]) -> bool:
    left = ANY_CHOICE.intersection(*(one.allows for one in clues))
    return len(left) == 1 or any(0 < len(left & family) < len(family) for family in (RETURNS, REVIEWS))


def _reads_a_new_line(clue: Clue, profile: Proposal) -> bool:
    """In prose, a mere hint of whose return it was is too little."""
    if clue.cell is None or clue.cell not in profile.unknown:
        return False
    return clue.rank <= Rank.STATEMENT or bool(clue.cell.label) or clue.allows.isdisjoint(RETURNS)


def _is_of_boilerplate(objection: Objection, profile: Proposal) -> bool:
    """Whether it objects to the sender's usual wording. A conflict stands, as it is about this notice's values."""
    return objection.cell in profile.boilerplate and objection.refusal.reason is not Reason.CONFLICT


def _is_contradicted(profile: Proposal, rules: Proposal, model: Proposal) -> bool:
    """Whether the rules and the model agree on another letter than the fixture's, whose answer may then be wrong."""
    taught = ANY_CHOICE.intersection(*(one.allows for one in profile.clues if one.rank is Rank.RECORD))
    read = ANY_CHOICE.intersection(*(one.allows for one in rules.clues if one.rank <= Rank.STATEMENT))
    return read.isdisjoint(taught) and not read.isdisjoint(model.likeliest[:1])
