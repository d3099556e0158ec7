"""The demo's desks, as the pages' tests meet them."""

from datetime import timedelta

from fastapi.testclient import TestClient
from harness import cases_at
from selectolax.lexbor import LexborHTMLParser

from noticedesk.core.cases.people import Person, Role
from noticedesk.demo.samples import Sample
from noticedesk.demo.setup import DemoDeployment, demo_app
from noticedesk.services.incoming import drafting, intake
from noticedesk.services.outgoing import delivery
from noticedesk.services.people import members
from noticedesk.services.people.accounts import Purpose
from noticedesk.services.queries import case_views
from noticedesk.web.app import create_app
from noticedesk.web.visitor import COOKIE

DESK = "/desks/payments"
OPERATOR = Person("operator", "payments", frozenset(Role))
# The sample cases, in the order of demo/samples.toml.
(RELEASED, SENT, NEWSLETTER, PAYOUT, DOCUMENTS, SENSITIVE, MISSING, GUARDED, UNSURE, CHARGEBACK, FORGED) = range(1, 12)
(CONTRADICTED, FOLLOW_UP, DUPLICATE, FROM_REPORT, FEE) = range(12, 17)
(WAITING, REPLIED) = range(17, 19)
GROUP = [19, 20, 21]


class Site:
    def __init__(self, deployment):
        self.deployment = deployment
        self.app = (demo_app if isinstance(deployment, DemoDeployment) else create_app)(deployment)
        self.url = deployment.settings.web.url

    @property
    def desk(self):
        return self.deployment.desk("payments")

    @property
    def outbox(self):
        return self.deployment.outboxes["payments"].messages

    def session_of(self, name, *roles):
        self.deployment.accounts.ensure(name)
        if roles:
            members.set_roles(self.desk, OPERATOR, name, roles)
        return self.deployment.accounts.issue(name, Purpose.SESSION)

    def client(self, name=None, *roles):
        client = Client(self.app, base_url=self.url, follow_redirects=False)
        if name:
            client.cookies.set(COOKIE, self.session_of(name, *roles), domain=client.base_url.host)
        return client

    def views(self):
        return {view.case.id: view for view in case_views.all_cases(self.desk, OPERATOR)}

    def case(self, number):
        return cases_at(self.desk)[number - 1]

    def receive(self, body, subject="Notice"):
        sample = Sample(hours_ago=0, sender="returns@northgatepay.example", subject=subject, body=body)
        intake.import_message(self.desk, OPERATOR, sample.message(self.deployment.clock()), subject, "operator")
        drafting.draft_waiting(self.desk)
        return cases_at(self.desk)[-1].id

    def pass_time(self, **span):
        self.deployment.set_back -= timedelta(**span)
        delivery.deliver_due(self.desk)


class Client(TestClient):
    def page(self, path):
        response = self.get(path, follow_redirects=True)
        assert response.status_code == 200, response.text
        return LexborHTMLParser(response.text)

    def text(self, path):
        return " ".join(self.page(path).css_first("main").text().split())

    def token(self):
        return self.page("/sign-in").css_first("[name=token]").attributes["value"]

    def submit(self, path, **fields):
        return self.post(path, data={"token": self.token(), **fields})


def act(site, client, case, name, **fields):
    return client.submit(f"{DESK}/cases/{case}/{name}", revision=site.case(case).revision, **fields)


def form_of(page):
    """What the page of a group would post as it stands, but for the recipient."""
    form = {}
    for node in page.css("input[checked], [name=shown], [name=confirmed]"):
        form.setdefault(node.attributes["name"], []).append(node.attributes["value"])
    return form


def words(response, selector="main"):
    return " ".join(LexborHTMLParser(response.text).css_first(selector).text().split())


def save_fixture(client, path, **answer):
    """Gives the page that showed it before it was saved."""
    shown = client.submit(path, **answer)
    assert shown.status_code == 200, words(shown)
    digest = LexborHTMLParser(shown.text).css_first("[name=digest]").attributes["value"]
    assert client.submit(path, digest=digest, **answer).status_code == 303
    return shown
