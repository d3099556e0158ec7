"""A new desk's first cases and first fixtures, in real Chromium."""

from datetime import timedelta

import pytest
from browsing import faults_as_shown, press, wcag_faults
from builders import customer_return, mbox, message, returned
from demo_site import (
    DESK,
)
from playwright.sync_api import expect

from noticedesk.core.cases.people import Role
from noticedesk.services.incoming import drafting


@pytest.fixture
def site(new_site):
    return new_site


def test_a_team_shares_a_case_and_reads_its_report(site, visit, tmp_path):
    def check(page, name):
        for width in (1280, 375):
            page.set_viewport_size({"width": width, "height": 900})
            page.screenshot(path=tmp_path / f"{name}-{width}.png", full_page=True)
            assert faults_as_shown(page) == [], (name, width)

    site.receive(customer_return(code="R03"))
    case = site.receive(returned(amount="$730.10", account="XXXXXX7710"))
    site.session_of("rita", Role.REVIEWER)
    page = visit(case, "sam", Role.SUPERVISOR)
    page.get_by_text("The team", exact=False).first.click()
    page.get_by_label("A comment for the team").fill("Gwen is away until Monday.")
    press(page, "Add the comment")
    page.get_by_label("Assigned to").select_option("rita")
    press(page, "Assign")
    page.get_by_label("Snooze until").fill(str(site.desk.today() + timedelta(days=3)))
    press(page, "Snooze")
    expect(page.get_by_text("rita has this case")).to_be_visible()
    check(page, "team")
    press(page, "Take it over")
    page.goto(f"{DESK}?view=mine")
    expect(page.get_by_role("link", name="Birch & Vale")).to_contain_text("Yours")
    page.goto(f"{DESK}/report")
    check(page, "report")
    press(page, "Birch & Vale Plumbing 2 returns")
    expect(page.get_by_role("heading", level=1)).to_have_text("Birch & Vale Plumbing")
    check(page, "merchant")


def test_uploaded_past_mail_opens_a_category_and_readies_the_waiting_case(site, visit):
    def upload(content):
        page.get_by_label("Mail from your processors").set_input_files(
            {"name": "past.mbox", "mimeType": "application/mbox", "buffer": content}
        )
        press(page, "Upload and read it")

    case = site.receive(returned(amount="$730.10"))
    assert site.case(case).reason == "category_closed"
    page = visit(DESK, "sam", Role.SUPERVISOR)
    press(page, "Categories")
    press(page, "Teach from past mail")
    upload(b"")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    upload(
        mbox(message(returned()), message(returned(amount="$88.00")), message("Hello", headers=["From: a@b.example"]))
    )
    expect(page.get_by_role("link", name="2 payments")).to_be_visible()
    page.reload()
    assert wcag_faults(page) == []
    press(page, "2 payments")
    expect(page.get_by_role("radio", name="Amount: $1,250.00")).to_be_checked()
    assert wcag_faults(page) == []
    press(page, "Scrub it and show me")
    expect(page.locator("main")).to_contain_text("Opens Returned payout")
    expect(page.get_by_role("row", name=f"Case {case}")).to_contain_text("Drafted")
    assert wcag_faults(page) == []
    with page.expect_navigation():
        page.get_by_role("button", name="save it").dblclick()
    expect(page.locator("main")).to_contain_text("Nothing in this mail is left to teach")
    expect(page.get_by_role("row", name="Drafted Returned payout")).to_contain_text("2")
    press(page, "delete the upload")
    expect(page.get_by_role("row", name="Returned payout")).to_contain_text("Open")
    for link in ("notice-", "Remove it", "Keep it"):
        assert wcag_faults(page) == []
        press(page, link)
    drafting.draft_waiting(site.desk)
    page.goto(f"{DESK}/cases/{case}")
    expect(page.get_by_label("The merchant's email address")).to_be_visible()
    assert [view.case.state for view in site.views().values()] == ["ready"]


def test_values_are_pointed_at_by_keyboard_and_by_mouse(site, visit):
    case = site.receive("The bank returned this ACH payout.\nCost: 1500\nWorth: 91500\nK1: 3344\nWhy: 02")
    page = visit(case, "rita", Role.REVIEWER)
    page.get_by_text("Change the template or a value", exact=True).click()
    page.get_by_label("Template").select_option(label="Returned payout")
    press(page, "Save the changes")
    page.get_by_role("button", name="Point at the amount").focus()
    for key in ("Enter", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_text("91500")
    for key in ("Enter", "Enter", "Tab", "Tab"):  # A second Enter must not choose dollars unread.
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_text("$915.00, as cents")
    assert wcag_faults(page) == []
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Last four", exact=True).click()
    page.get_by_role("button", name="K1: 3344").dblclick()
    page.get_by_role("button", name="Return code", exact=True).click()
    page.get_by_role("button", name="Why: 02").click()
    expect(page.locator(".letter")).to_contain_text("ending in 3344")
    press(page, "Check my text")  # What was pointed at outlasts another button.
    press(page, "Fill in and draft the letter")
    expect(page.locator("#evidence-amount")).to_contain_text("Pointed at by rita")
    assert site.case(case).state == "ready"


def test_a_reports_rows_follow_as_its_columns_are_named(site, visit):
    rows = ("A1,Okoro Tile,ZQ1,125000,1500,x0042,R02", "A2,Wren Carpets,ZQ2,73010,1500,x5518,R01")
    case = site.receive("\n".join(("Returned items follow.\n\nRef,Shop,Leg,Worth,Cost,Tail,Why", *rows)))
    page = visit(case, "rita", Role.REVIEWER)
    press(page, "Name the report's columns")
    choices = {"Leg": "type", "Worth": "cents", "Tail": "last4", "Why": "return_code"}
    for label, value in (choices | {"ZQ1": "ach_return.payout", "ZQ2": "ach_return.customer_payment"}).items():
        page.get_by_label(label).select_option(value)
    expect(page.get_by_role("row", name="Wren")).to_contain_text("customer payment · $730.10 · 5518 · R01")
    assert wcag_faults(page) == []
    press(page, "Draft 2 letters")
    assert [view.case.state for view in site.views().values()] == ["ready", "ready"]
