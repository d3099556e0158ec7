"""Installs noticedesk as its users do, away from the checkout, and runs it. `scripts/check-install` calls this."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import urllib.request
import venv
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SHIPPED = {
    "src/": "",
    "templates_registry/": "noticedesk/templates_registry/",
    "fixtures_scrubbed/": "noticedesk/fixtures_scrubbed/",
}
FROM_PYTHON = """
import noticedesk, pathlib, sys
assert pathlib.Path(noticedesk.__file__).is_relative_to(sys.prefix)
print(noticedesk.Drafter().draft(pathlib.Path("notice.eml").read_bytes())[0].body)
"""


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def wheel_through_sdist(scratch):
    run(sys.executable, "-m", "build", "--outdir", scratch / "dist", cwd=CHECKOUT)
    (wheel,) = (scratch / "dist").glob("*.whl")
    return wheel


def check_contents(wheel):
    """Every file of the package, and none that git ignores: that could be somebody's real notice."""
    tracked = run("git", "ls-files", "--cached", "--others", "--exclude-standard", *SHIPPED, cwd=CHECKOUT).splitlines()
    due = {path.replace(here, there, 1) for path in tracked for here, there in SHIPPED.items() if path.startswith(here)}
    names = set(zipfile.ZipFile(wheel).namelist())
    package = {name for name in names if ".dist-info/" not in name}
    assert package == due, f"missing: {sorted(due - package)}; stray: {sorted(package - due)}"
    assert "noticedesk/py.typed" in package and any(name.endswith("/LICENSE") for name in names)


def check_commands(programs, folder):
    folder.mkdir()
    shutil.copy(CHECKOUT / "docs" / "samples" / "1-returned-payout.eml", folder / "notice.eml")

    def noticedesk(*arguments):
        return run(programs / "noticedesk", *arguments, cwd=folder)

    assert noticedesk("--version").startswith("noticedesk ")
    noticedesk("init")
    line = json.loads(noticedesk("draft", "--json", "notice.eml"))
    assert (line["outcome"], line["template"]) == ("draft", "ach_return.payout"), line
    assert run(programs / "python", "-c", FROM_PYTHON, cwd=folder) == f"{line['body']}\n"
    noticedesk("import", "notice.eml", "--vouched-by", "The install check")  # It needs the migrations.
    assert json.loads(noticedesk("cases", "--json"))["fields"] == line["fields"]
    noticedesk("fixtures", "add", "notice.eml", "--yes")  # It needs the scrubber's word lists.


def check_demo(programs, folder):
    command = [programs / "noticedesk", "demo", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as demo:
        patience = threading.Timer(300, demo.kill)
        patience.start()
        try:
            link = demo.stdout.readline().strip()
            browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({}))
            site = link.partition("/sign-in/")[0]
            assert b"Needs a person" in browser.open(link).read()
            assert b"email address" in browser.open(f"{site}/desks/payments/cases/4").read()
            assert browser.open(f"{site}/static/base.css").read()
        finally:
            demo.terminate()
            patience.cancel()


def main():
    for variable in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        wheel = wheel_through_sdist(scratch)
        check_contents(wheel)
        venv.create(scratch / "venv", symlinks=True)
        programs = scratch / "venv" / "bin"
        # Most of the dependencies' modules are never imported, so compiling them all would be wasted.
        pip = [sys.executable, "-m", "pip", "--python", programs / "python", "install", "--quiet", "--no-compile"]
        # With no extra, so that a dependency which the package does not declare is missed.
        ways = {
            "wheel": [wheel, "--constraint", CHECKOUT / "requirements.txt"],
            "git URL": [f"git+{CHECKOUT.as_uri()}", "--force-reinstall", "--no-deps"],
        }
        for way, arguments in ways.items():
            run(*pip, *arguments, cwd=scratch)
            check_commands(programs, scratch / way)
            check_demo(programs, scratch / way)
            print(f"Installed from the {way}: the commands, the Python names and the demo work.")


if __name__ == "__main__":
    main()
