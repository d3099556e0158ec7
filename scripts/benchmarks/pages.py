"""The pages at 100,000 cases against 1,000, through the real routes."""

from statistics import mean

from fastapi.testclient import TestClient

from benchmarks import filling
from benchmarks.desks import DESK, Bench, settings_in
from benchmarks.measuring import Figure, timed
from benchmarks.notices import COMMON_WORD, distinct_notices
from noticedesk.core.cases.people import Role
from noticedesk.core.cases.states import State
from noticedesk.services.people import members
from noticedesk.services.people.accounts import Purpose
from noticedesk.services.queries import case_views, groups
from noticedesk.store.tables import Case
from noticedesk.web.app import create_app
from noticedesk.web.visitor import COOKIE

_MOST_TIMES = 2
_REQUESTS = 60
_REPORT = "the month's report"  # It opens every case of its month, and here that is all of them.
_MAY_BE_EMPTY = ("queue, mine", "releasing several", _REPORT)


def measure(folder, size):
    few, many = 1_000, round(100_000 * size)
    sites = [Site(folder / str(cases), cases) for cases in (few, many)]
    for name in sites[0].paths:
        # In turns, so that a busy moment falls on both alike. The mean, so that a rare slow request counts.
        turns = [[timed(site.get, name) for site in sites] for _ in range(2 if name == _REPORT else 1 + _REQUESTS)]
        small, large = map(mean, zip(*turns[1:], strict=True))
        yield Figure(
            name,
            f"{large * 1e3:.1f} ms at {many:,} against {small * 1e3:.1f} ms at {few:,}, {large / small:.2f} times",
            f"within {_MOST_TIMES} times",
            large <= _MOST_TIMES * small,
        )


class Site:
    def __init__(self, folder, cases):
        bench = Bench(settings_in(folder))
        desk = bench.desk(DESK)
        filling.work_originals(bench)
        filling.multiply(bench, cases // filling.ORIGINALS)
        for raw in distinct_notices(seed=1):  # For a ready case that has no copies.
            bench.work_through([raw])
            with desk.store.reading() as tx:
                (newest,) = case_views.views_of(tx, [tx.one(Case, tx.next_number(Case.id) - 1)])
            if newest.case.state is State.READY:
                break
        ready = case_views.all_cases(desk, filling.OPERATOR, State.READY)
        copied = next(view.case.id for view in ready if groups.group_of(desk, filling.OPERATOR, view.case.id)[1:])
        self.paths = {
            "queue, ready lane": "",
            "queue, sent lane": "?lane=sent",
            "search for an amount": f"?q={newest.fields['amount']}",
            "search for a merchant": f"?q={newest.fields['merchant_name']}",
            "search for a word in one name of eight": f"?q={COMMON_WORD}",
            "a ready case": f"/cases/{newest.case.id}",
            "a ready case that has copies": f"/cases/{copied}",
            "a sent case": f"/cases/{cases - filling.ORIGINALS + 1}",
            "a merchant's page": f"/cases/{newest.case.id}/merchant",
            "a merchant's letters together": f"/cases/{copied}/together",
            "queue, waiting lane": "?lane=waiting",
            "queue, mine": "?view=mine",
            "releasing several": "/release",
            _REPORT: "/report",
        }
        bench.accounts.ensure("reviewer")
        members.set_roles(desk, filling.OPERATOR, "reviewer", Role)
        cookies = {COOKIE: bench.accounts.issue("reviewer", Purpose.SESSION)}
        self._client = TestClient(create_app(bench), bench.settings.web.url, cookies=cookies, follow_redirects=True)

    def get(self, name):
        page = self._client.get(f"/desks/{DESK}{self.paths[name]}").raise_for_status()
        if "/cases/" not in page.text and name not in _MAY_BE_EMPTY:
            raise SystemExit(f"The page for {name} shows no case, so its time would mean nothing.")
