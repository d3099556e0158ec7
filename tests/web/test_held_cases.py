"""What the page of a held case shows, and what it offers."""

from builders import answer, returned
from demo_site import DESK, PAYOUT, act

from noticedesk.core.cases import titles
from noticedesk.core.proposal import Proposer
from noticedesk.web import wording


def shown(client, case, selector):
    return [" ".join(node.text().split()) for node in client.page(f"{DESK}/cases/{case}").css(selector)]


def test_every_proposer_has_its_words():
    assert set(Proposer) == wording.PROPOSERS.keys()


def test_the_page_says_who_gave_each_value_and_who_chose_the_letter(site):
    client, case = site.client("you"), site.receive(returned())
    assert "Given by the " in shown(client, case, "#evidence-amount")[0]
    assert "Chosen by the " in shown(client, case, "#evidence-template")[0]
    act(site, client, PAYOUT, "edit", template="ach_return.refund")
    assert "Chosen by you" in shown(client, PAYOUT, "#evidence-template")[0]


def test_a_doubt_shows_its_source_and_its_line_as_masked_text(site):
    case = site.receive(returned("This notice <b>99887766554</b> was sent in error.", "Amount: $1,205.00"))
    client = site.client("you")
    doubts = " ".join(shown(client, case, "#evidence-doubts li"))
    assert "Raised by the rules. This notice <b>•••••••6554</b> was sent in error." in doubts
    assert "99887766554" not in client.text(f"{DESK}/cases/{case}")
    assert "This is not the only doubt" in shown(client, case, ".next")[0]


def test_the_likely_letters_are_offered_likeliest_first(site):
    case = site.receive(returned(entry=None))
    likely = site.views()[case].evidence.candidates
    assert shown(site.client("you"), case, ".next button[name=template]") == [titles.KINDS[name] for name in likely]


def test_rivals_are_offered_with_their_masked_quotes_and_are_not_called_missing(site):
    client, case = site.client("you"), site.receive(returned("Bank account: 99887767781"))
    assert shown(client, case, ".rivals .source") == ["Bank account: XXXXXX0042", "Bank account: •••••••7781"]
    assert shown(client, case, ".rivals [checked], .missing") == []
    act(site, client, case, "edit", last4="7781")
    assert "Chosen by you" in shown(client, case, "#evidence-last4")[0]
    assert "chose last four 7781" in client.text(f"{DESK}/cases/{case}")


def test_a_value_in_doubt_is_marked(site, monkeypatch):
    model = type(site.desk.pipeline().model)
    monkeypatch.setattr(model, "answer", lambda self, question: answer(amount="15.00"))
    case = site.receive(returned())
    assert shown(site.client("you"), case, ".doubted dt") == ["Amount"]
    assert "Check this value" in shown(site.client("you"), case, "#evidence-amount")[0]


def test_a_case_with_no_letter_and_no_amount_can_be_finished(site):
    client, case = site.client("you"), site.receive(returned(entry=None, amount=None))
    assert shown(client, case, ".missing dt") == ["Amount"]
    act(site, client, case, "edit", template="ach_return.payout")
    assert shown(client, case, ".next label") == ["Amount, in dollars", "Where you found it"]
    act(site, client, case, "edit", amount="80", source="The processor's portal")
    assert site.case(case).state == "ready"
