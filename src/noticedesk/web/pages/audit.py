"""The Audit page: whether the record verifies, its entries, and its export."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from noticedesk.core.cases.people import Right
from noticedesk.services.access import RejectedError, require
from noticedesk.services.compliance import audit_checks, audit_entries, audit_export
from noticedesk.services.periods import Period
from noticedesk.services.queries.events import ACTIONS
from noticedesk.store.audit import Action
from noticedesk.web.periods import for_period, period_page
from noticedesk.web.rendering import redirect
from noticedesk.web.visitor import AtDesk, Form, PostedForm, Visitor

router = APIRouter(prefix="/desks/{desk_name}/compliance/audit")
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@router.get("")
def show(
    visitor: AtDesk, first: str = "", last: str = "", action: str = "", page: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> Response:
    only, typed = Action(action) if action in set(Action) else None, {"form": "entries", "first": first, "last": last}
    return for_period(partial(_audit_page, typed=typed, only=only, page=page), visitor, first, last)


@router.post("")
def export(visitor: AtDesk, form: Form) -> Response:
    """A POST, as each export goes on record."""
    return for_period(partial(_download, form=form), visitor, form["first"], form["last"])


@router.post("/check")
def check(visitor: AtDesk) -> Response:
    require(visitor.desk, visitor.person, Right.AUDIT)
    is_sound = not audit_checks.check(visitor.desk).faults
    return redirect(visitor.path("/compliance/audit"), "verified" if is_sound else None)


def _audit_page(
    visitor: Visitor,
    period: Period,
    error: RejectedError | None,
    typed: dict[str, str],
    only: Action | None = None,
    page: int = 1,
) -> Response:
    return period_page(visitor, "compliance/audit.html", period, error)(
        entries=audit_entries.page_of(visitor.desk, visitor.person, period, only, page),
        only=only,
        actions=ACTIONS,
        typed=typed if error else None,
    )


def _download(visitor: Visitor, period: Period, error: RejectedError | None, form: PostedForm) -> Response:
    if error:
        typed = {name: form[name] for name in ("first", "last", "routine")}
        return _audit_page(visitor, period, error, typed | {"form": "export"})
    suffix = "xlsx" if form["format"] == "xlsx" else "csv"
    name = f"audit-{visitor.desk.name}-{period.first}-to-{period.last}.{suffix}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    exporting = audit_export.exporting(visitor.desk, visitor.person, period, with_routine=bool(form["routine"]))
    if suffix == "xlsx":
        with exporting as made, io.BytesIO() as book:
            made.write_xlsx(book)
            return Response(book.getvalue(), media_type=_XLSX, headers=headers)

    def chunks() -> Iterator[bytes]:
        with exporting as made:
            yield from codecs.iterencode(made.csv_chunks(), "utf-8-sig")

    rest = chunks()
    start = next(rest)  # Now, so that a refusal is a page and not a file that breaks off.
    return StreamingResponse(chain([start], rest), media_type="text/csv; charset=utf-8", headers=headers)
