"""The labelled fields in one line of text."""

from functools import lru_cache

import regex

from noticedesk.core.candidates.codes import CODE
from noticedesk.core.reading.blocks import Line, Pair, squeezed
from noticedesk.core.reading.labels import could_be_label, is_known_label, is_memo_label
from noticedesk.core.reading.shapes import MASKED, MONEY
from noticedesk.core.reading.steps import steps_in
from noticedesk.core.vocabulary import is_exactly, mentions, plain_label

_BULLET = regex.compile(r"^\s*(?:[-*+•▪◦]|#{1,6}|[0-9]{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")
_RULE = regex.compile(r"[-=_~*+|:─━═ ]{3,}")
_BANNER = regex.compile(r"\s*+[-*=#]{3}.*[-*=#]{3}")
_EMPHASIS = regex.compile(r"(?<![*\w])(\*\*|__)(?=[^\s*])(.{1,300}?)(?<=[^\s*])\1(?!\*)|(`)([^`]{1,300})`")
_STRUCK_OUT = regex.compile(r"~~[^~]{1,300}~~ ?")
_MARKDOWN_LINK = regex.compile(r"\[([^\[\]]{1,200})\]\((https?://[^)\s]{1,2000})\)")
# [value] or *value*. In `*****2844*` the outer asterisks are delimiters and the others a mask.
_DELIMITED = regex.compile(r"\[([^\[\]]{0,300})\]|(?<![\w*])\*(\*{2,12}[0-9]{4}|[^*\s][^*]{0,300}(?<!\s))\*(?![\w*])")
_KEY = regex.compile(r"(?<![^\s;,|{(])([A-Za-z][\w.-]{0,60}) ?= ?")
_CODE_NAME = regex.compile(r"[A-Z0-9][A-Z0-9/_-]{0,11}(?: [A-Z]{2,8})?")
_DEFINED = regex.compile(r"(?<![^\s;,|(])((?:(?<=^|[:;,|.] |  )[A-Z]{3,8} )?[A-Z0-9][A-Z0-9/_-]{0,11}) ?= ?(?=\p{L})")
_AFTER_A_MEANING = regex.compile(r"(?<=\w{3}\.) (?=\p{Lu})")
_QUOTED_VALUE = regex.compile(r'"((?:[^"\\]|\\.)*+)"')
_JSON_MEMBER = regex.compile(r'"([\w. -]{1,60})"\s*:\s*(?:"((?:[^"\\]|\\.)*+)"|([^\s,{}\[\]]+)|\[([^\[\]{}]*+)\])')
_LEADER = regex.compile(r"(.{1,60}?)(?<![. _·…]) ?([._·…](?: ?[._·…]){2,}+) ?:?\s*(.*)")
_DOTTED_MASK = regex.compile(r"\.{3,4}[0-9]{4}(?![0-9]|[.,][0-9])")
_COLON = regex.compile(r"([^:]{1,60}?)\s*+:(?:\s+|$|(?=[$A-Z*]))(.*)")
_NEXT_LABEL = regex.compile(r"(?<=[^\s|·•/;]),? ((?:[A-Za-z#/]+ ){0,2}[A-Za-z#/]+4?):(?= )")
_SPACED_COLON = regex.compile(r"(?<!\s)\s++:")
_SEPARATOR = regex.compile(r"(\s{2,}+|\t| [|·•/] |; )")
_DASH = regex.compile(r"(.{1,48}?) (?:[-–—]|->|=>|→) (.+)")
_SPEAKER = regex.compile(r"(?i).\b(?:we|i|is|are|was|were|has|have|will)\b|[,.!?] ")


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None


def is_banner(line: str) -> bool:
    """As `*** END OF REPORT ***`."""
    return _BANNER.fullmatch(line) is not None


def is_list_entry(line: str) -> bool:
    return _BULLET.match(line) is not None


def unmarked(line: str) -> str:
    """The line without bullets, Markdown emphasis and link syntax."""
    line = _MARKDOWN_LINK.sub(r"\1 \2 ", _STRUCK_OUT.sub("", _BULLET.sub("", line)))
    return _EMPHASIS.sub(lambda found: found[2] or found[4], line).strip()


def undelimited(text: str) -> str:
    return squeezed(_DELIMITED.sub(lambda found: found[1] or found[2] or "", text))


@lru_cache(maxsize=2048)
def split_fields(line: str) -> tuple[Line | Pair, ...]:
    """The fields of a line, or the line as prose when it has none."""
    if steps := steps_in(line):
        return tuple(steps)
    line = unmarked(line)
    for reader in (_json_members, _definitions, _key_values, _leader, _delimited, _colons, _dashed):
        if blocks := reader(line):
            return tuple(blocks)
    return (Line(undelimited(line)),) if line else ()


def has_fields(line: str) -> bool:
    return any(isinstance(block, Pair) for block in split_fields(line)[:2])


def _json_members(line: str) -> list[Line | Pair]:
    if not line.startswith(('"', "{")):
        return []
    return [Pair(found[1], found[2] or found[3] or found[4] or "") for found in _JSON_MEMBER.finditer(line)]


def is_code_name(text: str) -> bool:
    """Whether a legend could explain it: "DEP" or "21", but not "DBA" or "STATUS", which name fields."""
    return _CODE_NAME.fullmatch(text) is not None and not mentions("layout.field_name", plain_label(text))


def _definitions(line: str) -> list[Line | Pair]:
    """`Types: DEP = deposit to the merchant; 26=returned debit`."""
    keys = list(_DEFINED.finditer(line)) if "=" in line else []
    if not keys or len(keys) < line.count("=") or not all(is_code_name(key[1]) for key in keys):
        return []
    lead = line[: keys[0].start()].strip(" (")
    if MONEY.search(line) or MASKED.search(line) or (len(lead.split()) > 3 and not lead.endswith((":", "."))):
        return []
    blocks: list[Line | Pair] = [Line(undelimited(lead))] if lead else []
    for key, stop in zip(keys, [*(key.start() for key in keys[1:]), len(line)], strict=True):
        meaning, *rest = _AFTER_A_MEANING.split(line[key.end() : stop].strip(" ;,|·)"), maxsplit=1)
        blocks += [Pair(key[1], squeezed(meaning), is_equation=True), *map(Line, map(squeezed, rest))]
    return blocks


def _key_values(line: str) -> list[Line | Pair]:
    key = _KEY.search(line)
    if (
        key is None
        or line.startswith("==")
        or _COLON.match(line[: key.start()])
        or len(line[: key.start()].split()) > 5
    ):
        return []
    blocks: list[Line | Pair] = [Line(undelimited(line[: key.start()]))] if key.start() else []
    while key:
        # What stands in quotes is one value, even where it looks like further keys.
        quoted = _QUOTED_VALUE.match(line, key.end())
        following = _KEY.search(line, quoted.end() if quoted else key.end())
        value = quoted[1] if quoted else line[key.end() : following.start() if following else None].strip(" ;,|'")
        blocks.append(Pair(key[1], undelimited(value), is_equation=True))
        if not quoted and is_memo_label(key[1]) and following:
            blocks[-1] = Pair(key[1], undelimited(line[key.end() :]))
            break
        key = following
    return blocks


def _leader(line: str) -> list[Line | Pair]:
    found = _LEADER.fullmatch(line)
    # Three dots may be an ellipsis or a mask; more are a leader.
    if not found or ":" in found[1][:-1] or (len(found[2].replace(" ", "")) < 5 and not is_known_label(found[1])):
        return []
    if not found[1][-1].isalnum() and _DOTTED_MASK.match(line, found.start(2)):
        return []
    value, *others = _SEPARATOR.split(found[3], maxsplit=1)
    if others and len(line) < 400 and _LEADER.fullmatch(others[1]):
        return [Pair(found[1], undelimited(value)), *_leader(others[1])]
    return [Pair(found[1].rstrip(":"), undelimited(found[3]))]


def _delimited(line: str) -> list[Line | Pair]:
    """`Fee [$15.00] Txn amt *11,963.08*`: short labels, each followed by its value, and nothing else."""
    pairs: list[Line | Pair] = []
    position = 0
    for found in _DELIMITED.finditer(line):
        label = line[position : found.start()].strip(" :|,;")
        if len(label.split()) > 4 or ":" in label or _SPEAKER.search(label) or not (pairs or label):
            return []
        if label[:1].islower() and not is_known_label(label):
            return []
        value = squeezed(found[1] or found[2] or "")
        if not pairs and CODE.fullmatch(value) and not mentions("labels.code", plain_label(label)):
            return []  # In "Account frozen [R16]", the words are the code's title and no label.
        pairs.append(Pair(label, value) if label else Line(value))
        position = found.end()
    return [] if line[position:].strip() else pairs


def _colon_pair(text: str) -> Pair | None:
    found = _COLON.fullmatch(text)
    if not found or not could_be_label(found[1].strip("[]*")) or _SPEAKER.search(found[1].replace(". ", " ")):
        return None
    return Pair(squeezed(found[1].strip("[]*")), undelimited(found[2]))


def _parted(line: str) -> str:
    """Widen the one space or comma before each further label that we know, as in `Amount: $5.00 Code: R01`."""
    first = _COLON.fullmatch(line)
    if not first or not is_known_label(first[1]) or is_memo_label(first[1]) or len(line) > 400:
        return line

    def widened(found: regex.Match[str]) -> str:
        words = found[1].split(" ")
        starts = [at for at, word in enumerate(words) if word[0].isupper() and (at or line[found.start() - 1] != ":")]
        if found[0].startswith(",") or (line[found.start() - 1].isdigit() and len(words) < 3):
            starts = starts[:1]
        else:
            starts = [at for at in starts if all(is_exactly("labels.word", plain_label(word)) for word in words[at:])]
        return " ".join(["", *words[: starts[0]], "", *words[starts[0] :]]) + ":" if starts else str(found[0])

    return line[: first.start(2)] + _NEXT_LABEL.sub(widened, line, pos=first.start(2))[first.start(2) :]


def _colons(line: str) -> list[Line | Pair]:
    """One `Label: value`, or several with a separator between them."""
    if ":" not in line:
        return []
    first, *pieces = _SEPARATOR.split("".join(map(_parted, _SEPARATOR.split(_SPACED_COLON.sub(":", line)))))
    fields = [[first]]
    open_field = _colon_pair(first)
    for separator, piece in zip(pieces[::2], pieces[1::2], strict=True):
        pair = _colon_pair(piece)
        awaits_value = open_field is not None and not open_field.value and len(fields[-1]) == 1
        in_memo = open_field is not None and is_memo_label(open_field.label)
        if pair and not in_memo and not (awaits_value and not is_known_label(pair.label)):
            fields.append([piece])
            open_field = pair
        else:
            fields[-1] += [separator, piece]
    blocks = [_colon_pair(text) or Line(undelimited(text)) for text in map("".join, fields)]
    return blocks if any(isinstance(block, Pair) for block in blocks) else []


def _dashed(line: str) -> list[Line | Pair]:
    found = _DASH.fullmatch(line)
    if found and " - " in found[2] and MONEY.search(found[2]) and MASKED.search(found[2]):
        return []  # A payment's row, which starts with a name that only reads like a label.
    if found and is_known_label(found[1]) and not mentions("labels.heading", plain_label(found[1])):
        return [Pair(found[1], undelimited(found[2]))]
    return []
