"""Several templates for a kind, and what a desk's folder and settings give to them."""

import json
import shutil
from pathlib import Path

import pytest
from builders import DESK, SENDER, answer, customer_return, message, pipeline, registry_from, returned
from event_builders import neutral

from noticedesk import bundled, wiring
from noticedesk.core.cases.composing import composed
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import Field, Kind
from noticedesk.core.guard.letter_check import findings_in
from noticedesk.core.letters.rendering import render
from noticedesk.core.letters.samples import codes_of, sample_values, tries_of
from noticedesk.core.values import ReturnCode
from noticedesk.services.templates import load_templates
from noticedesk.settings import DeskSettings, SettingsError

RELEASED = Path(__file__).parent / "released" / "0.1.0"
KIND = Kind.CUSTOMER_PAYMENT
BLANKS = {"amount": "money", "last4": "last_four", "reason": "return_reason", "step": "next_step"}


def template(name=KIND, top="", more="", **blanks):
    body = "Hello,\n\n{{ amount }} from the account ending in {{ last4 }} came back.\n\n{{ reason }} {{ step }}"
    types = "\n".join(f'{blank} = "{sort}"' for blank, sort in (BLANKS | blanks).items())
    head = f'id = "{name}"\nkind = "{KIND}"\n{top}\nsubject = "Returned"'
    return f'{head}\nbody = """\n{body}\n\n{more}\n\nGoodbye.\n"""\n[blanks]\n{types}\n'


def variants(**tops):
    return {f"{name}.toml": template(name, top) for name, top in tops.items()}


def drafted(registry, *lines, code="R01"):
    (result,) = pipeline(answer(registry.ids[KIND], return_code=code), registry=registry).draft(
        message(customer_return(*lines, code=code))
    )
    return result


BY_CODE, BY_SENDER = 'when = { codes = ["R01", "r09"] }', f'when = {{ senders = ["{SENDER.upper()}"] }}'
BY_BOTH = f'when = {{ codes = ["R09"], senders = ["{SENDER}"] }}'


@pytest.mark.parametrize(
    ("code", "sender", "language", "chosen"),
    [
        ("R02", "other@bank.example", None, "general"),
        ("R02", None, None, "general"),
        ("R02", SENDER, None, "sender"),
        ("R01", SENDER, None, "code"),
        ("insufficient_funds", SENDER, None, "code"),
        ("R09", SENDER, None, "both"),
        ("R09", SENDER, "es", "spanish"),
        ("R09", SENDER, "fr", "both"),
    ],
)
def test_language_filters_first_and_then_the_narrowest_match_wins(tmp_path, code, sender, language, chosen):
    files = variants(general="", code=BY_CODE, sender=BY_SENDER, both=BY_BOTH, spanish='language = "es"')
    assert registry_from(tmp_path, files).choose(KIND, ReturnCode(code), sender, language).id == chosen


@pytest.mark.parametrize("source", ["Acme", "event:acme"])
def test_a_variant_may_be_for_an_events_source(tmp_path, source):
    registry = registry_from(tmp_path, variants(general="", own=f'when = {{ senders = ["{source}"] }}'))
    for name, chosen in (("acme", "own"), ("other", "general")):
        (result,) = pipeline(registry=registry).draft(neutral(source=name, kind=KIND), vouched=True)
        assert result.template == chosen


def test_the_model_picks_only_the_kind(tmp_path):
    registry = registry_from(tmp_path, variants(funds=BY_CODE, general=""))
    result = drafted(registry)
    assert registry.ids == {KIND: "general"}
    assert (result.outcome, result.kind, result.template) == ("draft", KIND, "funds")


def test_a_notice_that_no_variant_fits_gets_no_letter(tmp_path):
    result = drafted(registry_from(tmp_path, variants(funds=BY_CODE)), code="R02")
    assert (result.draft, result.refusal.reason) == (None, "unsupported")


@pytest.mark.parametrize(
    ("one", "other", "cause"),
    [
        ("", "", r"b\.toml: it ties with .*a\.toml"),
        (BY_CODE, 'when = { codes = ["R09", "R02"] }', "ties with"),
        (BY_SENDER, BY_SENDER, "ties with"),
        (BY_CODE, 'when = { codes = ["insufficient_funds"] }', "ties with"),
        ("", 'when = { codes = ["R10"] }', "R10, which no letter of the kind"),
        ("", 'when = { codes = ["R1"] }', "when.codes"),
        ("", "when = { codes = [] }", "when.codes"),
        ("", 'when = { code = ["R01"] }', "when.code"),
        ("", 'language = "Klingon"', "language"),
        ("", 'language = "fr"', r"half translated, as phrasebook\.fr\.toml lacks reason"),
    ],
)
def test_a_tie_or_a_variant_that_cannot_apply_is_an_error_on_loading(tmp_path, one, other, cause):
    with pytest.raises(SettingsError, match=cause):
        registry_from(tmp_path, variants(a=one, b=other))


def test_a_second_money_blank_switches_off_that_template_alone(tmp_path):
    shutil.copy(bundled.TEMPLATES / f"{Kind.PAYOUT}.toml", tmp_path)
    registry = registry_from(tmp_path, {"fee.toml": template(more="The fee is {{ fee }}.", fee="money")})
    result = drafted(registry)
    assert (result.draft, result.refusal.reason) == (None, "unsupported")
    assert all(words in result.refusal.explanation for words in ("fee.toml", "amount and fee", "return_fee"))
    assert pipeline(registry=registry).draft(message(returned()))[0].outcome == "draft"


def test_a_switched_off_variant_does_not_borrow_the_general_wording(tmp_path):
    files = variants(general="") | {"fee.toml": template("fee", BY_CODE, "A fee of {{ fee }}.", fee="money")}
    registry = registry_from(tmp_path, files)
    assert [drafted(registry, code=code).outcome for code in ("R01", "R02")] == ["no_draft", "draft"]


@pytest.mark.parametrize(
    ("fee", "line"), [("15", "The fee is $15.00.\n\n"), (12.5, "The fee is $12.50.\n\n"), (None, "")]
)
def test_the_fee_is_the_desks_and_never_the_notices(tmp_path, fee, line):
    files = {"a.toml": template(more="The fee is {{ fee }}.", fee="fee")}
    body = drafted(registry_from(tmp_path, files, return_fee=fee)).draft.body
    assert body.endswith(f"settled.\n\n{line}Goodbye.\n")


@pytest.mark.parametrize("fee", ["free", "-5.00", "0", True])
def test_a_fee_is_an_amount(fee):
    with pytest.raises(ValueError, match="return_fee"):
        DeskSettings(**dict(DESK) | {"return_fee": fee})


@pytest.mark.parametrize(
    ("setting", "words"),
    [("next_payout", "from your next payout"), ("debit", "we will debit"), ("unstated", "owed back to us")],
)
def test_a_letter_says_what_the_desk_does_about_the_money(setting, words):
    assert words in drafted(wiring.registry_for(DESK.model_copy(update={"returned_money": setting}))).draft.body


OWN = """
[reason]
R01 = "Your customer's account was short."
R02 = "the account is no longer open"
[next_step.customer]
R01 = "Press Retry on the invoice."
other_account = "Send a new payment link."
"""


@pytest.mark.parametrize(
    ("code", "line", "said"),
    [
        ("R01", "", "\n\nYour customer's account was short. Press Retry on the invoice.\n"),
        ("R02", "", "The bank's reason: the account is no longer open (return code R02). Send a new payment link."),
        ("R09", "", "was not yet available (return code R09). Ask your customer"),
        ("R01", "Attempt: 3 of 3", "was short. Please do not try this payment again"),
    ],
)
def test_a_desk_has_its_own_reasons_and_next_steps_where_they_are_still_true(tmp_path, code, line, said):
    registry = registry_from(tmp_path, {"a.toml": template(), "phrasebook.en.toml": OWN})
    assert said in drafted(registry, line, code=code).draft.body


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ('reason.R01 = "our fraud model flagged it"', "reason.R01: the guard would block this sentence: G16"),
        ('next_step.payout.R02 = "Reply with your routing and account number."', "G17"),
        ('next_step.payout.R02 = "See https://help.fieldstone.example/"', r"payout\.toml: .*G13"),
        ('reason.R15 = "the account holder has died"', "delicate"),
        ('next_step.payout.R01 = "Try again."', "no letter has such a sentence"),
        ('next_step.customers.R01 = "Try again."', "no letter has such a sentence"),
        ('reason.R01 = "short by {{ amount }}"', "no blank"),
        ('reason.with_code = "{reason.__class__} {code}"', "no other braces"),
        ("reason.R01 = 5", "one line of text"),
        ('months = "Jan Feb"', "twelve"),
    ],
)
def test_a_desks_own_sentence_is_checked_on_loading(tmp_path, sentence, cause):
    shutil.copy(bundled.TEMPLATES / f"{Kind.PAYOUT}.toml", tmp_path)
    with pytest.raises(SettingsError, match=cause):
        registry_from(tmp_path, {"phrasebook.en.toml": sentence})


@pytest.mark.parametrize(("top", "left"), [("drop_lines = true", "Date: November 4, 2026\n\n"), ("", "")])
def test_lines_drop_singly_only_where_the_template_says_so(tmp_path, top, left):
    lines = "Date: {{ day }}\nInvoice: {{ invoice }}\n\nWe also have:\n{{ day }}\n{{ invoice }}"
    files = {"a.toml": template(top=top, more=lines, day="payment_date", invoice="invoice")}
    letter = registry_from(tmp_path, files)[KIND]
    values = sample_values(letter)
    del values[Field.INVOICE]
    draft = render(letter, values, "Fieldstone")
    assert draft.body.endswith(f"twice.\n\n{left}Goodbye.\n")
    assert findings_in(draft, pipeline().guard) == []


def test_every_bundled_letter_passes_the_guard_with_every_code(registry):
    for letter in registry.templates:
        for code in codes_of(letter):
            values = {name: value for name, value in sample_values(letter, code).items() if "retry" not in name}
            for tries in ({}, *tries_of(letter, code)):
                assert findings_in(render(letter, values | tries, "Fieldstone"), pipeline().guard) == []


def test_the_bundled_templates_pass_every_trial_that_a_start_leaves_out():
    assert load_templates(DESK, tries_every_sentence=True).faults == ()


def test_a_folder_from_the_first_release_gives_the_letters_that_it_gave():
    loaded = load_templates(DESK.model_copy(update={"templates": RELEASED / "templates"}))
    said = json.loads((RELEASED / "said.json").read_text())["desks"]["payments"]["versions"]
    stored = [version for version in map(Version.model_validate, said) if version.letter]
    assert len(stored) > 10 and not loaded.faults
    for version in stored:
        assert loaded.registry.with_id(version.template.id) == version.template
        is_same = composed(version, pipeline().guard, []).letter == version.letter
        assert is_same != ("two more times" in version.letter.body)
