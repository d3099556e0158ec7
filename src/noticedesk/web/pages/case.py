"""The case page, and the pages that show more of a case."""

from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, Response

from noticedesk.core.cases import pointing
from noticedesk.core.cases.changes import TEMPLATE
from noticedesk.core.cases.masking import mask_letter_text
from noticedesk.core.cases.people import Right
from noticedesk.core.cases.states import EDITABLE, State
from noticedesk.core.cases.version import NEVER_WAIVED
from noticedesk.core.catalog import (
    NOTICE_FIELDS,
    RETRY_FIELDS,
    Field,
    optional_fields,
    recorded_fields,
    required_fields,
    retry_fields,
)
from noticedesk.core.letter import Template
from noticedesk.core.letters.registry import Registry
from noticedesk.core.values import Document
from noticedesk.services.access import RejectedError, require
from noticedesk.services.compliance.denylist import terms_of_case
from noticedesk.services.fixtures.from_case import CaseFixtures, lacks_only_the_last_four
from noticedesk.services.queries import case_detail, groups
from noticedesk.services.queries.case_views import CaseView
from noticedesk.services.review import actions, teamwork, unsaved
from noticedesk.services.review.signing import signed_by
from noticedesk.settings import SettingsError
from noticedesk.web import wording
from noticedesk.web.case_form import COMMENTS, CaseForm
from noticedesk.web.interrupted import interrupted_forms
from noticedesk.web.letter_choices import OPTIONS, LetterChoices
from noticedesk.web.rendering import render
from noticedesk.web.visitor import AtDesk, Form, Visitor, deployment_of

router = APIRouter(prefix="/desks/{desk_name}/cases/{case_id:int}")


def case_page(
    visitor: Visitor,
    case_id: int,
    template: str = "case.html",
    status: int = 200,
    *,
    form: CaseForm | None = None,
    **more: Any,
) -> Response:
    """`form` is what was posted, to be shown again."""
    detail = case_detail.open_detail(visitor.desk, visitor.person, case_id)
    pipeline = None
    with suppress(SettingsError):  # A case can be read while the desk is off.
        pipeline = visitor.desk.with_denylist(visitor.desk.pipeline())
    version, evidence = detail.view.version, detail.view.evidence
    choices = LetterChoices(pipeline.registry if pipeline else Registry(), version)
    templates, typed = choices.templates, _typed(visitor, detail.view, form)
    signed = typed["shown"]
    if pipeline and typed["can_be_edited"] and visitor.person.may(Right.REVIEW):
        signed = signed_by(visitor.desk, visitor.person, signed, evidence, pipeline)
    context = {
        "detail": detail,
        "view": detail.view,
        "case": detail.view.case,
        "version": version,
        "evidence": evidence,
        "here": visitor.path(f"/cases/{case_id}"),
        "templates": templates,
        "choices": choices,
        "options": OPTIONS,
        "more_inputs": ["language", *RETRY_FIELDS],
        "logo": choices.registry.logo,
        "signed": signed,
        "fields_of": {entry.id: _fields(entry) for entry in templates},
        "likely": _likely(detail.view, templates),
        "evidence_fields": evidence_fields_of(detail.view),
        "can_be_waived": all(finding.rule not in NEVER_WAIVED for finding in version.open_findings),
        "is_closable": detail.view.case.state in actions.CLOSABLE,
        "can_be_assigned": teamwork.can_be_assigned(detail.view.case),
        "can_be_snoozed": teamwork.can_be_snoozed(detail.view.case),
        "correctable_parts": actions.CORRECTABLE_PARTS,
        "documents": list(Document),
        "notice_text": pointing.NoticeText(evidence),
        "pointed_fields": pointing.FIELDS,
        "has_inputs": template == "case.html",
        "says_less": lacks_only_the_last_four(detail.view),
        "fixture_obstacle": partial(fixture_maker(visitor).obstacle, case_id),
        "tried": None,
        "comment_fields": COMMENTS,
        "group": groups.group_of(visitor.desk, visitor.person, case_id) if typed["can_send"] else [],
        **_asked_for(detail.view),
        **typed,
    }
    return render(visitor.request, template, status, **context | more)


def _typed(visitor: Visitor, view: CaseView, form: CaseForm | None) -> dict[str, Any]:
    """The form's inputs, and the letter as they would make it."""
    preview = None
    if form and form.changes and visitor.person.may(Right.REVIEW):
        try:
            preview = unsaved.preview(visitor.desk, visitor.person, view, form.edit)
        except SettingsError:
            preview = unsaved.Preview(None)
    shown, saved = preview.version if preview and preview.version else view.version, _saved(view)
    is_own_release = visitor.desk.needs_another_sender(view.case, visitor.person.name)
    return {
        "typed": form and form.kept(with_changes=preview is not None or not form.changes),
        "saved": saved,
        "inputs": saved | (form.changes if form and preview else {}),
        "preview": preview,
        "shown": shown,
        "shown_digest": unsaved.digest_of(shown),
        "can_be_edited": view.case.state in EDITABLE,
        "can_send": view.case.state is State.READY and not is_own_release,
    }


def _saved(view: CaseView) -> dict[str, str]:
    version = view.version
    # An account review keeps none of a payment's values, and another letter would start from the notice's.
    found = view.evidence.found if version.is_account_review else {}
    values = {name: one.value for name, one in found.items() if name not in evidence_fields_of(view)}
    values |= {name: fact.value for name, fact in version.facts.items()}
    return {
        TEMPLATE: view.case.template or "",
        **{name: values.get(name, "") for name in (*NOTICE_FIELDS, *RETRY_FIELDS)},
        "language": version.template.language if version.template else "",
        **{
            name: mask_letter_text(added.value, version.findings, is_for_approval=True) if added else ""
            for name, added in (("greeting", version.greeting), ("note", version.note))
        },
    }


def _asked_for(view: CaseView) -> dict[str, list[Field]]:
    """The fields that the letter still needs. They are shown first, and the others are collapsed."""
    is_next = view.case.state is State.NEEDS_PERSON and not view.case.hold and not view.version.letter
    return {
        "asked_values": view.missing if is_next and view.version.template else [],
        "asked_rivals": [name for name in evidence_fields_of(view) if is_next and name in view.evidence.rivals],
    }


def _likely(view: CaseView, templates: list[Template]) -> list[Template]:
    """The letters to offer, likeliest first."""
    by_id = {entry.id: entry for entry in templates}
    template = view.version.template
    names = (template.id,) if template else view.evidence.candidates
    return [by_id[name] for name in names if name in by_id]


def evidence_fields_of(view: CaseView) -> list[Field]:
    if template := view.version.template:
        return [*_fields(template), *recorded_fields(template.kind)]
    return [name for name in Field if name in {*view.version.facts, *view.evidence.rivals, *view.missing}]


def fixture_maker(visitor: Visitor) -> CaseFixtures:
    return CaseFixtures(visitor.desk, visitor.person, deployment_of(visitor.request).settings.key_file)


def _fields(template: Template) -> list[Field]:
    return [*required_fields(template.kind), *optional_fields(template.kind), *retry_fields(template.kind)]


def _opened(visitor: Visitor, case_id: int, template: str) -> Response:
    """With whatever this browser had typed on the page when its form could not be acted on."""
    if (form := interrupted_forms(visitor.request).take(visitor.request)) is None:
        return case_page(visitor, case_id, template)
    typed: dict[str, Any] = {"typed": form} if form["form"].startswith("team-") else {"form": CaseForm(form)}
    return case_page(visitor, case_id, template, error=RejectedError(wording.INTERRUPTED), **typed)


@router.get("")
def show(visitor: AtDesk, case_id: int) -> Response:
    return _opened(visitor, case_id, "case.html")


@router.get("/override")
def confirm_override(visitor: AtDesk, case_id: int) -> Response:
    require(visitor.desk, visitor.person, Right.REVIEW)
    return _opened(visitor, case_id, "case/override.html")


@router.get("/overrule")
def confirm_overruling(visitor: AtDesk, case_id: int) -> Response:
    require(visitor.desk, visitor.person, Right.REVIEW)
    return _opened(visitor, case_id, "case/overrule.html")


@router.post("/denylist")
def denylist(visitor: AtDesk, case_id: int, form: Form) -> Response:
    """A POST, as each viewing goes on record."""
    terms = terms_of_case(visitor.desk, visitor.person, case_id)
    return case_page(visitor, case_id, "case/denylist.html", form=CaseForm(form), terms=terms)


@router.post("/present")
def present(visitor: AtDesk, case_id: int) -> dict[str, int]:
    return {"revision": case_detail.still_open(visitor.desk, visitor.person, case_id)}
