"""The Categories page, and reading or removing a fixture."""

from fastapi import APIRouter, Response

from noticedesk.core.reading.events.notice import is_event
from noticedesk.scrubbing.events import event_text
from noticedesk.scrubbing.message import shown_text
from noticedesk.services.queries import categories
from noticedesk.web.pages.case import fixture_maker
from noticedesk.web.rendering import redirect, render
from noticedesk.web.visitor import AtDesk

router = APIRouter(prefix="/desks/{desk_name}/categories")


@router.get("")
def overview(visitor: AtDesk) -> Response:
    senders = categories.senders(visitor.desk, visitor.person)
    return render(visitor.request, "categories/overview.html", senders=senders, letters=visitor.letter_titles())


@router.get("/fixtures/{digest}")
def read_fixture(visitor: AtDesk, digest: str) -> Response:
    fixture = fixture_maker(visitor).find(digest)
    text = event_text(fixture.message) if is_event(fixture.message) else shown_text(fixture.message)
    return render(visitor.request, "categories/fixture.html", fixture=fixture, text=text)


@router.get("/fixtures/{digest}/remove")
def confirm_removal(visitor: AtDesk, digest: str) -> Response:
    fixtures = fixture_maker(visitor)
    effects = fixtures.effects_of_removing(digest)
    return render(visitor.request, "categories/remove.html", fixture=fixtures.find(digest), effects=effects)


@router.post("/fixtures/{digest}/remove")
def remove(visitor: AtDesk, digest: str) -> Response:
    fixture_maker(visitor).remove(digest)
    return redirect(visitor.path("/categories"), "fixture_removed")
