"""Assigning, commenting and snoozing."""

from datetime import timedelta

import pytest
from builders import returned
from demo_site import DESK, GROUP, OPERATOR, act
from harness import REVIEWER, review

from noticedesk.core.cases.people import Role
from noticedesk.core.cases.states import Lane
from noticedesk.services.access import RejectedError
from noticedesk.services.people import members
from noticedesk.services.queries import queue
from noticedesk.services.review import teamwork


def test_a_colleague_cannot_change_someones_case_unawares(new_site):
    site, case = new_site, new_site.receive(returned())
    rita, sam, here = site.client("rita", Role.REVIEWER), site.client("sam", Role.SUPERVISOR), f"{DESK}/cases/{case}"
    site.client("audrey", Role.AUDITOR)
    before = site.case(case).revision
    assert act(site, sam, case, "team/assign", assignee="audrey").status_code == 422
    assert act(site, rita, case, "team/assign", assignee="rita").status_code == 303
    stale = sam.submit(f"{here}/close", revision=before, comment="Not due.")
    assert stale.status_code == 409 and "rita has this case" in stale.text
    assert "Yours" in rita.text(f"{DESK}?view=mine") and "No case is assigned" in sam.text(f"{DESK}?view=mine")
    members.remove(site.desk, OPERATOR, site.deployment.accounts, "rita", [])
    assert site.case(case).taken_by is None


def test_the_page_of_a_grouped_letter_says_who_has_a_case_and_what_they_commented(site):
    rita, case = site.client("rita", Role.REVIEWER), GROUP[0]
    act(site, rita, case, "team/assign", assignee="rita")
    act(site, rita, case, "team/comment", text="Wait until <Monday>.")
    shown = site.client("sam", Role.SUPERVISOR).text(f"{DESK}/cases/{case}/together")
    assert "rita has this case" in shown and "Wait until <Monday>." in shown


def test_a_comment_stays_text_makes_no_form_stale_and_is_not_lost(new_site):
    site, case = new_site, new_site.receive("Join our webinar next week.")
    rita, before = site.client("rita", Role.REVIEWER), site.case(case).revision
    assert act(site, rita, case, "team/comment", text="<b>Called</b> them").status_code == 303
    assert "<b>Called</b> them" in rita.text(f"{DESK}/cases/{case}") and site.case(case).revision == before
    refused = act(site, rita, case, "team/comment", form="team-comment", text="word " * 300)
    assert refused.status_code == 422 and "word " * 300 in refused.text


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_a_snoozed_case_is_back_on_its_day_or_as_soon_as_a_later_notice_holds_it(harness):
    def listed(page):
        return [view.case.id for view in page.views]

    def snoozed():
        return listed(queue.view_page(harness.desk, REVIEWER, queue.View.SNOOZED, 1))

    harness.change(timezone="America/Chicago")
    harness.receive(returned())
    harness.receive(review("opened", "Payment ID: ngt_q82ciZ2syaSk29"))
    today = harness.desk.today()
    for slip in ("", "Monday", today, today + timedelta(days=91)):
        with pytest.raises(RejectedError, match="Give a day"):
            harness.do(teamwork.snooze, str(slip))
    for case in (1, 2):
        harness.do(teamwork.snooze, str(today + timedelta(days=1)), case=case)
    tabs = queue.tab_counts(harness.desk, REVIEWER, queue.desk_counts(harness.desk))
    assert (snoozed(), tabs["ready"], queue.next_ready(harness.desk, REVIEWER)) == ([1, 2], 0, None)
    harness.receive(review("released", "Payment ID: ngt_q82ciZ2syaSk29"))
    harness.clock.advance(hours=12)  # The next day in UTC, but not yet at the desk.
    assert snoozed() == [1]
    harness.clock.advance(hours=1)
    assert snoozed() == [] and 1 in listed(queue.lane_page(harness.desk, REVIEWER, Lane.READY, 1))


def test_a_case_cannot_be_snoozed_past_its_deadline(harness):
    harness.receive(
        "The payment below is on hold. Please send a copy of the invoice by November 20, 2026.\n\n"
        "Merchant: Birch & Vale Plumbing\nAmount: $3,400.00\n"
    )
    with pytest.raises(RejectedError, match="after its deadline, November 20"):
        harness.do(teamwork.snooze, "2026-11-21")
