"""What plain text and HTML are both reduced to, before labels and zones are settled.

A block's `quoted` counts the quotations that it stands in. `is_entry` marks the first block of a list's entry, and
`is_aside` one that explains or supposes, as a legend does.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import regex

_INVISIBLE = regex.compile(r"[\p{Cf}\u034f\p{Cs}\x00-\x08\x0e-\x1f\x7f-\x9f]")
_ODD_SPACE = regex.compile(r"(?V1)[[\p{Zs}\x0b\x0c]--[ ]]")


@dataclass(frozen=True)
class Line:
    """A paragraph or heading, on one line."""

    text: str
    quoted: int = 0
    is_entry: bool = False
    is_aside: bool = False


@dataclass(frozen=True)
class Pair:
    label: str
    value: str
    quoted: int = 0
    is_entry: bool = False
    is_aside: bool = False
    is_equation: bool = False  # Written with "=", as both data and legends are.


@dataclass(frozen=True)
class Grid:
    """A table whose first row names the columns."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    quoted: int = 0
    more: tuple[tuple[Line | Pair, ...], ...] = ()  # For each row, its continuation lines.
    is_aside: bool = False


@dataclass(frozen=True)
class Gap:
    """A blank line or a rule."""

    quoted: int = 0


Block = Line | Pair | Grid | Gap


def as_entry(blocks: Iterable[Block]) -> list[Block]:
    first, *rest = list(blocks) or [Gap()]
    return [replace(first, is_entry=True) if isinstance(first, Line | Pair) else first, *rest]


def flat(block: Block) -> str:
    """A block on one line."""
    if isinstance(block, Grid):
        return "; ".join(" ".join(row) for row in (block.header, *block.rows))
    if isinstance(block, Pair):
        return f"{block.label}: {block.value}"
    return block.text if isinstance(block, Line) else ""


def visible(text: str) -> str:
    """Drop what a reader cannot see. No NFKC: it would turn `$120¹` into `$1201`."""
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))


def squeezed(text: str) -> str:
    return " ".join(text.split())
