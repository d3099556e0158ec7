"""Tokens: making, listing and revoking them, what each opens, and the limits on its use."""

import asyncio
from dataclasses import replace

import httpx2
import pytest
from api_site import API, MESSAGE, client_with_token, post_message
from builders import SENDER, message, returned
from demo_site import DESK, OPERATOR, Site
from harness import ADMIN, SUPERVISOR, Clock, exported, tamper
from released.reading import noticedesk
from sqlalchemy import text
from structlog.testing import capture_logs

from noticedesk.core.cases.api_tokens import Scope
from noticedesk.core.cases.people import Right, Role
from noticedesk.core.reading.limits import MESSAGE_BYTES
from noticedesk.services.access import ForbiddenError
from noticedesk.services.people import api_tokens
from noticedesk.wiring.deployment import Deployment


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def test_a_token_is_shown_once_listed_and_revoked_on_record(new_site, tmp_path):
    def tokens(*arguments, status=0):
        return noticedesk("tokens", *arguments, "--desk", "payments", status=status)

    client, secret = new_site.client(), tokens("add", "Helpdesk", "--scope", "read").split()[-1]
    tokens("add", "acme", "--scope", "intake")
    for slip in (["helpdesk"], ["two words"], ["other", "--source", "acme"]):
        tokens("add", *slip, "--scope", "read", status=2)
    assert client.get(f"{API}/cases", headers=bearer(secret)).status_code == 200
    _, acme, helpdesk = (line.split() for line in tokens("list").splitlines())
    assert (acme[:3], acme[-1]) == (["acme", "intake", "acme"], "never") and "never" not in helpdesk
    assert not any(secret[4:].encode() in file.read_bytes() for file in tmp_path.glob("noticedesk.db*"))

    tokens("revoke", "helpdesk")
    tokens("revoke", "helpdesk", status=2)
    tokens("add", "helpdesk", "--scope", "read")
    assert client.get(f"{API}/cases", headers=bearer(secret)).status_code == 401
    assert [row["what_they_did"] for row in exported(new_site.desk)] == [
        "made an API token (helpdesk (token 1); reading cases)",
        "made an API token (acme (token 2); posting for acme)",
        "revoked an API token (helpdesk (token 1))",
        "made an API token (helpdesk (token 3); reading cases)",
    ]


def test_a_token_opens_one_scope_at_one_desk_and_no_page(new_site):
    reader, poster = client_with_token(new_site, "reader"), client_with_token(new_site, "poster", SENDER)
    refusals = [
        new_site.client().get(f"{API}/cases?limit=wrong"),
        new_site.client().get(f"{API}/cases", headers=bearer("ndk_" + "0" * 64)),
        new_site.client("rita", *Role).get(f"{API}/cases"),
        reader.get("/api/v1/desks/rentals/cases"),
        reader.get("/api/v1/desks/no%0Awhere/cases"),
    ]
    assert {(each.status_code, each.headers["WWW-Authenticate"], each.text) for each in refusals} == {
        (401, "Bearer", refusals[0].text)
    }
    assert post_message(reader, message(returned())).status_code == 403
    assert [poster.get(f"{API}/{path}").status_code for path in ("cases", "cases/1", "report")] == [403] * 3
    assert reader.get(DESK).headers["Location"].startswith("/sign-in")
    assert reader.get(f"{API}/cases", headers={"Host": "rebound.example"}).json()["field"] == "Host"
    assert reader.get(f"{API}/cases").headers["Cache-Control"] == "no-store"


def test_a_token_has_no_right_but_reading_and_none_that_its_maker_lacks(harness):
    for scope, rights in ((Scope.READ, [Right.READ]), (Scope.INTAKE, [])):
        _, secret = api_tokens.add(harness.desk, SUPERVISOR, scope, scope)
        assert list(filter(api_tokens.holder_of(harness.desk.store, secret).may, Right)) == rights
    with pytest.raises(ForbiddenError):
        api_tokens.add(harness.desk, ADMIN, "mine", Scope.READ)


@pytest.mark.postgresql
def test_row_level_security_and_the_audit_cover_tokens(harness):
    store, other = harness.desk.store, replace(harness.desk.store, desk_id="rentals")
    _, secret = api_tokens.add(harness.desk, SUPERVISOR, "acme", Scope.INTAKE)
    assert api_tokens.holder_of(store, secret).sources == {"acme"} and api_tokens.holder_of(other, secret) is None
    with other.reading() as tx:
        assert tx.session.scalar(text("SELECT count(*) FROM api_tokens")) == 0
    assert harness.verdict().fault is None
    tamper(store, "UPDATE api_tokens SET scope = 'read'")
    assert "Token 1" in harness.verdict().fault


def test_each_token_has_its_own_rate_which_no_stranger_can_use_up(config):
    config.write_text(f"[web]\napi_requests_per_minute = 3\n{config.read_text()}")
    site = Site(Deployment(config, clock := Clock()))
    busy, quiet, stranger = client_with_token(site, "busy"), client_with_token(site, "quiet"), site.client()

    def statuses(client, times):
        return [client.get(f"{API}/cases").status_code for _ in range(times)]

    assert (statuses(stranger, 5), statuses(busy, 4), statuses(quiet, 1)) == ([401] * 5, [200, 200, 200, 429], [200])
    clock.advance(seconds=int(busy.get(f"{API}/cases").headers["Retry-After"]))
    assert statuses(busy, 2) == [200, 429]
    site.deployment.database.engine.dispose()


def test_a_large_body_is_refused_without_being_read_to_its_end(new_site):
    token = client_with_token(new_site, "relay", SENDER).headers["Authorization"]

    async def post_without_end(**headers):
        sent = 0

        async def megabytes():
            nonlocal sent
            while True:
                sent += 1_000_000
                yield b"x" * 1_000_000

        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(new_site.app), base_url=new_site.url) as client:
            response = await client.post(f"{API}/notices", content=megabytes(), headers=MESSAGE | headers)
        return response.status_code, sent

    declared = {"Content-Length": str(MESSAGE_BYTES + 1)}
    assert asyncio.run(post_without_end(Authorization=token, **declared)) == (413, 0)
    assert asyncio.run(post_without_end(Authorization=token)) == (413, MESSAGE_BYTES + 1_000_000)
    assert asyncio.run(post_without_end()) == (401, 0)
    assert new_site.client().post("/sign-in", content=iter([b"x"])).status_code == 413


def test_a_failure_is_json_to_try_again_on_and_quotes_nothing(new_site, config, monkeypatch):
    client = client_with_token(new_site, "relay", SENDER)
    monkeypatch.setattr("noticedesk.services.incoming.intake.store_notice", lambda tx, raw, *_: int(raw))
    with capture_logs() as logs:
        response = post_message(client, message(returned()))
    assert (response.status_code, set(response.json())) == (500, {"error", "field"})
    assert [entry["why"] for entry in logs] == ["ValueError"] and "Birch" not in f"{logs}{response.text}"

    config.write_text(config.read_text().replace("platform", "platfrom", 1))
    broken = Site(Deployment(config))
    response = broken.client().post(f"{API}/notices", headers={"Authorization": client.headers["Authorization"]})
    assert response.status_code == 503
    broken.deployment.database.engine.dispose()


def test_the_people_page_makes_and_revokes_a_token_and_keeps_what_was_typed(new_site):
    supervisor, admin = new_site.client("sam", Role.SUPERVISOR), new_site.client("ada", Role.ADMIN)
    form = {"form": "token", "name": "relay", "scope": "intake", "sources": f"{SENDER}, new@otherpay.example"}
    page = supervisor.submit(f"{DESK}/people/tokens", **form).text
    assert "ndk_" in page and "new@otherpay.example is not among the senders" in page and "Add someone" not in page
    again = supervisor.submit(f"{DESK}/people/tokens", **form)
    assert again.status_code == 422 and "ndk_" not in again.text and f'value="{form["sources"]}"' in again.text
    assert admin.submit(f"{DESK}/people/tokens", **form).status_code == 403
    assert "relay posts notices from" in admin.text(f"{DESK}/people")
    assert [admin.submit(f"{DESK}/people/tokens/revoke", name="relay").status_code for _ in range(2)] == [303, 404]
    assert api_tokens.in_force(new_site.desk, OPERATOR) == []
