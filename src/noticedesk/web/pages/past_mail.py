"""Uploading past mail, seeing what the desk would have done with it, and making fixtures of it."""

from collections import Counter
from functools import partial

from fastapi import APIRouter, Response

from noticedesk.core.catalog import required_fields
from noticedesk.services.access import ForbiddenError, RejectedError
from noticedesk.services.fixtures import from_past_mail, past_mail
from noticedesk.services.fixtures.from_past_mail import FIELDS, UploadedNotice, fields_of
from noticedesk.web.pages.case import fixture_maker
from noticedesk.web.pages.fixture import show_or_save
from noticedesk.web.rendering import redirect, render
from noticedesk.web.visitor import AtDesk, Form, PostedForm, Visitor

router = APIRouter(prefix="/desks/{desk_name}/categories/past-mail")
_HERE = "/categories/past-mail"
_ANSWER = ("letter", "vouching", *FIELDS, *(f"typed_{name}" for name in FIELDS))


@router.get("")
def show(visitor: AtDesk) -> Response:
    return _page(visitor)


@router.post("")
def upload(visitor: AtDesk, form: Form) -> Response:
    try:
        _uploads(visitor).upload(visitor.desk, visitor.person, form.files("mail"))
    except ForbiddenError:
        raise
    except RejectedError as error:
        return _page(visitor, error)
    return redirect(visitor.path(_HERE))


@router.get("/progress")
def progress(visitor: AtDesk) -> dict[str, int | bool]:
    current = _uploads(visitor).current(visitor.desk, visitor.person)
    return {"running": bool(current and current.is_running), "read": current.read if current else 0}


@router.post("/delete")
def delete(visitor: AtDesk) -> Response:
    _uploads(visitor).delete(visitor.desk, visitor.person)
    return redirect(visitor.path("/categories"), "mail_deleted")


@router.get("/{upload_id}/{position:int}/{row:int}")
def choose_answer(visitor: AtDesk, upload_id: str, position: int, row: int) -> Response:
    return _answer_page(visitor, _notice(visitor, upload_id, position, row))


@router.post("/{upload_id}/{position:int}/{row:int}")
def teach(visitor: AtDesk, upload_id: str, position: int, row: int, form: Form) -> Response:
    notice = _notice(visitor, upload_id, position, row)
    if form["skip"]:
        notice.skip()
        return redirect(visitor.path(_HERE))
    if form["change"]:
        return _answer_page(visitor, notice, form)
    values = {name: form[f"typed_{name}"].strip() or form[name] for name in FIELDS}
    return show_or_save(
        visitor,
        form,
        propose=partial(notice.propose, form["letter"], values, form["vouching"]),
        save=lambda proposal: notice.save(proposal, form["vouching"]),
        on_refusal=partial(_answer_page, visitor, notice, form),
        after=visitor.path(_HERE),
        source="an uploaded notice",
        answer={name: form[name] for name in _ANSWER},
        may_change=True,
    )


def _uploads(visitor: Visitor) -> past_mail.PastMail:
    uploads: past_mail.PastMail = visitor.request.app.state.past_mail
    return uploads


def _notice(visitor: Visitor, upload_id: str, position: int, row: int) -> UploadedNotice:
    found = _uploads(visitor).find(visitor.desk, visitor.person, upload_id)
    return UploadedNotice(fixture_maker(visitor), found, position, row)


def _page(visitor: Visitor, error: RejectedError | None = None) -> Response:
    current = _uploads(visitor).current(visitor.desk, visitor.person)
    is_running = bool(current and current.is_running)  # Before the report, which may come at any moment.
    report, listed = current.report if current else None, visitor.desk.pipeline().trust.senders
    outcomes: Counter[tuple[str, str | None, str | None]] = Counter()
    for outcome, count in report.outcomes.items() if report else ():
        sender = outcome.sender if outcome.sender and outcome.sender in listed else ""
        outcomes[sender, outcome.template, outcome.reason] += count
    return render(
        visitor.request,
        "categories/past_mail.html",
        422 if error else 200,
        error=error,
        upload=current,
        is_running=is_running,
        report=report,
        outcomes=sorted(outcomes.items(), key=lambda entry: (not entry[0][0], entry[0][0], -entry[1])),
        letters=visitor.letter_titles(),
        upload_limits=past_mail,
    )


def _answer_page(
    visitor: Visitor, notice: UploadedNotice, form: PostedForm | None = None, error: RejectedError | None = None
) -> Response:
    result, letters = notice.result, visitor.desk.pipeline().registry.defaults
    proposed = {"letter": result.kind_name or ""} | {name: str(fact.value) for name, fact in result.facts.items()}
    return render(
        visitor.request,
        "categories/answer.html",
        422 if error else 200,
        error=error,
        notice=notice,
        chosen={name: form[name] if form else proposed.get(name, "") for name in _ANSWER},
        letters=[(letter, fields_of(letter.kind)) for letter in letters],
        optional={name for name in FIELDS if not any(name in required_fields(letter.kind) for letter in letters)},
        answers=from_past_mail,
    )
