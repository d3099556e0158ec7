"""Reading cases and the report, and the description of the whole API."""

import json

import hypothesis
import pytest
import schemathesis
from api_site import API, client_with_token, post_message
from builders import SENDER, message, returned
from demo_site import DOCUMENTS, PAYOUT, SENT
from released.reading import noticedesk
from schemathesis.specs.openapi.checks import positive_data_acceptance

from noticedesk.services.queries import case_pages


def pages(client, **query):
    while True:
        page = client.get(f"{API}/cases", params=query).json()
        yield page["cases"]
        if page["next"] is None:
            return
        query["cursor"] = page["next"]


def found(client, **query):
    return [case["id"] for page in pages(client, **query) for case in page]


def test_cases_and_the_report_are_those_of_the_commands(site, tmp_path):
    def printed(*command):
        lines = noticedesk(*command, "--json", "--desk", "payments", "--config", tmp_path / "demo" / "noticedesk.toml")
        return list(map(json.loads, lines.splitlines()))

    client, lines = client_with_token(site, "reader"), printed("cases")
    response = client.get(f"{API}/cases")
    assert response.json() == {"cases": lines, "next": None}
    assert client.get(f"{API}/cases/{SENT}").json() == lines[SENT - 1]
    assert "tidewaterpool.example" not in response.text  # The recipient of that letter.
    assert [client.get(f"{API}/report").json()] == printed("report")
    assert [client.get(f"{API}/report?from=2020-01-01").json()] == printed("report", "--from", "2020-01-01")

    description = schemathesis.openapi.from_dict(client.get("/api/v1/openapi.json").json())
    assert set(description.raw_schema["components"]["schemas"]["Case"]["properties"]) == set(lines[0])
    assert description["/api/v1/desks/{desk}/cases"]["GET"].is_valid_response(response)


def test_paging_neither_skips_nor_repeats_under_any_filter_or_while_cases_arrive(site, monkeypatch):
    client, views = client_with_token(site, "reader"), site.views()
    payout, day = views[PAYOUT], site.desk.settings.local(views[PAYOUT].case.opened_at).date()
    moment = views[DOCUMENTS].case.changed_at
    filters = [
        ({"state": ["sent", "refused"]}, lambda view: view.case.state in ("sent", "refused")),
        ({"kind": payout.kind}, lambda view: view.kind == payout.kind),
        ({"notice": payout.case.notice_id}, lambda view: view is payout),
        ({"from": day, "to": day}, lambda view: site.desk.settings.local(view.case.opened_at).date() == day),
        ({"changed_since": moment.isoformat()}, lambda view: view.case.changed_at >= moment),
    ]
    monkeypatch.setattr(case_pages, "_MOST_SEARCHED", 7)
    monkeypatch.setattr(case_pages, "LONGEST_PAGE", 4)
    for query, is_wanted in filters:
        wanted = [number for number, view in views.items() if is_wanted(view)]
        assert 0 < len(wanted) < len(views), query
        assert found(client, limit=1, **query) == found(client, **query) == wanted, query

    poster, seen = client_with_token(site, "poster", SENDER), []
    for number, page in enumerate(pages(client, limit=5)):
        seen += [case["id"] for case in page]
        if number < 3:
            post_message(poster, message(returned(f"Memo: {number}")))
    assert seen == list(range(1, len(views) + 4))


def test_a_bad_query_names_its_field_and_quotes_no_value(new_site):
    client = client_with_token(new_site, "reader")
    wrong = [(f"cases?{name}=Okafor", name) for name in ("state", "from", "to", "changed_since", "limit", "cursor")]
    wrong += [("cases?status=Okafor", "status"), ("cases?limit=501", "limit"), ("cases/Okafor", "id")]
    wrong += [("cases?from=2026-02-02&to=2026-02-01", "to"), ("report?from=9999-01-01", "from")]
    for path, field in wrong:
        response = client.get(f"{API}/{path}")
        assert (response.status_code, response.json()["field"]) == (422, field) and "Okafor" not in response.text
    assert client.get(f"{API}/cases/{10**30}").status_code == 404
    assert client.get(f"{API}/cases?changed_since=0001-01-01T00:00:00+09:00").status_code == 200


def test_no_route_approves_releases_sends_or_takes_a_recipient(site):
    api = site.app.state.api.openapi()
    operations = {(method, path): each for path, methods in api["paths"].items() for method, each in methods.items()}
    writing = {path.rpartition("/")[2] for method, path in operations if method != "get"}
    assert writing <= {"notices", "stripe"}
    taken = [each.get(part) for each in operations.values() for part in ("parameters", "requestBody")]
    assert "recipient" not in json.dumps([taken, api["components"]]).lower()

    before = {number: view.case.revision for number, view in site.views().items()}
    asked = {"recipient": "office@marlowroofing.example", "state": "approved", "revision": before[PAYOUT]}
    for client in (client_with_token(site, "reader"), client_with_token(site, "poster", SENDER)):
        for action in ("", "/approve", "/release", "/send"):
            for method in ("POST", "PUT", "PATCH", "DELETE"):
                assert client.request(method, f"{API}/cases/{PAYOUT}{action}", json=asked).status_code in (404, 405)
            assert client.post(f"/desks/payments/cases/{PAYOUT}{action}", data=asked).status_code in (403, 405)
    assert {number: view.case.revision for number, view in site.views().items()} == before


@hypothesis.settings(max_examples=6, derandomize=True, deadline=None, suppress_health_check=hypothesis.HealthCheck)
@hypothesis.given(data=hypothesis.strategies.data())
def try_generated_requests(requests, client, statuses, data):
    headers = {"Authorization": client.headers["Authorization"], "Stripe-Signature": "signed", "Host": "localhost"}
    # No schema can say that `from` must not be after `to`, or that a notice must be from the token's source.
    response = data.draw(requests).call_and_validate(headers=headers, excluded_checks=[positive_data_acceptance])
    statuses.add(response.status_code)


@pytest.mark.long
def test_every_route_keeps_to_its_description(new_site, monkeypatch):
    # A generated body cannot be signed. test_posted_events.py tries the real check.
    monkeypatch.setattr("noticedesk.web.api.stripe._is_from_stripe", lambda desk, body, header: header == "signed")
    clients = {"get": client_with_token(new_site, "reader"), "post": client_with_token(new_site, "poster", SENDER)}
    post_message(clients["post"], message(returned()))
    schemathesis.serializer.alias("message/rfc822", "application/octet-stream")
    description = schemathesis.openapi.from_asgi("/api/v1/openapi.json", new_site.app, headers={"Host": "localhost"})
    description.config.generation.update(with_security_parameters=False)  # Real ones would overwrite them.
    for operation in (each.ok() for each in description.get_all_operations()):
        statuses = set()
        for mode in schemathesis.GenerationMode:
            requests = operation.as_strategy(mode, path_parameters={"desk": "payments"})
            try_generated_requests(requests, clients[operation.method], statuses)
        assert statuses - {401, 429}, operation.label
