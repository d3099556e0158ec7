"""Reading cases, each as `cases --json` prints it."""

from datetime import date, datetime
from typing import Annotated, Any, get_type_hints

import regex
from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import JSONResponse
from pydantic import AwareDatetime, BaseModel, Field, create_model, field_validator

from noticedesk.core.cases.claims import Claim
from noticedesk.core.cases.states import State
from noticedesk.core.preview import Preview
from noticedesk.services.access import NotFoundError
from noticedesk.services.periods import Period
from noticedesk.services.queries.case_pages import LONGEST_PAGE, CaseFilter, one_case, page_of
from noticedesk.services.queries.json_lines import case_line
from noticedesk.web.api import errors
from noticedesk.web.api.callers import Reader
from noticedesk.web.api.days import Days

router = APIRouter(responses=errors.described(403))
_Number = Annotated[int, Field(ge=1, lt=2**31)]


class CaseQuery(Days):
    state: list[State] = Field([], description="Repeatable.")
    kind: str | None = Field(None, min_length=1, description="Such as ach_return.payout.")
    notice: _Number | None = Field(None, description="From the answer to a posted notice.")
    changed_since: AwareDatetime | None = Field(None, description="Such as 2026-11-30T17:00:00Z.")
    limit: int = Field(100, ge=1, le=LONGEST_PAGE)
    cursor: int = Field(0, ge=0, lt=2**30, description="The `next` of the page before.")

    @field_validator("changed_since", mode="before")
    @classmethod
    def _is_written_as_a_time(cls, text: str | None) -> datetime | None:
        """Pydantic would take a number too. A + that was not escaped in the query arrives as a space."""
        try:
            return None if text is None else datetime.fromisoformat(regex.sub(r" (?=\d\d:\d\d$)", "+", text))
        except ValueError:
            raise ValueError("Give a time like 2026-11-30T17:00:00Z") from None


class Finding(BaseModel):
    rule: str
    quote: str
    fix: str


# These models only describe the answers, which `case_line` makes.
_PREVIEW_KEYS: dict[str, Any] = get_type_hints(Preview) | {"findings": list[Finding]}
Case = create_model(
    "Case",
    id=int,
    notice=int,
    state=State,
    hold=str | None,
    overtaken_by=list[int],
    lane=str,
    replies=int,
    reminder_of=int | None,
    received_at=datetime,
    file=str | None,
    **_PREVIEW_KEYS,
    claims=list[Claim],
)


class Page(BaseModel):
    cases: list[Case]  # type: ignore[valid-type]
    next: str | None = Field(description="The next page's `cursor`, or null on the last.")


@router.get("/cases", response_model=Page, response_description="It may be short or empty, and still not be the last.")
def list_cases(caller: Reader, query: Annotated[CaseQuery, Query()]) -> Response:
    """Oldest first. `from` and `to` are days of receipt. Needs a read token."""
    received = None
    if query.first or query.last:
        received = Period(query.first or date.min, query.last or date.max, caller.desk.settings.zone)
    wanted = CaseFilter(query.state, query.kind, query.notice, received, query.changed_since)
    page = page_of(caller.desk, caller.holder, wanted, query.cursor, query.limit)
    cursor = str(page.next_after) if page.next_after else None
    return JSONResponse({"cases": list(map(case_line, page.views)), "next": cursor})


@router.get("/cases/{id}", response_model=Case, response_description="The case.")
def get_case(caller: Reader, case_id: Annotated[int, Path(alias="id")]) -> Response:
    """Needs a read token."""
    try:
        return JSONResponse(case_line(one_case(caller.desk, caller.holder, case_id)))
    except NotFoundError:
        raise NotFoundError("This desk has no such case.", "id") from None
