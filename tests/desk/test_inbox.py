"""Polling a real Dovecot."""

import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, datetime

import pytest
from builders import message, returned
from harness import SUPERVISOR, unique
from servers import PASSWORD, Relay, free_port, serving

from noticedesk.adapters import imap
from noticedesk.adapters.imap import ImapMailbox
from noticedesk.adapters.oauth import AccessTokens
from noticedesk.adapters.smtp import SmtpTransport
from noticedesk.ports import UnreachableError
from noticedesk.services.access import RejectedError
from noticedesk.services.incoming import intake
from noticedesk.services.review import actions
from noticedesk.settings.mail import OAuthSettings
from noticedesk.store.database import DatabaseError
from noticedesk.store.tables import StoredNotice
from noticedesk.store.tokens import StoredTokens


def notices(count):
    return [unique(returned(amount=f"${100 + number}.00")) for number in range(count)]


def mailbox(harness, tokens=None, **changes):
    return ImapMailbox(harness.desk.settings.inbox[0].model_copy(update=changes), tokens)


def test_a_notice_goes_the_whole_way_from_the_inbox_to_one_letter(harness, inbox, smtp):
    inbox(unique())
    assert (harness.poll(), harness.states) == (1, ["received"])
    harness.draft()
    harness.send()
    (letter,) = smtp.letters
    assert letter["Subject"] == "Your $1,250.00 payout was returned"
    assert (harness.poll(), harness.states) == (0, ["sent"])


def test_the_bytes_are_stored_as_they_came(harness, inbox):
    raw = b"Content-Type: text/plain; name*\r\nMessage-ID: <>\r\n\r\n\xff\xfe broken\r\n"
    inbox(raw)
    harness.poll()
    with harness.desk.store.reading() as tx:
        assert tx.one(StoredNotice, 1).source == raw


def test_the_mailbox_is_left_as_it_was_and_read_mail_counts_too(harness, inbox, dovecot):
    inbox(*notices(3))
    with dovecot.client(harness.inbox_user) as client:
        client.select_folder("INBOX")
        client.add_flags([1], [b"\\Seen"])
        client.add_flags([2], [b"\\Deleted"])
    assert harness.poll() == 3
    with dovecot.client(harness.inbox_user) as client:
        client.select_folder("INBOX")
        assert client.get_flags([1, 2, 3]) == {1: (b"\\Seen",), 2: (b"\\Deleted",), 3: ()}


def test_a_recreated_folder_hides_nothing_and_repeats_nothing(harness, inbox, dovecot):
    old, kept, new = notices(3)
    harness.desk = replace(harness.desk, mailboxes={"notices": mailbox(harness, folder="Notices")})
    with dovecot.client(harness.inbox_user) as client:
        client.create_folder("Notices")
        dovecot.deliver(harness.inbox_user, old, kept, folder="Notices")
        assert harness.poll() == 2
        client.delete_folder("Notices")
        client.create_folder("Notices")
        dovecot.deliver(harness.inbox_user, new, kept, folder="Notices")
    assert (harness.poll(), len(harness.views)) == (1, 3)


def test_two_pollers_make_no_duplicates(harness, inbox):
    inbox(*notices(12))
    with ThreadPoolExecutor(2) as pool:
        rounds = list(pool.map(lambda _: (harness.poll(), harness.draft()), range(2)))
    assert sum(new for new, _ in rounds) == 12
    assert harness.states == ["ready"] * 12
    assert len(harness.entries("drafted")) == 12


def test_uids_far_apart_are_all_found(harness, inbox, monkeypatch):
    monkeypatch.setattr(imap, "_WINDOW", 2)
    inbox(*notices(5))
    assert harness.poll() == 5


def test_mail_that_cannot_be_parsed_holds_up_nothing(harness, inbox):
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(1200))
    inbox(nested, b"Content-Type: text/plain; name*\n\nx", unique())
    harness.poll()
    harness.draft()
    assert harness.states == ["refused", "refused", "ready"]


def test_an_oversized_message_is_a_case_without_being_downloaded(harness, inbox, monkeypatch):
    monkeypatch.setattr(imap, "MESSAGE_BYTES", 2000)
    inbox(unique(returned("Memo: " + "word " * 1000)), unique())
    harness.poll()
    harness.draft()
    assert [(view.case.state, view.reason) for view in harness.views] == [("refused", "too_large"), ("ready", None)]
    with pytest.raises(RejectedError, match="import it"):
        harness.do(actions.vouch, "I called them", by=SUPERVISOR)


def test_a_link_cut_at_the_sign_in_is_not_blamed_on_the_password(harness, inbox, dovecot):
    with socket.create_connection(("127.0.0.1", dovecot.port)) as link:
        greeting = link.recv(4096)
    with serving(Relay(dovecot.port)) as relay:
        for further in range(20, 400, 40):  # bytes, from the first command to the answer to LOGIN
            relay.cuts[:] = [len(greeting) + further]
            with pytest.raises(UnreachableError, match=r"was lost|Cannot connect"):
                mailbox(harness, security="none", port=relay.port).newest(5)


def test_an_old_inbox_is_read_from_a_day_and_further_back_once_that_is_moved(harness, inbox, dovecot):
    with dovecot.client(harness.inbox_user) as client:
        for raw, month in zip(notices(3), (1, 5, 3), strict=True):
            client.append("INBOX", raw, msg_time=datetime(2026, month, 1, 12))
    (settings,), new = harness.desk.settings.inbox, []
    for since in (date(2026, 5, 1), date(2026, 5, 1), date(2026, 3, 1), None):
        harness.change(inbox=[settings.model_copy(update={"since": since})])
        harness.desk = replace(harness.desk, mailboxes={settings.name: mailbox(harness)})
        new.append(harness.poll())
    assert new == [1, 0, 1, 1]


def test_starttls_is_verified_too(harness, inbox, dovecot):
    assert mailbox(harness, security="starttls", port=dovecot.port).newest(5) == (0, [])
    with pytest.raises(UnreachableError, match="not trusted"):
        mailbox(harness, security="starttls", port=dovecot.port, ca_file=None).newest(5)


@pytest.mark.parametrize(
    ("change", "cure"),
    [
        ({"ca_file": None}, "not trusted"),
        ({"host": "localhost"}, "not trusted"),
        ({"port": free_port()}, "Check host, port"),
        ({"folder": "Nowhere"}, "Cannot open the folder"),
        ({"folder": "INBOKS"}, "Did you mean INBOX"),
        ({"password_env": "UNSET_PASSWORD"}, "UNSET_PASSWORD"),
        ({"password_env": "WRONG_PASSWORD"}, "refused the sign-in"),
    ],
)
def test_a_failure_says_how_to_mend_it(harness, inbox, monkeypatch, change, cure):
    monkeypatch.setenv("WRONG_PASSWORD", "pässword")
    with pytest.raises(UnreachableError, match=cure):
        mailbox(harness, **change).newest(5)


def test_a_file_and_its_copy_in_the_inbox_are_one_notice(harness, inbox):
    raw = message(returned(), headers=("From: anyone@elsewhere.example",))
    assert intake.import_message(harness.desk, SUPERVISOR, raw, "saved.eml", "Priya Nair") == (1, True)
    inbox(raw)
    assert harness.poll() == 0
    harness.draft()
    assert harness.states == ["ready"]
    assert harness.entries("vouched")[0]["vouched_by"] == "Priya Nair"


@pytest.fixture
def oauth(harness, web_service, monkeypatch):
    monkeypatch.setenv("REFRESH", "first")
    monkeypatch.setenv("SECRET", "shh")

    def tokens(**changes):
        usual = {"provider": "microsoft", "tenant": "t", "client_id": "app", "refresh_token_env": "REFRESH"}
        return AccessTokens(
            OAuthSettings(**usual | changes, token_url=web_service.url), StoredTokens(harness.desk.store)
        )

    return tokens


def grant(token=PASSWORD, seconds=3600, **more):
    return 200, {"access_token": token, "expires_in": seconds, **more}, {}


def test_an_access_token_serves_imap_and_smtp_until_it_ends(harness, inbox, oauth, web_service):
    web_service.answers += [grant(seconds=1), grant()]
    tokens = oauth(provider="google", client_secret_env="SECRET")
    for _ in range(2):
        assert mailbox(harness, tokens).newest(5) == (0, [])
    SmtpTransport(harness.desk.settings.outgoing, tokens).check_connection()
    asked = {"client_id": "app", "client_secret": "shh", "grant_type": "refresh_token", "refresh_token": "first"}
    assert web_service.posts == [asked, asked]


def test_a_replaced_refresh_token_outlives_the_process_but_not_a_new_setting(oauth, web_service, monkeypatch):
    web_service.answers += [grant(refresh_token="second"), grant(), grant()]
    oauth().current()
    oauth().current()
    monkeypatch.setenv("REFRESH", "new")
    oauth().current()
    assert [post["refresh_token"] for post in web_service.posts] == ["first", "second", "new"]


def test_a_revoked_access_token_is_renewed(harness, inbox, oauth, web_service):
    web_service.answers += [grant("revoked"), grant("revoked"), grant()]
    tokens = oauth()
    for attempt in (
        lambda: mailbox(harness, tokens).newest(1),
        SmtpTransport(harness.desk.settings.outgoing, tokens).check_connection,
    ):
        with pytest.raises(UnreachableError, match="refused the sign-in"):
            attempt()
    assert mailbox(harness, tokens).newest(5) == (0, [])


def test_microsoft_may_sign_in_as_the_application(oauth, web_service):
    web_service.answers.append(grant())
    oauth(refresh_token_env=None, client_secret_env="SECRET").current()
    assert web_service.posts[0]["grant_type"] == "client_credentials"
    assert web_service.posts[0]["scope"].endswith("/.default")


def test_an_expired_refresh_token_says_what_to_do(oauth, web_service):
    web_service.answers.append((400, {"error": "invalid_grant"}, {}))
    with pytest.raises(UnreachableError, match="put a new one in REFRESH"):
        oauth().current()


def test_polls_that_cannot_store_their_mail_do_not_use_up_the_accounts_connections(harness, inbox, monkeypatch):
    def full_disk(*_):
        raise DatabaseError("The disk is full.")

    inbox(unique())
    failures = []  # Each keeps its poll's variables alive, as one that waits for the garbage collector does.
    with monkeypatch.context() as patch:
        patch.setattr(intake, "_take", full_disk)
        for _ in range(11):  # Dovecot allows ten.
            with pytest.raises(DatabaseError) as failure:
                harness.poll()
            failures.append(failure)
    assert harness.poll() == 1
