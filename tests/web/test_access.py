"""Every route, as a stranger and in each role; signing in; and what protects the forms."""

import re

import httpx2
import pytest
from demo_site import DESK, OPERATOR, PAYOUT, SENT, Site
from identity_provider import CLIENT, SECRET, IdentityProvider, new_key
from servers import serving
from sqlalchemy import select

from noticedesk.core.cases.people import Role
from noticedesk.demo.setup import DemoDeployment
from noticedesk.services.people import members
from noticedesk.services.people.accounts import Purpose
from noticedesk.store.shared_tables import Account
from noticedesk.web.pages.case_actions import ACTIONS

PASSWORD = "correct horse battery"
ANA = "ana@fieldstone.example"
PUBLIC = ("/sign-in", "/sign-out", "/invitation", "/health", "/metrics")
READERS, WORKERS = {"reviewer", "supervisor", "auditor"}, {"reviewer", "supervisor"}
# The first pattern that fits a route says who may use it.
ALLOWED = [
    (r"GET /(desks/payments)?$", set(Role)),
    (r"/people/tokens$", {"supervisor"}),
    (r"GET .*/people$|/people/tokens/", {"supervisor", "admin"}),
    (r"/people", {"admin"}),
    (r"/pause", {"supervisor", "admin"}),
    (r"/payments/denylist", {"auditor", "supervisor"}),
    (r"/compliance|/denylist", {"auditor"}),
    (r"/past-mail|/remove$", {"supervisor"}),
    (r"/records/size", {"supervisor"}),
    (r"/(release|resolve-fault|vouch|check-senders|decide|fixture)$", {"supervisor"}),
    (r"/categories|/records$|/report(\.csv)?$", READERS),
    (r"GET .*(/cases/\d+|/merchant|/outbox|/logo)$|/present$", READERS),
    (r"GET .*/attachments/", READERS),
    (r"/cases/\d+/|/sends$", WORKERS),
]


def routes(site):
    """Taken from the application itself, so that a new route cannot be left out."""
    site.app.openapi_url = "/openapi.json"
    for path, methods in site.app.openapi()["paths"].items():
        path = path.replace("{desk_name}", "payments").replace("{case_id}", str(PAYOUT))
        path = re.sub(r"\{(digest|entry|reply|upload_id|position|row)\}", "1", path)
        for method in methods:
            if not path.startswith(PUBLIC):
                yield from {(method.upper(), path.replace("{name}", name)) for name in ACTIONS}


def answers(site, client):
    token = client.token()
    walked = {
        f"{method} {path}": client.request(method, path, data={"token": token} if method == "POST" else None)
        for method, path in routes(site)
    }
    assert len(walked) > 30
    return walked


def test_a_stranger_is_sent_to_sign_in_from_every_route(site):
    for route, response in answers(site, site.client()).items():
        assert (response.status_code, response.headers.get("location", "")[:8]) == (303, "/sign-in"), route


@pytest.mark.parametrize("role", Role)
def test_each_role_reaches_exactly_its_routes(site, role):
    for route, response in answers(site, site.client("someone", role)).items():
        allowed = next(roles for pattern, roles in ALLOWED if re.search(pattern, route))
        assert (response.status_code != 403) == (role in allowed), route
        assert response.status_code < 500, route


def test_another_desk_looks_like_no_desk(site):
    client = site.client("rita", *Role)
    assert client.get("/desks/rentals/cases/1").status_code == client.get("/desks/none/cases/1").status_code == 404
    assert "rentals" not in client.get(DESK).text
    assert "Switch to rentals" in site.client("you").get(DESK).text


def test_no_get_changes_a_case_or_the_audit(site):
    def state():
        with site.desk.store.reading() as tx:
            return [(view.case.revision, view.case.state) for view in site.views().values()], tx.desk.audit_head

    client, before = site.client("you"), state()
    query = f"?token={client.token()}&revision={site.case(PAYOUT).revision}&recipient=office@marlowroofing.example"
    for _, path in routes(site):
        client.get(path + query)
    assert state() == before


def test_no_route_takes_a_form_from_elsewhere(site):
    client, other = site.client("you"), site.client("rita", Role.REVIEWER)
    paths = [path for method, path in routes(site) if method == "POST"] + ["/sign-in", "/sign-out", "/invitation/x"]
    own, others = client.token(), other.token()
    for path in paths:
        assert client.post(path).status_code == 403, path
        assert client.post(path, data={"token": others}).status_code == 403, path
        assert client.post(path, data={"token": own}, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403, path


def test_pages_load_nothing_from_elsewhere_and_answer_only_to_their_own_name(site):
    client = site.client("you")
    response = client.get(f"{DESK}/cases/{SENT}")
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert "unsafe" not in response.headers["content-security-policy"]
    assert response.headers["cache-control"] == "no-store"
    assert not re.search(r'(href|src|action)="(?![/#])|="//', response.text)
    assert client.get(DESK, headers={"Host": "rebound.example"}).status_code == 400
    assert client.submit("/sign-in", name="x" * 70_000).status_code == 413


def reopened(site, tmp_path, web):
    config = tmp_path / "demo" / "noticedesk.toml"
    config.write_text(config.read_text().replace("[web]\n", f"[web]\n{web}\n"))
    return Site(DemoDeployment(config))


@pytest.mark.parametrize("web", ["", 'public_url = "https://desk.fieldstone.example"'])
def test_a_one_time_link_gives_a_strict_cookie_once(site, tmp_path, web):
    site = reopened(site, tmp_path, web)
    link = f"/sign-in/{site.deployment.accounts.issue('you', Purpose.SIGN_IN)}"
    client = site.client()
    cookie = client.get(link).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and ("Secure" in cookie) == bool(web)
    assert "Queue" in client.text("/")
    assert site.client().get(link).status_code == 404


def invited(site, name="rita"):
    page = site.client("you").submit(f"{DESK}/people", name=name, roles="reviewer", form="add").text
    return re.search(r"/invitation/[\w-]+", page)[0]


def test_there_is_no_password_until_its_owner_sets_one(site):
    link, client = invited(site), site.client()
    assert client.submit("/sign-in", name="rita", password="").status_code == 422
    assert client.get(link).status_code == 200
    assert client.submit(link, password="short").status_code == 422
    assert client.submit(link, password=PASSWORD).status_code == 303
    assert client.submit(link, password=PASSWORD).status_code == 404
    with site.deployment.database.session(writes=False) as session:
        assert session.scalar(select(Account.password_hash).where(Account.name == "rita")).startswith("$argon2id$")
    for then, where in [(f"{DESK}/cases/4", f"{DESK}/cases/4"), ("//elsewhere.example", "/"), ("/\\x.example", "/")]:
        assert site.client().submit("/sign-in", name="Rita", password=PASSWORD, next=then).headers["location"] == where


@pytest.mark.parametrize("name", ["rita", "nobody"])
def test_guessing_is_throttled_whether_or_not_the_account_exists(site, name):
    site.client().submit(invited(site), password=PASSWORD)
    client = site.client()
    assert [client.submit("/sign-in", name=name, password="guess").status_code for _ in range(6)] == [422] * 5 + [429]
    assert client.submit("/sign-in", name=name, password=PASSWORD).status_code == 429
    site.pass_time(seconds=31)
    assert client.submit("/sign-in", name=name, password=PASSWORD).status_code == (303 if name == "rita" else 422)


def test_a_session_ends_at_sign_out_with_the_roles_and_after_twelve_hours(site):
    client = site.client("rita", Role.REVIEWER)
    cookies = dict(client.cookies)
    client.submit("/sign-out")
    client.cookies.update(cookies)
    assert client.get(DESK).status_code == 303
    client = site.client("rita")
    members.remove(site.desk, OPERATOR, site.deployment.accounts, "rita", ["rentals"])
    assert client.get(DESK).status_code == 303
    client = site.client("you")
    site.pass_time(hours=12)
    assert client.get(DESK).status_code == 303


def test_an_admin_cannot_raise_themselves_or_take_over_another_desks_account(site):
    client = site.client("ada", Role.ADMIN)
    assert client.submit(f"{DESK}/people/roles", name="ada", roles="supervisor").status_code == 422
    assert client.submit(f"{DESK}/people/link", name="you").status_code == 422


def test_a_desk_that_is_broken_at_the_start_still_guards_its_accounts_and_shows_in_health(site, tmp_path):
    config = tmp_path / "demo" / "noticedesk.toml"
    config.write_text(config.read_text().replace("[desks.rentals]", "[desks.rentals]\ncolour = 1"))
    client = Site(DemoDeployment(config)).client("ada", Role.ADMIN)
    assert client.submit(f"{DESK}/people/link", name="you").status_code == 422
    assert (client.get(f"{DESK}/people").status_code, client.get("/health").json()) == (200, {"status": "degraded"})


@pytest.fixture
def sso(site, tmp_path, monkeypatch):
    """The site, with ana added, and a provider whose `admits` tries a sign-in."""
    monkeypatch.setenv("OIDC_SECRET", SECRET)
    with serving(IdentityProvider()) as provider:
        oidc = f'issuer = "{provider.issuer}", client_id = "{CLIENT}", client_secret_env = "OIDC_SECRET"'
        site = reopened(site, tmp_path, f"oidc = {{ {oidc} }}")
        site.session_of(ANA, Role.REVIEWER)

        def admits(start="/oidc/start", *, same_browser=True, userinfo=None, headers=None, **claims):
            claims = {"sub": "ana", "email": "Ana@fieldstone.example", "email_verified": True} | claims
            provider.claims = {name: value for name, value in claims.items() if value is not None}
            provider.userinfo, client = userinfo, site.client()
            back = httpx2.get(client.get(start, headers=headers).headers["location"]).headers["location"]
            client = client if same_browser else site.client()
            provider.answer = client.get(back)
            assert provider.answer.status_code in (303, 422)
            return client.get(DESK).status_code != 303

        provider.admits = admits
        yield site, provider


def test_single_sign_on_admits_only_a_listed_and_verified_address(sso):
    site, provider = sso
    assert not provider.admits(email="eve@fieldstone.example")
    assert not provider.admits(email_verified=False)
    assert not provider.admits(same_browser=False)
    for claim in ({"nonce": "other"}, {"aud": "other"}, {"iss": "https://other.example"}, {"exp": 1}):
        assert not provider.admits(**claim)
    assert (
        provider.admits(f"/oidc/start?next={DESK}/report") and provider.answer.headers["location"] == f"{DESK}/report"
    )
    assert provider.admits("/oidc/start?next=//other.example") and provider.answer.headers["location"] == "/"
    assert not provider.admits(sub="namesake")
    members.remove(site.desk, OPERATOR, site.deployment.accounts, ANA, [])
    assert not provider.admits()
    members.add(site.desk, OPERATOR, site.deployment.accounts, ANA, [Role.REVIEWER], [])
    assert provider.admits(sub="namesake") and not provider.admits()
    provider.signing_key = new_key()
    assert not provider.admits(sub="namesake")


def test_an_address_that_the_token_does_not_call_verified_is_asked_about_until_the_account_is_bound(sso):
    _, provider = sso
    verified = {"sub": "ana", "email": ANA, "email_verified": True}
    others = [{"email_verified": False}, {"email_verified": None}, {"sub": "eve"}, {"email": "eve@fieldstone.example"}]
    for userinfo in (None, *(verified | other for other in others)):
        assert not provider.admits(email_verified=None, userinfo=userinfo), userinfo
    assert provider.admits(email_verified=None, userinfo=verified)
    assert provider.admits(email_verified=None, email=None)


def test_an_invitation_binds_an_account_once_whatever_the_provider_says_of_the_address(sso):
    site, provider = sso

    def start_for(name):
        link = re.search(r"/invitation/[\w-]+", site.client("you").submit(f"{DESK}/people/link", name=name).text)[0]
        return site.client().page(link).css_first("a.primary").attributes["href"]

    start, unverified = start_for(ANA), {"email_verified": None, "email": "a.n@other.example"}
    assert not provider.admits(start, headers={"Sec-Fetch-Site": "cross-site"}, **unverified)
    assert provider.admits(start, **unverified) and provider.admits(**unverified)
    assert not provider.admits(start, sub="eve", **unverified)
    site.session_of("rita", Role.REVIEWER)
    start = start_for("rita")
    assert not provider.admits(start, **unverified)  # She has an account, and the link is not used up.
    assert provider.admits(start, sub="rita", **unverified)


def test_health_and_metrics_give_counts_and_metrics_need_a_token_behind_a_proxy(site, tmp_path, monkeypatch):
    assert site.client().get("/health").json() == {"status": "ok"}
    assert 'noticedesk_cases{desk="payments",lane="ready"} 7.0' in site.client().get("/metrics").text
    monkeypatch.setenv("METRICS", "abc")
    client = reopened(site, tmp_path, 'public_url = "https://desk.example"\nmetrics_token_env = "METRICS"').client()
    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer abc"}).status_code == 200
