"""The manual names all that is there, and nothing that is not."""

import re
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from released import surface

from noticedesk import Drafter
from noticedesk.cli.init import init
from noticedesk.core.cases.states import MOVES

TOP = Path(__file__).parent.parent
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]
TEXT = {page: page.read_text(encoding="utf-8") for page in PAGES}
README, MANUAL = TEXT[TOP / "README.md"], "\n".join(TEXT.values())
# Whatever may send its reader to a page: messages, comments, settings files and scripts.
FOLDERS = ("src", "deploy", "scripts", "tests", "templates_registry", "fixtures_scrubbed")
SUFFIXES = ("", ".py", ".html", ".js", ".toml", ".md", ".service")


def page_named(name):
    return TEXT[TOP / "docs" / name]


def is_there(target, anchor):
    if not (anchor and target.exists()):
        return target.exists()
    prose = re.sub(r"(?ms)^```.*?^```", "", target.read_text(encoding="utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_in(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", TEXT[page]):
        yield (page.parent / path if path else page).resolve(), anchor


def as_code(text):
    return set(re.findall(r"`([^`\n]+)`", text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere_in_the_repository(page):
    for target, anchor in links_in(page):
        assert target.is_relative_to(TOP.resolve()) and is_there(target, anchor), f"{target}#{anchor}"
    for path in re.findall(r"(?<![\w/])(?:docs|scripts|tests|deploy|\.\.)/[\w./*-]*[\w/]", TEXT[page]):
        assert not path.startswith("..") and any(TOP.glob(path.rstrip("/"))), path


def test_the_readme_leads_to_every_page_and_every_image_is_shown():
    assert {page.resolve() for page in PAGES[1:]} <= {target for target, _ in links_in(PAGES[0])}
    shown = {target for page in PAGES for target, _ in links_in(page)}
    assert {image.resolve() for image in TOP.glob("docs/images/*")} <= shown


def test_every_page_that_the_code_names_is_there():
    files = [file for folder in FOLDERS for file in (TOP / folder).rglob("*") if file.suffix in SUFFIXES]
    source = "\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files if file.is_file())
    named = set(re.findall(r"\b(docs/[\w-]+\.md)(?:#([\w-]+))?", source))
    assert named and not [(path, anchor) for path, anchor in named if not is_there(TOP / path, anchor)]


def test_the_settings_reference_has_every_key():
    keys = {line.split()[1].rpartition(".")[2] for line in surface.file_keys() if line.startswith("setting ")}
    missing = keys - {"desks", "NAME"} - as_code(page_named("settings.md"))
    assert "undo_seconds" in keys
    assert not missing


def test_every_command_is_listed():
    commands = {match[1] for line in surface.commands() if (match := re.fullmatch(r"\w+ \w+((?: \w[\w-]*)+)", line))}
    listed = [f" {code} " for code in as_code(page_named("commands.md"))]
    assert " db backup" in commands
    assert not [command for command in commands if not any(code.startswith(f"{command} ") for code in listed)]


def test_every_command_line_in_the_manual_has_only_real_options():
    offered = {line.removeprefix("command ").removesuffix(" (required)") for line in surface.commands()}
    blocks = "\n".join(re.findall(r"(?ms)^```sh\n(.*?)^```", MANUAL)).replace("\\\n", "")
    lines = [*as_code(MANUAL), *blocks.splitlines()]
    typed = [line.partition("#")[0].split() for line in lines if re.match("noticedesk [a-z]", line)]
    assert typed
    for words in typed:
        command = " ".join(words[:3]).partition(" -")[0]
        command = command if command in offered else " ".join(words[:2])
        assert {command, *(f"{command} {word}" for word in words if word.startswith("--"))} <= offered, words


def test_the_table_of_states_is_the_codes_own():
    rows = re.findall(r"(?m)^\| `(\w+)` \|.*\|(.*)\|$", page_named("design.md"))
    assert {state: as_code(moves) for state, moves in rows} == MOVES


def test_the_readmes_letter_is_drafted_from_its_notice(tmp_path):
    init(config := tmp_path / "noticedesk.toml")
    raw = (TOP / re.search(r"docs/samples/[\w-]+\.eml", README)[0]).read_bytes()
    notice, letter = (re.search(rf"(?s)```{name}\n(.*?)```", README)[1].split() for name in ("notice", "letter"))
    assert " ".join(notice) in " ".join(message_from_bytes(raw, policy=policy.default).get_content().split())
    (preview,) = Drafter(config).draft(raw)
    assert preview.body.split() == letter


def test_each_security_promise_names_a_test_that_exists():
    named = set(re.findall(r"`(test_\w+)`", page_named("security.md")))
    source = "".join(path.read_text(encoding="utf-8") for path in TOP.glob("tests/**/test_*.py"))
    assert named and not named - set(re.findall(r"def (test_\w+)", source))
