"""Pages about a range of days."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from fastapi import Response

from noticedesk.core.cases.people import Right
from noticedesk.services.access import RejectedError, require
from noticedesk.services.periods import Period, period_for
from noticedesk.web.rendering import render
from noticedesk.web.visitor import Visitor

Page = Callable[[Visitor, Period, RejectedError | None], Response]


def for_period(page: Page, visitor: Visitor, first: str, last: str, right: Right = Right.AUDIT) -> Response:
    """With a period that makes no sense, the page is shown for the usual one, with the error."""
    require(visitor.desk, visitor.person, right)
    try:
        period = period_for(visitor.desk, _day(first, "first"), _day(last, "last"))
    except RejectedError as error:
        return page(visitor, period_for(visitor.desk, None, None), error)
    return page(visitor, period, None)


def _day(text: str, field: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise RejectedError("Give a date like 2026-11-30.", field) from None


def period_page(
    visitor: Visitor, template: str, period: Period, error: RejectedError | None
) -> Callable[..., Response]:
    end = visitor.desk.today().replace(day=1) - timedelta(days=1)
    context: dict[str, object] = {"period": period, "last_month": Period(end.replace(day=1), end), "error": error}
    context["asked"] = dict(visitor.request.query_params) if error and error.field in ("first", "last") else {}
    return partial(render, visitor.request, template, 422 if error else 200, **context)
