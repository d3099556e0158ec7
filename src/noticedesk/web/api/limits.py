"""How large a request may be, and how many may come."""

import asyncio
import math
import threading
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool

from noticedesk.web.visitor import deployment_of

T = TypeVar("T")
LARGEST_EVENT = 256_000  # bytes
MESSAGE_TYPE = "message/rfc822"


class RateLimiter:
    """A token bucket for each caller, in this process. A full one holds a minute's requests, so a burst passes."""

    def __init__(self) -> None:
        self._buckets: dict[tuple[str, str], tuple[float, datetime]] = {}
        self._lock = threading.Lock()

    def wait_for(self, caller: tuple[str, str], per_minute: int, now: datetime) -> float:
        """The seconds until they may call. With 0, the call is counted."""
        with self._lock:
            left, at = self._buckets.get(caller, (per_minute, now))
            left = min(per_minute, left + max(0, (now - at).total_seconds()) * per_minute / 60)
            self._buckets[caller] = (left - 1 if left >= 1 else left), now
        return max(0, 1 - left) * 60 / per_minute


def count_request(request: Request, desk: str, caller: str) -> None:
    """Only for a caller who has proved who they are: else a stranger could use up their share."""
    deployment = deployment_of(request)
    limiter: RateLimiter = request.app.state.rate_limiter
    per_minute = deployment.settings.web.api_requests_per_minute
    if wait := limiter.wait_for((desk, caller), per_minute, deployment.clock()):
        text = f"That is more than {per_minute:,} requests a minute. Wait, and send it again."
        raise HTTPException(429, text, {"Retry-After": str(math.ceil(wait))})


async def in_turn(request: Request, desk: str, store: Callable[[], T]) -> T:
    """One at a time for each desk, in order. Else a burst would take all the pages' threads, to wait for one lock.

    Messages have a queue of their own, as an event's sender gives up long before a backlog of large ones is stored.
    """
    turns: defaultdict[tuple[str, bool], asyncio.Lock] = request.app.state.turns
    async with turns[desk, media_type(request) == MESSAGE_TYPE]:
        return await run_in_threadpool(store)


def media_type(request: Request) -> str:
    return request.headers.get("Content-Type", "").partition(";")[0].strip().lower()


async def read_body(request: Request, largest: int) -> bytes:
    """The only way in which a route may read one, as the pages' limit on size does not hold here."""
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise HTTPException(415, "Send the body uncompressed, with no Content-Encoding.")
    too_large = HTTPException(413, f"The body is past the limit of {largest:,} bytes, so nothing was stored.")
    if int(request.headers.get("Content-Length", 0)) > largest:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > largest:
            raise too_large
    return bytes(body)
