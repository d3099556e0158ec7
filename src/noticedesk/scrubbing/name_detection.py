"""Which words of a text could be a name. Any word that is not known to be harmless is replaced."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from noticedesk.core.vocabulary import is_exactly, mentions, plain, plain_label
from noticedesk.scrubbing import lexicon
from noticedesk.scrubbing.lexicon import cues, is_english, is_ordinary, is_personal
from noticedesk.scrubbing.tokens import Passage, Token

_WITHIN_A_NAME = regex.compile(r"[ _+'’-]|['’][sS] | ?& ?|(?<=\b\p{Lu})\. ?")
_LABEL_END = regex.compile(r"""["'*]{0,2}(?: *[:=]| ?\.{3})""")
_ONE_MORE_CELL = regex.compile(r"(?:\t|  )\s*+(?:[^\t\n ]| (?! ))++\s*?(?:\n|$)")
_OF_A_LABEL = regex.compile(r"(?:[ts]ion|ment|[ae]nce|ant|ee|or|[tdsy]er)s?$")
_OPENING = regex.compile(r"""(?r)(?:^|[.!?]\s+|(?<!\p{Ll} ?)\n|\n\n|(?<=(?:\t|  ).*)\n)[\s>*"“(-]*$""")
_FIELD_START = regex.compile(r"""(?r)(?:[:=;|\t\[]|\.\.\.|\S,(?! ))[ "'*\[]*\Z""")
_FIELD_END = regex.compile(r"""["'*\]]*(?: *(?:[\n;|\t(]|$)|,|\s\w+=)""")
_MID_SENTENCE = regex.compile(r"(?r)\p{Ll},?\s[*\[]*$")
_TITLE = regex.compile(r"(?ri)\b(?:mrs?|ms|miss|dr(?=\.)|attn:?|dear)\.?\s$")
_OF_A_PARTY = regex.compile(r"\b(?:name|surname|first|last|by|from|to|contact|city|town)\b")
_EVENTS = ("returned", "review", "held", "released", "declined", "request", "undecided")
_TRADE_WORDS = ("labels.word", "parties.not_a_name", "parties.institution", "terms.documents")


def possible_names_in(passage: Passage, allowed: frozenset[str]) -> Iterator[list[Token]]:
    """Each stretch of words that must go. `allowed` words are the platform's and the sender's own."""
    for run in _runs(passage):
        unfamiliar = {word for word in run if word.key not in allowed and is_unfamiliar(word, passage)}
        if _is_a_code(run, passage) or _is_a_short_heading(run, passage) or _is_a_return_reason(run):
            continue
        if run[0].text.islower():
            going = _lower_case_names(run, unfamiliar, passage)
        elif _is_a_person(run):
            going = set(run)
        elif _is_name_by_its_setting(run, passage) and allowed.isdisjoint(word.key for word in run):
            own = [at for at, word in enumerate(run) if word in unfamiliar or not _is_trade_word(word)]
            going = set(run[own[0] : own[-1] + 1] if own else ())
        elif len(unfamiliar) == 1 and _is_only_capitalised(min(unfamiliar, key=run.index), run, passage):
            going = set()
        else:
            going = unfamiliar
        _add_neighbours(going, run)
        yield from (list(name) for goes, name in groupby(run, going.__contains__) if goes)


def is_unfamiliar(word: Token, passage: Passage) -> bool:
    """Whether a word, wherever it stands, is none that a notice needs."""
    key = word.key
    is_mask_or_contraction = regex.fullmatch("x+|[a-z]", key) or regex.match(r"['’][tT]\b", passage.after(word))
    if is_ordinary(key) or is_business_word(key) or is_mask_or_contraction or lexicon.is_abbreviation(key):
        return False
    is_prefix = word.text.islower() and len(key) <= 3 and key.isascii() and not is_personal(key)  # As in `ngt_`.
    return is_english(key) or not (is_prefix or lexicon.is_run_together(key))


def _runs(passage: Passage) -> Iterator[list[Token]]:
    """Words that follow each other closely, all with capitals or all without."""
    run: list[Token] = []
    for word in passage.words:
        if word.in_link or word.key == "s":
            continue
        adjoins = run and (word.start == run[-1].end or _WITHIN_A_NAME.fullmatch(passage.text, run[-1].end, word.start))
        if run and not (adjoins and word.text.islower() == run[-1].text.islower()):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _lower_case_names(run: list[Token], unfamiliar: set[Token], passage: Passage) -> set[Token]:
    is_field = _FIELD_START.search(passage.before(run[0])) and _FIELD_END.match(passage.after(run[-1]))
    if is_field and len(unfamiliar) > 1 and len(run) <= 4:
        return set(unfamiliar)
    going = {word for word in unfamiliar if not is_english(word.key) or word.key in lexicon.common_first_names()}
    for first, second in pairwise(run):
        is_persons = first.key in lexicon.first_names() and is_personal(second.key)
        if first in unfamiliar and second in unfamiliar and (is_persons or not going.isdisjoint((first, second))):
            going |= {first, second}
    return going


def _is_only_capitalised(word: Token, run: list[Token], passage: Passage) -> bool:
    """Whether the one uncommon word of a run is plain English in a label, a heading or at the start of a sentence."""
    before, after = passage.before(run[0]), passage.after(run[-1])
    if not is_english(word.key) or is_personal(word.key) or (len(run) > 1 and is_business_word(run[-1].key)):
        return False
    if word.key.endswith("ed") or _LABEL_END.match(after) or _is_in_table_head(word, passage):
        return True
    if not all(other is word or is_exactly("labels.word", other.key) for other in run) or not _OPENING.search(before):
        return False
    is_above_a_value = after.startswith("\n") and _OF_A_LABEL.search(word.key)
    return bool(is_above_a_value or _ONE_MORE_CELL.match(after) or regex.match(r",? \p{Ll}", after))


def _is_a_short_heading(run: list[Token], passage: Passage) -> bool:
    """Columns are headed by in-house abbreviations, such as "Rej Amt", and a fixture without them teaches nothing."""
    is_short = all(len(word.key) <= 4 or is_ordinary(word.key) for word in run)
    is_label = any(is_exactly(f"labels.{words}", plain_label(run[-1].text)) for words in ("word", "note"))
    return is_short and is_label and not _is_a_person(run) and _is_in_table_head(run[0], passage)


def _is_a_return_reason(run: list[Token]) -> bool:
    """The rule book's titles have capitals, as names do: "Authorization Revoked by Customer"."""
    words = " ".join(word.key for word in run)
    return len(run) > 1 and not _is_a_person(run) and f" {words} " in lexicon.return_code_wording()


def _is_in_table_head(word: Token, passage: Passage) -> bool:
    """A row with no figures, in which most cells end as labels do."""
    start, end = passage.text.rfind("\n", 0, word.start) + 1, passage.text.find("\n", word.end)
    line = passage.text[start : end if end >= 0 else None][:1000]
    cells = [words for cell in regex.split(r"[\t;|]|,(?! )|  ", line) if (words := plain_label(cell).split())]
    labels = sum(is_exactly("labels.word", words[-1]) for words in cells)
    return len(cells) > 2 and 2 * labels >= len(cells) and not regex.search("[0-9]{2}", line)


def _is_no_cue(word: Token) -> bool:
    return word.key not in cues() and not (is_ordinary(word.key) and word.key.endswith(("ed", "ly")))


def is_business_word(word: str) -> bool:
    return is_exactly("parties.business", word) or is_exactly("parties.legal_form", word)


def _is_a_code(run: list[Token], passage: Passage) -> bool:
    """A processor's own word for what happened, as in "Leg: HSE" or "Status: Amber Query", or its own short label."""
    before, after, first = passage.before(run[0]), passage.after(run[-1]), run[0]
    if passage.is_status(first) and _FIELD_END.match(after) and len(run) <= 2 and not _is_a_person(run):
        return all(is_english(word.key) or len(word.key) <= 4 for word in run)
    if len(run) > 1 or is_personal(first.key) or not first.key.isascii():
        return False
    if _LABEL_END.match(after):
        return len(first.key) <= 4
    is_field = _FIELD_START.search(before) and _FIELD_END.match(after)
    label = passage.label(first)
    is_short = len(first.key) <= 4 and first.text.isupper() and label != ""
    return bool(is_field) and (is_short or lexicon.is_inflected(first.key)) and not _OF_A_PARTY.search(label)


def _is_a_person(run: list[Token]) -> bool:
    """Such as "Bill Page", of which each word is harmless alone."""
    return len(run) == 2 and run[0].key in lexicon.first_names() and run[1].key in lexicon.surnames()


def _is_name_by_its_setting(run: list[Token], passage: Passage) -> bool:
    """Capitals where a sentence needs none, as in "paid to Green Line Auto", or a business word at the end."""
    before, words = passage.before(run[0]), plain(passage.text[run[0].start : run[-1].end])
    if len(run) > 5 or any(mentions(f"events.{event}", words) for event in _EVENTS):
        return False
    if _TITLE.search(before) or (len(run) > 1 and is_business_word(run[-1].key)):
        return True
    if len(run) == 1 or _LABEL_END.match(passage.after(run[-1])):
        return False
    others = [word for word in run if not _is_trade_word(word)]
    if _MID_SENTENCE.search(before) and not run[-1].text.isupper():
        return len(others) > 1 or any(map(_is_no_cue, others))
    is_value = _FIELD_START.search(before) and not mentions("labels.no_name", passage.label(run[0]))
    return bool(is_value) and sum(_is_no_cue(word) or word.text.istitle() for word in others) > 1


def _is_trade_word(word: Token) -> bool:
    return any(is_exactly(words, word.key) for words in _TRADE_WORDS)


def _add_neighbours(going: set[Token], run: list[Token]) -> None:
    """So that "Sparrow Home Cleaning" goes whole. In a line of capitals, only a person's name or initial joins in."""
    for words in (run, run[::-1]):
        for word, neighbour in pairwise(words):
            if word not in going or neighbour.text.islower() or is_exactly("parties.not_a_name", neighbour.key):
                continue
            is_of_a_person = len(neighbour.key) == 1 or is_personal(neighbour.key)
            if is_of_a_person or (neighbour.text.istitle() and _is_no_cue(neighbour)):
                going.add(neighbour)
