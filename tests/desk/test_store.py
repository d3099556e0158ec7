"""The tables, their seals, and retention."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from builders import returned
from harness import MERCHANT, run_sql, unique
from sqlalchemy import UniqueConstraint

from noticedesk.ports import UnreachableError
from noticedesk.secret_key import BrokenSealError, SecretKey
from noticedesk.services.access import RejectedError
from noticedesk.services.operations import retention
from noticedesk.services.people.accounts import Accounts
from noticedesk.services.review import actions
from noticedesk.settings import SettingsError
from noticedesk.store.columns import Row
from noticedesk.store.database import REVISION
from noticedesk.store.tables import StoredNotice
from noticedesk.store.transaction import utc_now


def test_the_migrations_make_exactly_the_tables(database):
    with database.engine.connect() as connection:
        is_ours = {"include_name": lambda name, *_: not str(name).startswith("procrastinate_")}
        context = MigrationContext.configure(connection, opts=is_ours)
        assert compare_metadata(context, Row.metadata) == []
        assert context.get_current_revision() == REVISION


def test_the_desk_is_in_every_key():
    for table in (table for table in Row.metadata.tables.values() if "desk_id" in table.columns):
        unique = [key for key in table.constraints if isinstance(key, UniqueConstraint)]
        for key in (table.primary_key, *unique, *table.foreign_key_constraints, *table.indexes):
            assert "desk_id" in key.columns, key


def test_versions_approvals_and_the_audit_are_insert_only(harness):
    harness.receive()
    harness.send()
    for table in ("versions", "approvals", "audit", "row_digests"):
        for change in ("UPDATE {} SET desk_id = desk_id", "DELETE FROM {}"):
            with pytest.raises(UnreachableError, match=r"insert-only|permission denied"):
                run_sql(harness.desk.store, change.format(table))


def test_a_sealed_value_opens_only_in_its_own_row(harness):
    harness.receive()
    harness.receive(returned(amount="$5.00"))
    swap = "UPDATE notices SET sealed_source = (SELECT sealed_source FROM notices WHERE id = 2) WHERE id = 1"
    run_sql(harness.desk.store, swap)
    with harness.desk.store.reading() as tx, pytest.raises(BrokenSealError):
        _ = tx.one(StoredNotice, 1).source


def test_a_database_is_bound_to_its_first_key(database):
    database.bind_to(SecretKey(b"a" * 32))
    with pytest.raises(SettingsError, match="not the one"):
        database.bind_to(SecretKey(b"b" * 32))


def test_the_shared_tables_have_one_writer_at_a_time(database):
    accounts = Accounts(database, SecretKey(b"a" * 32), utc_now)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(accounts.ensure, [f"person{number // 8}" for number in range(40)])) == 5


def test_retention_purges_finished_sources_and_keeps_letters_and_the_audit(harness):
    harness.change(retention_days=30)
    raw = unique()
    harness.receive(raw)
    harness.send()
    harness.receive(returned(amount="$5.00"))
    harness.clock.advance(days=29)
    assert retention.purge(harness.desk) == 0
    harness.clock.advance(days=2)
    assert retention.purge(harness.desk) == 1
    sent, waiting = harness.views
    assert (sent.case.sealed_evidence, sent.origin, sent.fields.get("merchant_name")) == (None, None, None)
    assert "$1,250.00" in sent.version.letter.body
    assert waiting.evidence.lines
    with harness.desk.store.reading() as tx:
        assert tx.one(StoredNotice, 1).sealed_source is None
    assert harness.verdict().fault is None
    assert MERCHANT in str(harness.exported())
    assert harness.receive(raw) == 2  # It is not taken in again.


def test_nothing_more_comes_of_a_purged_notice(harness):
    harness.change(retention_days=1)
    harness.receive()
    harness.do(actions.close, "Told them by phone")
    harness.clock.advance(days=2)
    retention.purge(harness.desk)
    with pytest.raises(RejectedError, match="no longer kept"):
        harness.do(actions.reopen)
