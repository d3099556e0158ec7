"""What a person does on a page in Chromium, and what axe finds there."""

from email import message_from_bytes
from importlib.resources import files

from playwright.sync_api import expect

AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text()
AUDIT = """async (isDark) => {
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  // The dark scheme changes only colours.
  const runOnly = isDark ? ["color-contrast", "link-in-text-block"] : tags;
  const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
  // A link within a sentence is as tall as its line, as WCAG allows.
  const controls = `button, summary, select, textarea, input:not([type=hidden], [type=checkbox], [type=radio]), .choice,
    nav a, a.button, a.row, .links a`;
  const small = [...document.querySelectorAll(controls)].filter((control) => {
    const box = control.getBoundingClientRect();
    return box.height && (box.height < 48 || box.width < 48);
  });
  return [
    ...violations.map((violation) => `${violation.id}: ${violation.nodes[0].html}`),
    ...small.map((control) => `too small: ${control.outerHTML}`),
    ...(document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : []),
  ];
}"""
LOOKS = [("light", 375), ("dark", 375), ("dark", 1280), ("light", 1280)]  # All but the first need --long.
expect.set_options(timeout=20_000)


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def send(page, address):
    page.get_by_label("The merchant's email address").fill(address)
    press(page, f"Send this letter to {address}")


def tab_to(page, selector):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"the keyboard does not reach {selector}")


def recipients(site):
    site.pass_time(minutes=1)
    return [message_from_bytes(raw)["To"] for raw in site.outbox]


def faults_as_shown(page, *, is_dark=False):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    return page.evaluate(AUDIT, is_dark)


def wcag_faults(page):
    """With every fold open, in light and dark, wide and narrow."""
    page.evaluate("document.querySelectorAll('main details').forEach((details) => (details.open = true))")
    faults, size = [], page.viewport_size
    for scheme, width in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        faults += ((scheme, width, fault) for fault in faults_as_shown(page, is_dark=scheme == "dark"))
    page.set_viewport_size(size)
    return faults
