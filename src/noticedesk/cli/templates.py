"""`noticedesk templates`"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk import bundled
from noticedesk.cli.common import BAD_SETTINGS, DEFAULT_CONFIG, UNREACHABLE, Config, Desk, exit_on_bad_settings, fail

if TYPE_CHECKING:
    from noticedesk.core.letter import Template
    from noticedesk.core.letters.loading import Loaded
    from noticedesk.settings import DeskSettings

app = typer.Typer(help="The wording of the letters.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def copy(folder: Annotated[Path, typer.Argument(help="A folder that is not there yet.")]) -> None:
    """Copy the bundled templates, to reword them."""
    try:
        folder.mkdir(parents=True)
        for template in bundled.TEMPLATES.glob("*.toml"):
            shutil.copyfile(template, folder / template.name)
    except FileExistsError:
        fail(f"{folder} is already there, and was left as it is.", BAD_SETTINGS)
    except OSError as error:
        fail(f"Cannot write {folder}: {error.strerror}.", UNREACHABLE)
    typer.echo(f"Copied the templates to {folder}. Name that folder in the desk's `templates` setting.")


@app.command()
def check(config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """List the desk's templates, and name every fault in them."""
    from noticedesk.cli.tables import print_table

    settings, loaded = _load(config, desk)
    rows = [(one.kind_name, one.id, one.language, one.when.described) for one in _in_order(loaded)]
    if rows:
        print_table(("Kind", "Template", "Language", "For"), rows)
    for remark in _remarks(settings, loaded):
        typer.echo(f"Note: {remark}")
    _exit_on_faults(loaded)
    typer.echo("They all load and pass the guard. `noticedesk templates preview` shows them with sample values.")


@app.command()
def preview(
    names: Annotated[list[str] | None, typer.Argument(metavar="[ID or KIND]...", help="By default, all.")] = None,
    code: Annotated[str | None, typer.Option(help="Only the letters for this return code, such as R01.")] = None,
    language: Annotated[str | None, typer.Option(help="Only those in this language, such as es.")] = None,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Show each template as a letter, with sample values."""
    from noticedesk.core.letters.branding import with_footer
    from noticedesk.core.letters.rendering import render
    from noticedesk.core.letters.samples import codes_of, sample_values

    settings, loaded = _load(config, desk)
    shown, wanted = 0, language and _language(language)
    for template in _in_order(loaded):
        sample = next((one for one in codes_of(template) if str(one).lower() == (code or "").lower()), None)
        is_named = not names or template.id in names or template.kind_name in names
        if is_named and wanted in (None, template.language) and (sample or not code):
            draft = render(template, sample_values(template, sample), settings.platform)
            body = with_footer(draft.body, template.letterhead) if template.letterhead else draft.body
            typer.echo(f"== {template.id} ({template.language}, for {template.when.described})")
            typer.echo(f"Subject: {draft.subject}\n\n{body}")
            shown += 1
    _exit_on_faults(loaded)
    if not shown:
        fail("No template matches. `noticedesk templates check` lists them.", BAD_SETTINGS)


@app.command()
def phrasebook(language: Annotated[str, typer.Argument(help="A bundled one: en or es.")] = "en") -> None:
    """Print the built-in reasons, next steps and other sentences, to reword or translate them."""
    from noticedesk.core.phrasebook import bundled_text

    if not (text := bundled_text(_language(language))):
        fail("Only en and es are bundled. For another language, translate one of them.", BAD_SETTINGS)
    typer.echo(text, nl=False)


def _language(text: str) -> str:
    from noticedesk.core.phrasebook import language_code

    try:
        return language_code(text)
    except ValueError as error:
        fail(f"The language {error}.", BAD_SETTINGS)


def _load(config: Path, name: str | None) -> tuple["DeskSettings", "Loaded"]:
    from noticedesk.services.templates import load_templates
    from noticedesk.settings import load_settings

    with exit_on_bad_settings():
        settings = load_settings(config).desk(name)
        return settings, load_templates(settings)


def _in_order(loaded: "Loaded") -> list["Template"]:
    kinds = sorted({template.kind_name for template in loaded.registry.templates})
    return [template for kind in kinds for template in loaded.registry.variants_of(kind)]


def _remarks(settings: "DeskSettings", loaded: "Loaded") -> Iterator[str]:
    """Warnings about templates that load, but may not do what was meant."""
    from noticedesk.core.catalog import BlankType

    registry = loaded.registry
    for template in registry.templates:
        if unlisted := set(template.when.senders) - set(settings.senders):
            yield f"{template.id} is for {', '.join(sorted(unlisted))}, which is not among the desk's senders."
    for template in registry.defaults if not loaded.faults else ():
        if template.when.rank:
            yield f"{template.kind_name} has no general template, so a notice that no variant fits gets no letter."
        if all(one.language != settings.language for one in registry.variants_of(template.kind_name)):
            yield f"{template.kind_name} has no template in the desk's language, so its letters are in English."
    blanks = {blank for template in registry.templates for blank in template.blanks.values()}
    if BlankType.RETURNED_MONEY in blanks and settings.returned_money == "unstated":
        yield "Set returned_money in the desk, and letters will say how a returned payment is taken back."


def _exit_on_faults(loaded: "Loaded") -> None:
    faults = [f"Fault: {fault}" for fault in loaded.faults]
    faults += (f"Switched off: {why}" for why in loaded.registry.switched_off.values())
    if faults:
        state = "Drafting is off until each fault is fixed." if loaded.faults else "The other templates still work."
        fail("\n".join([*faults, state]), BAD_SETTINGS)
