"""The part of `decide` that settles one field's value, given the letter."""

from collections.abc import Sequence
from dataclasses import dataclass

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.names import is_a_business, same_name
from noticedesk.core.candidates.parties import Parties, is_among
from noticedesk.core.catalog import OWN_ACCOUNT_RETURNS, Field, Kind
from noticedesk.core.facts import Discarded, Sourced
from noticedesk.core.notice import Span, Zone
from noticedesk.core.proposal import Mention, Proposal, Proposer
from noticedesk.core.ranking import Rank
from noticedesk.core.vocabulary import mentions


@dataclass(frozen=True)
class Settled:
    """With rivals there is a fact only if the model chose among values that nothing else tells apart."""

    fact: Sourced | None = None
    rivals: tuple[Sourced, ...] = ()
    is_doubtful: bool = False  # A person should check the fact.
    discarded: Discarded | None = None
    may_be_given: bool = True  # False when nothing in the notice could be it.


def settle(name: Field, kind: Kind, proposals: Sequence[Proposal]) -> Settled:
    by_source = {one.source: [found for found in one.mentions if found.field is name] for one in proposals}
    pointed = by_source.pop(Proposer.MODEL, None)
    if taught := [one for one in by_source.get(Proposer.PROFILE, ()) if kind in one.fits]:
        # The fixtures show what their own labels mean. A value on any other line may still be a rival.
        explained = {one.span.cell for one in by_source[Proposer.PROFILE] if kind in one.fits | one.unfit}
        others = [one for one in by_source.get(Proposer.RULES, ()) if one.span.cell not in explained]
        by_source, pointed = by_source | {Proposer.PROFILE: taught, Proposer.RULES: others}, None
    else:
        by_source.pop(Proposer.PROFILE, None)
    stated = [(source, one) for source, some in by_source.items() for one in some]
    usable = [(source, one) for source, one in stated if one.rank <= Rank.EARLIER and kind not in one.unfit]
    fitting = _newest([(source, one) for source, one in usable if kind in one.fits])
    if fitting:
        return _checked(fitting, pointed, invented=_invented(name, proposals))
    if not pointed:
        # The only figure that is not named as something else is worth a look.
        sole = _distinct([pair for pair in _newest(usable) if not _is_bare_number(pair[1])])
        if len(sole) == 1 and not _invented(name, proposals):
            return Settled(sole[0], is_doubtful=True)
        return Settled(may_be_given=not all(_is_bare_number(one) for _, one in usable))
    # No label gives the value, so the model's word is enough, unless a label gives its value as something else.
    unfit = {one.span for _, one in stated if kind in one.unfit}
    chosen = [one for one in pointed if one.span not in unfit and one.rank <= Rank.EARLIER]
    if not chosen and pointed[0].fits and pointed[0].rank is Rank.STATEMENT:
        # The rules misread prose more often than a label, so a value of which the model is sure is worth a look.
        return Settled(_fact(pointed[0], Proposer.MODEL), is_doubtful=True)
    if not chosen:
        return Settled(
            discarded=Discarded(name, str(pointed[0].value), "the notice gives it as something else"),
            may_be_given=False,
        )
    fact = _fact(chosen[0], Proposer.MODEL)
    others = [one for _, one in _newest(usable) if one.value != fact.value and not _is_bare_number(one)]
    rivals = _distinct([(Proposer.MODEL, chosen[0]), *((Proposer.RULES, one) for one in others)]) if others else ()
    return Settled(fact, rivals, is_doubtful=bool(rivals) or kind not in chosen[0].fits)


def _checked(fitting: list[tuple[Proposer, Mention]], pointed: list[Mention] | None, *, invented: bool) -> Settled:
    """`pointed` is None when no model was asked, and empty when it gave no value that stands in the notice."""
    source, best = fitting[0]
    given = pointed[0].value if pointed else None
    if len(values := _distinct(fitting)) > 1:
        # The rules misread prose more often than a label, so there the model's choice is offered first.
        is_prose = all(one.rank > Rank.RECORD and one.span.cell.zone is not Zone.SUBJECT for _, one in fitting)
        if is_prose and (chosen := next((one for _, one in fitting if one.value == given), None)):
            return Settled(_fact(chosen, Proposer.MODEL), values, is_doubtful=True)
        discarded = Discarded(best.field, str(given), "the notice gives rival values") if given else None
        return Settled(rivals=values, discarded=discarded)
    if given == best.value:
        return Settled(_fact(best, source, Proposer.MODEL))
    if given and pointed and (pointed[0].fits or best.rank > Rank.RECORD):
        discarded = Discarded(best.field, str(given), "the notice gives another value as the payment's")
        return Settled(_fact(best, source), is_doubtful=True, discarded=discarded)
    # A value that the rules found in prose is in doubt unless the model gives it too.
    needs_model = pointed is not None and best.rank > Rank.RECORD and best.field is not Field.DOCUMENTS
    return Settled(_fact(best, source), is_doubtful=invented or needs_model)


def _is_bare_number(mention: Mention) -> bool:
    """Any number may stand under an unknown label, so one that is neither masked nor called an account is no rival."""
    return mention.field is Field.LAST4 and not accounts_in(mention.span.cell)


def _invented(name: Field, proposals: Sequence[Proposal]) -> bool:
    has_profile = any(
        one.field is name for proposal in proposals if proposal.source is Proposer.PROFILE for one in proposal.mentions
    )
    return not has_profile and any(entry.field is name for one in proposals for entry in one.discarded)


def _newest(found: list[tuple[Proposer, Mention]]) -> list[tuple[Proposer, Mention]]:
    """Best rank first. An earlier message counts only where the newest gives nothing."""
    ordered = sorted(found, key=lambda pair: pair[1].rank)
    return [pair for pair in ordered if pair[1].rank <= Rank.STATEMENT] or ordered


def _distinct(found: list[tuple[Proposer, Mention]]) -> tuple[Sourced, ...]:
    return tuple({one.value: _fact(one, source) for source, one in reversed(found)}.values())[::-1]


def _fact(mention: Mention, *sources: Proposer) -> Sourced:
    return Sourced(mention.value, mention.span, tuple(map(str, sources)))


def is_other_currency(amount: Sourced) -> bool:
    return any(figure.span == amount.span and not figure.is_dollars for figure in amounts_in(amount.span.cell))


def merchant_hint(kind: Kind, parties: Parties, proposals: Sequence[Proposal]) -> tuple[Span | None, list[Discarded]]:
    """The name to show as the merchant's, and the model's name if discarded. A payer's name here would be a leak."""
    named = {one.source: one.merchant for one in proposals if one.merchant}
    guess = named.pop(Proposer.MODEL, None)
    hint = next(iter(named.values()), None)
    if kind is Kind.REFUND:  # It is the customer who is paid.
        hint, guess = (None if one and mentions("labels.payee", one.cell.key) else one for one in (hint, guess))
    if guess is None or (hint and same_name(hint.text, guess.text)):
        return (guess if guess and hint and guess.cell.key == hint.cell.key else hint), []
    if hint is None and _may_be_the_merchant(guess, kind, parties):
        return guess, []
    return hint, [Discarded(Field.MERCHANT_NAME, guess.text, "the notice does not give it as the merchant")]


def _may_be_the_merchant(name: Span, kind: Kind, parties: Parties) -> bool:
    if is_among(name, (*parties.payers, *parties.staff, *parties.doubtful)):
        return False
    if kind in OWN_ACCOUNT_RETURNS and is_among(name, (*parties.merchants, *parties.holders)):
        return len(parties.holders) < 2
    # Where there may be a payer, only the likeliest name will do, and only one that no person would have.
    has_payer = any(not same_name(payer.text, name.text) for payer in parties.payers)
    return is_among(name, parties.merchants[:1]) and (is_a_business(name.text) or (has_payer and not name.cell.label))
