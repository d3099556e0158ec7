"""A desk's own sentences for one language: `phrasebook.LANGUAGE.toml` in its templates folder."""

from collections.abc import Iterator, Mapping
from functools import cache

import regex

from noticedesk.core.catalog import DELICATE_CODES, KINDS, RETURNS, BlankType
from noticedesk.core.letter import Template
from noticedesk.core.phrasebook import ENGLISH, bundled_sentences
from noticedesk.core.return_codes import DRAFTABLE, kinds_for

FILE_NAME = regex.compile(r"(?:^|[/\\])phrasebook\.(?P<language>[a-z]{2,3})\.toml$")

_PLACEHOLDER = regex.compile(r"\{[a-z]+\}")
_DATES = ("date", "months")
_NEEDED_BY = {
    BlankType.DAY: _DATES,
    BlankType.PAYMENT_DATE: _DATES,
    BlankType.RETRY_DATE: _DATES,
    BlankType.DOCUMENT_LIST: ("document.",),
    BlankType.RETURN_REASON: ("reason.",),
}


def faults_of_sentence(name: str, sentence: object) -> Iterator[str]:
    if name.removeprefix("reason.") in DELICATE_CODES:
        yield f"{name}: this code is delicate, so a letter gives reason.neutral or reason.recalled for it"
    elif name not in _names():
        table = name.rpartition(".")[0]
        others = [one.removeprefix(f"{table}.") for one in bundled_sentences(ENGLISH) if one.startswith(f"{table}.")]
        listed = ", ".join(one for one in others if not regex.fullmatch("R[0-9]{2}", one))
        known = f"[{table}] has {listed}" if listed else "`noticedesk templates phrasebook` lists the names"
        by_code = ", and the return codes that apply" if table.startswith(("reason", "next_step.")) and listed else ""
        yield f"{name}: no letter has such a sentence. {known}{by_code}"
    elif not isinstance(sentence, str) or not sentence.strip() or not sentence.replace("\xa0", " ").isprintable():
        yield f"{name}: must be one line of text"
    elif name == "months" and len(sentence.split()) != 12:
        yield "months: must be twelve names, with a space between each"
    else:
        due = set(_PLACEHOLDER.findall(bundled_sentences(ENGLISH).get(name, "")))
        if set(_PLACEHOLDER.findall(sentence)) != due or regex.search("[{}]", _PLACEHOLDER.sub("", sentence)):
            yield f"{name}: must have {' and '.join(sorted(due)) or 'no blank'}, and no other braces"


def without_placeholders(sentence: str) -> str:
    return _PLACEHOLDER.sub("it", sentence)


def used_by(template: Template, sentences: Mapping[str, str]) -> dict[str, str]:
    """Each version of a letter keeps its template, so the template keeps no more than it can use."""
    starts = [start for blank in template.blanks.values() for start in _NEEDED_BY.get(blank, ())]
    if BlankType.NEXT_STEP in template.blanks.values():
        starts.append(f"next_step.{KINDS[template.kind].next_steps}.")
    return {name: sentence for name, sentence in sentences.items() if name.startswith(tuple(starts))}


@cache
def _names() -> frozenset[str]:
    steps = (
        f"next_step.{KINDS[kind].next_steps}.{code.code}" for code in DRAFTABLE for kind in kinds_for(code) & RETURNS
    )
    return frozenset({*bundled_sentences(ENGLISH), *steps})
