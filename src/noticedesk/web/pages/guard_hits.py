"""The guard's counts, and the lists of hits and overrides behind them."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from noticedesk.services.access import RejectedError
from noticedesk.services.compliance import guard_counts, guard_hits
from noticedesk.services.compliance.guard_counts import Filter
from noticedesk.services.compliance.guard_hits import HitOutcome
from noticedesk.services.periods import Period
from noticedesk.web.chart import chart_of
from noticedesk.web.periods import for_period, period_page
from noticedesk.web.visitor import AtDesk, Visitor

router = APIRouter(prefix="/desks/{desk_name}/compliance")


def _filter(rule: str = "", template: str = "", person: str = "") -> Filter:
    return {name: value for name, value in zip(guard_counts.FILTERS, (rule, template, person), strict=True) if value}


Only = Annotated[Filter, Depends(_filter)]
PageNumber = Annotated[int, Query(ge=1)]


@router.get("")
def counts(visitor: AtDesk, first: str = "", last: str = "") -> Response:
    def show(visitor: Visitor, period: Period, error: RejectedError | None) -> Response:
        report = guard_counts.guard_report(visitor.desk, visitor.person, period)
        return period_page(visitor, "compliance/guard.html", period, error)(
            report=report,
            chart=chart_of(report.by["day"], period),
            overrides=guard_counts.overrides(visitor.desk, visitor.person, period, {}, 1),
        )

    return for_period(show, visitor, first, last)


@router.get("/hits")
@router.post("/hits")
def hits(
    visitor: AtDesk, only: Only, first: str = "", last: str = "", outcome: str = "", page: PageNumber = 1
) -> Response:
    """The words come only with a POST, as each viewing of them goes on record."""
    with_words, wanted = visitor.request.method == "POST", HitOutcome(outcome) if outcome in set(HitOutcome) else None

    def show(visitor: Visitor, period: Period, error: RejectedError | None) -> Response:
        listing = guard_hits.hits(visitor.desk, visitor.person, period, only, wanted, page, with_words=with_words)
        chosen = only | ({"outcome": wanted} if wanted else {})
        return period_page(visitor, "compliance/hits.html", period, error)(
            listing=listing, only=chosen, with_words=with_words
        )

    return for_period(show, visitor, first, last)


@router.get("/overrides")
def overrides(visitor: AtDesk, only: Only, first: str = "", last: str = "", page: PageNumber = 1) -> Response:
    def show(visitor: Visitor, period: Period, error: RejectedError | None) -> Response:
        listing = guard_counts.overrides(visitor.desk, visitor.person, period, only, page)
        return period_page(visitor, "compliance/overrides.html", period, error)(listing=listing, only=only)

    return for_period(show, visitor, first, last)
