"""Whether a record disagrees with anything in the notice that gives its reference."""

from datetime import date

from noticedesk.core.candidates.accounts import accounts_in, is_account_label
from noticedesk.core.candidates.amounts import amounts_in, is_amount_label
from noticedesk.core.candidates.days import days_in
from noticedesk.core.candidates.names import same_name
from noticedesk.core.candidates.parties import Parties
from noticedesk.core.catalog import Field
from noticedesk.core.ledger.records import Ledger, Record
from noticedesk.core.notice import Cell
from noticedesk.core.vocabulary import is_exactly, mentions, plain


def contradiction(ledger: Ledger, record: Record, cells: list[Cell], parties: Parties, sent_on: date | None) -> str:
    """In words that follow "as". Empty when there is none."""
    if not record.is_dollars or any(not figure.is_dollars for cell in cells for figure in amounts_in(cell)):
        return "another currency is involved"
    if parties.is_labelled and any(not same_name(name.text, record.merchant) for name in parties.merchants[:1]):
        return "it is another merchant's"
    if ledger.other_merchants([record], {cell.text for cell in cells if _is_merchant_id_label(cell.key)}):
        return "it has another merchant id than the notice"
    days = (days_in(cell, sent_on) for cell in cells if is_exactly("references.payment_date", cell.key))
    invoices = (cell.text.removeprefix("#") for cell in cells if is_exactly("references.invoice", cell.key))
    for what, recorded, given in (
        ("amount", record.amount, _amounts(cells)),
        ("account", record.last4, _accounts(cells)),
        ("date", record.paid_on, {str(day.value) for some in days for day in some}),
        ("invoice number", record.invoice, set(invoices)),
    ):
        if recorded and given and recorded not in given:
            return f"it has another {what} than the notice"
    return ""


def mentioned_in(cells: list[Cell]) -> frozenset[Field]:
    """The fields for which the notice has some figure, even one that could not be read or was set aside."""
    has_amount = _amounts(cells) or any(is_amount_label(cell.key) and _has_digit(cell) for cell in cells)
    has_account = _accounts(cells) or any(is_account_label(cell.key) and _has_digit(cell) for cell in cells)
    return frozenset(name for name, has in ((Field.AMOUNT, has_amount), (Field.LAST4, has_account)) if has)


def _amounts(cells: list[Cell]) -> set[str]:
    """All but fees, balances and limits."""
    return {
        str(figure.money)
        for cell in cells
        for figure in amounts_in(cell)
        if not mentions("corrections.other_amount", f"{cell.key} {plain(figure.span.before(40))}")
    }


def _accounts(cells: list[Cell]) -> set[str]:
    return {str(found.value) for cell in cells for found in accounts_in(cell)}


def _has_digit(cell: Cell) -> bool:
    return any(map(str.isdigit, cell.text))


def _is_merchant_id_label(key: str) -> bool:
    return mentions("corrections.merchant_id", key) and key.split()[-1] in ("id", "number", "mid")
