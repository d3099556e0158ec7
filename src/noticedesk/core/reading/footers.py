"""Finding a message's footer: the boilerplate below its last fact."""

from dataclasses import replace

from noticedesk.core.notice import Cell, Zone
from noticedesk.core.reading.zones import Table, has_figures
from noticedesk.core.vocabulary import mentions, plain


def with_footer_aside(parts: list[Cell | Table]) -> list[Cell | Table]:
    """Below the last figure, a line on a footer's usual topics is boilerplate unless it is about this case."""
    facts = [at for at, part in enumerate(parts) if _is_fact(part)]
    end = facts[-1] + 1 if facts else len(parts)
    return parts[:end] + [replace(part, zone=Zone.ASIDE) if _is_standing(part) else part for part in parts[end:]]


def _is_fact(part: Cell | Table) -> bool:
    return part.zone is Zone.BODY and (isinstance(part, Table) or has_figures(part.line))


def _is_standing(part: Cell | Table) -> bool:
    if isinstance(part, Table) or part.zone is not Zone.BODY:
        return False
    words = plain(part.line)
    is_status = mentions("labels.event", part.key) or mentions("labels.code", part.key)
    return mentions("layout.footer_topic", words) and not is_status and not mentions("layout.this_case", words)
