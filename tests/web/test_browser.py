"""The demo's cases, worked in real Chromium."""

import csv
import re
import shutil
from email import message_from_bytes, policy
from pathlib import Path

from browsing import faults_as_shown, press, recipients, send, tab_to
from builders import PNG, customer_return, returned
from demo_site import (
    DESK,
    DOCUMENTS,
    GROUP,
    GUARDED,
    MISSING,
    OPERATOR,
    PAYOUT,
    REPLIED,
    SENSITIVE,
    UNSURE,
)
from playwright.sync_api import expect

from noticedesk import bundled
from noticedesk.core.cases.people import Role
from noticedesk.services.access import SeenCase
from noticedesk.services.incoming import intake
from noticedesk.services.outgoing import reminders
from noticedesk.services.review import actions
from noticedesk.store.tables import Approval, Case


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
    page = visit(DESK)
    page.set_viewport_size({"width": 375, "height": 800})
    assert faults_as_shown(page) == []
    press(page, "Inkwell Yoga Studio 3 ready cases")
    page.get_by_label("$95.00").uncheck()
    expect(page.locator("#whole")).to_contain_text("Payment 2 of 2")
    assert faults_as_shown(page) == []
    page.get_by_label("The merchant's email address").fill("studio@inkwelyoga.example")
    press(page, "Send as one letter")
    expect(page.locator(".concerns li")).to_have_count(1)
    assert faults_as_shown(page) == []
    press(page, "Go back and change it")
    page.get_by_label("The merchant's email address").fill("studio@inkwellyoga.example")
    press(page, "Send as one letter")
    assert [site.case(number).state for number in GROUP] == ["approved", "ready", "approved"]
    press(page, "Undo all 2 cases")
    assert [site.case(number).state for number in GROUP] == ["ready"] * 3
    page.goto(f"{DESK}?lane=supervisor")
    press(page, "Read and release several on one page")
    assert faults_as_shown(page) == []
    page.get_by_label(f"Release the letter of case {SENSITIVE}").check()
    press(page, "Release the ticked letters")
    assert site.case(SENSITIVE).released_by == "you"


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
    assert faults_as_shown(page) == []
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
    assert faults_as_shown(page) == []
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
        for width in (375, 1280):
            page.set_viewport_size({"width": width, "height": 900})
            assert faults_as_shown(page) == []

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
