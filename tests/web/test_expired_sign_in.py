"""What was typed outlasts the sign-in, and nothing is done that was not asked for again."""

import pytest
from builders import returned
from demo_site import DESK

from noticedesk.core.cases.people import Role
from noticedesk.services.people.accounts import Purpose

NOTE, REASON, RECIPIENT = "Call us on <any> weekday.", "They rang & know already.", "owner@birchvale.example"


@pytest.fixture
def typing(new_site):
    """Rita has a case open, and `press` posts its form after her sign-in has ended."""
    site, case = new_site, new_site.receive(returned())
    rita, here = site.client("rita", Role.REVIEWER), f"{DESK}/cases/{case}"
    form = {"token": rita.token(), "revision": site.case(case).revision, "form": "letter", "recipient": RECIPIENT}
    site.deployment.accounts.close("rita")

    def press(button, headers=None, **typed):
        return rita.post(f"{here}/{button}", data=form | typed, headers=headers)

    return rita, here, press


def sign_in(site, client):
    client.get(f"/sign-in/{site.deployment.accounts.issue('rita', Purpose.SIGN_IN)}")


def value_of(page, name):
    box = page.css_first(f"input[name={name}]:not([type=hidden]), textarea[name={name}]")
    return box.attributes.get("value") or box.text()


def test_what_was_typed_is_back_once_after_signing_in_and_nothing_is_done(new_site, typing):
    rita, here, press = typing
    before = new_site.case(1).revision
    to_sign_in = press("close", note=NOTE, amount="99.10", reason=REASON, comment="Its box is gone.")
    assert (to_sign_in.status_code, "Your sign-in has expired" in rita.text("/sign-in")) == (303, True)
    assert rita.page(to_sign_in.headers["location"]).css_first("[name=next]").attributes["value"] == here
    assert REASON[:9] not in new_site.client("sam", Role.SUPERVISOR).text(here)
    sign_in(new_site, rita)
    page = rita.page(here)
    assert [value_of(page, name) for name in ("note", "amount", "reason")] == [NOTE, "99.10", REASON]
    assert "Not done." in page.text() and "not recorded: Its box is gone." in page.text()
    assert RECIPIENT not in page.html and new_site.case(1).revision == before
    assert "Not done." not in rita.text(here)


def test_a_form_from_before_a_new_sign_in_is_given_back_unless_another_site_sent_it(new_site, typing):
    rita, here, press = typing
    sign_in(new_site, rita)
    comment = {"form": "team-comment", "text": NOTE}
    assert press("team/comment", {"Sec-Fetch-Site": "cross-site"}, **comment).status_code == 403
    assert value_of(rita.page(here), "text") == ""
    refused = press("team/comment", **comment)
    assert refused.status_code == 403 and f'href="{here}">Go back to what you typed' in refused.text
    page = rita.page(here)
    assert value_of(page, "text") == NOTE and "commented" not in page.text()
