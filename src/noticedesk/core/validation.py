"""Pydantic's complaints in plain words. Its own text quotes the data, which may be a notice's."""

from pydantic import ValidationError

_WORDING = {"extra_forbidden": "unknown key", "missing": "this key is required"}


def problems_in(error: ValidationError, within: tuple[str, ...] = ()) -> str:
    return "; ".join(
        f"{'.'.join(map(str, (*within, *problem['loc'])))}: ".removeprefix(": ")
        + _WORDING.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        for problem in error.errors(include_input=False, include_url=False)
    )
