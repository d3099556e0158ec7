"""Finds requests for bank details, and tells them from the safety notices that use the same words."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile

from noticedesk.core.guard.findings import Hit, Rule
from noticedesk.core.guard.folding import Folded
from noticedesk.core.guard.phrases import Phrases, Sentences, ends_sentence, word_set
from noticedesk.core.guard.vocabulary import request_wording as wording
from noticedesk.core.guard.vocabulary.word_classes import CLASSES

_SECRETS = Phrases(wording.SECRETS, CLASSES)
_ASKS_BEFORE = Phrases(wording.ASKS_BEFORE, CLASSES)
_ASKS_AFTER = Phrases(wording.ASKS_AFTER, CLASSES)
_ASKS_FOR_IT = Phrases(wording.ASKS_FOR_IT, CLASSES)
_REDIRECTIONS = Phrases(wording.REDIRECTIONS, CLASSES)
_DISCLAIMERS = Phrases(wording.DISCLAIMERS, CLASSES)
_REFERRALS = Phrases(wording.REFERRALS, CLASSES)

_VERBS = word_set(f"{CLASSES['GIVE']} {CLASSES['CHANGE']} reply respond call")
_NEGATIONS = word_set(CLASSES["NOT"])
_PASSING_ON = word_set(wording.PASSING_ON)
_CLAUSE_STARTS = word_set(wording.CLAUSE_STARTS)
_SUBJECTS = word_set(wording.SUBJECTS)
_OTHER_ACTORS = word_set(wording.OTHER_ACTORS)
_AUXILIARIES = word_set(wording.AUXILIARIES)
_NOT_OBJECTS = word_set(wording.NOT_OBJECTS)
_STATE_VERBS = word_set(wording.STATE_VERBS)
_STATEMENT_WORDS = word_set(wording.STATEMENT_WORDS)
_DETERMINERS = word_set(wording.DETERMINERS)

_REACH_BEFORE = 16  # tokens from a verb to the secret, enough for a short list of other things
_REACH_AFTER = 6

_Span = tuple[int, int]


def find_requests(folded: Folded) -> list[Hit]:
    secrets = list(_SECRETS.find(folded))
    asks = [ask for ask in _REDIRECTIONS.find(folded) if _is_redirection(folded, *ask)]
    if secrets:
        asks += _asks_for(secrets, folded)
    if not asks:
        return []
    excused = _excused(folded)
    return [Hit(*folded.span(*ask), Rule.BANK_DETAILS_REQUEST) for ask in asks if ask[0] not in excused]


def _is_redirection(folded: Folded, first: int, last: int) -> bool:
    asks_about_state = folded.token(first) in ("confirm", "verify") and folded.token(last + 1) in _STATE_VERBS
    return not asks_about_state and _is_addressed_to_merchant(folded, first)


def _asks_for(secrets: list[_Span], folded: Folded) -> Iterator[_Span]:
    sentences = Sentences(folded)
    sentence = sentences.of_token
    verbs = (ask for ask in sorted(_ASKS_BEFORE.find(folded)) if _is_addressed_to_merchant(folded, ask[0]))
    before = {last: first for first, last in verbs}
    after = dict(sorted(_ASKS_AFTER.find(folded)))
    for first, last in secrets:
        for index in range(max(0, first - _REACH_BEFORE), first + 1):
            if before.get(index, first) < first and sentence[index] == sentence[first]:
                yield before[index], last
        for index in takewhile(partial(_continues_claim, folded), range(last + 1, last + 1 + _REACH_AFTER)):
            if index in after:
                yield first, after[index]
        is_merchants = "your" in folded.tokens[max(0, first - 4) : first + 1]
        is_denied = not _NEGATIONS.isdisjoint(folded.tokens[last + 1 : last + 4])  # "... is not needed"
        if is_merchants and not is_denied and _STATEMENT_WORDS.isdisjoint(sentences.words[sentence[first]]):
            yield first, last
    naming_a_secret = {sentence[first] for first, _ in secrets}
    for first, last in _ASKS_FOR_IT.find(folded):
        if {sentence[first], sentence[first] - 1} & naming_a_secret and _is_addressed_to_merchant(folded, first):
            yield first, last


def _continues_claim(folded: Folded, index: int) -> bool:
    token = folded.token(index)
    return not (token in _NEGATIONS or token == "," or ends_sentence(token))


def _is_addressed_to_merchant(folded: Folded, verb: int) -> bool:
    """False of "we will send", "the bank could not verify", "update you" and "this email"."""
    if folded.token(verb) not in _VERBS:
        return True
    previous = folded.token(verb - 1)
    if folded.token(verb + 1) in _NOT_OBJECTS or (previous in _DETERMINERS and not folded.token(verb).endswith("ing")):
        return False
    actor = verb - 1
    while actor > verb - 5 and folded.token(actor) in _AUXILIARIES:
        actor -= 1
    # In "call your bank to update", the merchant is still the one who acts.
    return folded.token(actor) not in _OTHER_ACTORS or folded.token(actor + 1) == "to"


def _excused(folded: Folded) -> set[int]:
    """The tokens that a disclaimer or a referral governs."""
    excused: set[int] = set()
    for clause in _clauses_from(_DISCLAIMERS.find(folded), folded):
        excused.update(clause)
    for clause in _clauses_from(_REFERRALS.find(folded), folded):
        if _PASSING_ON.isdisjoint(folded.tokens[clause.start : clause.stop]):
            excused.update(clause)
    return excused


def _clauses_from(openings: Iterable[_Span], folded: Folded) -> Iterator[range]:
    """The stretch from each opening to the end of its clause."""
    end = 0
    for first, last in sorted(openings):
        if last >= end:
            end = last + 1
            while not _starts_clause(folded, end):
                end += 1
            yield range(first, end)


def _starts_clause(folded: Folded, index: int) -> bool:
    token, following = folded.token(index), folded.token(index + 1)
    if ends_sentence(token) or token in _CLAUSE_STARTS or folded.gap_before(index) in (" - ", " -- ", "--"):
        return True
    if token not in (",", ":", "and"):
        return False
    if following in _SUBJECTS:
        return True
    # "Never send, confirm or update" is one list; "Do not call, send your details" is two orders.
    in_list = "or" in folded.tokens[index + 2 : index + 6] and folded.token(index + 2) in (",", "or")
    return following in _VERBS and not in_list
