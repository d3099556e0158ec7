"""What a sender's profile says of one payment."""

from collections.abc import Iterator

from noticedesk.core.candidates.codes import codes_in
from noticedesk.core.catalog import CREDITS, DEBITS, OWN_ACCOUNT_RETURNS, RETURNS, Field, Kind
from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Span
from noticedesk.core.proposal import NO_NOTICE, Choice, Clue, Mention, Objection, Proposal, Proposer, Question
from noticedesk.core.proposers.profile.comparison import SAME_LAYOUT, SAME_SENDER, Comparison, Payment
from noticedesk.core.proposers.profile.lines import is_direction, is_entry_class, name_in
from noticedesk.core.proposers.profile.sender import SenderProfile, kinds_of
from noticedesk.core.proposers.profile.slots import Form, Slot
from noticedesk.core.ranking import Rank
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.values import Money
from noticedesk.core.vocabulary import mentions, plain

DRIFTED = (
    "This layout is unlike the desk's fixtures from this sender. Check the values with care, and if the layout is "
    "here to stay, add the notice with `noticedesk fixtures add`."
)

_MOST_CELLS = 400  # No layout of one payment has so many.
_LONGEST_CODE = 3  # words; the general readers can make out a longer value, which is plain English
_NEW_CODE = Refusal(Reason.UNSURE, "A code or status is not as in this sender's fixtures, and may change the letter.")
_NO_ANSWER_SHOWN = Refusal(
    Reason.UNSURE, "It is like this sender's fixtures, but they do not show which letter it gets."
)
_OTHER_HOLDER = Refusal(
    Reason.UNSURE, "The account may be another party's than in this sender's fixtures of that letter."
)
_NEW_LINE = Refusal(Reason.UNSURE, "A line is in none of this sender's fixtures, and may change the letter.")


def propose(question: Question, profile: SenderProfile) -> Proposal:
    if not profile.examples or len(question.item.all_cells) > _MOST_CELLS:
        return Proposal(Proposer.PROFILE)
    payment = Payment(question.item, profile)
    comparisons = sorted((Comparison(payment, one) for one in profile.examples), key=lambda one: -one.likeness)
    alike = [one for one in comparisons if one.likeness >= SAME_LAYOUT]
    followed = _followed([one for one in comparisons if one.likeness >= SAME_SENDER], question)
    known = frozenset(cell for cell, wordings in payment.wordings.items() if wordings)
    boilerplate = {cell for cell in known if payment.wordings[cell] & profile.boilerplate}
    if followed is None:
        return Proposal(
            Proposer.PROFILE,
            clues=tuple(_hints(alike)),
            mentions=() if payment.alarming else tuple(_mentions(question, payment, is_followed=False)),
            objections=tuple(_doubts(question, payment, alike)),
            unknown=frozenset(payment.unknown),
            boilerplate=frozenset(boilerplate),
            remarks=() if comparisons[0].likeness >= SAME_SENDER else (DRIFTED,),
        )
    choice = followed.example.choice
    if isinstance(choice, Reason) and choice is not NO_NOTICE:
        refusal = Refusal(choice, "One of this sender's fixtures is like it, and gets no letter.")
        return Proposal(Proposer.PROFILE, objections=(Objection(refusal),))
    allowed = _allowed(followed)
    is_settled = allowed not in (CREDITS, DEBITS)
    explained = known - set(followed.borrowed) if is_settled else frozenset()
    return Proposal(
        Proposer.PROFILE,
        clues=(Clue(allowed, Rank.RECORD if is_settled else Rank.STATEMENT),),
        mentions=tuple(_mentions(question, payment, is_followed=True)),
        merchant=_merchant(followed) if is_settled else None,
        explained=explained,
        unknown=frozenset(payment.unknown),
        boilerplate=frozenset(boilerplate | {cell for cell in explained if cell.label}),
    )


def _followed(comparisons: list[Comparison], question: Question) -> Comparison | None:
    """The example whose answer applies. None if there is none, or if several apply and their answers differ."""
    followed = [one for one in comparisons if one.follows and _has_its_amount(one, question)]
    closest = [one for one in followed if not one.borrowed] or followed
    return closest[0] if len({one.example.choice for one in closest}) == 1 else None


def _has_its_amount(comparison: Comparison, question: Question) -> bool:
    """Which of two columns holds the amount may be all that tells a credit from a debit."""
    slots = [slot for slot in comparison.example.slots if slot.field is Field.AMOUNT and not slot.sentence]
    found = (one for slot in slots for one in _read(slot, question, comparison.payment))
    return not slots or any(one.value != Money(0) for one in found)


def _allowed(followed: Comparison) -> frozenset[Choice]:
    """A record that gives only a direction may be of either letter with that direction."""
    example = followed.example
    is_bare = example.columns or any(
        cell.label and is_direction(cell) and not is_entry_class(cell) for cell in followed.payment.item.cells
    )
    if example.choice in RETURNS and is_bare and not (example.codes & followed.cues or example.repeats_a_name):
        side = CREDITS if example.choice in CREDITS else DEBITS
        others = {one.choice for one in followed.payment.profile.examples} - {example.choice}
        if side.isdisjoint(others):
            return side
    return kinds_of(example.choice) or frozenset({NO_NOTICE})


def _hints(alike: list[Comparison]) -> Iterator[Clue]:
    """With all of one example's cues, and other lines besides, the profile can only break a tie."""
    near = {one.example.choice for one in alike if one.agrees and not one.missing}
    # An unknown line beside a hold may be a request.
    if len(near) == 1 and (kinds := kinds_of(near.pop()) - {Kind.OPENED}):
        yield Clue(kinds, Rank.OTHER)


def _doubts(question: Question, payment: Payment, alike: list[Comparison]) -> Iterator[Objection]:
    """The line that kept the payment from following the example that is most like it."""
    letters = [one for one in alike if isinstance(one.example.choice, Kind)]
    if not letters:
        return
    nearest = min(letters, key=lambda one: (len(one.doubtful), len(one.missing)))
    # Without a return code, it is another sort of mail in the same layout.
    given = {slot.field for slot in payment.profile.slots if any(_read(slot, question, payment))}
    has_a_code = Field.RETURN_CODE in given or any(map(codes_in, payment.item.cells))
    is_a_notice = has_a_code or nearest.example.choice not in RETURNS
    own = [cell for cell in nearest.added if cell in payment.item.cells]
    if is_a_notice and not payment.unknown and nearest.agrees and not nearest.missing:
        # It stops no letter, but keeps the message from being taken for no notice.
        yield Objection(_NO_ANSWER_SHOWN, against=frozenset())
    if is_a_notice and (against := _of_another_holder(letters)):
        yield Objection(_OTHER_HOLDER, against=against)
    if taken_back := [cell for cell in payment.alarming if mentions("variation.takes_back", plain(cell.text))]:
        yield Objection(_NEW_LINE, taken_back[0], holds=is_a_notice, is_grave=True)
    # A known code is in doubt too beside a status of another letter's.
    doubtful = (cell for cell in nearest.doubtful if cell in payment.unknown or nearest.statuses)
    if codes := [cell for cell in doubtful if not is_entry_class(cell)]:
        status = next((cell for cell in codes if payment.profile.is_named_status(payment.labels[cell])), None)
        field, holds = status or codes[0], is_a_notice and bool(status or not nearest.statuses)
        yield Objection(_NEW_CODE, field, holds=holds, is_grave=len(field.text.split()) <= _LONGEST_CODE)
    elif lines := payment.alarming or own:
        holds = is_a_notice and nearest.is_reworded and not (nearest.keeps_a_cue or nearest.is_written_afresh)
        yield Objection(_NEW_LINE, lines[0], holds=holds)
        if nearest.keeps_a_cue and not nearest.missing:
            # This rules out each letter whose distinctive sentences the payment lacks.
            others = (kinds_of(one.example.choice) for one in letters if one.is_reworded and not one.keeps_a_cue)
            if against := frozenset[Kind]().union(*others) - kinds_of(nearest.example.choice):
                yield Objection(_NEW_LINE, lines[0], against, holds=is_a_notice)


def _of_another_holder(letters: list[Comparison]) -> frozenset[Kind]:
    """The letters about the merchant's own account whose fixtures all name the merchant twice, as this does not."""
    other = {one.example.choice for one in letters if one.has_other_holder and one.example.repeats_a_name}
    return OWN_ACCOUNT_RETURNS & other - {one.example.choice for one in letters if not one.has_other_holder}


def _mentions(question: Question, payment: Payment, *, is_followed: bool) -> Iterator[Mention]:
    profile = payment.profile
    found = [(slot, one) for slot in profile.slots for one in _read(slot, question, payment)]
    for slot, one in found:
        # Words alone do not make a payment an ACH return.
        if slot.form is Form.WORDS and not (is_followed or one.span.cell.has_worded_reasons):
            continue
        # Two places that agreed in the fixtures and differ here were not both the payment's.
        rivals = (other for other, two in found if other.field is slot.field and two.value != one.value)
        fits = profile.slots[slot].difference(*(profile.slots[other] for other in rivals if other != slot))
        yield Mention(slot.field, one.value, one.span, Rank.RECORD, fits=fits)
    for slot, kinds in profile.other_slots.items():
        for one in _read(slot, question, payment):
            yield Mention(slot.field, one.value, one.span, Rank.RECORD, unfit=kinds)


def _read(slot: Slot, question: Question, payment: Payment) -> Iterator[Sourced]:
    for cell, label in payment.labels.items():
        is_its_place = label == slot.label and (slot.sentence is None or slot.sentence in payment.wordings[cell])
        if is_its_place and cell in payment.item.cells and (found := slot.read(cell, question.envelope.sent_on)):
            yield found


def _merchant(followed: Comparison) -> Span | None:
    """Only from the example that is followed, as under the same label another letter's notice may name a payer."""
    cells = (cell for cell, label in followed.payment.labels.items() if label == followed.example.merchant_label)
    return next(filter(None, map(name_in, cells)), None)
