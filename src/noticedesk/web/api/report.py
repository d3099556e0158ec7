"""The report, as `report --json` prints it."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from noticedesk.services.access import RejectedError
from noticedesk.services.periods import period_for
from noticedesk.services.queries.report import report_of
from noticedesk.services.queries.report_formats import as_json
from noticedesk.web.api import errors
from noticedesk.web.api.callers import Reader
from noticedesk.web.api.days import Days

router = APIRouter(responses=errors.described(403))


class Report(BaseModel, extra="allow"):
    """These are the main keys. The others are as in `noticedesk report --json`."""

    first: date = Field(alias="from")
    last: date = Field(alias="to")
    timezone: str
    cases: int
    sent: int
    by_day: dict[str, int]
    by_kind: dict[str, int]
    by_code: dict[str, int]
    by_processor: dict[str, int]


@router.get("/report", response_model=Report, response_description="The report.")
def get_report(caller: Reader, days: Annotated[Days, Query()]) -> Response:
    """By default, of the last 30 days. Needs a read token."""
    try:
        period = period_for(caller.desk, days.first, days.last)
    except RejectedError as error:
        raise RejectedError(str(error), "from") from None
    return JSONResponse(as_json(report_of(caller.desk, caller.holder, period)))
