"""The pages in real Chromium."""

import csv
import re
import shutil
import threading
from datetime import timedelta
from email import message_from_bytes, policy
from importlib.resources import files
from pathlib import Path

import pytest
from builders import PNG, customer_return, mbox, message, returned
from demo_site import (
    CHARGEBACK,
    CONTRADICTED,
    DESK,
    DOCUMENTS,
    FOLLOW_UP,
    FORGED,
    GROUP,
    GUARDED,
    MISSING,
    NEWSLETTER,
    OPERATOR,
    PAYOUT,
    REPLIED,
    SENSITIVE,
    SENT,
    UNSURE,
)
from playwright.sync_api import expect, sync_playwright
from servers import needs

from noticedesk import bundled
from noticedesk.core.cases.people import Role
from noticedesk.services.access import SeenCase
from noticedesk.services.incoming import drafting, intake
from noticedesk.services.outgoing import reminders
from noticedesk.services.people.accounts import Purpose
from noticedesk.services.review import actions
from noticedesk.store.tables import Approval, Case
from noticedesk.web.server import listen, server_for
from noticedesk.web.visitor import COOKIE

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-sync"
QUIET += " --disable-background-networking --disable-component-update"
AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text()
AUDIT = """async (isDark) => {
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  // The dark scheme changes only colours.
  const runOnly = isDark ? ["color-contrast", "link-in-text-block"] : tags;
  const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
  // A link within a sentence is as tall as its line, as WCAG allows.
  const controls = `button, summary, select, textarea, input:not([type=hidden], [type=checkbox], [type=radio]), .choice,
    nav a, a.button, a.row, .links a`;
  const small = [...document.querySelectorAll(controls)].filter((control) => {
    const box = control.getBoundingClientRect();
    return box.height && (box.height < 48 || box.width < 48);
  });
  return [
    ...violations.map((violation) => `${violation.id}: ${violation.nodes[0].html}`),
    ...small.map((control) => `too small: ${control.outerHTML}`),
    ...(document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : []),
  ];
}"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs("chromium"), args=QUIET.split())


@pytest.fixture
def visit(site, browser):
    """Opens a path as someone, in a browser of their own. A script error or a call to elsewhere fails the test."""
    server, faults, contexts = server_for(site.app), [], []

    def visit(path, name="you", *roles, **options):
        context = browser.new_context(base_url=site.url, viewport={"width": 1280, "height": 900}, **options)
        contexts.append(context)
        if name:
            context.add_cookies([{"name": COOKIE, "value": site.session_of(name, *roles), "url": site.url}])
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        page.goto(f"{DESK}/cases/{path}" if isinstance(path, int) else path)
        return page

    with listen("127.0.0.1", site.deployment.settings.web.port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield visit
        for context in contexts:
            context.close()
        server.should_exit = True
        thread.join()
    assert faults == []


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def send(page, address):
    page.get_by_label("The merchant's email address").fill(address)
    press(page, f"Send this letter to {address}")


def tab_to(page, selector):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"the keyboard does not reach {selector}")


def test_a_report_takes_one_typed_address_and_one_email_for_each_merchant_by_keyboard_alone(site, visit, merchants=2):
    names = [f"{word} Fitness" for word in ("Kestrel", "Pinnacle", *(f"Zel{c}on" for c in "bcdfghjklmnpqrstvw"))]
    rows = [
        f"{names[owner]} | M-{7100 + owner} | Customer payment | XXXX{3000 + row} | {61 + row}.50 | R01"
        for row, owner in enumerate([*range(merchants)] * 3)
    ]
    for number, view in site.views().items():
        if view.case.state == "ready":
            actions.close(site.desk, OPERATOR, SeenCase(number, view.case.revision), "Not part of this test.")
    heading = "These ACH entries were returned today.\n\nMerchant | Merchant ID | Type | Account | Amount | Return code"
    site.receive("\n".join([heading, *rows]), "Daily ACH return report")
    before, page = len(site.outbox), visit(DESK)

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    tab_to(page, ".groups a")
    enter()
    for number, name in enumerate(names[:merchants]):
        expect(page.locator("h1")).to_have_text(f"{name} · 3 ready cases")
        tab_to(page, "[href='#sending']")
        page.keyboard.press("Enter")
        tab_to(page, "#recipient")
        page.keyboard.type(f"office@merchant{number}.example")
        enter()
    site.pass_time(minutes=1)
    letters = [message_from_bytes(raw, policy=policy.default) for raw in site.outbox[before:]]
    assert {letter["To"]: re.findall(r"Amount: \$(\d+)", letter.get_content()) for letter in letters} == {
        f"office@merchant{number}.example": [str(61 + number + merchants * turn) for turn in range(3)]
        for number in range(merchants)
    }
    assert len(letters) == merchants


def test_a_grouped_letter_follows_the_ticks_and_its_pages_are_accessible_on_a_phone(site, visit):
    def faults():
        page.evaluate(AXE)
        return page.evaluate(AUDIT, False)

    page = visit(DESK)
    page.set_viewport_size({"width": 375, "height": 800})
    assert faults() == []
    press(page, "Inkwell Yoga Studio 3 ready cases")
    page.get_by_label("$95.00").uncheck()
    expect(page.locator("#whole")).to_contain_text("Payment 2 of 2")
    assert faults() == []
    page.get_by_label("The merchant's email address").fill("studio@inkwelyoga.example")
    press(page, "Send as one letter")
    expect(page.locator(".concerns li")).to_have_count(1)
    assert faults() == []
    press(page, "Go back and change it")
    page.get_by_label("The merchant's email address").fill("studio@inkwellyoga.example")
    press(page, "Send as one letter")
    assert [site.case(number).state for number in GROUP] == ["approved", "ready", "approved"]
    press(page, "Undo all 2 cases")
    assert [site.case(number).state for number in GROUP] == ["ready"] * 3
    page.goto(f"{DESK}?lane=supervisor")
    press(page, "Read and release several on one page")
    assert faults() == []
    page.get_by_label(f"Release the letter of case {SENSITIVE}").check()
    press(page, "Release the ticked letters")
    assert site.case(SENSITIVE).released_by == "you"


class TestAtANewDesk:
    @pytest.fixture
    def site(self, new_site):
        return new_site

    def test_a_team_shares_a_case_and_reads_its_report(self, site, visit, tmp_path):
        def check(page, name):
            page.evaluate(AXE)
            for width in (1280, 375):
                page.set_viewport_size({"width": width, "height": 900})
                page.screenshot(path=tmp_path / f"{name}-{width}.png", full_page=True)
                assert page.evaluate(AUDIT, False) == [], (name, width)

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

    def test_uploaded_past_mail_opens_a_category_and_readies_the_waiting_case(self, site, visit):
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
            mbox(
                message(returned()), message(returned(amount="$88.00")), message("Hello", headers=["From: a@b.example"])
            )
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

    def test_values_are_pointed_at_by_keyboard_and_by_mouse(self, site, visit):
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

    def test_a_reports_rows_follow_as_its_columns_are_named(self, site, visit):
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


def recipients(site):
    site.pass_time(minutes=1)
    return [message_from_bytes(raw)["To"] for raw in site.outbox]


def test_a_clean_notice_becomes_a_sent_letter_by_keyboard_alone(site, visit):
    page = visit(DESK)
    while "Marlow" not in page.evaluate("document.activeElement.matches('a') ? document.activeElement.innerText : ''"):
        page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    field, button = page.get_by_label("The merchant's email address"), page.locator("#send")
    expect(field).to_be_focused()
    expect(field).to_have_value("")
    expect(button).to_be_disabled()
    page.keyboard.type("risk@northgatepay.example")
    expect(page.locator("#recipient-reason")).to_contain_text("internal or the processor's")
    expect(button).to_be_disabled()
    page.keyboard.press("Control+A")
    page.keyboard.type("office@marlowroofing.example")
    expect(button).to_have_text("Send this letter to office@marlowroofing.example")
    with page.expect_navigation(url=f"**/cases/{DOCUMENTS}"):
        page.keyboard.press("Enter")
    expect(page.locator("#sends")).to_contain_text("is waiting to go in")
    expect(field).to_have_value("")
    assert recipients(site) == ["office@marlowroofing.example"]
    press(page, "Outbox")
    expect(page.get_by_role("heading", name="Your $12,124.27 payout was returned")).to_be_visible()


def test_a_letter_can_be_undone_from_the_next_case(site, visit):
    page = visit(PAYOUT, java_script_enabled=False)
    page.get_by_label("The merchant's email address").fill("office@marlowroofing.example")
    press(page, "Send this letter")
    press(page, f"Undo case {PAYOUT}")
    expect(page.get_by_label("The merchant's email address")).to_have_value("")
    assert recipients(site) == []


def test_a_missing_field_blocks_sending_until_it_is_filled(site, visit):
    page = visit(MISSING)
    expect(page.locator("#evidence-amount")).to_contain_text("This blocks sending")
    expect(page.locator("#send")).to_have_count(0)
    page.locator("#letter-amount").fill("760,0")
    page.locator("#letter-source").fill("The processor's portal")
    press(page, "Fill in and draft the letter")
    expect(page.locator("#letter-amount")).to_be_focused()
    expect(page.locator("#letter-amount + .problem")).to_contain_text("like 1,284.50")
    expect(page.locator("#evidence-last4")).to_be_in_viewport()
    page.locator("#letter-amount").fill("760.00")
    press(page, "Fill in and draft the letter")
    expect(page.locator("#evidence-amount")).to_contain_text("Typed by you")
    send(page, "office@brandttree.example")
    expect(page.locator(".concerns")).to_contain_text("Amount: it was not found in the notice")
    press(page, "Send it to office@brandttree.example anyway")
    assert recipients(site) == ["office@brandttree.example"]


def test_a_guard_hit_takes_a_confirmation_whose_main_button_goes_back(site, visit):
    page = visit(GUARDED)
    expect(page.locator(".letter mark.found")).to_have_text("Achterberg")
    press(page, "It is a false alarm")
    expect(page.locator(".next blockquote")).to_have_text("Achterberg")
    expect(page.locator(".primary")).to_have_text("Go back to the letter")
    page.get_by_label("Why it is a false alarm").fill("The merchant's foreman has that name too")
    press(page, "Override and leave it in")
    assert site.case(GUARDED).state == "needs_supervisor"  # It still has a payer's name.


def test_a_sensitive_letter_is_released_by_a_supervisor_and_then_sent(site, visit):
    reviewer = visit(SENSITIVE, "rita", Role.REVIEWER)
    expect(reviewer.get_by_role("button", name="Release this letter")).to_have_count(0)
    press(visit(SENSITIVE, "sam", Role.SUPERVISOR), "Release this letter")
    reviewer.reload()
    send(reviewer, "office@hearthside.example")
    assert recipients(site) == ["office@hearthside.example"]


def test_a_stale_approval_sends_nothing_and_shows_what_changed(site, visit):
    first, second = visit(PAYOUT, "rita", Role.REVIEWER), visit(PAYOUT)
    second.get_by_text("Change the greeting or the note").click()
    second.get_by_label("A short note").fill("Call us any time.")
    press(second, "Save the changes")
    send(first, "office@marlowroofing.example")
    expect(first.get_by_role("alert")).to_contain_text("This case changed while you had it open")
    expect(first.locator(".changes")).to_contain_text("You did not ask for this")
    expect(first.get_by_label("The merchant's email address")).to_have_value("office@marlowroofing.example")
    expect(first.get_by_label("A short note")).to_have_value("Call us any time.")
    assert recipients(site) == []


def test_a_letter_addressed_to_the_wrong_merchant_is_caught(site, visit):
    page = visit(PAYOUT)
    send(page, "office@stonecrop.example")
    expect(page.locator(".next")).to_contain_text("another merchant's address")
    expect(page.locator(".sides")).to_contain_text("Stonecrop Masonry")
    expect(page.locator(".primary")).to_have_text("Go back and type it again")
    assert "office@marlowroofing.example" not in page.content()
    assert recipients(site) == []


def test_an_auditor_exports_the_audit(visit):
    page = visit(f"{DESK}/compliance/audit", "audrey", Role.AUDITOR)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the CSV").click()
    rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert ("sent", "office@tidewaterpool.example") in [(row["event"], row["recipient"]) for row in rows]


def test_reloading_keeps_a_password_link_and_removing_asks_first(visit):
    page = visit(f"{DESK}/people", "ada", Role.ADMIN)
    page.get_by_label("Email address or name").fill("tess")
    press(page, "Add them to payments")
    link = page.locator(".banner .source").inner_text()
    page.reload()
    expect(page.locator(".banner .source")).to_have_text(link)
    page.get_by_role("link", name="Remove tess").click()
    press(page, "Remove tess")
    expect(page.get_by_role("heading", name="tess")).to_have_count(0)
    assert page.goto(link).status == 404


def test_script_and_markup_in_a_notice_stay_text(site, visit):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
    case = site.receive(returned(f"Memo: {markup}", amount=None), subject=markup)
    refused = site.receive("A chargeback of $90.00 was filed on the Visa card ending in 4242.", subject=markup)
    for path in (case, refused, f"{DESK}?lane=person", f"{DESK}?q={markup}"):
        page = visit(path)
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("main img, main script")).to_have_count(0)


def wcag_faults(page):
    page.evaluate("document.querySelectorAll('main details').forEach((details) => (details.open = true))")
    page.evaluate(AXE)
    faults = []
    for scheme, width in (("light", 1280), ("light", 375), ("dark", 375), ("dark", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        faults += ((scheme, width, fault) for fault in page.evaluate(AUDIT, scheme == "dark"))
    return faults


def test_no_page_breaks_wcag_in_light_or_dark_wide_or_narrow(site, visit):
    page, found = visit(DESK), {}

    def audit(name):
        found[name] = wcag_faults(page)

    cases = (
        SENT,
        DOCUMENTS,
        SENSITIVE,
        MISSING,
        GUARDED,
        UNSURE,
        CHARGEBACK,
        FORGED,
        NEWSLETTER,
        CONTRADICTED,
        FOLLOW_UP,
    )
    paths = ["?lane=person", "?q=nothing", *(f"/cases/{case}" for case in cases), "/cases/999", "/people", "/outbox"]
    paths += [f"/cases/{GUARDED}/override", f"/cases/{CONTRADICTED}/overrule", "/denylist"]
    paths += [f"/compliance{rest}" for rest in ("", "/hits", "/overrides", "/spot-check", "/audit", "/registry")]
    invitation = f"/invitation/{site.deployment.accounts.issue('you', Purpose.INVITATION)}"
    for path in [DESK + path for path in paths] + ["/sign-in", invitation]:
        page.goto(path)
        audit(path)
    for case, button in ((SENT, "See the denylist"), (SENT, "Make a fixture of it")):
        page.goto(f"{DESK}/cases/{case}")
        press(page, button)
        audit(button)
    for address in ("new@marlowroofing.example", "office@marlowroofing.example"):
        page.goto(f"{DESK}/cases/{PAYOUT}")
        send(page, address)
        audit(address)
    assert {place: faults for place, faults in found.items() if faults} == {}


def test_a_pause_is_chosen_released_and_sent_with_no_amount(site, visit):
    page = visit(UNSURE)
    page.locator("details:has(#letter-template) > summary").click()
    page.get_by_label("Template").select_option(label="Payouts paused")
    expect(page.get_by_label("Amount, in dollars")).to_be_hidden()
    press(page, "Save the changes")
    expect(page.get_by_role("heading", level=1)).to_have_text("Juniper Lane Cleaning · Payouts paused")
    press(page, "Release this letter")
    expect(visit(DESK).get_by_role("link", name="Payouts paused")).to_contain_text("All payouts")
    send(page, "new@merchant.example")
    expect(page.get_by_text("This merchant's payouts are paused")).to_be_visible()
    press(page, "Send it to new@merchant.example anyway")
    assert recipients(site) == ["new@merchant.example"]


def test_a_rival_value_and_a_letter_are_chosen_together_and_never_by_a_stray_key(site, visit):
    case = site.receive(returned("Amount: $1,205.00", entry=None))
    page = visit(case)
    page.evaluate(AXE)
    assert page.evaluate(AUDIT, False) == []
    page.get_by_role("radio", name="$1,205.00").check()
    page.keyboard.press("Enter")
    press(page, "Returned payout")
    expect(page.get_by_role("heading", level=1)).to_have_text("Birch & Vale Plumbing · $1,205.00 · Returned payout")
    assert (site.case(case).state, site.case(case).version) == ("ready", 2)


def test_a_missed_name_is_scrubbed_on_saving_and_a_mistyped_one_is_kept_and_explained(site, visit, tmp_path):
    case = site.receive(returned() + "\nThey trade as priority one.")
    form = {"revision": site.case(case).revision, "recipient": "owner@birchvale.example", "confirmed": "absent"}
    site.client("sam", Role.SUPERVISOR).submit(f"{DESK}/cases/{case}/send", **form)
    site.pass_time(minutes=1)
    assert site.case(case).state == "sent"
    page = visit(case, "sam")
    press(page, "Make a fixture of it")
    expect(page.locator("pre.notice").last).to_contain_text("priority one")
    names = page.get_by_label("Names that were missed")
    for typed, why in (("priorty one", "is not in the notice"), ("northgatepay", "cannot be scrubbed")):
        names.fill(typed)
        press(page, "save it")
        expect(page.get_by_role("alert")).to_contain_text(why)
        expect(names).to_have_value(typed)
    names.fill("priority one")
    press(page, "save it")
    expect(page.get_by_text("The fixture is saved")).to_be_visible()
    (fixture,) = (tmp_path / "demo" / "fixtures").glob("*.eml")
    text = message_from_bytes(fixture.read_bytes()).get_payload(decode=True)
    assert b"They trade as" in text and b"priority" not in text


def test_a_fixture_is_not_offered_where_it_would_be_refused(site, visit):
    client = site.client("sam", Role.SUPERVISOR, Role.REVIEWER)
    client.submit(f"{DESK}/cases/{UNSURE}/close", revision=site.case(UNSURE).revision, comment="Done by phone.")
    page = visit(UNSURE, "sam")
    expect(page.get_by_text("This case cannot become a fixture. The case was closed without")).to_be_visible()
    expect(page.get_by_role("button", name="Make a fixture")).to_have_count(0)


def test_a_reviewer_chooses_the_variant_and_the_language_of_a_branded_letter(site, visit, tmp_path):
    config, folder = tmp_path / "demo" / "noticedesk.toml", tmp_path / "demo" / "own"
    shutil.copytree(bundled.TEMPLATES, folder)
    shutil.copy(Path(__file__).parents[1] / "team_letters" / "insufficient_funds.toml", folder)
    (folder / "logo.png").write_bytes(PNG)
    own = 'templates = "own"\nbrand = { logo = "own/logo.png", footer = "NMLS #1234567" }\n'
    config.write_text(config.read_text().replace("[desks.payments]\n", f"[desks.payments]\n{own}"))
    page = visit(f"{DESK}/cases/{site.receive(customer_return('Attempt: 2 of 3'))}", "rita", Role.REVIEWER)
    letter = page.locator("#draft")
    expect(letter).to_contain_text("This is the wording for R01, R09.")
    expect(letter).to_contain_text("Rita Fieldstone Payments NMLS #1234567")
    expect(letter.get_by_role("img", name="Fieldstone")).to_have_js_property("naturalWidth", 1)

    page.get_by_text("Change the template or a value").click()
    page.get_by_label("Template", exact=True).select_option("ach_return.customer_payment")
    expect(letter).to_contain_text("chosen by rita")
    page.get_by_label("Language").select_option("es")
    expect(letter).to_contain_text("como máximo una vez más")
    page.evaluate(AXE)
    assert page.evaluate(AUDIT, False) == []
    page.get_by_label("The merchant's email address").fill("pat@birchvale.example")
    page.get_by_role("button", name="Send this letter").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    site.pass_time(minutes=1)
    html = message_from_bytes(site.outbox[-1], policy=policy.default).get_body(("html",)).get_content()
    assert '<html lang="es">' in html and "como máximo una vez más" in html


def test_a_later_message_is_read_beside_the_letter_and_a_correction_says_that_it_is_one(site, visit):
    case = site.receive(customer_return())
    site.receive("A word about Birch & Vale <b>first</b>.", "One more thing")
    page = visit(case)
    expect(page.get_by_role("link", name="May be changed by")).to_contain_text("Birch & Vale <b>first</b>.")
    press(page, "Yes, go on with this case")
    send(page, "owner@birchvale.example")
    site.pass_time(minutes=1)
    assert (site.case(case).state, site.views()[case].overtaken_by) == ("sent", ())

    correction = site.receive(customer_return("This corrects our earlier notice.").replace("1,250", "1,520"))
    page.goto(f"{DESK}/cases/{case}")
    expect(page.get_by_text("A later message may have made this letter out of date.")).to_be_visible()
    page.goto(f"{DESK}/cases/{correction}")
    press(page, "Yes, go on with this case")
    page.locator("input[name=recipient]").fill("owner@birchvale.example")
    press(page, "It is not a correction")
    expect(page.locator(".letter")).not_to_contain_text("Correction:")
    press(page, "Word it as a correction")
    with page.expect_navigation():
        page.locator("input[name=recipient]").press("Enter")
    site.pass_time(minutes=1)
    assert message_from_bytes(site.outbox[-1])["Subject"].startswith("Correction: ")


def test_a_reply_is_read_its_file_is_saved_and_the_wait_goes_on_to_a_reminder(site, visit):
    def audit(page):
        page.evaluate(AXE)
        for width in (375, 1280):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate(AUDIT, False) == []

    with site.desk.store.reading() as tx:
        letter = tx.one(Approval, site.case(REPLIED).approval_id).message_id
    text = "<img src=x onerror=alert(1)> Our new bank account number is 440018829572."
    raw = f"From: priya@kestre1doors.example\nIn-Reply-To: {letter}\n\n{text}".encode()
    intake.import_message(site.desk, OPERATOR, raw, "a file", "operator")
    page = visit(REPLIED)
    for shown in ("It mentions bank details", "not from the address", "not proven", "<img src=x", "••••••••9572"):
        expect(page.get_by_role("region", name="Replies")).to_contain_text(shown)
    audit(page)
    with page.expect_download() as saving:
        page.get_by_role("link", name="Download invoice.txt").click()
    assert saving.value.suggested_filename == "invoice.txt" and b"invoice" in Path(saving.value.path()).read_bytes()
    page.goto(f"{DESK}/cases/{REPLIED}/merchant")
    audit(page)
    press(page, f"2 replies in case {REPLIED}")
    press(page, "Not yet: keep waiting")
    press(page, "Stop waiting")
    expect(page.get_by_role("alert").filter(has_text="Say why the wait is over")).to_be_visible()

    for days in (5, 3):
        site.pass_time(days=days)
        reminders.follow_up(site.desk)
    page = visit(f"{DESK}?lane=waiting")
    expect(page.get_by_text("deadline has passed")).to_be_visible()
    audit(page)
    page.goto(f"{DESK}/cases/{max(site.views())}")
    expect(page.get_by_text("Reminder: Documents needed")).to_be_visible()
    audit(page)


def test_the_lanes_fit_on_one_line_of_a_laptop_with_a_large_desks_counts(visit):
    page = visit(f"{DESK}?view=snoozed")
    page.locator(".lanes .count").evaluate_all("counts => counts.forEach((count) => (count.textContent = '1,284'))")
    for width in (1024, 1280):
        page.set_viewport_size({"width": width, "height": 700})
        tabs = [tab.bounding_box() for tab in page.locator(".lanes a").all()]
        assert (len(tabs), len({tab["y"] for tab in tabs})) == (9, 1)
        assert tabs[-1]["x"] + tabs[-1]["width"] <= width


def test_enter_in_the_address_does_not_mark_a_reply_as_read(site, visit):
    with site.desk.store.writing() as tx:
        tx.one(Case, PAYOUT).has_new_reply = True
    page = visit(PAYOUT)
    page.evaluate("addEventListener('submit', (event) => { event.preventDefault(); window.pressed = true; })")
    page.get_by_label("The merchant's email address").fill("owner@marlow.example")
    page.keyboard.press("Enter")
    assert page.evaluate("window.pressed") is None
