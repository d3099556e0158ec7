"""Indexing the cases that an earlier release stored, so that later notices find them.

A migration cannot do it, as it runs without the key that opens them.
"""

from contextlib import suppress
from functools import partial

import structlog
from sqlalchemy import select

from noticedesk.core.cases.build_identifiers import identifiers_from_lines
from noticedesk.core.notice import Envelope
from noticedesk.core.reading.message import envelope_in
from noticedesk.secret_key import BrokenSealError
from noticedesk.store import lookups
from noticedesk.store.cases import version_of
from noticedesk.store.tables import Case, StoredNotice
from noticedesk.store.transaction import Store, Transaction

_log = structlog.get_logger()


def reindex(store: Store, platform: str) -> None:
    """Newest first. It can be cut off, and goes on from there."""
    with store.reading() as tx:
        if not (newest := tx.desk.cases_to_reindex):
            return
        case_ids = tx.all(select(Case.id).where(Case.id <= newest, Case.is_trusted).order_by(Case.id.desc()))
    _log.info("indexing the cases of an earlier release", desk=store.desk_id, cases=len(case_ids))
    store.in_short_transactions(case_ids, partial(_reindex, platform, {}))
    with store.writing() as tx:
        tx.desk.cases_to_reindex = 0


def _reindex(platform: str, envelopes: dict[int, Envelope], tx: Transaction, case_id: int) -> None:
    case = tx.one(Case, case_id)
    with suppress(BrokenSealError):  # Its page says that it was altered.
        if evidence := case.evidence:
            if case.notice_id not in envelopes:
                envelopes.clear()
                source = tx.one(StoredNotice, case.notice_id).source or b""
                envelopes[case.notice_id] = envelope_in(source)
            is_row = tx.first(select(Case.id).where(Case.notice_id == case.notice_id, Case.position == 2)) is not None
            found = identifiers_from_lines(envelopes[case.notice_id], evidence, platform, is_row=is_row)
            case.evidence = evidence.model_copy(update={"identifiers": found})
        lookups.index(tx, case, version_of(tx, case))
    tx.desk.cases_to_reindex = min(tx.desk.cases_to_reindex, case_id - 1)
