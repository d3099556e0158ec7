"""Which declarations hold for an element, on every screen. tinycss2 parses them, and selectolax matches selectors."""

from collections.abc import Iterable, Iterator
from typing import Any

import regex
import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from noticedesk.core.reading import limits

_LONGHANDS = {"background-color": "background", "text-decoration-line": "text-decoration"}
_FONT_SIZE = regex.compile(r"(?<!\S)(?![1-9]00\s)[0-9.][^\s/]*")  # In the shorthand, a weight may come first.
_EVERY_SCREEN = regex.compile(r"(?i)\s*+(?:(?:only\s++)?(?:screen|all)\s*+)?")
_MARK = "data-noticedesk-matched"
_AMONG_SIBLINGS = regex.compile(r"(?i)~(?!=)|:nth-|-of-type")
# Pseudo-classes that search the page themselves, at a cost with no bound.
_SEARCHES = regex.compile(r"(?is)^(?:has|lexbor-contains)\(|^[^(]*+\(.*?(?:[(~]|[\w\]*]\s++[\w.#\[:*])")
_LONGEST_VALUE = 100  # Enough to tell one from another; a picture can be megabytes.

# Each property's value, under its name and whether it is marked important.
Declarations = dict[tuple[str, bool], str]


class StyleSheet:
    """All that a page's `style` elements say of the `properties`."""

    def __init__(self, page: LexborHTMLParser, properties: frozenset[str]) -> None:
        self._declared: dict[int, Declarations] = {}
        self.has_unknown_backgrounds = False
        self._page = page
        self._elements = len(page.css("*"))
        self._work = 0
        for selector, declarations in sorted(_rules(page, properties), key=lambda rule: _specificity(rule[0])):
            try:
                for node in self._matches(selector):
                    self._declared.setdefault(node.mem_id, {}).update(declarations)
            except (SelectolaxError, UnicodeEncodeError):
                # Such as `::before`, which may still paint behind a text, or an escape that is no character.
                self.has_unknown_backgrounds |= any(name.startswith("background") for name, _ in declarations)

    def declarations_for(self, node: LexborNode) -> Declarations:
        return self._declared.get(node.mem_id, {})

    def _matches(self, selector: list[Any]) -> list[LexborNode]:
        """One combinator at a time: given a whole selector, selectolax tries every choice of ancestors."""
        first, *steps = _steps(selector)
        nodes = self._select(first)
        for step in steps:
            if not (marked := nodes):
                break
            for node in marked:
                node.attrs[_MARK] = ""
            try:
                nodes = self._select(f"[{_MARK}]{step}")
            finally:
                for node in marked:
                    del node.attrs[_MARK]
        return nodes

    def _select(self, selector: str) -> list[LexborNode]:
        nodes = self._page.css(selector)
        passes = 1 + selector.count(",") + len(_AMONG_SIBLINGS.findall(selector)) * self._elements // 2_000
        self._work += passes * self._elements + 10 * len(nodes)
        limits.check(self._work, limits.STYLE_STEPS, "steps in matching selectors")
        return nodes


def _rules(page: LexborHTMLParser, properties: frozenset[str]) -> Iterator[tuple[list[Any], Declarations]]:
    """Each selector's tokens, with its declarations."""
    sheets = [style.text() for style in page.css("style") if _is_for_every_screen(style.attributes.get("media") or "")]
    limits.check(sum(map(len, sheets)), limits.STYLE_CHARACTERS, "characters of style sheets")
    count = 0
    for rule in (rule for sheet in sheets for rule in _on_every_screen(tinycss2.parse_stylesheet(sheet, True))):
        selectors: list[list[Any]] = [[]]
        for token in rule.prelude:
            if token == ",":
                selectors.append([])
            else:
                selectors[-1].append(token)
        count += len(selectors)
        limits.check(count, limits.STYLE_RULES, "style rules")
        if kept := {key: value for key, value in declarations_in(rule.content).items() if key[0] in properties}:
            yield from ((selector, kept) for selector in selectors)


def _on_every_screen(rules: Iterable[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:  # noqa: SIM102
            if _is_for_every_screen(tinycss2.serialize(rule.prelude)):
                yield from _on_every_screen(tinycss2.parse_rule_list(rule.content, True))


def _is_for_every_screen(media: str) -> bool:
    return any(map(_EVERY_SCREEN.fullmatch, media.split(",")))


def _specificity(selector: list[Any]) -> tuple[int, ...]:
    """Its ids; its classes, attributes and pseudo-classes; its tags. Neither library tells."""
    kinds = [token.type for token in selector]
    marks = selector.count(".") + selector.count(":")
    return kinds.count("hash"), marks + kinds.count("[] block"), kinds.count("ident") + kinds.count("function") - marks


def _steps(selector: list[Any]) -> list[str]:
    """`p > b i` as `p`, ` > b` and ` i`."""
    steps, combinator = [""], ""
    for token in selector:
        written = token.serialize()
        if token.type == "whitespace" or token in (">", "+", "~"):
            combinator += written
        elif token.type == "function" and _SEARCHES.search(written):
            raise SelectolaxError
        elif combinator and steps[0]:
            steps.append(combinator + written)
            combinator = ""
        else:
            steps[-1] += written
            combinator = ""
    return steps


def cascaded(declarations: Declarations) -> dict[str, str]:
    """Each property's value: the important one, where there are both."""
    return {name: declarations[name, is_important] for name, is_important in sorted(declarations)}


def declarations_in(style: str | list[Any]) -> Declarations:
    """Of a `style` attribute's text, or a rule's tokens."""
    found = {}
    for declaration in tinycss2.parse_blocks_contents(style, skip_comments=True):
        if declaration.type == "declaration":
            name, value = declaration.lower_name, tinycss2.serialize(declaration.value).strip().lower()
            if name == "font":
                name, value = "font-size", size[0] if (size := _FONT_SIZE.search(value)) else "medium"
            found[_LONGHANDS.get(name, name), declaration.important] = value[:_LONGEST_VALUE]
    return found
