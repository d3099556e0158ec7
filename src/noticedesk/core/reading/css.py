"""As much of CSS as it takes to say which declarations hold for an element, on every screen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import regex

from noticedesk.core.reading import limits

_COMMENT = regex.compile(r"(?s)/\*.*?(?:\*/|$)|<!--|-->")
_DECLARATION = regex.compile(r"(?<![^;])\s*+([a-z-]++)\s*+:((?:\([^()]*+\)|[^;!])*+)(!\s*+important)?")
_LONGHANDS = {"background-color": "background", "text-decoration-line": "text-decoration"}
_FONT_SIZE = regex.compile(r"(?<!\S)(?![1-9]00\s)[0-9.][^\s/]*")  # In the shorthand, a weight may come first.
_BRACE = regex.compile(r"([^{}]*+)([{}]|$)")
_EVERY_SCREEN = regex.compile(r"(?i)\s*+(?:(?:only\s++)?(?:screen|all)\s*+)?")
_NAME = regex.compile(r"[.#]?[\w-]++|\[[\w-]++(?:=[\w-]++)?\]")
_SELECTOR = regex.compile(rf"(?:{_NAME.pattern}|[\s>*])++")
_LONGEST_VALUE = 100  # Enough to tell one from another; a picture can be megabytes.

# Each property's value, under its name and whether it is marked important.
Declarations = dict[tuple[str, bool], str]


@dataclass(frozen=True)
class _Rule:
    own: frozenset[str]
    above: frozenset[str]  # What its ancestors must have among them.
    declarations: Declarations

    @property
    def specificity(self) -> tuple[int, ...]:
        marks = [name[0] for name in (*self.own, *self.above)]
        return marks.count("#"), marks.count(".") + marks.count("["), len(marks)


class Sheet:
    """An element is known by its names, which are written as in a selector: `td`, `.old`, `#total`, `[role=note]`."""

    def __init__(self, texts: list[str], properties: frozenset[str]) -> None:
        """Only the `properties` that are asked for are kept."""
        rules: list[_Rule] = []
        self.has_unknown_backgrounds = False
        for selector, declarations in _selectors(texts, properties):
            if _SELECTOR.fullmatch(selector):
                *above, own = map(_NAME.findall, selector.replace(">", " ").split() or ["*"])
                rules.append(_Rule(frozenset(own), frozenset().union(*above), declarations))
            else:
                self.has_unknown_backgrounds |= any(name.startswith("background") for name, _ in declarations)
        self._rules = sorted(rules, key=lambda rule: rule.specificity)
        self._named = frozenset(name for rule in rules for name in rule.own | rule.above)
        self._known: dict[tuple[frozenset[str], frozenset[str]], Declarations] = {}

    def names_of(self, tag: str, attributes: Mapping[str, str | None]) -> frozenset[str]:
        """Those that a rule asks for."""
        if not self._named:
            return self._named
        names = [tag, f"#{attributes.get('id')}", *(f".{name}" for name in (attributes.get("class") or "").split())]
        names += (form for name, value in attributes.items() for form in (f"[{name}]", f"[{name}={value}]"))
        return self._named.intersection(map(str.lower, names))

    def declarations_for(self, own: frozenset[str], above: frozenset[str]) -> Declarations:
        if (own, above) not in self._known:
            found = self._known[own, above] = {}
            limits.check(len(self._known), limits.STYLED_KINDS, "differently styled kinds of element")
            for rule in self._rules:
                if rule.own <= own and rule.above <= above:
                    found |= rule.declarations
        return self._known[own, above]


def _selectors(sheets: list[str], properties: frozenset[str]) -> Iterator[tuple[str, Declarations]]:
    count = 0
    for selectors, style in (rule for sheet in sheets for rule in _rules(sheet)):
        count += 1 + selectors.count(",")
        limits.check(count, limits.STYLE_RULES, "style rules")
        if kept := {key: value for key, value in declarations_in(style).items() if key[0] in properties}:
            yield from ((one, kept) for one in selectors.lower().replace('"', "").replace("'", "").split(","))


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    heads: list[str] = []
    for text, brace in _BRACE.findall(_COMMENT.sub(" ", sheet)):
        if brace == "{":
            heads.append(text.rpartition(";")[2].strip())
        elif brace and heads:
            head = heads.pop()
            is_conditional = len(heads) > 1 or not all(is_for_every_screen(one.removeprefix("@media")) for one in heads)
            if not is_conditional and not head.startswith("@"):
                yield head, text


def is_for_every_screen(media: str) -> bool:
    return _EVERY_SCREEN.fullmatch(media) is not None


def cascaded(declarations: Declarations) -> dict[str, str]:
    """Each property's value: the important one, where there are both."""
    return {name: declarations[name, is_important] for name, is_important in sorted(declarations)}


def declarations_in(style: str) -> Declarations:
    found = {}
    for name, value, important in _DECLARATION.findall(_COMMENT.sub(" ", style.lower())):
        if name == "font":
            name, value = "font-size", size[0] if (size := _FONT_SIZE.search(value)) else "medium"
        found[_LONGHANDS.get(name, name), bool(important)] = value.strip()[:_LONGEST_VALUE]
    return found
