import shutil
import uuid
from dataclasses import replace
from pathlib import Path

import pytest
import servers
from builders import SETTINGS, pipeline
from demo_site import Site
from harness import Clock, DeskHarness, desk_settings, open_gate

from noticedesk.adapters.imap import ImapMailbox
from noticedesk.adapters.slack import SlackWebhook
from noticedesk.adapters.smtp import SmtpTransport
from noticedesk.demo.setup import DemoDeployment, seed_demo
from noticedesk.secret_key import SecretKey
from noticedesk.services.desk import Desk
from noticedesk.settings.desk import AlertSettings
from noticedesk.settings.mail import InboxSettings
from noticedesk.store.database import Database
from noticedesk.store.transaction import Store
from noticedesk.wiring.deployment import Deployment

pytest_plugins = ["selection", "shortcuts"]


@pytest.fixture(scope="session")
def registry():
    """The bundled templates, by kind."""
    return pipeline().registry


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


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def empty_postgresql(postgresql):
    name = postgresql.create()
    database = Database(postgresql.url(name, "owner"), Path())
    database.upgrade(grant_to="app")
    database.engine.dispose()
    return name


@pytest.fixture
def database(request, tmp_path):
    """Migrated and empty. On PostgreSQL it is used as the service uses it, under a role that does not own it."""
    if getattr(request, "param", "sqlite") == "sqlite":
        shutil.copy(request.getfixturevalue("empty_sqlite"), tmp_path / "desk.db")
        url = "sqlite:///desk.db"
    else:
        server = request.getfixturevalue("postgresql")
        name = server.create(request.getfixturevalue("empty_postgresql"))
        request.addfinalizer(lambda: server.sql(f"DROP DATABASE {name} WITH (FORCE)"))
        url = server.url(name)
    database = Database(url, tmp_path)
    yield database
    database.engine.dispose()


@pytest.fixture
def harness(database, smtp, keys, monkeypatch):
    """A desk that sends through aiosmtpd."""
    monkeypatch.setenv("MAIL_PASSWORD", servers.PASSWORD)
    server = {"host": "127.0.0.1", "port": smtp.port, "ca_file": keys / "cert.pem"}
    login = {"user": "desk", "password_env": "MAIL_PASSWORD"}
    settings = desk_settings(outgoing=server | login | {"from_address": "letters@fieldstone.example"})
    clock = Clock()
    store = Store(database, SecretKey(bytes(range(32))), "payments", clock)
    store.prepare()
    desk = Desk(settings, store, open_gate, lambda: None, transport=SmtpTransport(settings.outgoing, None))
    return DeskHarness(desk, clock, uuid.uuid4().hex)


@pytest.fixture
def inbox(harness, dovecot, keys):
    """Gives the desk a Dovecot mailbox of its own. Call it to deliver mail."""
    login = {"user": harness.inbox_user, "password_env": "MAIL_PASSWORD"}
    settings = InboxSettings(host="127.0.0.1", port=dovecot.tls_port, ca_file=keys / "cert.pem", **login)
    harness.change(inbox=[settings])
    harness.desk = replace(harness.desk, mailboxes={settings.name: ImapMailbox(settings, None)})
    return lambda *messages: dovecot.deliver(harness.inbox_user, *messages)


@pytest.fixture
def slack(harness, web_service, monkeypatch):
    monkeypatch.setenv("SLACK_WEBHOOK", web_service.url)
    harness.change(alerts=AlertSettings(webhook_env="SLACK_WEBHOOK"))
    harness.desk = replace(harness.desk, notifier=SlackWebhook("SLACK_WEBHOOK"))
    return web_service


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    seed_demo(folder, servers.free_port()).database.engine.dispose()
    return folder


@pytest.fixture
def site(demo_folder, tmp_path):
    """A copy of the demo's desks, with the pages before them."""
    shutil.copytree(demo_folder, tmp_path / "demo")
    site = Site(DemoDeployment(tmp_path / "demo" / "noticedesk.toml"))
    yield site
    site.deployment.database.engine.dispose()


@pytest.fixture
def new_site(config, empty_sqlite):
    """Two desks with no cases and no fixtures, so every category is closed."""
    other = SETTINGS.replace("payments", "rentals").replace('= "fixtures"', '= "rental-fixtures"')
    outgoing = 'outgoing = { host = "127.0.0.1", from_address = "letters@fieldstone.example" }\n'  # Never called.
    config.write_text(f"[web]\nport = {servers.free_port()}\n{SETTINGS}{outgoing}{other}")
    shutil.copy(empty_sqlite, config.with_name("noticedesk.db"))
    site = Site(Deployment(config))
    yield site
    site.deployment.database.engine.dispose()
