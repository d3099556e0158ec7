"""A desk as a program meets it."""

from demo_site import OPERATOR

from noticedesk.core.cases.api_tokens import Scope
from noticedesk.services.people import api_tokens

API = "/api/v1/desks/payments"
MESSAGE = {"Content-Type": "message/rfc822"}


def client_with_token(site, name, *sources):
    """With sources it may post, and with none read."""
    _, secret = api_tokens.add(site.desk, OPERATOR, name, Scope.INTAKE if sources else Scope.READ, sources)
    client = site.client()
    client.headers["Authorization"] = f"Bearer {secret}"
    return client


def post_message(client, raw):
    return client.post(f"{API}/notices", content=raw, headers=MESSAGE)
