"""Health and Prometheus metrics. They give counts and times, never a value from a notice."""

import hmac
import os

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from noticedesk.ports import UnreachableError
from noticedesk.services.outgoing import outbox
from noticedesk.services.queries import queue
from noticedesk.settings.web import WebSettings
from noticedesk.store import health as desk_health
from noticedesk.web.visitor import deployment_of

router = APIRouter()


@router.get("/health")
def health(request: Request) -> Response:
    """A desk in trouble is no reason to restart the process, so only a lost database gives 503."""
    try:
        desk_statuses = [queue.desk_status(desk) for desk in deployment_of(request).desks().values()]
    except UnreachableError:
        return JSONResponse({"status": "down"}, 503)
    is_well = not any(desk_status.problems or desk_status.paused_by for desk_status in desk_statuses)
    is_well &= not deployment_of(request).settings.broken_desks
    return JSONResponse({"status": "ok" if is_well else "degraded"})


@router.get("/metrics")
def metrics(request: Request) -> Response:
    deployment = deployment_of(request)
    if not _may_see_metrics(request, deployment.settings.web):
        return PlainTextResponse("Metrics need the bearer token that metrics_token_env names.", 401)
    registry = CollectorRegistry()

    def gauge(name: str, about: str, *labels: str) -> Gauge:
        return Gauge(f"noticedesk_{name}", about, ["desk", *labels], registry=registry)

    cases = gauge("cases", "Cases in each lane of the queue.", "lane")
    messages = gauge("messages", "Messages taken in.")
    oldest = gauge("oldest_waiting_seconds", "Age of the oldest case that somebody has to act on.")
    read = gauge("inbox_read_timestamp_seconds", "When the inbox was last read to its end.", "inbox")
    problems = gauge("troubles", "Things that are wrong now; the queue page names them.")
    paused = gauge("paused", "1 while the desk is paused.")
    writable = gauge("database_writable", "0 while this process cannot write to the database.")
    events = gauge("events_waiting", "Events that the desk's endpoint has yet to take.")
    oldest_event = gauge("oldest_event_seconds", "Age of the oldest of those events.")
    for name, desk in deployment.desks().items():
        try:
            counts, desk_status, since = queue.desk_counts(desk), queue.desk_status(desk), queue.waiting_since(desk)
            backlog = outbox.backlog(desk)
        except UnreachableError:
            writable.labels(name).set(0)
            problems.labels(name).set(len(desk_health.problems(desk.store)))
            continue
        for lane, count in counts.lanes.items():
            cases.labels(name, lane).set(count)
        for inbox, at in desk_status.read_at.items():
            read.labels(name, inbox).set(at.timestamp() if at else 0)
        messages.labels(name).set(counts.messages)
        oldest.labels(name).set((deployment.clock() - since).total_seconds())
        events.labels(name).set(backlog.count)
        oldest_event.labels(name).set((deployment.clock() - backlog.oldest).total_seconds() if backlog.oldest else 0)
        problems.labels(name).set(len(desk_status.problems))
        paused.labels(name).set(desk_status.paused_by is not None)
        writable.labels(name).set(desk_health.is_writable(desk.store))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


def _may_see_metrics(request: Request, settings: WebSettings) -> bool:
    if settings.metrics_token_env is None:
        return settings.public_url is None  # Behind a proxy, every request comes from loopback.
    token = os.environ.get(settings.metrics_token_env)
    given = request.headers.get("Authorization", "")
    return bool(token) and hmac.compare_digest(given.encode(), f"Bearer {token}".encode())
