"""Which attempt at a debit came back, and whether the processor will present it again itself.

When nothing is read, the letter states Nacha's limit, which is always true. So a count is taken only where it is
plain, and any sign of an automatic retry is taken, as missing one invites a double debit.
"""

from collections.abc import Iterator
from datetime import date

import regex

from noticedesk.core.candidates.days import days_in
from noticedesk.core.catalog import Field
from noticedesk.core.clauses import Cue, cues, cues_of
from noticedesk.core.facts import Facts, Sourced
from noticedesk.core.notice import Cell, Item, Span, Zone
from noticedesk.core.proposal import Proposer
from noticedesk.core.ranking import Rank, rank_of
from noticedesk.core.values import Attempt, Day, Retry, Value
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, pattern, plain, source_of, starts_with

_PRESENTMENTS = 3
_NUMBERS = {
    **dict.fromkeys(("zero", "none"), 0),
    **dict.fromkeys(("one", "first", "1st", "initial", "original"), 1),
    **dict.fromkeys(("two", "second", "2nd"), 2),
    **dict.fromkeys(("three", "third", "3rd", "final", "last"), 3),
    **{str(number): number for number in range(10)},
}
_NUMBER = "|".join(_NUMBERS)
_OF = rf"(?:(?: of | ?/ ?(?=[23])| out of )(?P<limit>{_NUMBER}))?"  # 1/4 is a date.
_COUNTED = rf"(?:{source_of('retries.attempt')}|(?P<retry>{source_of('retries.retry')}))"
_NUMBER_ENDS = r"(?![\w/-]|[.,:][0-9]| (?:more|times|(?:business )?days?)\b)"
_FIELD_COUNT = regex.compile(rf"#?0?(?P<count>{_NUMBER}){_OF}{_NUMBER_ENDS}")
_COUNT = regex.compile(
    rf"\b(?P<count>first|1st|second|2nd|third|3rd|final)(?: and (?P<final>final|last))? {_COUNTED}"
    rf"|(?<!retry ){_COUNTED}(?<!time)(?: number| no\.?)?[ =#]+(?P<count>[1-9]){_OF}{_NUMBER_ENDS}"
)


def retry_facts(item: Item, sent_on: date | None) -> Facts:
    """A payer's memo says nothing, and a retry that a quoted message announced is the one that has now come back."""
    cells = [cell for cell in item.all_cells if cell.zone not in (Zone.MEMO, Zone.QUOTED)]
    own = [cell for cell in item.cells if cell.is_current]
    attempts = {attempt: cell for cell in reversed(own) for attempt in _attempts_in(cell, sent_on)}
    retries = [(retry, cell) for cell in cells for retry in _retries_in(cell, sent_on, is_own=cell in own)]
    facts: Facts = {}
    if attempt := _latest(attempts, is_check=any(map(_is_a_check, own))):
        facts[Field.ATTEMPT] = _stated_in(attempt, attempts.get(attempt) or next(iter(attempts.values())))
    if retries:
        facts[Field.RETRY] = _stated_in(*min(retries, key=lambda found: list(Retry).index(found[0])))
    announced = (cell for retry, cell in retries if retry is Retry.AUTOMATIC)
    days = {day.value: day for cell in announced for day in _days_to_come(cell, sent_on) if _dates_the_retry(day)}
    if len(days) == 1:
        (day,) = days.values()
        facts[Field.RETRY_ON] = Sourced(day.value, day.span, (Proposer.RULES,))
    return facts


def _stated_in(value: Value, cell: Cell) -> Sourced:
    return Sourced(value, Span.whole(cell), (Proposer.RULES,))


def _latest(attempts: dict[Attempt, Cell], *, is_check: bool) -> Attempt | None:
    """The latest try that is mentioned. A paper check's earlier tries count too, so it is never on its first."""
    order = (Attempt.LAST, Attempt.SECOND, Attempt.NOT_FIRST, Attempt.FIRST)
    latest = next((attempt for attempt in order if attempt in attempts), None)
    return Attempt.NOT_FIRST if is_check and latest is not Attempt.LAST else latest


def _is_a_check(cell: Cell) -> bool:
    return regex.search(r"\b(?:rck|redepcheck)\b", plain(cell.text)) is not None


def _attempts_in(cell: Cell, sent_on: date | None) -> Iterator[Attempt]:
    is_marked = mentions("retries.marks_a_retry", plain(cell.text))
    if is_marked and (cell.label or "RETRY" in cell.text or _is_a_check(cell)):  # Not a button's "Retry payment".
        yield Attempt.NOT_FIRST
    if found := _FIELD_COUNT.match(plain(cell.text)):
        yield from _labelled(cell.key, _NUMBERS[found["count"]], found["limit"])
    if rank_of(cell) <= Rank.STATEMENT and not mentions("retries.not_counted", plain(cell.line)):
        yield from _stated(cell, sent_on)


def _labelled(label: str, count: int, limit: str | None) -> Iterator[Attempt]:
    if is_exactly("retries.attempt_label", label):
        yield from _numbered(count, limit)
    elif is_exactly("retries.retry_label", label):
        yield from _numbered(count, limit, counts_retries=True)
    elif is_exactly("retries.left_label", label):
        yield from _numbered(_PRESENTMENTS - count, None)


def _stated(cell: Cell, sent_on: date | None) -> Iterator[Attempt]:
    line = plain(cell.line)
    if any(cue.is_fact for cue in cues("retries.none_left", line)):
        yield Attempt.LAST
    if any(_has_come_back(cue) for cue in cues("retries.was_a_retry", line)):
        yield Attempt.NOT_FIRST
    for cue in cues_of(_COUNT, line):
        if (found := _COUNT.match(cue.words)) and _is_this_attempt(cue, found, cell, sent_on):
            count = _NUMBERS[found["final"] or found["count"]]
            yield from _numbered(count, found["limit"], counts_retries=bool(found["retry"]))


def _numbered(count: int, limit: str | None, *, counts_retries: bool = False) -> Iterator[Attempt]:
    """A processor may allow fewer than Nacha does. Then no remainder is given, until its last."""
    attempt, most = count + counts_retries, _NUMBERS[limit] + counts_retries if limit else _PRESENTMENTS
    if attempt >= min(most, _PRESENTMENTS):
        yield Attempt.LAST
    elif attempt > 0 and most >= _PRESENTMENTS:
        yield Attempt.FIRST if attempt == 1 else Attempt.SECOND


def _has_come_back(cue: Cue) -> bool:
    is_past = cue.is_fact and not mentions("retries.still_to_come", cue.clause)
    return is_past and mentions("retries.came_back", cue.clause)


def _is_this_attempt(cue: Cue, found: regex.Match[str], cell: Cell, sent_on: date | None) -> bool:
    if not cue.is_fact or mentions("retries.still_to_come", cue.clause) or _days_to_come(cell, sent_on):
        return False
    if found["limit"]:
        return True
    if _NUMBERS[found["count"]] == 1 and not found["retry"]:
        # "The first attempt failed on Monday" is how a notice of the second begins.
        return regex.search(r"\b(?:this|it) (?:is|was) (?:the |our )?$", cue.before) is not None
    is_a_field = rank_of(cell) is Rank.RECORD and cue.words in plain(cell.text)
    return is_a_field or mentions("retries.came_back", cue.clause)


def _retries_in(cell: Cell, sent_on: date | None, *, is_own: bool) -> Iterator[Retry]:
    """What is said of returns in general, in a footer or above a report, makes a retry possible and no more."""
    words, line = plain(cell.text), plain(cell.line)
    stated = Retry.AUTOMATIC if is_own else Retry.POSSIBLE
    if is_exactly("retries.allowed_label", cell.key):
        yield from [Retry.BARRED] if is_own and words in ("no", "n", "false") else []
    elif is_exactly("retries.automatic_label", cell.key) or is_exactly("retries.date_label", cell.key):
        is_on = is_exactly("retries.automatic_label", cell.key) and (is_exactly("moods.yes", words) or words == "on")
        if is_on or starts_with("retries.scheduled", words) or any(_days_to_come(cell, sent_on)):
            yield stated
            return
        line = words
    if is_own and any(not cue.is_supposed for cue in cues("retries.do_not", line)):
        yield Retry.BARRED
    for cue in cues("retries.presents_again", line):
        if _is_by_the_processor(cue):
            is_sure = _is_announced(cue) and not cue.is_supposed and not cue.in_question
            yield stated if is_sure else Retry.POSSIBLE


def _is_by_the_processor(cue: Cue) -> bool:
    is_denied = cue.is_negated or regex.search(r"^\W*(?:\w+ ){0,3}(?:not|no|off|disabled|false|none)\b", cue.after)
    if is_denied or mentions("retries.not_counted", cue.clause) or not mentions("retries.by_the_processor", cue.clause):
        return False
    readers, ours = (_last_end(f"retries.{who}", cue.before) for who in ("by_the_reader", "by_the_processor"))
    is_over = mentions("retries.over", cue.clause)
    return readers <= ours and (_is_announced(cue) or not is_over)


def _is_announced(cue: Cue) -> bool:
    is_on_its_way = ends_with("retries.already_sent", cue.before)
    return is_on_its_way or mentions("retries.still_to_come", cue.clause)


def _last_end(name: str, words: str) -> int:
    return max((found.end() for found in pattern(name).finditer(words)), default=0)


def _days_to_come(cell: Cell, sent_on: date | None) -> list[Sourced]:
    days = days_in(cell, sent_on)
    return [day for day in days if isinstance(day.value, Day) and sent_on and day.value.date > sent_on]


def _dates_the_retry(day: Sourced) -> bool:
    """Not the end of a window, as in "by June 4", nor another date in the same sentence."""
    before = plain(day.span.before())
    if not before:
        return True
    is_introduced = regex.search(r"\b(?:on|for|scheduled[:,]?)(?: \w+day,?)?$", before) is not None
    in_its_clause = any(before.endswith(cue.words + cue.after) for cue in cues("retries.presents_again", before))
    return is_introduced and (in_its_clause or starts_with("retries.scheduled", before))
