"""The public surface, one name a line, read from the product itself."""

import hashlib
import inspect
import re
from collections.abc import Mapping
from typing import get_args

from pydantic import BaseModel
from typer.main import get_command

import noticedesk
from noticedesk.cli.app import app
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.people import Role
from noticedesk.core.cases.states import Lane, State
from noticedesk.core.catalog import BlankType, Field, Kind, Tier
from noticedesk.core.fixture import Labels
from noticedesk.core.guard.findings import Rule
from noticedesk.core.letters.template_file import TemplateFile
from noticedesk.core.phrasebook import Phrasebook
from noticedesk.core.reasons import Outcome, Reason
from noticedesk.core.return_codes import DRAFTABLE, kinds_for
from noticedesk.core.values import Document, DocumentKinds
from noticedesk.settings import DeskSettings, Settings
from noticedesk.store.audit import Action
from noticedesk.web.pages.case_actions import ACTIONS

_KEYED_BY_DATA = ("fields", "withheld", "by_template", "by_sender")


def commands(command=None, path="noticedesk"):
    command = command or get_command(app)
    yield f"command {path}"
    for parameter in command.params:
        names = [*parameter.opts, *parameter.secondary_opts]
        is_argument = parameter.param_type_name == "argument"
        for name in [f"<{parameter.name}>"] if is_argument else names:
            yield f"command {path} {name}{' (required)' * parameter.required}"
    for name, beneath in getattr(command, "commands", {}).items():
        yield from commands(beneath, f"{path} {name}")


def keys(model, path):
    for name, field in model.model_fields.items():
        key = f"{path}{field.alias or name}"
        yield f"{key}{' (required)' * field.is_required()}"
        for table in _models_in(field.annotation):
            yield from keys(table, f"{key}.")


def _models_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)


def file_keys():
    yield from keys(Settings, "setting ")
    yield from keys(DeskSettings, "setting desks.NAME.")
    yield from keys(TemplateFile, "template ")
    yield from keys(Labels, "fixture ")


def python_names():
    for name in noticedesk.__all__:
        public = getattr(noticedesk, name)
        yield f"python {name}"
        yield from (f"python {name}.{field.name}" for field in getattr(public, "__dataclass_fields__", {}).values())
        for method, function in vars(public).items():
            is_made = method == "__init__" and not hasattr(public, "__dataclass_fields__")
            if inspect.isfunction(function) and (is_made or not method.startswith("_")):
                yield from _parameters(f"python {name}.{method}", function)


def _parameters(name, function):
    for position, parameter in enumerate(list(inspect.signature(function).parameters.values())[1:], 1):
        place = "by name" if parameter.kind is parameter.KEYWORD_ONLY else position
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name} {place}: {parameter.name}{default}"


def values():
    for kind in (Outcome, Reason, Kind, Tier, Field, State, Lane, Hold, Role, Action, BlankType):
        yield from (f"value {kind.__name__.lower()} {member}" for member in kind)
    yield from (f"value rule {rule.number}" for rule in Rule)


def wording():
    """These sentences fill the blanks of a desk's own templates too, so a change would alter approved letters."""
    english = Phrasebook()

    def written_next_step(code, kind):
        return english.next_step(kind, {Field.RETURN_CODE: code})

    for code in DRAFTABLE:
        said = [
            english.reason(code),
            *(written_next_step(code, kind) for kind in sorted(kinds_for(code) - {Kind.REFUND})),
        ]
        yield f"wording {code} {_digest(said)}"
        if Kind.REFUND in kinds_for(code):  # On a line of its own, as the lines of 0.1.0 may not change.
            yield f"wording {code} {Kind.REFUND} {_digest(written_next_step(code, Kind.REFUND))}"
    yield from (f"wording {kind}{english.written(DocumentKinds(frozenset([kind])))}" for kind in Document)


def _digest(said):
    return hashlib.sha256(repr(said).encode()).hexdigest()[:8]


def routes(site):
    site.app.openapi_url = "/openapi.json"
    for path, methods in (site.app.openapi()["paths"] | site.app.state.api.openapi()["paths"]).items():
        for method, operation in methods.items():
            for each in {path.replace("{name}", act) for act in ACTIONS}:
                yield f"route {method.upper()} {each}"
            queries = (given["name"] for given in operation.get("parameters", ()) if given["in"] == "query")
            yield from (f"route {method.upper()} {path}?{query}" for query in queries)
    yield from (f"metric {name}" for name in re.findall(r"(?m)^# TYPE (\w+)", site.client().get("/metrics").text))


def json_keys(name, value):
    if isinstance(value, Mapping):
        for key, beneath in value.items():
            yield f"{name}.{key}"
            if key not in _KEYED_BY_DATA:
                yield from json_keys(f"{name}.{key}", beneath)
    elif isinstance(value, list):
        for each in value:
            yield from json_keys(name, each)
