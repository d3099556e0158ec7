"""What an HTML element's tag and style mean for a reader: unseen, struck out, or on a line of its own."""

from functools import lru_cache

import regex
from selectolax.lexbor import LexborNode

_UNSEEN_TAGS = frozenset("-comment del head noscript s script strike style template title".split())  # noqa: SIM905
_BLOCK_TAGS = frozenset(
    "address article aside blockquote center dd details div dl dt fieldset figure footer form "  # noqa: SIM905
    "h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table ul".split()
)
_HIDING = regex.compile(
    r"""(?ix) (?<![\w-]) (?:
        display \s*:\s* none | visibility \s*:\s* (?:hidden|collapse) | mso-hide \s*:\s* all
      | color \s*:\s* transparent | text-decoration (?:-line)? \s*:[^;]{0,40} line-through
      | (?:opacity|max-height) \s*:\s* 0 (?:px)? \s* (?:[;!]|$)
      | (?:left|top|text-indent) \s*:\s* -[0-9]{3}
    )"""
)
# Layouts zero the font size of a wrapper and set it again inside, so this hides only an element with none inside.
_TINY_FONT = regex.compile(r"(?i)font-size\s*:\s*(?:0[a-z%]*|1px)\s*(?:[;!]|$)")
_SAME_COLOURS = regex.compile(
    r"(?i)^(?=.*?(?<![\w-])color\s*:\s*(#?\w++))(?=.*?background(?:-color)?\s*:\s*(#?\w++))", regex.DOTALL
)
_OWN_LINE = regex.compile(r"(?i)display\s*:\s*(?:block|flex|table|grid)")


def hidden_selectors(sheets: list[str]) -> frozenset[str]:
    """The classes and ids that a style sheet hides on every screen."""
    selectors: set[str] = set()
    for sheet in sheets:
        depth, names = 0, ""
        for text, brace in regex.findall(r"([^{}]*+)([{}]|$)", sheet):
            if brace == "{":
                depth, names = depth + 1, text
            elif brace == "}":
                if depth == 1 and (_HIDING.search(text) or _TINY_FONT.search(text)):
                    selectors.update(regex.findall(r"([.#][\w-]++)\s*+(?:,|$)", names))
                depth = max(0, depth - 1)
    return frozenset(selectors)


def is_unseen(node: LexborNode, hidden: frozenset[str]) -> bool:
    if node.tag == "-text":
        return False
    if node.tag in _UNSEEN_TAGS or node.tag is None:
        return True
    attributes = node.attributes
    style = attributes.get("style") or ""
    names = [f".{name}" for name in (attributes.get("class") or "").split()] + [f"#{attributes.get('id')}"]
    return (
        "hidden" in attributes
        or not hidden.isdisjoint(names)
        or _hides(style, is_innermost=next(node.iter(), None) is None)
    )


@lru_cache(maxsize=256)
def _hides(style: str, *, is_innermost: bool) -> bool:
    colours = _SAME_COLOURS.match(style)
    return (
        _HIDING.search(style) is not None
        or (is_innermost and _TINY_FONT.search(style) is not None)
        or (colours is not None and colours[1].lower() == colours[2].lower() != "rgb")
    )


def is_block(node: LexborNode) -> bool:
    return node.tag in _BLOCK_TAGS or _OWN_LINE.search(node.attributes.get("style") or "") is not None
