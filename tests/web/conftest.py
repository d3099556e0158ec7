import threading

import pytest
from browsing import LOOKS
from demo_site import (
    DESK,
)
from playwright.sync_api import sync_playwright
from servers import needs

from noticedesk.core.cases.people import Role
from noticedesk.web.server import listen, server_for
from noticedesk.web.visitor import COOKIE

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-sync"
QUIET += " --disable-background-networking --disable-component-update"
# A page here is too short-lived to repay an optimising compiler, a spare process or a new frame for each document.
THRIFTY = "--js-flags=--max-opt=1 --disable-features=RenderDocument,SpareRendererForSitePerProcess,PaintHolding"


@pytest.fixture
def sam(site):
    return site.client("sam", Role.SUPERVISOR)


@pytest.fixture(scope="session")
def browser(pytestconfig):
    """Chromium without its own window's controls, which would double what each test costs."""
    if not pytestconfig.getoption("--long"):
        del LOOKS[1:]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=needs("chromium-headless-shell"), args=f"{QUIET} {THRIFTY}".split()
        )


@pytest.fixture
def visit(site, browser):
    """Opens a path as someone, in a browser of their own. A script error or a call to elsewhere fails the test."""
    server, faults, contexts = server_for(site.app), [], []

    def visit(path, name="you", *roles, **options):
        context = browser.new_context(base_url=site.url, viewport={"width": 1280, "height": 900}, **options)
        contexts.append(context)
        if name:
            context.add_cookies([{"name": COOKIE, "value": site.session_of(name, *roles), "url": site.url}])
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        page.goto(f"{DESK}/cases/{path}" if isinstance(path, int) else path)
        return page

    with listen("127.0.0.1", site.deployment.settings.web.port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield visit
        for context in contexts:
            context.close()
        server.should_exit = True
        thread.join()
    assert faults == []
