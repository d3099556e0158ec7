"""Real servers on loopback, and stand-ins for the two services that cannot run here: Slack and an OAuth provider."""

import asyncio
import base64
import grp
import json
import os
import pwd
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import psycopg
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

PASSWORD = "test"  # Of every user, and the one access token that the servers accept.
_POSTGRESQL_FOLDERS = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)  # Debian's


def needs(program):
    """The program's path. Without it the test is skipped by name, which CI does not allow."""
    path = shutil.which(program, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", *_POSTGRESQL_FOLDERS]))
    return path or missing(f"{program} is not installed")


def missing(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def certificate():
    """A folder with cert.pem and key.pem, for 127.0.0.1. Servers run as other users, who cannot enter tmp_path."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key.pem -out cert.pem"
        command = [needs("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, cwd=name, check=True, capture_output=True)
        yield Path(name)


_DOVECOT = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{keys}/cert.pem
ssl_key = <{keys}/key.pem
disable_plaintext_auth = no
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:~/Maildir
mail_fsync = never
first_valid_uid = 1
{users}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={home}/mail/%u
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


class Dovecot:
    """Any user name has a mailbox of its own."""

    def __init__(self, home):
        self.home, self.port, self.tls_port = home, free_port(), free_port()

    @contextmanager
    def client(self, user):
        with IMAPClient("127.0.0.1", self.port, ssl=False, timeout=30) as client:
            client.login(user, PASSWORD)
            yield client

    def deliver(self, user, *messages, folder="INBOX"):
        with self.client(user) as client:
            for raw in messages:
                client.append(folder, raw)


@contextmanager
def dovecot(keys):
    program = needs("dovecot")
    if not subprocess.run([program, "--version"], capture_output=True, text=True).stdout.startswith("2.3"):
        missing("the tests' configuration is for Dovecot 2.3")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        server = Dovecot(Path(name))
        owner = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        users = f"default_login_user = {owner.pw_name}\ndefault_internal_user = {owner.pw_name}\n"
        users += f"default_internal_group = {grp.getgrgid(owner.pw_gid).gr_name}"
        server.home.chmod(0o755)
        (server.home / "mail").mkdir()
        os.chown(server.home / "mail", owner.pw_uid, owner.pw_gid)
        text = _DOVECOT.format(
            **vars(server), keys=keys, owner=owner, users=users * bool(os.geteuid()), password=PASSWORD
        )
        (server.home / "dovecot.conf").write_text(text)
        with subprocess.Popen([program, "-F", "-c", server.home / "dovecot.conf"]) as process:
            try:
                wait_for(lambda: is_listening(server.port))
                yield server
            finally:
                process.terminate()


class PostgreSQL:
    """A cluster with the superuser `postgres`, and the plain roles `owner` and `app`."""

    def __init__(self, home, user):
        self.home, self.port = home, free_port()
        self.as_user = {"user": user.pw_uid, "group": user.pw_gid} if os.geteuid() == 0 else {}

    def url(self, name, role="app"):
        return f"postgresql://{role}@127.0.0.1:{self.port}/{name}"

    def sql(self, statement, name="postgres", role="postgres"):
        with psycopg.connect(self.url(name, role), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def create(self, template="template0"):
        name = f"d{uuid.uuid4().hex}"
        self.sql(f"CREATE DATABASE {name} OWNER owner TEMPLATE {template}")
        return name

    def run(self, program, *arguments):
        command = [needs(program), "-D", "data", *arguments]
        subprocess.run(command, cwd=self.home, check=True, capture_output=True, **self.as_user)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self.run("pg_ctl", "start", "--wait", "--log", "log", "-o", options)

    def stop(self, mode="immediate"):
        """Immediately, it is as in a crash, and the next start has to recover."""
        self.run("pg_ctl", "stop", "--wait", "--mode", mode)


@contextmanager
def postgresql():
    user = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")  # It will not run as root.
    with tempfile.TemporaryDirectory() as name:
        os.chown(name, user.pw_uid, user.pw_gid)
        server = PostgreSQL(Path(name), user)
        server.run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        server.start()
        try:
            server.sql("CREATE ROLE owner LOGIN; CREATE ROLE app LOGIN")
            yield server
        finally:
            server.stop()


_PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={target}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
server_round_robin = 1
server_login_retry = 1
max_client_conn = 500
logfile = pgbouncer.log
"""


@contextmanager
def pgbouncer(server):
    """In transaction mode before a PostgreSQL. Gives a function like its `url`, with a password that has a space."""
    program, port, home = needs("pgbouncer"), free_port(), server.home
    (home / "users").write_text('"app" "two words"\n"owner" "two words"\n')
    (home / "pgbouncer.ini").write_text(_PGBOUNCER.format(target=server.port, port=port))
    with subprocess.Popen([program, "--quiet", "pgbouncer.ini"], cwd=home, **server.as_user) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield lambda name, role="app": f"postgresql://{role}:two%20words@127.0.0.1:{port}/{name}"
        finally:
            process.terminate()


class MailSink:
    """What aiosmtpd took. `replies` overrides its answer to a command or address; "drop" closes the link instead."""

    def __init__(self):
        self.port = free_port()
        self.reset()

    def reset(self):
        self.envelopes, self.replies, self.refusals = [], {}, []  # Each refusal answers one DATA.
        self.replies_to_lose = self.replies_lost = 0
        self.hangs, self.released = 0, threading.Event()  # So many letters get no reply to DATA until the release.

    @property
    def letters(self):
        return [message_from_bytes(envelope.content, policy=policy.default) for envelope in self.envelopes]

    def _reply(self, server, command):
        reply = self.replies.get(command, "250 OK")
        if reply == "drop":
            server.transport.close()
        return reply

    async def handle_RCPT(self, server, session, envelope, address, options):
        reply = self._reply(server, address if address in self.replies else "RCPT")
        if reply.startswith("2"):
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            return self.refusals.pop()
        if self.replies.get("DATA") in (None, "drop"):
            self.envelopes.append(envelope)
        if self.hangs:
            self.hangs -= 1
            await asyncio.to_thread(self.released.wait, 120)
        if self.replies_lost < self.replies_to_lose:
            self.replies_lost += 1
            server.transport.close()
        return self._reply(server, "DATA")

    async def handle_QUIT(self, server, session, envelope):
        return self.replies.get("QUIT", "221 Bye")

    async def auth_XOAUTH2(self, server, arguments):
        if f"auth=Bearer {PASSWORD}\x01".encode() in base64.b64decode(arguments[1]):
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False)


@contextmanager
def smtp_server(keys):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(keys / "cert.pem", keys / "key.pem")
    sink = MailSink()
    controller = Controller(
        sink,
        hostname="127.0.0.1",
        port=sink.port,
        server_hostname="localhost",
        ready_timeout=30,
        tls_context=tls,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1].password == PASSWORD.encode(), handled=False),
    )
    controller.start()
    try:
        yield sink
    finally:
        controller.stop()


class Relay(socketserver.ThreadingTCPServer):
    """Stands before a loopback port. For each number put in `cuts`, it cuts the first link to carry so many bytes."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Link)
        self.port, self.target = self.server_address[1], target
        self.cuts, self.cut, self.lock = [], 0, threading.Lock()

    def cuts_now(self, carried):
        with self.lock:
            if is_due := bool(self.cuts) and carried >= min(self.cuts):
                self.cuts.remove(min(self.cuts))
                self.cut += 1
        return is_due


class _Link(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as far:
            other, carried = {self.request: far, far: self.request}, 0
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                carried += len(data)
                if self.server.cuts_now(carried):
                    other[source].sendall(data[: len(data) // 2])
                    return
                other[source].sendall(data)


class WebService(ThreadingHTTPServer):
    """Keeps what is posted to it, and gives the `answers` in turn: a status, a body and headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Recorder)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.posts, self.answers = [], []


class _Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.posts.append(json.loads(body) if "json" in self.headers["Content-Type"] else dict(parse_qsl(body)))
        status, answer, headers = self.server.answers.pop(0) if self.server.answers else (200, "ok", {})
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
