"""Whether a message reports a return at all. `returns` then tells whose payment it was."""

from collections.abc import Iterator

from noticedesk.core.catalog import RETURNS, REVIEWS, Kind
from noticedesk.core.notice import Zone
from noticedesk.core.proposal import NO_NOTICE, Clue, Mention
from noticedesk.core.proposers.rules.lines import Line
from noticedesk.core.ranking import Rank
from noticedesk.core.vocabulary import is_exactly, mentions, plain


def occurrence_clues(lines: list[Line], codes: list[Mention]) -> Iterator[Clue]:
    """`codes` are those that are given as the return's reason."""
    deciding = [line for line in lines if line.decides]
    automatic = next((line for line in deciding if line.says("automatic_reply")), None)
    # An automatic reply repeats a subject and quotes a body. With a code in its own words, a person must look.
    if automatic and not any(code.rank <= Rank.STATEMENT and code.span.cell.zone is Zone.BODY for code in codes):
        yield automatic.clue({NO_NOTICE}, Rank.RECORD)
        return
    came_back = [line for line in deciding if line.says("returned")]
    # A quoted code is this message's only if the newest message tells of a return too.
    if stated := [code for code in codes if code.rank <= (Rank.EARLIER if came_back else Rank.STATEMENT)]:
        yield Clue(RETURNS, min(Rank.STATEMENT, *(code.rank for code in stated)), stated[0].span.cell)
        return
    for line in deciding:
        status = plain(line.read_as.text) if mentions("labels.status", line.key) else ""
        if is_exactly("events.failed_status", status):
            yield line.clue(RETURNS if status.endswith(("returned", "bounced")) else RETURNS | {Kind.DECLINED})
        elif is_exactly("events.paid_status", status) and not came_back:
            has_review = any(other.cues("review") for other in deciding)
            yield line.clue({NO_NOTICE, *(REVIEWS if has_review else ())})
