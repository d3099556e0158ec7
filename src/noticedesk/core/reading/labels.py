"""Telling a label from a value where there is no colon between them."""

from functools import lru_cache

import regex

from noticedesk.core.reading.shapes import is_figure
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, plain_label

_BARE_VALUE = regex.compile(
    r"[-−(+ ]{0,2}(?:USD ?|US)?[$€£]? ?-?[0-9][0-9,]*(?:\.[0-9]{2})?\)?(?: ?(?:USD|CR|DR))?|[*xX•·. ]+[0-9]{4}"
)
_VALUE = regex.compile(r"[0-9]{3}|[0-9][.,/-][0-9]|@|\$ ?[0-9]|\b[RC][0-9]{2}\b")
_NUMBERED_COLUMN = regex.compile(r"(?:[\p{L} ]*[ _])?(?:FY)?20[0-9]{2}(?:[ _][\p{L} ]*)?|Unnamed: [0-9]+")
_FIGURE = regex.compile(r"[0-9]{2}|[$@]")


def is_bare_value(text: str) -> bool:
    """An amount, number or masked account with nothing around it."""
    return len(text) < 40 and _BARE_VALUE.fullmatch(text) is not None


def could_be_label(text: str) -> bool:
    return 0 < len(text) <= 48 and len(text.split()) <= 6 and not _FIGURE.search(text) and text[-1] not in "!,"


@lru_cache(maxsize=4096)
def is_known_label(text: str) -> bool:
    if not could_be_label(text):
        return False
    key = plain_label(text)
    return bool(key) and (
        all(is_exactly("labels.word", word) for word in key.split())
        or (len(key.split()) <= 3 and ends_with("labels.head_noun", key))
        or any(is_exactly(f"labels.{party}", key) for party in ("merchant", "payer", "holder", "staff"))
    )


def is_memo_label(label: str) -> bool:
    return mentions("labels.memo", plain_label(label))


def is_label_of(label: str, value: str) -> bool:
    """Whether one line is the label of the line below it."""
    if not could_be_label(label) or len(value) > 200 or value.endswith(":"):
        return False
    if is_bare_value(value):
        return not label.endswith(".")
    is_prose = len(value.split()) > 12 and value.endswith(".")
    if is_exactly("labels.never_a_value", plain_label(value)) or (
        is_prose and not mentions("labels.note", plain_label(label))
    ):
        return False
    return is_known_label(label) and not mentions("labels.heading", plain_label(label))


def are_labels(labels: list[str], values: list[str]) -> bool:
    """Whether alternating texts are labels and their values, in whatever words."""
    is_short = all(len(label.split()) <= 4 and could_be_label(label) and not label.endswith(".") for label in labels)
    is_filled = all(
        len(value.split()) <= 10 and not is_exactly("labels.never_a_value", plain_label(value)) for value in values
    )
    return is_short and is_filled and any(map(is_figure, values))


def could_be_header(row: list[str]) -> bool:
    """Whether a row has names and no values. The odd name is a number, such as a year, or is long."""
    names = [name for name in row if name]
    figures = [name for name in names if not _NUMBERED_COLUMN.fullmatch(name) and _VALUE.search(name)]
    odd = [name for name in names if not could_be_label(name)]
    return bool(names) and not figures and 2 * len(odd) < len(names) and not any(map(is_figure, odd[1:]))


def is_header(row: list[str]) -> bool:
    """Whether a table's row names its columns in words that we know."""
    names = [name for name in row if name]
    known = sum(map(is_known_label, names))
    is_plain = all(map(could_be_label, names)) or (known >= 3 and could_be_header(names))
    return known >= 2 and 3 * known >= len(names) and is_plain
