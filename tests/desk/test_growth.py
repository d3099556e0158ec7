"""What keeps a desk as quick with a year of cases as with a day's."""

import re
import sqlite3
from contextlib import closing

import pytest
from builders import customer_return
from demo_site import DESK, DUPLICATE, GROUP, OPERATOR, PAYOUT, REPLIED, SENT, form_of
from sqlalchemy import event, text

from noticedesk.services.access import SeenCase
from noticedesk.services.outgoing import reminders
from noticedesk.services.queries import queue
from noticedesk.services.review import approving

GROWING = "notices|cases|versions|approvals|sends|links|lookups|audit|comments|visits|replies"
WHOLE_DESK = re.compile(
    rf"SCAN ({GROWING})\b|SEARCH ({GROWING})\b.*\(desk_id=\?( AND \w+<\?| AND opened_at>\?| AND action=\?)?\)"
)
PARTIAL = re.compile(r"INDEX cases_(waiting|overdue|reminding)\b")  # These hold only the cases that are asked for.


def test_no_step_of_a_case_reads_through_a_table_that_grows(site):
    database, asked = site.deployment.database, {}
    client = site.client("you")

    def note(connection, cursor, statement, parameters, context, is_many):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")) and not is_many:
            asked[statement] = parameters

    event.listen(database.engine, "before_cursor_execute", note)
    for _ in range(2):
        site.receive(customer_return(f"Transaction ID: ngt_q82ciZ2syaSk2{_}"))
    approving.approve(site.desk, OPERATOR, SeenCase(PAYOUT, site.case(PAYOUT).revision), "office@marlowroofing.example")
    for path in ("?q=alder+st+385", "?q=office@marlowroofing.example", f"/cases/{SENT}/merchant"):
        client.page(DESK + path)
    for path in ("?view=mine", "?view=snoozed", "/report"):
        client.page(DESK + path)
    for path in ("", "?lane=sent", "?q=385.00", "?q=marlow+roofing", f"/cases/{SENT}", f"/cases/{DUPLICATE}"):
        client.page(DESK + path)
    group = client.page(f"{DESK}/cases/{GROUP[0]}/together")
    client.submit(f"{DESK}/cases/{GROUP[0]}/together", **form_of(group), recipient="studio@inkwellyoga.example")
    client.page(f"{DESK}/release")
    site.pass_time(minutes=1)
    assert site.case(GROUP[-1]).state == "sent"
    for path in ("?lane=waiting", f"/cases/{REPLIED}"):
        client.page(DESK + path)
    site.pass_time(days=5)
    reminders.follow_up(site.desk)

    with closing(sqlite3.connect(database.file)) as raw:
        steps = [
            (step, statement.partition("FROM")[2])
            for statement, parameters in asked.items()
            if not statement.startswith("SELECT max(")  # It reads one end of an index.
            and not statement.endswith("WHERE cases.desk_id = ? ORDER BY cases.id")  # The test's own list of cases.
            and "FROM audit JOIN comments" not in statement  # It reads only the changes to the denylist.
            for *_, step in raw.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
        ]
    assert len(steps) > 40
    assert [found for found in steps if WHOLE_DESK.search(found[0]) and not PARTIAL.search(found[0])] == []


@pytest.mark.parametrize("search", ["roofing", "marlow roofing", "roofing marlow", "385.00"])
def test_a_search_is_the_same_however_it_is_paged(site, monkeypatch, search):
    def ids(page):
        return [view.case.id for view in page.views]

    site.receive(customer_return("Merchant: Marlow & Sons Roofing"))
    whole = ids(queue.search_page(site.desk, OPERATOR, search, 1))
    monkeypatch.setattr(queue, "PAGE_SIZE", 1)
    pages = [queue.search_page(site.desk, OPERATOR, search, number) for number in range(1, len(whole) + 2)]
    assert [number for page in pages for number in ids(page)] == sorted(whole, reverse=True) != []
    assert [page.has_more for page in pages] == [True] * (len(whole) - 1) + [False, False]


def test_a_message_without_its_first_case_is_not_accounted_for(site):
    with site.deployment.database.session(writes=True) as session:
        session.execute(text("UPDATE cases SET position = 2 WHERE id = 1"))
    assert "1 of 18 messages have no case" in site.client("you").text(DESK)
