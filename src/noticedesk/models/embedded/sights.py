"""Which cells of an item the model looks at, the same when it learns and when it answers."""

from noticedesk.core.notice import Cell, Envelope, Item, Zone
from noticedesk.models.embedded.features import Sight, line_sights

MERCHANT, CUSTOMER = "the merchant", "the customer"


def value_cells(item: Item) -> list[Cell]:
    return [cell for cell in item.cells if cell.is_current or cell.zone is Zone.QUOTED]


def kind_sights(envelope: Envelope, cells: tuple[Cell, ...], roles: dict[str, str]) -> list[Sight]:
    """The newest message. A reply's subject is an older message's, so it is left out."""
    is_reply = "re:" in envelope.subject.lower()
    read = [cell for cell in cells if cell.zone is Zone.BODY or (cell.zone is Zone.SUBJECT and not is_reply)]
    return [sight for cell in read for sight in line_sights(cell, roles, envelope.sender)]
