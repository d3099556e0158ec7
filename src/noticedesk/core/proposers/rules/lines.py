"""A payment's cells as the rules read them: ranked, with roles for names and with type codes spelt out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from noticedesk.core.clauses import Cue, cues, statement_of
from noticedesk.core.legends import explained
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.proposal import Choice, Clue, Question
from noticedesk.core.ranking import Rank, rank_of


@dataclass(frozen=True)
class Line:
    cell: Cell  # As it stands in the notice.
    read_as: Cell
    rank: Rank
    is_own: bool = True  # As against the text around a report's row.

    @property
    def key(self) -> str:
        return self.read_as.key

    @cached_property
    def words(self) -> str:
        return statement_of(self.read_as)

    @property
    def decides(self) -> bool:
        return self.rank <= Rank.STATEMENT

    def cues(self, event: str) -> tuple[Cue, ...]:
        return cues(f"events.{event}", self.words)

    def says(self, event: str) -> bool:
        return any(cue.is_fact for cue in self.cues(event))

    def clue(self, allows: Iterable[Choice], rank: Rank | None = None) -> Clue:
        return Clue(frozenset(allows), rank or self.rank, self.cell)


def lines_of(question: Question) -> list[Line]:
    item, masked = question.item, question.parties.masked
    meanings = explained(item)
    own = [Line(cell, meanings.get(cell) or masked(cell), rank_of(cell)) for cell in item.cells if cell.may_give_values]
    around = [cell for cell in item.context if cell.zone in (Zone.SUBJECT, Zone.BODY)]
    return own + [Line(cell, masked(cell), Rank.OTHER, is_own=False) for cell in around]
