"""Which typed addresses a letter may go to, and what the person is told of the others."""

import pytest

from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.merchants import processor_of
from noticedesk.core.cases.recipient import BlockedRecipients, typed_recipient

LIMITS = BlockedRecipients(frozenset({"northgatepay.example"}), frozenset({"letters@fieldstone.example"}))
FORWARDED = Evidence(sender="kim.lee@mail.example", payer_addresses=("D.Okafor+shop@Mail.example", "jo@bücher.example"))


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("  owner@birchvale.example ", "owner@birchvale.example"),
        ("Xavier.O'Neil+ach@BirchVale.EXAMPLE", "Xavier.O'Neil+ach@birchvale.example"),
        ("owner@bücher.example", "owner@xn--bcher-kva.example"),
        ("letters@birchvale.example", "letters@birchvale.example"),
        ("okafor@mail.example", "okafor@mail.example"),
        ("d.okafor@post.example", "d.okafor@post.example"),
        ("shop+d.okafor@mail.example", "shop+d.okafor@mail.example"),
    ],
)
def test_a_merchants_address_is_sent_as_typed_but_for_its_domain(typed, sent):
    assert typed_recipient(typed, LIMITS, FORWARDED) == typed_recipient(typed, LIMITS, Evidence()) == sent


@pytest.mark.parametrize(
    ("typed", "saying"),
    [
        ("  ", "Type the merchant's email address"),
        ("owner", "@-sign"),
        ("owner@birchvale", "period"),
        ("a@birchvale.example/b@birchvale.example", "exactly one address"),
        ("owner@birchvale.example;", "exactly one address"),
        ("Owner <owner@birchvale.example>", "exactly one address"),
        ("owner@birchvale.example\n", "not allowed"),
        ("own\u200ber@birchvale.example", "not allowed"),
        ("=?utf-8?q?a?=@birchvale.example", "not allowed"),
        ("risk%northgatepay.example@birchvale.example", "not allowed"),
        ("northgatepay.example!risk@birchvale.example", "not allowed"),
        ("öwner@birchvale.example", "before the @-sign"),
        ("Letters+x@fieldstone.example", "our own addresses"),
        ("risk@ｎorthgatepay.example", "internal or the processor's"),
        ("kim.lee@mail.example", "sent the notice"),
        ("dokafor@mail.example", "the payer's"),
        ("d.o.kafor+a+b@mail.example", "the payer's"),
        ("jo@xn--bcher-kva.example", "the payer's"),
    ],
)
def test_a_refused_address_is_told_why(typed, saying):
    with pytest.raises(ValueError, match=saying):
        typed_recipient(typed, LIMITS, FORWARDED)


@pytest.mark.parametrize(
    ("internal", "barred", "allowed"),
    [
        ("pay.example", "help.pay.example", "repay.example"),
        ("notify.pay.example", "pay.example", "pay.example.shop.example"),
        ("eu.notify.pay.example", "help.pay.example", "notify.example"),
        ("notify.pay.co.uk", "help.pay.co.uk", "birchvale.co.uk"),
        ("pay.com.au", "help.pay.com.au", "birchvale.com.au"),
        ("notify.northgate.io", "northgate.io", "birchvale.io"),
        ("notify.pay.io", "help.pay.io", "birchvale.io"),
        ("notify.go.example", "go.example", "birchvale.example"),
        ("@Pay.Example.", "pay.example", "repay.example"),
        ("*.Xpay.Example", "help.xpay.example", "pay.example"),
        ("bücher.example", "xn--bcher-kva.example", "bucher.example"),
        ("corp", "mail.corp", "corp.example"),
    ],
)
def test_an_internal_domain_bars_its_whole_organisation_and_no_other(internal, barred, allowed):
    limits = BlockedRecipients(frozenset({internal}), frozenset())
    assert typed_recipient(f"kim@{allowed}", limits, Evidence()) == f"kim@{allowed}"
    with pytest.raises(ValueError, match="internal or the processor's"):
        typed_recipient(f"kim@{barred}", limits, Evidence())


def test_two_processors_under_one_countrys_shared_domain_are_not_taken_for_one():
    assert processor_of("a@notify.pay.co.uk") == processor_of("b@pay.co.uk") != processor_of("a@other.co.uk")
