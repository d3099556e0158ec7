"""The Records page: the ledger's size and columns."""

from fastapi import APIRouter, Response

from noticedesk.services.operations import ledger
from noticedesk.web.rendering import redirect, render
from noticedesk.web.visitor import AtDesk, Form

router = APIRouter(prefix="/desks/{desk_name}/records")


@router.get("")
def show(visitor: AtDesk) -> Response:
    return render(visitor.request, "records.html", records=ledger.overview(visitor.desk, visitor.person))


@router.post("/size")
def accept_size(visitor: AtDesk, form: Form) -> Response:
    ledger.accept_size(visitor.desk, visitor.person, form["rows"])
    return redirect(visitor.path("/records"), "checked")
