"""One letter for several of a merchant's cases keeps every promise of a single letter."""

import random
import re
from dataclasses import replace
from datetime import date

import pytest
from builders import customer_return, returned
from harness import ADMIN, AUDITOR, MERCHANT, REVIEWER, SUPERVISOR, person, tamper, unique

from noticedesk.adapters.records import RecordSource
from noticedesk.core.cases.grouping import findings_of_whole, letter_of
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.merchant_match import Identity, Match
from noticedesk.core.cases.people import Role
from noticedesk.core.letter import Letterhead
from noticedesk.services.access import ForbiddenError, RejectedError, StaleError
from noticedesk.services.compliance import spot_checks
from noticedesk.services.operations import retention
from noticedesk.services.outgoing import delivery
from noticedesk.services.people import members
from noticedesk.services.people.accounts import Accounts
from noticedesk.services.periods import Period
from noticedesk.services.queries import case_detail, groups, queue, sends
from noticedesk.services.review import actions, answering, approving, editing, grouping, teamwork
from noticedesk.services.review.confirmations import Confirmation, UnconfirmedError
from noticedesk.services.review.editing import Edit
from noticedesk.settings.desk import RecordSettings
from noticedesk.store.cases import withdraw
from noticedesk.store.tables import Case

BIRCH = ("Birch & Vale Plumbing", "M-1001")


def report(*merchants, code="R01"):
    """The amount of case N is 100 + N dollars."""
    rows = [
        f"{name},{mid},Customer payment,XXXX{3000 + n},{100 + n}.00,{code}"
        for n, (name, mid) in enumerate(merchants, 1)
    ]
    heading = "Merchant,Merchant ID,Type,Account,Amount,Return code"
    return unique("These ACH payments were returned today.", csv="\n".join([heading, *rows]))


def offered(harness, case=1):
    return {member.view.case.id: member.match for member in groups.group_of(harness.desk, REVIEWER, case)}


def choice_of(harness, cases, ticked=(), opened_from=None):
    views = harness.views
    sections = [groups.section_of(views[case - 1]) for case in cases]
    whole = grouping.whole_of(harness.desk, REVIEWER, sections, harness.desk.pipeline().guard)
    return grouping.Choice(
        opened_from or cases[0], [harness.seen(case) for case in cases], whole.digest, frozenset(ticked)
    )


def approve(harness, *cases, to=MERCHANT, confirmation=None, **options):
    grouping.approve_together(harness.desk, REVIEWER, choice_of(harness, cases, **options), to, confirmation)


def keep_records(harness, tmp_path, *rows):
    path = tmp_path / "ledger.csv"
    path.write_text("\n".join(["merchant,merchant id,email,amount,last4,language,do not contact", *rows]))
    harness.desk = replace(harness.desk, records=RecordSource(RecordSettings(file=path)))


@pytest.fixture
def approved(harness):
    harness.receive(report(BIRCH, BIRCH, BIRCH))
    approve(harness, 1, 2, 3)
    return harness


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_one_email_goes_once_with_a_section_for_each_payment(approved, smtp):
    (line,) = sends.recent_sends(approved.desk, REVIEWER)
    assert (line.case.id, line.others) == (1, 2)
    approved.clock.advance(seconds=21)
    for case in (2, 1, 3, 2):
        delivery.deliver(approved.desk, case)
    (letter,) = smtp.letters
    text = letter.get_content().replace("\r\n", "\n")
    assert (letter["To"], letter["Subject"]) == (MERCHANT, "Updates on 3 payments")
    for number, view in enumerate(approved.views, 1):
        own = view.version.letter
        section = own.body.removeprefix("Hello,\n\n").removesuffix("The Fieldstone team\n")
        assert f"Payment {number} of 3: {own.subject}\n\n{section}" in text
    assert (text.count("Hello,"), text.count("The Fieldstone team")) == (1, 1)
    assert approved.states == ["sent"] * 3
    exported = [(row["case"], row["subject"]) for row in approved.exported() if row["event"] == "sent"]
    assert (exported, approved.verdict().fault) == ([(case, letter["Subject"]) for case in "123"], None)


def test_no_merchants_payment_is_ever_in_anothers_letter(harness, smtp):
    """Merchants whose names are equal or alike, and a reviewer who tries any cases together and ticks every box."""
    chance = random.Random(18)
    names = ["Summit Plumbing", "Summit Plumbing", "Summit Plumbing LLC", "Summit Plumbing Supply", "Alder Bakery"]
    owners = [chance.randrange(len(names)) for _ in range(14)]
    harness.receive(report(*((names[owner], f"M-{2001 + owner}") for owner in owners)))
    while ready := [number for number, state in enumerate(harness.states, 1) if state == "ready"]:
        tried = chance.sample(ready, min(3, len(ready)))
        if len({owners[case - 1] for case in tried}) > 1:
            with pytest.raises(StaleError, match="cannot go in one letter"):
                approve(harness, *tried, ticked=tried)
        approve(harness, *offered(harness, tried[0]), to=f"office@merchant{owners[tried[0] - 1]}.example")
    harness.deliver()
    told = {letter["To"]: sorted(re.findall(r"Amount: \$(\d+)", letter.get_content())) for letter in smtp.letters}
    assert len(smtp.letters) == len(set(owners))
    assert told == {
        f"office@merchant{owner}.example": [str(101 + row) for row, own in enumerate(owners) if own == owner]
        for owner in set(owners)
    }


def test_whatever_a_case_lacks_only_one_merchants_cases_match_surely():
    chance, names, seen = random.Random(18), ["Summit Plumbing", "SUMMIT PLUMBING INC", "Alder Bakery"], set()

    def case_of(owner):
        """Each processor numbers the merchants in its own way."""
        processor = chance.randrange(2)
        known = {"record": f"r{owner}", "ids": frozenset({str((owner + processor) % 6)}), "name": names[owner % 3]}
        return Identity(processor=f"p{processor}", **{key: known[key] for key in known if chance.random() < 0.6})

    for _ in range(3000):
        owners = chance.randrange(6), chance.randrange(6)
        one, other = map(case_of, owners)
        seen.add(match := one.match(other))
        assert match is other.match(one)
        assert match is not Match.DIFFERENT if owners[0] == owners[1] else not match.is_sure
        assert match in (Match.DIFFERENT, Match.UNRELATED) or set(one.keys) & set(other.keys)
    assert seen == set(Match)


def test_an_id_that_stands_on_every_merchants_notice_joins_none(harness):
    harness.receive(report(BIRCH, ("Alder Bakery", BIRCH[1])))
    assert list(offered(harness)) == [1]


def test_other_merchants_under_the_same_id_do_not_crowd_a_merchants_own_cases_out(harness, monkeypatch):
    monkeypatch.setattr(groups, "_LOOKED_THROUGH", 2)
    others = [("Inkwell Yoga", BIRCH[1]), ("Marlow Roofing", BIRCH[1]), (BIRCH[0], "M-2002"), (BIRCH[0], "M-3003")]
    harness.receive(report(BIRCH, *others, BIRCH))
    assert offered(harness) == {1: None, 6: Match.BY_ID}


def test_a_like_name_needs_a_tick_which_goes_on_record_and_joins_no_two_that_differ(harness):
    harness.receive(report((BIRCH[0], ""), BIRCH, (BIRCH[0], "M-2002")))
    assert offered(harness) == {1: None, 2: "like_name"}
    with pytest.raises(StaleError, match="Nothing proves that case 2"):
        approve(harness, 1, 2)
    with pytest.raises(StaleError, match="Cases 2 and 3 cannot"):
        approve(harness, 1, 2, 3, ticked=[2, 3])
    approve(harness, 1, 2, ticked=[2])
    assert [(entry["case"], entry["concern"]) for entry in harness.entries("confirmed")] == [(2, "like_name")]


def test_the_records_join_a_merchants_cases_and_part_namesakes_and_their_language_and_brand_hold(
    harness, tmp_path, smtp
):
    rows = [
        f"{BIRCH[0]},{owner},{owner}@birchvale.example,{100 + n}.00,{3000 + n},es," for n, owner in enumerate("aab", 1)
    ]
    keep_records(harness, tmp_path, *rows)
    registry = harness.desk.pipeline().registry
    branded = tuple(replace(one, letterhead=Letterhead("Fieldstone, Austin")) for one in registry.templates)
    harness.use(registry=replace(registry, templates=branded))
    harness.receive(report(*[(BIRCH[0], "")] * 3))
    assert offered(harness) == {1: None, 2: "records"}
    approve(harness, 1, 2, to="a@birchvale.example")
    harness.deliver()
    for part in ("plain", "html"):
        text = smtp.letters[0].get_body((part,)).get_content()
        assert "Pago 2 de 2: Se devolvió" in text and text.count("Fieldstone, Austin") == 1


def test_letters_in_two_languages_are_not_joined(harness):
    harness.receive(report(BIRCH, BIRCH))
    harness.do(editing.edit, Edit(language="es"), case=2)
    with pytest.raises(StaleError, match="cannot go in one letter"):
        approve(harness, 1, 2)


def test_two_cases_about_one_payment_are_not_joined(harness):
    harness.receive(returned())
    harness.receive(returned())
    harness.do(actions.accept, case=2)
    assert (harness.states, list(offered(harness))) == (["ready"] * 2, [1])
    with pytest.raises(StaleError, match="same payment"):
        approve(harness, 1, 2, ticked=[2])


def test_the_whole_is_proved_and_guarded_against_every_cases_denylist_and_addresses(harness):
    harness.receive(customer_return("Customer email: dana@okafor.example"))
    harness.receive(returned(amount="$77.00", account="XXXXXX9911"))
    with pytest.raises(RejectedError, match="the payer's"):
        approve(harness, 2, 1, ticked=[1], to="dana@okafor.example")
    sections, guard = list(map(groups.section_of, harness.views)), harness.desk.pipeline().guard
    letter = letter_of(sections)
    altered = letter.model_copy(update={"body": letter.body.replace("$77.00", "$78.00")})
    assert [len(findings_of_whole(one, sections, guard)) for one in (letter, altered)] == [0, 1]
    harness.do(editing.edit, Edit(note="Dana Okafor will call you."), case=2)
    assert harness.states == ["ready"] * 2
    with pytest.raises(RejectedError, match="The guard stops the combined letter"):
        approve(harness, 1, 2, ticked=[2])


def test_only_the_letter_that_was_shown_is_approved(harness):
    harness.receive(report(BIRCH, BIRCH, BIRCH))
    choice = choice_of(harness, [1, 2, 3])
    with pytest.raises(StaleError, match="had not shown"):
        grouping.approve_together(harness.desk, REVIEWER, replace(choice, cases=choice.cases[:2]), MERCHANT)
    harness.do(editing.edit, Edit(note="Call us any time."), case=3)
    with pytest.raises(StaleError, match="Case 3 changed"):
        grouping.approve_together(harness.desk, REVIEWER, choice, MERCHANT)
    assert harness.states == ["ready"] * 3


def test_each_cases_concern_is_confirmed_and_a_mark_made_meanwhile_stops_the_letter(harness, tmp_path, smtp):
    keep_records(harness, tmp_path, f"{BIRCH[0]},,office@birchvale.example,,,,")
    harness.receive(report(BIRCH, BIRCH))
    with pytest.raises(UnconfirmedError) as asked:
        approve(harness, 1, 2, confirmation=Confirmation("1:absent"))
    approve(harness, 1, 2, confirmation=Confirmation(",".join(concern.name for concern in asked.value.concerns)))
    assert [entry["case"] for entry in harness.entries("new_address")] == [1, 2]
    keep_records(harness, tmp_path, f"{BIRCH[0]},,office@birchvale.example,,,,yes")
    harness.deliver()
    assert (smtp.letters, "approved" in harness.states) == ([], False)


def test_undoing_any_case_undoes_the_letter(approved, smtp):
    approved.do(approving.undo, case=2)
    approved.deliver()
    assert (approved.states, smtp.letters, len(approved.entries("undone"))) == (["ready"] * 3, [], 3)


def test_a_case_that_is_held_meanwhile_keeps_the_whole_letter_from_going(approved, smtp):
    with approved.desk.store.writing() as tx:
        withdraw(tx, tx.one(Case, 3), Hold.SUPERSEDED)
    approved.deliver()
    assert (approved.states, smtp.letters) == (["ready", "ready", "needs_person"], [])
    assert [(line.case.id, line.progress) for line in sends.recent_sends(approved.desk, REVIEWER)] == [(3, "stopped")]


@pytest.mark.parametrize(
    "change", ["lead_id = NULL", "lead_id = NULL, sealed_grouped = NULL", "sealed_grouped = x'00'"]
)
def test_an_altered_group_sends_nothing_and_breaks_the_audit(approved, smtp, change):
    tamper(approved.desk.store, f"UPDATE approvals SET {change} WHERE id = 2")
    approved.deliver()
    assert smtp.letters == [] and "approved" not in approved.states and approved.verdict().fault


def test_a_letter_that_the_server_puts_off_goes_later_as_a_whole(approved, smtp):
    smtp.refusals.append("451 Try again later")
    approved.deliver()
    assert approved.states == ["approved"] * 3
    approved.deliver(minutes=2)
    assert (approved.states, len(smtp.letters)) == (["sent"] * 3, 1)


def test_undoing_a_deferred_letter_leaves_no_word_of_the_deferral(approved, smtp):
    smtp.refusals.append("451 Try again later")
    approved.deliver()
    approved.do(approving.undo, case=2)
    assert [(view.case.state, view.explanation) for view in approved.views] == [("ready", "")] * 3


def test_a_deferred_letter_is_not_tried_again_if_one_of_its_cases_was_held_on_the_way(approved, smtp, monkeypatch):
    def send(*message, real=approved.desk.transport.send):
        with approved.desk.store.writing() as tx:
            tx.one(Case, 2).hold = Hold.SUPERSEDED
        return real(*message)

    monkeypatch.setattr(approved.desk.transport, "send", send)
    smtp.refusals.append("451 Try again later")
    approved.deliver()
    assert [view.case.hold for view in approved.views] == [Hold.NOT_DELIVERED, Hold.SUPERSEDED, Hold.NOT_DELIVERED]


def test_a_letter_in_doubt_is_not_tried_again_and_is_decided_once(approved, smtp):
    smtp.replies_to_lose = 1
    approved.deliver()
    approved.deliver(hours=2)
    assert (approved.states, len(smtp.letters)) == (["unknown"] * 3, 1)
    approved.do(actions.decide_unknown, by=SUPERVISOR, case=2, was_sent=True, how="It is in the log.")
    assert [(view.case.state, view.explanation) for view in approved.views] == [("sent", "")] * 3


@pytest.mark.parametrize("keeps_its_id", [True, False])
def test_a_bounce_reopens_every_case(approved, smtp, keeps_its_id):
    approved.deliver()
    letter = smtp.letters[0].as_string()
    letter = letter if keeps_its_id else re.sub("Message-ID: .*", "Message-ID: <replaced@provider.example>", letter)
    approved.receive(f"X-Failed-Recipients: {MERCHANT}\n\nSorry\n{letter}".encode())
    assert approved.states == ["bounced"] * 3 + ["closed"]


def test_a_reply_reaches_every_case_that_waits_for_it(harness, smtp):
    for amount, card in (("$2,914.00", 6093), ("$415.80", 2871)):
        fields = f"Merchant: {BIRCH[0]}\nAmount: {amount}\nCard: Visa ending in {card}"
        harness.receive(
            f"The payment below has been placed on hold for review.\n\n{fields}\n\nPlease provide the invoice."
        )
    approve(harness, 1, 2, ticked=[2])
    harness.deliver()
    assert [view.case.lane for view in harness.views] == ["waiting"] * 2
    harness.receive(f"From: {MERCHANT}\nIn-Reply-To: {smtp.letters[0]['Message-ID']}\n\nHere they are.".encode())
    assert [view.case.has_new_reply for view in harness.views] == [True] * 2
    assert [view.replies for view in harness.views] == [1, 1]
    assert [entry["case"] for entry in harness.entries("replied")] == [1, 2]
    harness.do(answering.mark_read)
    harness.change(retention_days=1)
    harness.clock.advance(days=2)
    retention.purge(harness.desk)
    # The second case has yet to read it, and keeps it even when its approval is no longer in force.
    harness.receive(f"X-Failed-Recipients: {MERCHANT}\n\nSorry\n{smtp.letters[0].as_string()}".encode())
    harness.do(actions.accept, case=2)
    (reply,) = case_detail.open_detail(harness.desk, REVIEWER, 2).correspondence.replies
    assert reply.content.text == "Here they are."


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_nobody_spot_checks_a_letter_of_which_they_wrote_a_section(harness):
    both, always = person("bo", Role.REVIEWER, Role.AUDITOR), Period(date.min, date.max)
    harness.receive(report(BIRCH, BIRCH, BIRCH))
    harness.do(editing.edit, Edit(note="Call us any time."), case=2, by=both)
    approve(harness, 1, 2)
    harness.send(3)
    for auditor, cases in ((both, [3]), (AUDITOR, [1, 2, 3])):
        assert [letter.view.case.id for letter in spot_checks.sample(harness.desk, auditor, always).letters] == cases
    with pytest.raises(RejectedError, match="You worked on the letter"):
        spot_checks.record_check(harness.desk, both, 1, is_sound=True, comment="")


def test_a_case_stays_assigned_to_nobody_who_cannot_work_on_it(harness):
    desk, store = harness.desk, harness.desk.store
    accounts = Accounts(store.database, store.key, store.clock)
    harness.receive(report(BIRCH, BIRCH, BIRCH))
    for case, name in enumerate(("rita", "rita", "ray"), 1):
        members.add(desk, ADMIN, accounts, name, [Role.REVIEWER], [])
        harness.do(teamwork.assign, name, case=case)
    approve(harness, 1, 2)
    members.remove(desk, ADMIN, accounts, "rita", [], stops_letters=True)
    members.set_roles(desk, ADMIN, "ray", [Role.AUDITOR])
    assert [(view.case.state, view.case.taken_by) for view in harness.views] == [("ready", None)] * 3


def test_the_next_letter_is_none_that_someone_else_has_to_send(harness):
    harness.change(second_person=True)
    harness.receive(report(BIRCH, code="R10"))
    harness.do(actions.release, by=SUPERVISOR)
    assert [queue.next_ready(harness.desk, one) for one in (SUPERVISOR, REVIEWER)] == [None, 1]


def test_a_supervisor_releases_several_or_none_and_only_released_letters_are_grouped(harness):
    harness.receive(report(BIRCH, BIRCH, BIRCH, code="R10"))
    seen = [harness.seen(case) for case in (1, 2, 3)]
    with pytest.raises(ForbiddenError):
        actions.release_several(harness.desk, REVIEWER, seen)
    harness.do(editing.edit, Edit(note="Call us any time."), case=3)
    with pytest.raises(StaleError, match="Case 3 changed"):
        actions.release_several(harness.desk, SUPERVISOR, seen)
    assert harness.states == ["needs_supervisor"] * 3
    actions.release_several(harness.desk, SUPERVISOR, seen[:2])
    assert list(offered(harness)) == [1, 2]
    with pytest.raises(RejectedError, match="needs supervisor"):
        approve(harness, 1, 2, 3)
    harness.change(second_person=True)
    with pytest.raises(RejectedError, match="someone else has to send it"):
        grouping.approve_together(harness.desk, SUPERVISOR, choice_of(harness, [1, 2]), MERCHANT)
