"""The case page as one form, by plain POSTs and in Chromium."""

import re
from email import message_from_bytes, policy

import pytest
from browsing import press, recipients, send
from builders import returned
from demo_site import CONTRADICTED, DESK, DOCUMENTS, FEE, FROM_REPORT, PAYOUT, REPLIED, SENSITIVE, SENT, act
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from noticedesk.core.cases.people import Role
from noticedesk.ports import DeliveryStatus, Receipt

MARLOW = "office@marlowroofing.example"
NOTE = "Call us any time."


def bodies(site):
    site.pass_time(minutes=1)
    return [message_from_bytes(raw, policy=policy.default).get_content() for raw in site.outbox]


def inputs_of(response):
    """What a browser would post from this page."""
    form = LexborHTMLParser(response.text).css_first("#letter-form")
    boxes = form.css("input:not([type=radio], [type=checkbox]), input[checked]")
    return (
        {box.attributes["name"]: box.attributes["value"] or "" for box in boxes}
        | {area.attributes["name"]: area.text() for area in form.css("textarea")}
        | {option.parent.attributes["name"]: option.attributes["value"] for option in form.css("option[selected]")}
    )


def address_of(page):
    return page.get_by_label("The merchant's email address")


def note_of(page):
    page.evaluate("document.querySelector('details:has(#letter-note)').open = true")
    return page.get_by_label("A short note")


@pytest.mark.parametrize("shown", ["", "as it was"])
def test_a_plain_post_with_an_edit_sends_neither_the_old_letter_nor_an_unseen_one(site, shown):
    client, path = site.client("you"), f"{DESK}/cases/{PAYOUT}"
    page = inputs_of(client.get(path)) if shown else {"revision": site.case(PAYOUT).revision}
    answer = client.submit(f"{path}/send", **page | {"note": NOTE, "recipient": MARLOW})
    assert (answer.status_code, bodies(site)) == (409, [])
    assert NOTE in LexborHTMLParser(answer.text).css_first(".letter").text()
    assert client.submit(f"{path}/send", **inputs_of(answer)).status_code == 303
    assert [NOTE in body for body in bodies(site)] == [True]


def test_a_change_that_was_shown_and_then_taken_back_is_not_sent_unseen(site):
    client, path = site.client("you"), f"{DESK}/cases/{PAYOUT}"
    page = inputs_of(client.submit(f"{path}/preview", **inputs_of(client.get(path)) | {"note": NOTE}))
    assert client.submit(f"{path}/send", **page | {"note": "", "recipient": MARLOW}).status_code == 409


@pytest.mark.parametrize(
    ("route", "more", "status"),
    [
        ("send", {"recipient": "risk@northgatepay.example"}, 422),
        ("send", {"amount": "12,12"}, 422),
        ("send", {"note": "Only if you call. " * 30}, 422),
        ("send", {"revision": "0"}, 409),
        ("check-text", {}, 200),
        ("close", {}, 422),
        ("step-in", {}, 200),
        ("edit", {}, 200),
    ],
)
def test_no_button_loses_what_was_typed(site, route, more, status):
    client, path = site.client("you"), f"{DESK}/cases/{PAYOUT}"
    typed = {"recipient": MARLOW, "greeting": "Gwen Marlow", "note": NOTE} | more
    answer = client.submit(f"{path}/{route}", **inputs_of(client.get(path)) | typed)
    typed.pop("revision", None)
    assert (answer.status_code, {name: inputs_of(answer)[name] for name in typed}) == (status, typed)
    assert recipients(site) == []


def test_an_untouched_form_keeps_a_release_and_a_changed_one_needs_another(site):
    client, path = site.client("you"), f"{DESK}/cases/{SENSITIVE}"
    unseen = client.submit(f"{path}/release", **inputs_of(client.get(path)) | {"note": NOTE})
    assert (unseen.status_code, site.case(SENSITIVE).state) == (409, "needs_supervisor")
    client.submit(f"{path}/release", **inputs_of(unseen))
    changed = inputs_of(client.get(path)) | {"greeting": "Mo", "recipient": "office@hearthside.example"}
    refused = client.submit(f"{path}/send", **changed)
    assert "a supervisor has to release it" in refused.text
    released = client.submit(f"{path}/release", **inputs_of(refused))
    assert client.submit(f"{path}/send", **inputs_of(released)).status_code == 303
    assert [body.startswith("Hello Mo,") and NOTE in body for body in bodies(site)] == [True]


def test_what_was_typed_is_shown_when_a_colleague_has_closed_the_case(site):
    client, path = site.client("you"), f"{DESK}/cases/{PAYOUT}"
    typed = inputs_of(client.get(path)) | {"note": NOTE, "recipient": MARLOW}
    act(site, site.client("rita", Role.REVIEWER), PAYOUT, "close", comment="Done by phone.")
    answer = client.submit(f"{path}/send", **typed)
    assert f"<q>{NOTE}</q>" in answer.text
    assert inputs_of(client.submit(f"{path}/reopen", **inputs_of(answer)))["note"] == NOTE


def test_a_button_pressed_with_nothing_typed_does_not_say_saved(site):
    client, path = site.client("you"), f"{DESK}/cases/{site.receive(returned(amount=None))}"
    assert "nothing was saved" in client.submit(f"{path}/edit", **inputs_of(client.get(path))).text


def test_a_leaked_id_is_listed_once_with_the_advice_for_an_id(site):
    answer = act(site, site.client("you"), PAYOUT, "edit", note="It is ngt_q82ciZ2syaSk29.")
    assert answer.status_code == 303
    assert [finding.rule for finding in site.views()[PAYOUT].version.findings] == ["G04"]


def test_unreadable_records_are_not_said_to_have_been_read(site, tmp_path):
    (tmp_path / "demo" / "ledger.csv").unlink()
    answer = act(site, site.client("you"), CONTRADICTED, "check-records")
    assert "could not be read" in answer.text and "were read again" not in answer.text


def test_a_late_undo_says_that_the_letter_went(site):
    answer = site.client("you").submit(f"{DESK}/cases/{SENT}/undo", revision=0)
    assert "too late to undo: the letter went to office@tidewaterpool.example" in answer.text


def test_nothing_is_about_to_be_sent_while_the_desk_is_paused(site):
    client = site.client("you")
    act(site, client, PAYOUT, "send", recipient=MARLOW)
    client.submit(f"{DESK}/pause", paused="yes")
    for path in (f"{DESK}/cases/{PAYOUT}", f"{DESK}?lane=sent"):
        assert "waits until the desk is resumed" in client.text(path)
        assert "about to be sent" not in client.text(path).lower()


class TestInChromium:
    def test_the_letter_follows_the_typing_and_one_enter_sends_it(self, site, visit):
        page = visit(PAYOUT)
        note = note_of(page)
        note.fill("Only if you call. " * 30)
        expect(page.locator("#letter-note ~ .counter")).to_have_text("539 of 500 characters. Take out 39.")
        expect(page.locator("#draft")).to_contain_text("It does not have your changes")
        note.fill("We rang today.\nCall us back.")
        expect(page.locator(".letter ins").last).to_have_text("We rang today. Call us back.")
        expect(page.locator(".letter ins").last).to_be_in_viewport()
        expect(note).to_be_in_viewport()
        page.get_by_label("Greeting name").fill("Gwen M,")
        address_of(page).fill(MARLOW)
        press(page, "Check my text")
        expect(page.locator("#tried")).to_contain_text("found nothing")
        expect(note).to_have_value("We rang today.\nCall us back.")
        page.get_by_label("Greeting name").fill("Gwen,")
        expect(page.locator(".letter .body")).to_contain_text(re.compile("^Hello Gwen,[^,]"))
        on_screen = page.locator(".letter .body").inner_text()
        with page.expect_navigation():
            address_of(page).press("Enter")
        assert "We rang today. Call us back." in on_screen
        assert [body.split() for body in bodies(site)] == [on_screen.split()]

    def test_a_typed_amount_is_asked_about_and_going_back_keeps_the_address(self, site, visit):
        case = site.receive(returned("Amount: $401.00", amount="$410.00"))
        page = visit(case)
        page.get_by_role("radio", name="$410.00").check()
        press(page, "Draft the letter")
        page.get_by_text("Change the template or a value").click()
        page.get_by_label("Amount, in dollars").fill("15")
        expect(page.locator(".letter")).to_contain_text("$15.00")
        page.get_by_label("Where you found it").fill("The portal")
        send(page, "owner@birchvale.example")
        expect(page.locator(".concerns")).to_contain_text("Return fee: $15.00")
        press(page, "Go back and change it")
        expect(address_of(page)).to_have_value("owner@birchvale.example")
        page.get_by_text("Change the template or a value").click()
        page.get_by_role("radio", name="$401.00").check()
        press(page, "Send this letter")
        press(page, "anyway")  # The ledger does not know this merchant.
        assert ["$401.00" in body and "$15.00" not in body for body in bodies(site)] == [True]

    def test_a_colleagues_edit_loses_nothing_of_either(self, site, visit):
        page = visit(PAYOUT)
        note_of(page).fill(NOTE)
        expect(page.locator(".letter")).to_contain_text(NOTE)
        act(site, site.client("rita", Role.REVIEWER), PAYOUT, "edit", greeting="Ms Marlow")
        send(page, MARLOW)
        expect(page.get_by_role("alert")).to_contain_text("This case changed")
        press(page, f"Send this letter to {MARLOW}")
        assert [body.startswith("Hello Ms Marlow,") and NOTE in body for body in bodies(site)] == [True]

    def test_one_bar_holds_every_letter_and_tells_what_became_of_it(self, site, visit, monkeypatch):
        client = site.client("you")
        for case in (FEE, FROM_REPORT, PAYOUT):
            act(site, client, case, "send", recipient=f"case{case}@merchant.example", confirmed="absent")
        page = visit(DOCUMENTS)
        page.set_viewport_size({"width": 1280, "height": 620})
        expect(page.locator("#sends summary")).to_have_text("2 more")
        expect(page.get_by_role("heading", name="Four Winds Gutter Co.")).to_be_in_viewport(ratio=1)
        refusal = Receipt(DeliveryStatus.REFUSED, "The mail server refused the recipient (550).")
        monkeypatch.setattr(type(site.desk.transport), "send", lambda *_: refusal)
        site.pass_time(minutes=1)
        expect(page.locator("#sends summary")).to_have_text("2 more, 2 failed")
        expect(page.locator("#sends > p")).to_contain_text("was not delivered")


def test_a_button_takes_its_own_comment_and_leaves_what_was_typed_for_another(site):
    client, path = site.client("you"), f"{DESK}/cases/{REPLIED}"
    typed = inputs_of(client.get(path)) | {"comment": "Rang them.", "outcome": "Passed the invoice on."}
    kept = inputs_of(client.submit(f"{path}/recovery-note", **typed))
    assert (kept["comment"], kept["outcome"]) == ("", "Passed the invoice on.")
    assert "Rang them." in client.text(path)
