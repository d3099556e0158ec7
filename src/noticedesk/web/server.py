"""Serving the pages."""

import socket

import uvicorn
from fastapi import FastAPI

from noticedesk.ports import UnreachableError


def listen(host: str, port: int) -> socket.socket:
    """Before any work starts, so that a taken port is a plain error, and a printed link works at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UnreachableError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another port.") from None


def server_for(app: FastAPI) -> uvicorn.Server:
    # No access log: a path may hold a one-time link, and a query a merchant's name.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", server_header=False, timeout_graceful_shutdown=5
    )
    return uvicorn.Server(config)
