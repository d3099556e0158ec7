"""Naming a report's columns, so that all its rows are drafted at once."""

import hashlib

from fastapi import APIRouter, Response

from noticedesk.core.cases.report_rows import ROLES, TypeCode
from noticedesk.core.letter import Template
from noticedesk.services.access import RejectedError
from noticedesk.services.review.report_rows import MOST_TYPES, Effect, ReportRows
from noticedesk.web.rendering import redirect, render, status_of
from noticedesk.web.visitor import AtDesk, Form, PostedForm, Visitor

router = APIRouter(prefix="/desks/{desk_name}/cases/{case_id:int}/columns")


@router.get("")
def show(visitor: AtDesk, case_id: int) -> Response:
    return _page(visitor, case_id, None)


@router.post("")
def name_columns(visitor: AtDesk, case_id: int, form: Form) -> Response:
    """Shows the rows as they would be read. Only with `draft` does it change them."""
    return _page(visitor, case_id, form)


def _page(visitor: Visitor, case_id: int, form: PostedForm | None) -> Response:
    report, here = ReportRows(visitor.desk, visitor.person, case_id), visitor.path(f"/cases/{case_id}")
    roles = report.known_roles()
    if form:
        roles = {name: form[f"column-{at}"] for at, name in enumerate(report.columns) if form[f"column-{at}"] in ROLES}
    codes = report.type_codes(roles)
    letters = {code: one for code in codes if len(codes) <= MOST_TYPES and (one := _letter(report, roles, code, form))}
    plan = report.plan(roles, letters, overwrites=bool(form and form["overwrite"]))
    error = None
    if form and form["draft"]:
        try:
            if not (failures := report.draft(plan, form["draft"])):
                return redirect(here, "rows_drafted")
            causes = " ".join(f"Case {number}: {why}" for number, why in failures.items())
            error = RejectedError(f"Not every row was drafted. {causes}")
        except RejectedError as rejection:
            error = rejection
        report = ReportRows(visitor.desk, visitor.person, case_id)
        plan = report.plan(roles, letters, overwrites=plan.overwrites)
    return render(
        visitor.request,
        "report_columns.html",
        status_of(error) if error else 200,
        error=error,
        here=here,
        case_id=case_id,
        report=report,
        roles=roles,
        codes=codes if len(codes) <= MOST_TYPES else None,
        letters=letters,
        plan=plan,
        input_name=_input_name,
        ROLES=ROLES,
        Effect=Effect,
    )


def _letter(report: ReportRows, roles: dict[str, str], code: TypeCode, form: PostedForm | None) -> Template | None:
    chosen = form.get(_input_name(code)) if form else None
    return report.letters.get((report.known_kind(roles, code) or "") if chosen is None else chosen)


def _input_name(code: TypeCode) -> str:
    """By the code and not its position, so that a choice never passes to another column's code."""
    return "letter-" + hashlib.sha256(ascii(code).encode()).hexdigest()[:12]
