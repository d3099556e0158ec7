"""`noticedesk templates`"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from noticedesk import bundled
from noticedesk.cli.common import BAD_SETTINGS, UNREACHABLE, fail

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
