"""The month's report."""

from fastapi import APIRouter, Response

from noticedesk.core.cases.people import Right
from noticedesk.services.access import RejectedError
from noticedesk.services.periods import Period
from noticedesk.services.queries.report import report_of
from noticedesk.services.queries.report_formats import as_csv
from noticedesk.web import chart
from noticedesk.web.periods import for_period, period_page
from noticedesk.web.visitor import AtDesk, Visitor

router = APIRouter(prefix="/desks/{desk_name}")


@router.get("/report")
def show(visitor: AtDesk, first: str = "", last: str = "") -> Response:
    return for_period(_report_page, visitor, first, last, Right.READ)


@router.get("/report.csv")
def download(visitor: AtDesk, first: str = "", last: str = "") -> Response:
    return for_period(_file, visitor, first, last, Right.READ)


def _report_page(visitor: Visitor, period: Period, error: RejectedError | None) -> Response:
    report = report_of(visitor.desk, visitor.person, period)
    bars = {"bars": chart.totals_of(report.by_day, period), "days_per_bar": chart.days_per_bar(period)}
    return period_page(visitor, "report.html", period, error)(report=report, **bars)


def _file(visitor: Visitor, period: Period, error: RejectedError | None) -> Response:
    if error:
        return _report_page(visitor, period, error)
    name = f"report-{visitor.desk.name}-{period.first}-to-{period.last}.csv"
    content = as_csv(report_of(visitor.desk, visitor.person, period)).encode("utf-8-sig")
    return Response(content, media_type="text/csv", headers={"Content-Disposition": f'attachment; filename="{name}"'})
