"""Starts the demo and takes screenshots of its pages for the manual. `scripts/screenshots` runs this."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

IMAGES = Path(__file__).parent.parent / "docs" / "images"
WIDTH = 1200
MARGIN = 12
# Grey edges on letters make smaller files than coloured ones. The rest keeps Chromium off the network.
CHROMIUM = ["--disable-lcd-text", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def demo():
    """Gives the link that signs in."""
    command = [Path(sys.executable).with_name("noticedesk"), "demo", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip() or sys.exit("The demo did not start.")
        finally:
            process.terminate()


def save(page, name, first, last):
    """The page's whole width, from the top of one element to the bottom of another."""
    page.evaluate("scrollTo(0, 0)")
    top, end = max(0, first.bounding_box()["y"] - MARGIN), last.bounding_box()
    clip = {"x": 0, "y": top, "width": WIDTH, "height": end["y"] + end["height"] + MARGIN - top}
    picture = Image.open(BytesIO(page.screenshot(clip=clip, full_page=True, animations="disabled"))).convert("RGB")
    # A palette makes the file a third of the size.
    picture.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1).save(IMAGES / f"{name}.png", optimize=True)
    print(IMAGES / f"{name}.png")


def card(page, heading):
    return page.locator(".card", has=page.get_by_role("heading", name=heading, exact=True)).first


def open_case(page, queue, lane, text):
    page.goto(f"{queue}?lane={lane}")
    page.locator("a.row", has_text=text).first.click()
    page.wait_for_load_state()


def take_all(page):
    queue, title = page.url.partition("?")[0], page.locator("main .heading").first
    page.goto(f"{queue}?lane=person")
    save(page, "queue", page.get_by_role("navigation", name="Lanes"), page.locator("a.row").nth(4))

    open_case(page, queue, "ready", "Four Winds")
    with page.expect_response("**/check-recipient"):
        page.locator("#recipient").press_sequentially("hello@fourwinds.example")
    page.get_by_text("has this address").wait_for()
    save(page, "case", title, page.locator(".card", has_text="Marked words").first)

    open_case(page, queue, "person", "Juniper Lane")
    save(page, "held", title, card(page, "Evidence"))

    page.goto(f"{queue}/compliance/hits")
    page.get_by_role("button", name="Show the words").click()
    page.get_by_text("on record").first.wait_for()
    save(page, "hits", page.locator("h1"), page.locator("main .card").last)

    page.goto(f"{queue}/categories")
    save(page, "categories", page.locator("h1"), page.locator("main .card").first)

    open_case(page, queue, "sent", "Tidewater")
    page.get_by_role("button", name="Make a fixture of it").click()
    save(page, "fixture", page.get_by_role("heading", name="Make a fixture of"), card(page, "After"))


if __name__ == "__main__":
    with demo() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"), args=CHROMIUM)
        signed_in = browser.new_page(viewport={"width": WIDTH, "height": 900})
        signed_in.goto(link)
        signed_in.wait_for_url("**/desks/*")
        take_all(signed_in)
