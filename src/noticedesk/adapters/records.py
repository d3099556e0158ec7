"""The team's own records, from a CSV file or an SQL query. They are only ever read."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sqlalchemy import create_engine, make_url
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.pool import NullPool

from noticedesk.adapters.folders import stamp_of
from noticedesk.core.decoding import decoded
from noticedesk.core.ledger.csv_rows import rows_in
from noticedesk.core.ledger.rows import LedgerError, ParsedLedger, ledger_of
from noticedesk.core.reading.files.formats import Format, format_of
from noticedesk.ports import UnreachableError
from noticedesk.settings import SettingsError
from noticedesk.settings.desk import RecordSettings
from noticedesk.settings.section import secret_in

_QUERY_KEPT = 60  # seconds; a failure too, so that a long report does not wait on a dead server row by row
_QUERY_SECONDS = 20
_BLOCK = 1 << 16  # bytes decoded at a time, as decoding takes several times their memory
_PATIENCE = 0.5  # seconds for which a person waits for a new copy
_WORTH_A_WAIT = 5000  # rows; a longer list would not be loaded in that time
_MOST_READINGS = 3  # in a row, of a file that keeps changing


class RecordSource:
    """Read whole, and again when the file has changed or the query's rows are a minute old."""

    def __init__(self, settings: RecordSettings) -> None:
        self._settings = settings
        self.name = settings.name
        # Always the same thread, as malloc does not reuse one thread's freed memory for another.
        self._loader = ThreadPoolExecutor(1)
        self._known: tuple[object, ParsedLedger | str] = object(), ""  # A stamp, and the reading or why there is none.
        self._last_good: ParsedLedger | None = None

    def read(self) -> ParsedLedger:
        stamp, reading = self._known
        return self._usable(reading if stamp == self._stamp() else self._loader.submit(self._load).result())

    def read_quickly(self) -> ParsedLedger:
        if self._last_good is None or self._known[0] == self._stamp():
            return self.read()
        patience = _PATIENCE if self._last_good.ledger.size <= _WORTH_A_WAIT else 0
        try:
            return self._usable(self._loader.submit(self._load).result(patience))
        except TimeoutError:
            return self._last_good

    def _usable(self, reading: ParsedLedger | str) -> ParsedLedger:
        if isinstance(reading, str):
            raise UnreachableError(
                f"The {self.name} cannot be read, so letters cannot be checked against it: {reading}."
            )
        return reading

    def _load(self) -> ParsedLedger | str:
        # A file that changes while it is read may have been caught half written.
        for _ in range(_MOST_READINGS if self._settings.file else 1):
            if (stamp := self._stamp()) != self._known[0]:
                self._known = stamp, self._reading()
                if isinstance(self._known[1], ParsedLedger):
                    self._last_good = self._known[1]
        return self._known[1]

    def _stamp(self) -> object:
        return stamp_of([self._settings.file]) if self._settings.file else time.monotonic() // _QUERY_KEPT

    def _reading(self) -> ParsedLedger | str:
        settings = self._settings
        try:
            rows = _file_rows(settings.file) if settings.file else _query_rows(settings)
            return ledger_of(rows, _GivingWay(), self.name)
        except OSError as error:
            return f"{settings.file}: {error.strerror}"
        except (LedgerError, SettingsError) as error:
            return str(error).rstrip(".")
        except (SQLAlchemyError, ImportError, ValueError) as error:  # Its text may quote a row or the URL.
            return f"the query failed ({type(error).__name__}). Check {settings.url_env} and query"


class _GivingWay:
    """Lets other threads run. Else a page waits 5 ms for the interpreter after each of its calls to the database."""

    def __init__(self) -> None:
        self._rows = 0

    def __call__(self) -> None:
        self._rows += 1
        if self._rows % 50 == 0:
            time.sleep(0)


def _file_rows(path: Path) -> Iterator[Sequence[str]]:
    with path.open("rb") as file:  # All at once, as it may be written to meanwhile.
        blocks = deque(iter(lambda: file.read(_BLOCK) + file.readline(), b""))
    if blocks and format_of(blocks[0]) in (Format.ZIP, Format.OLE, Format.EXCEL_XML):
        raise LedgerError(f"{path} is a workbook or an archive. Save it as CSV")
    if blocks and b"\0" in blocks[0]:  # UTF-16 cannot be cut at a byte.
        blocks = deque([b"".join(blocks)])
    return rows_in(decoded(blocks.popleft()) for _ in range(len(blocks)))


def _query_rows(settings: RecordSettings) -> Iterator[Sequence[str]]:
    url = make_url(secret_in(settings.url_env or ""))
    backend = url.get_backend_name()
    if backend == "sqlite":  # Read-only, which also keeps a mistyped path from being created.
        url = url.set(database=Path(url.database or "").absolute().as_uri(), query={"mode": "ro", "uri": "true"})
    options = {"connect_timeout": 10} if backend == "postgresql" else {}
    # Whatever the query does is rolled back.
    with create_engine(url, poolclass=NullPool, connect_args=options).connect() as connection:
        if backend == "postgresql":
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            connection.exec_driver_sql(f"SET LOCAL statement_timeout = '{_QUERY_SECONDS}s'")
        result = connection.exec_driver_sql(settings.query or "", execution_options={"no_parameters": True})
        yield list(result.keys())
        yield from (["" if cell is None else str(cell) for cell in row] for row in result)
