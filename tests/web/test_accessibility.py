"""Every page of the demo, under axe."""

import pytest
from browsing import press, send, wcag_faults
from demo_site import (
    CHARGEBACK,
    CONTRADICTED,
    DESK,
    DOCUMENTS,
    FOLLOW_UP,
    FORGED,
    GUARDED,
    MISSING,
    NEWSLETTER,
    PAYOUT,
    SENSITIVE,
    SENT,
    UNSURE,
)

from noticedesk.services.people.accounts import Purpose


@pytest.mark.long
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
