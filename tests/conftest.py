import shutil
import uuid
from dataclasses import replace

import pytest
import servers
from demo_site import Site
from making import SETTINGS, drafter
from office import Clock, Office, desk_settings, open_gate

from noticedesk.adapters.imap import ImapMailbox
from noticedesk.adapters.slack import SlackWebhook
from noticedesk.adapters.smtp import SmtpSender
from noticedesk.demo.staging import DemoDeployment, furnished
from noticedesk.secret_key import SecretKey
from noticedesk.services.desk import Desk
from noticedesk.settings.desk import AlertSettings
from noticedesk.settings.mail import InboxSettings
from noticedesk.store.database import Database
from noticedesk.store.transaction import Store


@pytest.fixture(scope="session")
def registry():
    """The bundled templates, by kind."""
    return drafter().registry


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A complete settings file under its default name, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "noticedesk.toml"
    path.write_text(SETTINGS, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def keys():
    with servers.certificate() as folder:
        yield folder


@pytest.fixture(scope="session")
def dovecot(keys):
    with servers.dovecot(keys) as server:
        yield server


@pytest.fixture(scope="session")
def smtp_server(keys):
    with servers.smtp_server(keys) as sink:
        yield sink


@pytest.fixture
def smtp(smtp_server):
    smtp_server.reset()
    return smtp_server


@pytest.fixture
def web_service():
    with servers.serving(servers.WebService()) as service:
        yield service


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    database = Database("sqlite:///empty.db", tmp_path_factory.mktemp("empty"))
    database.open()
    database.engine.dispose()
    return database.file


@pytest.fixture
def database(empty_sqlite, tmp_path):
    shutil.copy(empty_sqlite, tmp_path / "desk.db")
    database = Database("sqlite:///desk.db", tmp_path)
    yield database
    database.engine.dispose()


@pytest.fixture
def office(database, smtp, keys, monkeypatch):
    """A desk that sends through aiosmtpd."""
    monkeypatch.setenv("MAIL_PASSWORD", servers.PASSWORD)
    server = {"host": "127.0.0.1", "port": smtp.port, "ca_file": keys / "cert.pem"}
    login = {"user": "desk", "password_env": "MAIL_PASSWORD"}
    settings = desk_settings(outgoing=server | login | {"from_address": "letters@fieldstone.example"})
    clock = Clock()
    store = Store(database, SecretKey(bytes(range(32))), "payments", clock)
    store.prepare()
    desk = Desk(settings, store, open_gate, lambda: None, sender=SmtpSender(settings.outgoing, None))
    return Office(desk, clock, uuid.uuid4().hex)


@pytest.fixture
def inbox(office, dovecot, keys):
    """Gives the desk a Dovecot mailbox of its own. Call it to deliver mail."""
    login = {"user": office.inbox_user, "password_env": "MAIL_PASSWORD"}
    settings = InboxSettings(host="127.0.0.1", port=dovecot.tls_port, ca_file=keys / "cert.pem", **login)
    office.change(inbox=[settings])
    office.desk = replace(office.desk, mailboxes={settings.name: ImapMailbox(settings, None)})
    return lambda *messages: dovecot.deliver(office.inbox_user, *messages)


@pytest.fixture
def slack(office, web_service, monkeypatch):
    monkeypatch.setenv("SLACK_WEBHOOK", web_service.url)
    office.change(alerts=AlertSettings(webhook_env="SLACK_WEBHOOK"))
    office.desk = replace(office.desk, notifier=SlackWebhook("SLACK_WEBHOOK"))
    return web_service


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    furnished(folder, servers.free_port()).database.engine.dispose()
    return folder


@pytest.fixture
def site(demo_folder, tmp_path):
    """A copy of the demo's desks, with the pages before them."""
    shutil.copytree(demo_folder, tmp_path / "demo")
    site = Site(DemoDeployment(tmp_path / "demo" / "noticedesk.toml"))
    yield site
    site.deployment.database.engine.dispose()
