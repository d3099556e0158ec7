"""Taking in, drafting and filing a notice, against the drafting within that."""

import time
from itertools import islice
from unittest import mock

from sqlalchemy import event

from benchmarks.desks import Bench, settings_in
from benchmarks.measuring import Figure, timed
from benchmarks.notices import distinct_notices
from noticedesk.core.pipeline import Pipeline

_MOST_TIMES = 2
_START_UP = 100  # notices, within which the model is loaded and most patterns are compiled


def measure(folder, size):
    bench, notices = Bench(settings_in(folder)), distinct_notices()
    bench.work_through(islice(notices, _START_UP))
    for name, polls, at_once in (
        ("50 to a poll", max(1, round(8 * size)), 50),
        ("one to a poll", round(100 * size), 1),
    ):
        whole, drafting, statements = _costs(bench, [list(islice(notices, at_once)) for _ in range(polls)])
        count = polls * at_once
        yield Figure(
            f"{count} notices, {name}",
            f"{whole / count * 1e3:.1f} ms against {drafting / count * 1e3:.1f} ms, {whole / drafting:.2f} times; "
            f"{statements / count:.0f} SQL statements for each",
            f"at most {_MOST_TIMES} times",
            whole <= _MOST_TIMES * drafting,
        )


def _costs(bench, polls):
    """Drafting is timed where it happens, since a notice that is read a second time is read faster."""
    drafting, statements, real = [], [], Pipeline.draft

    def draft(*arguments, **options):
        started = time.process_time()
        results = real(*arguments, **options)
        drafting.append(time.process_time() - started)
        return results

    def count(*_):
        statements.append(None)

    event.listen(bench.database.engine, "before_cursor_execute", count)
    with mock.patch.object(Pipeline, "draft", draft):
        whole = sum(timed(bench.work_through, messages) for messages in polls)
    event.remove(bench.database.engine, "before_cursor_execute", count)
    return whole, sum(drafting), len(statements)
